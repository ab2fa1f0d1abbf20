description: The dedup and frbr fields of the marc21 set, which are all that matching reads
reads: marc21

define:
  - &issued {any: {tag: "260", ind2: ["0", "1"]}}

fields:
  temp.item_form:
    - {from: 008/29, when: {LDR/06: [e, f, g, k, o, r]}}
    - {from: 008/23, when: {LDR/06: {not: [e, f, g, k, o, r]}}}
  # A system that puts its own number in the 001 often leaves OCLC's 003, so a 035 counts first.
  temp.oclc:
    first_of:
      - {from: 035$a, then: [oclc]}
      - {from: "001", then: [{keep: {starts_with: [(OCoLC), ocm, ocn, "on"], matches: '(?i)^(\(|oc[mn] ?\d{7}|on\d{10})'}}, oclc]}
      # OCLC pads a number to eight digits at most.
      - {from: "001", when: {"003": OCoLC}, then: [{drop: {matches: '^0\d{8}'}}, {prefix: (OCoLC)}, oclc]}
    warn: false
  temp.issnl: {first_of: [{from: 023$a, where: {ind1: "0"}}, 022$l], then: [issn], warn: false}

  dedup.title: {from: 245$a$b$f$k$n$p$s, original_script: after}
  dedup.main_title: {from: 245$a, original_script: after}
  dedup.part: 245$n$p
  dedup.responsibility: 245$c
  dedup.author: {from: 100$a, original_script: after}
  dedup.contributor: {from: 700$a, where: {not: $t}, take: 6}
  dedup.corporate_author: [110$a$b$n$d, 111$a$e$n$d]
  dedup.organization: {from: [710$a$b, 711$a$n$d], where: {not: $t}, take: 3}
  dedup.edition: [250$a, 254$a]
  dedup.year: {from: 008/07-10, then: [year], warn: false}
  dedup.date: [260$c, 264$c]
  dedup.publisher: {from: [260$b, 264$b], where: *issued}
  dedup.place: {from: [260$a, 264$a], where: *issued}
  dedup.country: {from: 008/15-17, then: [trim, {drop: [xx, xxu, "|||", "###", vp]}]}
  dedup.language: {from: 008/35-37, then: [trim, {drop: [und, zxx, mul, "|||", "###", n/a]}]}
  dedup.extent: 300$a
  dedup.size: 300$c
  dedup.scale: 034$b
  dedup.coordinates: {from: 034$d$e$f$g, take: 1}
  dedup.series: {first_of: [[440$a, 490$a], 830$a]}
  dedup.series_number: {first_of: [[440$v, 490$v], [800$v, 810$v, 811$v, 830$v]]}
  dedup.host: {from: 773$t$g, when: {LDR/07: [a, b]}}

  # A cancelled or wrong number ($z) often belongs to another edition, so none is taken.
  dedup.isbn: {from: 020$a, then: [isbn13], warn: false}
  dedup.issn: {from: 022$a, then: [issn], warn: false}
  dedup.lccn: {from: 010$a, then: [lccn], warn: false}
  dedup.oclc:
    - temp.oclc
    - {from: 019$a, then: [{prefix: (OCoLC)}, oclc], warn: false}
  # Another edition, a translation, a supplement, or an earlier or later title.
  dedup.related_oclc: {from: [765$w, 767$w, 770$w, 772$w, 775$w, 780$w, 785$w], then: [oclc], warn: false}
  dedup.standard_number: 024$a
  dedup.publisher_number: 028$a
  dedup.report_number: [027$a, 088$a]
  # The U.S. Serial Set's number is that of a bound volume, which holds many documents.
  dedup.document_number: {from: 086$a, then: [{drop: {starts_with: "Y 1.1/2:"}}]}

  dedup.event_date: {from: 033$a, take: 4}
  dedup.event_note: {from: 518$a$d, take: 1}

  # A thesis is coded as a manuscript too, but several libraries hold it.
  dedup.unique:
    value: unique
    when: {any: [{LDR/06: [d, f, p, r]}, {LDR/06: t, not: "502"}, {LDR/08: a}]}
  # Kits, objects, mixed material and computer files are coded too variously to tell apart.
  dedup.type:
    from: LDR/06
    then:
      - lookup: {a: text, t: text, c: score, d: score, e: map, f: map, g: film, i: speech, j: music, k: image}
    warn: false
  dedup.level:
    from: LDR/07
    then: [{lookup: {a: part, b: part, i: serial, s: serial, c: monograph, d: monograph, m: monograph}}]
    warn: false
  # A link (856) says nothing of the carrier: printed books have them too.
  dedup.carrier:
    first_of:
      - {value: online, when: {300$a: {contains: [online, en ligne, en línea]}}}
      - {value: microform, when: {temp.item_form: [a, b, c]}}
      - {value: disc, when: {LDR/06: [a, e, m], 300$a: {contains: [-rom, optical dis, computer dis]}}}
      - {value: microform, when: {any: [{245$h: {contains: microf}}, {300$a: {contains: microf}}]}}
      # A record copied from the online version's often keeps its codes, so the words count first.
      - {value: physical, when: {338$a: [volume, sheet], none: ["533", {338$a: online resource}]}}
      - value: online
        when:
          any:
            - temp.item_form: [o, s]
            - 338$b: cr
            - 245$h: {contains: [electronic, elektronisch, électronique]}
            - {007/00-01: cr, not: "300"}
      - {value: microform, when: {338$b: {starts_with: h}}}
      - {value: physical}
  dedup.medium:
    first_of:
      - {value: large print, when: {any: [{temp.item_form: d}, {250$a: {contains: large print}}, {300$a: {contains: large print}}]}}
      - {value: braille, when: {temp.item_form: f}}
      - when: {LDR/06: [c, d, g, i, j]}
        first_of:
          - {from: [300$a, 348$a, 538$a, 250$a], then: [fold, {extract: 'blu ?ray|vocal score|klavierauszug'}, {lookup: &media {table: media}}]}
          - {from: [300$a, 348$a, 538$a], then: [fold, {extract: '\b(dvd|vhs|videocassette|videokassette|cd|compact dis|audiocassette|sound cassette|tonkassette|schallplatte|lp\b|score|partitur|partition|parts|stimme)'}, {lookup: *media}]}
          - {from: 007/04, when: {LDR/06: g, 007/00: v}, then: [{lookup: {b: VHS, s: Blu-ray, v: DVD}}]}
          - {from: 007/03, when: {LDR/06: [i, j], 007/00: s}, then: [{lookup: {b: LP, f: CD, l: cassette}}]}
        warn: false
    take: first

  # An audiobook is the book's work, and a recording is the score's. A film is a work of its own.
  frbr.class:
    from: LDR/06
    then:
      - lookup: {table: {c: music, d: music, j: music, e: map, f: map, g: film, k: image, r: object}, default: text}
  # Language, version and date are left out, which is how translations come together.
  frbr.uniform_title: 240$a$d$g$k$m$n$p$r
  frbr.title_entry:
    - 130$a$d$g$k$m$n$p$r
    - {from: frbr.uniform_title, when: {none: ["100", "110", "111"]}}
  # Other editions of a translation may lack the uniform title, or give the original's in a note.
  frbr.other_title:
    - {from: 245$a$n$p, when: 240$l}
    - 765$t
  frbr.genre:
    - {from: [6XX$v, 655$a], then: [{keep: {contains: [exhibit, exposition, ausstellung, auction, auktion, congres, conference]}}], take: 2}
    - {value: conference, when: {LDR/06-07: am, 008/29: "1"}}
  # The same publication in another carrier.
  frbr.linked_oclc: {from: 776$w, then: [oclc], warn: false}
  frbr.linked_issn: [temp.issnl, {from: 776$x, then: [issn], warn: false}]
