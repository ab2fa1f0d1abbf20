# yaml-language-server: $schema=../schemas/rules.json
description: UNIMARC bibliographic records
reads: unimarc
extends: described
record_id: "001"

define:
  - &person {punctuate: {bcdf: ", "}, then: [trim_punctuation]}
  - &body {punctuate: {b: ". ", cdef: ", "}, then: [trim_punctuation]}
  - &link {U: {from: $u, then: [{keep: {starts_with: ["http:", "https:", "ftp:"]}}]}, D: {first_of: [$2, $z]}}

fields:
  temp.language: 101$a
  temp.year: {first_of: [{from: 100$a/09-12, then: [year]}, {from: [210$d, 214$d], then: [year]}], take: first, warn: false}

  control.sourceformat: {value: UNIMARC}

  display.type:
    first_of:
      - {from: LDR/06-07, then: [{lookup: {aa: article, as: journal, ai: text_resource}}]}
      - {value: dissertation, when: {LDR/06: [a, b], 328: {exists: true}}}
      - from: LDR/06
        then:
          - lookup: {a: book, b: manuscript, c: score, d: score, e: map, f: map, g: video, i: audio, j: audio, k: image, l: computer_file, m: kit, r: realia}
      - {value: other}
    warn: false
  # UNIMARC records carry no ISBD punctuation between subfields.
  display.title:
    from: 200$a$c$d$e$h$i
    each: [{trim_start: "= "}]
    punctuate: {a: " ; ", chi: ". ", d: " = ", e: " : "}
    then: [trim_punctuation]
    take: first
  display.unititle: {from: 500$a$h$i$k$l$m, punctuate: {hiklm: ". "}, then: [trim_punctuation]}
  display.creator: [addata.au, addata.aucorp]
  display.contributor: [addata.addau, {<<: *body, from: [711$a-f, 712$a-f]}]
  display.edition: 205$a$b
  display.publisher: {from: [210$a$c, 214$a$c], punctuate: {a: " ; ", c: " : "}, then: [remove_brackets, trim_punctuation]}
  display.creationdate: {first_of: [{from: [210$d, 214$d], then: [remove_brackets, trim_punctuation]}, temp.year], take: first}
  display.format: {from: 215$a$c$d$e, each: [trim_punctuation], join: {c: " : ", d: " ; ", e: " + "}, then: [trim_punctuation]}
  display.subject:
    - {from: ["600", "601", "602", "604", "605", "606", "607", "608"], punctuate: {bf: ", "}, join: {jxyz: " -- "}, then: [trim_punctuation]}
    - 610$a
  display.description: [328$a, 330$a, {from: 327$a, join: " ; "}]
  display.relation: {from: addata.seriestitle, then: [{label: Series}]}
  display.ispartof: {from: [461$t$v, 463$t$v], punctuate: {v: ", "}}

  links.linktorsrc: {for_each: "856", parts: *link}

  search.alttitle: [display.unititle, {from: [51X$a$e, 53X$a, 54X$a], punctuate: {e: " : "}}]
  search.addtitle: [addata.seriestitle, 4XX$t]
  sort.title: {from: 200$a$e$h$i, then: [skip_nonfiling, fold], take: first}
  facets.genre: [608$a, 60X$j]

  delivery.delcategory:
    first_of:
      - {value: Microform, when: "130"}
      - {value: Online Resource, when: {any: [{135$a/01: r}, {LDR/06: l, 856$u: {exists: true}}]}}
      - {value: Physical Item}

  enrichment.classificationlcc: {from: 680$a, take: first}
  enrichment.classificationddc: {from: 676$a, take: first}

  addata.au: {<<: *person, from: [700$a-d$f, 720$a$f]}
  addata.addau: {<<: *person, from: [701$a-d$f, 702$a-d$f]}
  addata.aucorp: {<<: *body, from: 710$a-f}
  addata.pub: {from: [210$c, 214$c], then: [remove_brackets, trim_punctuation, {drop: [s.n., s. n., s.n]}]}
  addata.cop: {from: [210$a, 214$a], then: [remove_brackets, trim_punctuation, {drop: [s.l., s. l., s.l]}]}
  addata.seriestitle: {from: 225$a$h$i$v, punctuate: {hi: ". ", v: " ; "}}
  addata.isbn: {from: 010$a, then: [isbn13]}
  addata.issn: {from: 011$a, then: [issn]}
  addata.doi: {from: 017$a, where: {$2: doi}, then: [doi]}

  dedup.title: {from: 200$a$e$h$i, take: first}
  dedup.main_title: {from: 200$a, take: first}
  dedup.part: 200$h$i
  dedup.responsibility: 200$f$g
  dedup.corporate_author: addata.aucorp
  dedup.organization: {from: [711$a$b, 712$a$b], take: 3}
  dedup.date: [210$d, 214$d]
  dedup.place: addata.cop
  dedup.extent: 215$a
  dedup.size: 215$d
  dedup.series: 225$a
  dedup.series_number: 225$v
  dedup.oclc: {from: 035$a, then: [oclc], warn: false}
  dedup.publisher_number: 071$a
  frbr.uniform_title: {from: 500$a$h$i, when: display.creator}
  frbr.title_entry: {from: 500$a$h$i, when: {not: display.creator}}
  frbr.other_title: 454$t

add_to:
  search.creatorcontrib: {from: 200$f$g, separately: true}

tests:
  - name: a printed book
    record: |
      =LDR  00000nam0\2200000\\\450\
      =001  1
      =010  \\$a0-306-40615-2$bbr.
      =100  \\$a20190304d2019\\\\m\\y0frey50\\\\\\ba
      =101  0\$afre
      =200  1\$a<<Les >>fleuves$eun atlas$bTexte imprimé$fAlma Reed
      =210  \\$aLyon$cHéron$dDL 2019
      =215  \\$a298 p.$cill.$d28 cm
      =606  \\$aCours d'eau$yFrance$2rameau
      =702  \1$aLind$b, Per
      =700  \1$aReed$bAlma$f1961-$4070
    expect:
      display.type: book
      display.title: "Les fleuves : un atlas"
      display.creator: Reed, Alma, 1961-
      display.contributor: Lind, Per
      display.publisher: "Lyon : Héron"
      display.format: "298 p. : ill. ; 28 cm"
      display.subject: Cours d'eau -- France
      sort.title: fleuves un atlas
      facets.creatorcontrib: ["Reed, Alma, 1961-", "Lind, Per"]
      facets.creationdate: "2019"
      dedup.isbn: "9780306406157"
      dedup.carrier: physical
