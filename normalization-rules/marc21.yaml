# yaml-language-server: $schema=../schemas/rules.json
description: MARC 21 bibliographic records
reads: marc21
extends: [common, marc21_matching]
record_id: "001"

define:
  - &title
    from: 245$a$b$f$g$k$n$p$s
    punctuation_of: $h
    punctuate: {b: " : ", np: ". ", fg: ", "}
    then: [trim_punctuation]
  - &heading
    original_script: after
    except: $e$j
    join: {vxyz: " -- "}
    punctuate: {g: ", "}
    then: [trim_punctuation]
  - &topic {except: $e$j$v, join: {xyz: " -- "}, punctuate: {g: ", "}, then: [trim_punctuation]}
  - &about_person {from: "600", punctuate: {cdg: ", ", t: ". "}}
  - &about_others {from: ["610", "611", "630", "647", "650", "651"]}
  - &lcsh {ind2: "0"}
  - &mesh {ind2: "2"}
  - &fast {ind2: "7", $2: {starts_with: fast}}
  - &other_vocabulary {ind2: {not: ["0", "2"]}, not: *fast}
  # Some systems put <> in a field whose text is only in its 880.
  - &trimmed [trim_punctuation, {drop: "<>"}]
  - &person {punctuate: {cde: ", "}, then: *trimmed}
  - &body {punctuate: {b: ". ", cdegj: ", "}, then: *trimmed}
  - &labelled {label_by_tag: marc21_labels}
  - &note {original_script: after, punctuate: {a: ": ", bc: "; "}, then: [*labelled]}
  - &link
    U: &address
      from: $u
      then: [{keep: {starts_with: ["http:", "https:", "ftp:", www.]}}, {replace: {pattern: '^www\.', with: "http://www."}}]
    D:
      merge:
        - {from: $3, then: [trim_punctuation]}
        - {from: $y, joined_by: ": ", then: [trim_punctuation]}
        - {from: $z, joined_by: "; ", then: [trim_punctuation]}
  - &imprint
    original_script: after
    each:
      - &known
        drop:
          starts_with:
            ["[s.l.", "[s. l.", "[s.n.", "[s. n.", "[n.p.", "[n. p.", "[o.o.", "s.n.,", "s.n.]", "s.n. ;", "s.n. :", "s. n.,", "n.p.,",
             "<>", "[place of", "[publisher not", "[producer not", place of publication not, publisher not,
             "[erscheinungsort nicht", "[verlag nicht", "[lieu de publication non", "[éditeur non",
             "[б.м.", "[б. м.", "[б.и.", "[б. и.", "[د.م", "[د. م", "[د.ن", "[د. ن", "[س. ن", "[出版地不", "[出版者不"]
      - &bare {drop: [s.l., s.n., n.p., "s.l. :", "n.p. :"]}
    punctuate: {a: " ; ", b: " : "}
  - &paged {300$a: {matches: '\d (p\.|pages)'}}
  - &role {from: $4, when: {none: [$e, $j]}, joined_by: ", ", then: [{lookup: relators}], take: 3, warn: false}
  - &published {any: {tag: "260", ind2: ["1", "#"]}}
  # The U.S. government's records link to a list of the libraries that hold a copy.
  - &locator {$u: {contains: /fdlpdir/locate}}
  # An 856 that leads to something else, or to where the resource once was.
  - &related
    any:
      ind2: "2"
      $z: {starts_with: [address at time, adress at time, addess at time, url at time, no longer, url no longer]}

fields:
  # Working values

  temp.form:
    - {from: 008/29, when: {LDR/06: [e, f, g, k, o, r]}}
    - {from: 008/23, when: {LDR/06: {not: [e, f, g, k, o, r]}}}
  temp.coded_year:
    first_of:
      # A reprint's two dates are often swapped.
      - {merge: [{from: [008/07-10, 008/11-14], then: [year]}], when: {008/06: r, 008/07-10: {at_most: 2199}}, then: [highest_number, {pad: 4}]}
      - {from: 008/07-10, when: {008/06: {not: b}}, then: [year]}
    warn: false
  temp.imprint_date:
    first_of:
      - {merge: [{from: [260$c, 264$c], where: {any: [*published, {ind2: "0"}]}}]}
      - {from: 264$c, when: {not: temp.coded_year}, take: first}
  temp.year:
    # Dates before our era are not coded.
    when: {not: {008/06-10: "b####"}}
    first_of:
      # The imprint of a serial or a set may be that of a later part.
      - from: temp.coded_year
        when: {008/06: [c, d, i, k, m, q, u], temp.imprint_date: {not: {contains: [b.c, b. c, bc, v. chr, j.-c]}}}
        then: [{keep: {at_least: 1450, at_most: 2100}}]
      - {merge: [temp.coded_year, temp.imprint_date], join: " = ", then: [publication_year]}
    warn: false
  temp.stated_date: {first_of: [{from: [260$c, 264$c], where: *published}, {from: 264$c, where: {ind2: "0"}}], take: first}
  temp.content: {from: [336$a, 336$b], when: {LDR/06: [a, g, m]}, then: [{trim_end: .}, {lookup: content_types}], warn: false}
  # Further 338s are those of accompanying material.
  temp.carrier: {from: ["338[0]$a", "338[0]$b"], then: [{trim_end: .}, {lookup: carriers}], warn: false}
  temp.main_title: *title
  temp.host: {from: 773$t, when: {LDR/07: [a, b]}, take: first, then: [{before: " / "}, trim_punctuation]}
  temp.pages: {from: 773$g, when: temp.host, then: [remove_brackets, {extract: '(?i)\b(?:pp?\.|pages?|s\.|seiten?) ?(\d+(?: ?- ?\d+)?)'}], take: first}
  temp.notes:
    - <<: *note
      from:
        [500$3$a, 501$a, 504$a, 507$a$b, 508$a, 510$3$a-c, 511$a, 513$a$b, 514$a$z, 515$a, 516$a, 518$3$a$d$o$p, 521$3$a$b, 522$a,
         524$3$a, 525$a, 526$a-d$z, 532$a, 535$3$a-d, 536$a-h, 538$3$a$i, 541$3$a$c$d, 542$3$d$f$g$l, 544$3$a$d$n, 546$3$a$b, 547$a,
         550$a, 552$o$z, 555$3$a-d, 556$a, 561$3$a, 562$3$a-e, 563$3$a, 565$3$a-e, 567$a$b, 580$a, 581$3$a, 583$3$a$c$f$l$z, 584$3$a$b,
         585$3$a, 586$3$a, 590$3$a, 351$3$a-c]
    - {from: 361$3$a$f$o$z, punctuate: {a: ": ", fz: "; "}, then: [*labelled]}
    - {from: [533$3$a-f$m$n, 534$3$a-c$e$f$k-p$t], original_script: after, punctuate: {c: " : ", d: ", ", abef: ". "}, then: [*labelled]}
    - {from: [257$a, 340$a-e, 344$a-h, 345$a$b, 346$a$b, 347$a$b$e, 382$a$b$d$p, 383$a-c, 384$a, 385$a], join: ", ", then: [trim_punctuation, *labelled]}
    - {<<: *imprint, from: 264$a-c, where: {ind2: ["2", "3"]}, then: &maker [remove_brackets, trim_punctuation, *labelled]}
    - {from: 260$e-g, each: [{trim_start: (}, {trim_end: ).}], punctuate: {f: " : ", g: ", "}, then: *maker}
  temp.first_person: {first_of: [addata.au, addata.addau], take: first}

  # Control

  control.sourceformat: {value: MARC21}
  control.originalsourceid: "003"

  # Display

  display.type:
    first_of:
      - from: 008/21
        when: {LDR/06-07: [ai, as]}
        then: [{lookup: {n: newspaper, d: database, w: website, h: website}}]
      - {value: dissertation, when: {LDR/06-07: [am, tm], any: ["502", {008/24-27: {contains: m}}]}}
      - {value: archival_material, when: {LDR/06-08: [aca, ada, tca, tda]}}
      - value: article
        when:
          LDR/06-07: aa
          none: [773$z, {773$7/03: m}]
          any:
            - 773$x
            - 773$7/03: s
            # An issue's number, or a volume's with its year.
            - 773$g: {matches: '(?i)jahrgang|jg\.|heft|issue|année|\b(no|nr|n°|num|number|fasc)\b\.? ?\d|\d.*\(.*\d{4}.*\)|^\d{4}, ?\d'}
      - {value: book, when: {LDR/06-07: aa, 773$g: {starts_with: [reel, roll]}, 260$b: {exists: true}}}
      # A computer file is known by what it holds.
      - when: {LDR/06: m}
        first_of:
          - {value: computer_file, when: {any: [{008/26: [b, f, g]}, {temp.content: computer_file}]}}
          - {from: 008/26, then: [{lookup: {a: dataset, e: database, h: audio, j: website}}]}
          - {from: temp.content, then: [{drop: text}]}
          - {from: 006/00, then: [{lookup: {c: score, e: map, g: video, i: audio, j: audio, k: image}}]}
          - when: {any: [{008/26: d}, {temp.content: text}, {006/00: [a, s, t]}, *paged]}
            first_of:
              - {value: journal, when: {LDR/07: s}}
              - {value: book, when: {LDR/07: m, any: [{temp.content: text}, {006/00: a}, *paged]}}
              - {value: text_resource}
      # So is "language material" that has no text. A picture book is still a book.
      - when: {LDR/06: a, temp.content: {not: text}}
        first_of:
          - {from: temp.content, then: [{drop: image}]}
          - {from: temp.carrier, then: [{keep: [audio, video]}]}
      - {from: 006/04, when: {LDR/06-07: [ai, as], 006/00: s, 008/21: {not: [l, m, p]}}, where: {/00: s}, then: [{lookup: {n: newspaper, d: database, w: website}}]}
      - {value: conference_proceeding, when: {LDR/06-07: am, 008/29: "1"}}
      - {value: image, when: {LDR/06: g, any: [{008/33: [f, s, t]}, {temp.content: image, not: {temp.content: video}}]}}
      - {from: LDR/06-07, then: [{lookup: resource_types}]}
      - {value: book, when: {LDR/06: a}}
      - {value: other}
    take: first
    warn: false
  display.title:
    first_of:
      - {from: temp.main_title, when: {not: display.vertitle}}
      - {from: temp.main_title, then: [{keep: {matches: '[\pL\pN]'}}]}
      - display.vertitle
      - display.unititle
      - {from: [222$a$b, 242$a$b$n$p, 246$a$b$n$p, 740$a$n$p], then: [trim_punctuation]}
    take: first
  display.vertitle: {<<: *title, original_script: only}
  display.responsibility: {from: 245$c, original_script: after, then: *trimmed}
  display.unititle:
    from: [130$a$d$f$k-p$r$s, 240$a$d$f$k-p$r$s]
    original_script: after
    punctuate: {mnr: ", ", fklps: ". "}
    then: [trim_punctuation]
  display.creator:
    - {<<: *person, original_script: after, from: 100$a-e$j$q}
    - {<<: *body, original_script: after, from: [110$a-e$g$n, 111$a$c-e$g$j$n$q]}
  display.contributor:
    - {for_each: ["700", "720"], original_script: after, where: {not: $t}, merge: [{<<: *person, from: $a-e$j$q}, *role]}
    - {for_each: ["710", "711"], original_script: after, where: {not: $t}, merge: [{<<: *body, from: $a-e$g$j$n$q}, *role]}
  display.edition: {from: [250$a$b, 254$a], original_script: after, then: [trim_punctuation]}
  display.publisher:
    first_of:
      - {<<: *imprint, from: [260$a$b, 264$a$b], where: *published}
      # An early book is "printed for" its publisher.
      - {<<: *imprint, from: 264$a$b, where: {any: {ind2: ["0", "4"], $b: {contains: [printed for, and sold by]}}}}
    then: [{replace: {text: " [distributor]", with: " (distributor)"}}, remove_brackets, trim_punctuation]
  display.creationdate:
    first_of:
      - {merge: [temp.year, 008/11-14], join: "-", when: {008/06: d, 008/11-14: {at_most: 2199}, temp.year: {exists: true}}}
      # Brackets stay where they set something apart, as in 1976 [i.e. 1977] and c[between 1900 and 1912].
      - {from: temp.stated_date, then: [{keep: {contains: "[", matches: '^[^\[]+ \[|^[^\[]*[a-z]\[[a-z]'}}, trim_punctuation]}
      - {from: temp.stated_date, then: [remove_brackets, trim_punctuation, {drop: {starts_with: [date of, n.d, n. d, s.d, s.a, o.j, "<>"]}}]}
      - {from: 245$f, then: [trim_punctuation]}
      - {merge: [{from: 046$b, then: [{suffix: " B.C."}]}, {from: 046$d, then: [{suffix: " B.C."}]}, {from: 046$e, when: 046$b}], join: "-"}
      - {merge: [{value: between}, temp.year, {value: and}, 008/11-14], when: {008/06: q, 008/11-14: {at_most: 2199}, temp.year: {exists: true}}}
      # The coded dates, with 19uu shown as 19??.
      - when: {008/06: [c, d, i, k, m, u], 008/07-10: &begun {starts_with: ["1", "2"]}}
        merge: [{from: 008/07-10, then: [{suffix: "-"}]}, {from: 008/11-14, then: [{keep: *begun}]}]
        join: ""
        then: [&unknown_digits {replace_characters: {characters: u, with: "?"}}]
      - temp.year
      - {from: 008/07-10, then: [{keep: *begun}, *unknown_digits]}
    warn: false
  display.coverage: 362$a
  display.format:
    - {from: "300", punctuate: {b: " : ", c: " ; "}, then: [trim_punctuation]}
    - {from: [255$a, 310$a], then: [trim_punctuation]}
  display.identifier:
    - {from: 020$a$q, where: $a, then: [trim_punctuation, {label: ISBN}]}
    - {from: 022$a, then: [{label: ISSN}]}
    - {from: addata.doi, then: [{label: DOI}]}
    - {from: 024$a, where: {ind1: "1"}, then: [{label: UPC}]}
    - {from: 024$a, where: {ind1: "2"}, then: [{label: ISMN}]}
    - {from: 024$a, where: {ind1: "3"}, then: [{label: EAN}]}
    - {from: 028$a$b, then: [{label: Publisher number}]}
    - {from: 086$a, then: [{label: Government document number}]}
    - {from: [027$a, 088$a], then: [{label: Report number}]}
  display.classification:
    - {from: [050$a$b, 055$a$b, 060$a$b, 080$a, 082$a, 090$a$b, 092$a$b, 096$a$b, 099$a], join: " ", then: [*labelled]}
    - {for_each: "084", where: $a, parts: {C: {from: $2, then: [uppercase]}, V: {from: $a, join: " ; "}}}
  display.lcsh: [{<<: [*about_person, *heading], where: *lcsh}, {<<: [*about_others, *heading], where: *lcsh}]
  display.mesh: {<<: *heading, from: ["600", "610", "611", "630", "650", "651"], where: *mesh}
  display.fast: [{<<: [*about_person, *heading], where: *fast}, {<<: [*about_others, *heading], where: *fast}]
  display.subject:
    - display.lcsh
    - display.mesh
    - {<<: [*about_person, *heading], where: *other_vocabulary}
    - {<<: [*about_others, *heading], where: *other_vocabulary}
    - display.fast
    # A bare span of years says little at the head of the list.
    - {<<: *heading, from: "648"}
  display.genre: {<<: *heading, from: [655$a$b$v-z, 380$a]}
  display.keyword:
    - {from: [653$a, 688$a, 689$a], original_script: after, then: [trim_punctuation]}
    - {<<: *heading, from: ["654", "656", "657", "658", "662", "690", "691"]}
    - {from: "752", join: " -- ", except: $e, each: [trim_punctuation]}
  display.description: [search.description, search.toc]
  display.note:
    - {from: [242$a$b$n$p, 246$a$b$f$g$i$n$p, 247$a$b$f$n$p], original_script: after, punctuate: {ab: " : ", fg: ", "}, then: [trim_punctuation, *labelled]}
    - temp.notes
    - {<<: *note, from: [321$a$b, 530$3$a-d, 588$a]}
  temp.iso_languages: {from: [041$a, 041$d], where: {$2: {starts_with: iso639-3}}, then: [lowercase, &code {lookup: {table: language_codes, keep_others: true}}, {keep: {matches: '^[a-z]{3}$'}}]}
  display.language:
    - first_of:
        - {from: 008/35-37, when: {not: temp.iso_languages}}
        # "Uncoded" adds nothing to a language that has a code elsewhere.
        - {from: 008/35-37, then: [{drop: [mis, und]}]}
      then: [lowercase, *code, {keep: {in_table: languages}}]
    - from: [041$a, 041$d]
      where: {$2: {not: {starts_with: iso639-3}}}
      then: [lowercase, trim_punctuation, *code, {split: [",", ;, /, " "]}, *code, {split_codes: languages}]
      warn: false
    - temp.iso_languages
  display.relation:
    - {from: addata.seriestitle, then: [{label: Series}]}
    - {from: [780$a$s$t, 785$a$s$t], original_script: after, punctuate: {st: ". "}, then: [trim_punctuation, *labelled]}
    - from: [700$a-d$f$k-t, 710$a-d$f$k-t, 711$a$c-f$k$l$n$p$q$s$t]
      where: $t
      original_script: after
      punctuate: {cdmnr: ", ", tp: ". "}
      then: [trim_punctuation, *labelled]
    - {from: [730$a$d$f$k-t, 740$a$n$p], original_script: after, then: [trim_punctuation, *labelled]}
    # A first indicator of 1 says that a note tells of the link.
    - from: [765$a$s$t, 767$a$s$t, 770$a$s$t, 772$a$s$t, 774$a$s$t, 775$a$b$i$s$t, 776$a$i$s$t, 777$a$s$t, 786$a$s$t, 787$a$i$s$t]
      where: {any: [$t, $s], not: {ind1: "1", 580: {exists: true}}}
      punctuate: {a: ": ", bst: ". "}
      then: [trim_punctuation, *labelled]
  display.ispartof: {from: 773$a$t$b$d$g, original_script: after, punctuate: {tbd: ". ", g: ", "}, then: [trim_punctuation]}
  display.rights: {from: [506$3$a$f, 540$3$a$f], punctuate: {f: ". "}}

  # Links

  temp.links: {for_each: "856", where: {none: [*related, *locator]}, parts: *link}
  temp.related_links:
    - {for_each: "856", where: [*related, {not: *locator}], parts: *link}
    - {for_each: "856", where: *locator, parts: {U: *address, D: {merge: [{value: Find in a depository library}, $3]}}}
    - {for_each: "505", parts: {U: *address, D: {value: Contents}}}
    - {for_each: "555", parts: {U: *address, D: {value: Finding aid}}}

  # Search

  search.title: [display.title, display.vertitle]
  search.alttitle:
    - display.unititle
    - {from: [210$a$b, 222$a$b, 242$a$b$n$p, 243$a, 246$a$b$n$p, 247$a$b$n$p], original_script: after, then: [trim_punctuation]}
  search.addtitle:
    - addata.seriestitle
    - {from: [700$t$k-p$r, 710$t$k-p$r, 711$t$k-p$r, 800$t$n$p, 810$t$n$p, 811$t$n$p], start_at: $t, original_script: after, then: [trim_punctuation]}
    - {from: [730$a$k-p$r, 740$a$n$p, 830$a$n$p, 76X$t, 770$t, 772$t, 773$t, 774$t, 775$t, 777$t, 780$t, 785$t, 787$t], original_script: after, then: [trim_punctuation]}
  search.creatorcontrib:
    - display.creator
    - display.contributor
    - {from: [700$a-d$q, 710$a-d$n, 711$a$c-e$n], where: $t, stop_at: $t, original_script: after, then: [trim_punctuation]}
    - display.responsibility
    - {from: [505$r, 508$a, 511$a], original_script: after, then: [trim_punctuation]}
  search.subject: [display.subject, display.keyword, {<<: *heading, from: ["692", "693", "694", "695", "696", "697", "698", "699"]}]
  search.genre: display.genre
  search.note: {from: temp.notes, then: [{after: $$V}]}
  search.callnumber:
    - {from: display.classification, then: [{after: $$V}, {delete_characters: "/'"}]}
    - {from: [086$a, 852$h-j]}
  search.description:
    - {from: "502", original_script: after, join: {c: " -- "}, punctuate: {d: ", "}}
    - {from: [520$a-c, 545$a$b], original_script: after}
  search.toc: {from: 505$a$g$r$t, original_script: after}
  search.general:
    - addata.pub
    - {from: [260$b, 264$b], original_script: only, then: [trim_punctuation]}
    - {from: [024$a, 027$a, 028$a, 086$a, 088$a]}
  # A wrong number is still searched for as it is printed.
  search.isbn:
    - addata.isbn
    - {from: [020$a, 020$z, 776$z], then: [{delete_characters: "-"}, {extract: '\d{8,12}[\dXx]'}, uppercase]}
  search.issn: [addata.issn, {from: [022$a, 022$l, 022$y, 022$z, 023$a, 776$x], then: [trim_punctuation]}]
  search.startdate: temp.year
  search.enddate: {from: 008/11-14, when: {008/06: [d, i, k, m, q]}, then: [year], warn: false}

  # Sort

  sort.title:
    first_of:
      - {from: 245$a$b$f$g$k$n$p$s, then: [skip_nonfiling, fold]}
      - {from: display.title, then: [fold]}
    take: first
  sort.author: {from: facets.creatorcontrib, take: first, then: [fold]}
  # An unknown year such as 19uu sorts at the start of its century.
  sort.creationdate: {first_of: [temp.year, {from: 008/07-10, then: [{keep: {contains: u}}, {fill_year: "0"}]}], warn: false}

  # Facets

  facets.creatorcontrib:
    - {<<: *person, from: 100$a-d$q}
    - {<<: *body, from: [110$a$b, 111$a]}
    - {<<: *person, from: 700$a-d$q, stop_at: $t}
    - {<<: *body, from: [710$a$b, 711$a], stop_at: $t}
  facets.topic:
    - {<<: [*about_person, *topic]}
    - {<<: [*about_others, *topic]}
  facets.genre: {from: [655$a, 600$v, 610$v, 611$v, 630$v, 650$v, 651$v], then: [trim_punctuation, capitalize]}
  facets.language: {from: display.language, then: [{drop: [und, zxx]}]}
  facets.collection: {from: 852$b$c, join: " -- "}
  facets.jtitle: {from: temp.host, when: {display.type: article}}
  facets.toplevel: {value: online_resources, when: {any: [links.linktorsrc, {delivery.delcategory: Online Resource}]}}

  # Delivery. A link alone does not make a printed book an online one.

  delivery.delcategory:
    first_of:
      - {value: Microform, when: {temp.form: [a, b, c]}}
      - value: Online Resource
        when:
          any:
            - temp.form: o
            - temp.carrier: online
            - 300$a: {contains: online resource}
            - {any: [{007/00-01: cr}, {006/00-06: {matches: '^m.{5}o'}}], all: {any: [{temp.form: s}, {not: "300"}]}}
            - {856^2: "0", links.linktorsrc: {exists: true}, any: [{temp.form: s}, {not: "300"}]}
      - {value: Microform, when: {any: [{007/00: h}, {temp.carrier: microform}, {338$a: &microform {starts_with: microf}, 533$a: *microform}]}}
      - {value: Physical Item}

  # Input for the `captions` enrichment set

  enrichment.classificationlcc: {from: [050$a, 090$a], take: first}
  enrichment.classificationddc: {from: [082$a, 092$a], take: first, then: [{delete_characters: "/'"}]}

  # Citation data

  addata.btitle:
    - {from: display.title, when: {LDR/07: {not: [a, b, i, s]}}}
    - {from: temp.host, when: {display.type: book_chapter}}
  addata.atitle: {from: display.title, when: {LDR/07: [a, b]}}
  addata.jtitle: [{from: display.title, when: {LDR/07: [i, s]}}, facets.jtitle]
  addata.spage: {from: temp.pages, then: [{before: "-"}]}
  addata.epage: {from: temp.pages, then: [{after: "-"}]}
  addata.volume: {from: 773$g, when: facets.jtitle, then: [{extract: '(?i)\b(?:v|vol|volume|bd|band|jg|jahrgang|t|tome)\b\.? ?(\d+)|^(\d+)\. ?(?:jahrgang|jg|band)'}], take: first}
  addata.issue: {from: 773$g, when: facets.jtitle, then: [{extract: '(?i)\b(?:no|nr|number|issue|heft|h)\b\.? ?(\d+(?:[-/]\d+)?)'}], take: first}
  addata.stitle: 210$a
  addata.seriestitle:
    first_of:
      - {from: [440$a$n$p$v, 490$a$v], original_script: after, punctuate: {v: " ; "}}
      - {from: [800$a$t$n$p$v, 810$a$b$t$n$p$v, 811$a$t$n$p$v, 830$a$n$p$v], punctuate: {v: " ; "}}
    then: [trim_punctuation]
  addata.au: {from: 100$a, then: [trim_punctuation]}
  addata.aulast: {from: temp.first_person, then: [surname]}
  addata.aufirst: {from: temp.first_person, then: [forename]}
  addata.aucorp: {<<: *body, from: [110$a$b, 111$a]}
  addata.addau: {from: 700$a, where: {not: $t}, then: [trim_punctuation]}
  addata.pub:
    from: [260$b, 264$b]
    where: *published
    then:
      - *known
      - remove_brackets
      - trim_punctuation
      - *bare
      - drop: {starts_with: [for sale, sold by, available from, available through, distributed]}
      - drop: {ends_with: distributor}
  addata.cop:
    from: [260$a, 264$a]
    where: *published
    take: first
    then: [*known, remove_brackets, trim_punctuation, *bare, {trim_end: "?"}]
  addata.isbn: {from: 020$a, then: [isbn13]}
  addata.issn: {first_of: [022$a, {from: 773$x, when: {display.type: article}}], then: [issn]}
  addata.eissn: {from: 776$x, when: {delivery.delcategory: Physical Item}, where: {$i: {contains: online}}, then: [issn], warn: false}
  addata.issnl: temp.issnl
  addata.doi: {from: 024$a, where: {$2: doi}, then: [doi]}
  addata.lccn: {from: 010$a, then: [lccn]}
  addata.oclcid: temp.oclc
  addata.coden: 030$a

add_to:
  browse.title:
    from: [130$a$d$f$k-p$r$s, 240$a$d$f$k-p$r$s, 440$a$n$p, 730$a$d$f$k-p$r$s, 830$a$d$f$k-p$r$s]
    then: [skip_nonfiling, trim_punctuation, browse_heading]
    warn: false

tests:
  - name: a printed book
    record: |
      =LDR  00000nam\a2200000\i\4500
      =001  1
      =008  190304s2019\\\\nyu\\\\\\\\\\\000\0\eng\d
      =020  \\$a0-306-40615-2$q(paperback)
      =035  \\$a(OCoLC)ocm00012345
      =100  1\$aReed, Alma J.,$d1961-$eauthor.
      =245  14$aThe river atlas :$bmaps of the U.S.A. /$cAlma J. Reed.
      =250  \\$a2nd ed.
      =264  \1$a[New York] :$bHeron Press,$c[2019]
      =264  \4$c©2018
      =300  \\$axi, 298 pages :$bmaps ;$c28 cm
      =490  1\$aWaterways ;$v4
      =650  \0$aRivers$zUnited States$vMaps.
      =700  1\$aOkafor, Ben,$eillustrator.
    expect:
      display.type: book
      display.title: "The river atlas : maps of the U.S.A."
      display.creator: Reed, Alma J., 1961- author
      display.contributor: Okafor, Ben, illustrator
      display.edition: 2nd ed.
      display.publisher: "New York : Heron Press"
      display.creationdate: "2019"
      display.subject: Rivers -- United States -- Maps
      display.identifier: $$CISBN$$V0-306-40615-2 (paperback)
      display.relation: $$CSeries$$VWaterways ; 4
      search.isbn: ["9780306406157", "0306406152"]
      sort.title: river atlas maps of the u s a
      sort.author: reed alma j 1961
      facets.rsrctype: books
      facets.creatorcontrib: ["Reed, Alma J., 1961-", "Okafor, Ben"]
      facets.topic: Rivers -- United States
      facets.genre: Maps
      facets.language: eng
      delivery.delcategory: Physical Item
      addata.aulast: Reed
      addata.aufirst: Alma J.
      addata.oclcid: "12345"
  - name: a medium designator goes, and its punctuation stays
    record: |
      =LDR  00000nam\a2200000\a\4500
      =008  850101s19uu\\\\dcu\\\\\b\\\\\000\0\eng\d
      =245  10$aTide tables$h[microform] :$bwest coast.$pAlaska.$nPart 2,$pBays.
    expect:
      display.title: "Tide tables : west coast. Alaska. Part 2, Bays"
      delivery.delcategory: Microform
      sort.creationdate: "1900"
      facets.creationdate: []
  - name: a record without ISBD punctuation gets some
    record: |
      =LDR  00000nam\a2200000\c\4500
      =245  10$a<<Der>> Fluss$beine Geschichte
      =264  \1$aBern$aBasel$bReiher$c2001
    expect:
      display.title: "Der Fluss : eine Geschichte"
      sort.title: fluss eine geschichte
      display.publisher: "Bern ; Basel : Reiher"
      facets.creationdate: "2001"
  - name: what is not identified is not shown
    record: |
      =LDR  00000nkm\a2200000\i\4500
      =245  00$aHarbour view.
      =264  \0$a[Bergen] :$b[producer not identified],$c[not before 1900]
    expect:
      display.type: image
      display.publisher: Bergen
      display.creationdate: not before 1900
      facets.creationdate: "1900"
  - name: one bad ISBN costs only itself
    record: |
      =LDR  00000nam\a2200000\a\4500
      =020  \\$a0306406153
      =020  \\$a9780306406157
      =245  00$aOwl.
    expect:
      addata.isbn: "9780306406157"
      search.isbn: ["9780306406157", "0306406153"]
    warns: wrong check digit
  - name: a non-filing count longer than the title is ignored
    record: |
      =LDR  00000nam\a2200000\a\4500
      =245  09$aOwl.
    expect: {sort.title: owl}
    warns: does not fit the title
  - name: the original script follows the romanized form
    record: |
      =LDR  00000nam\a2200000\a\4500
      =100  1\$6880-01$aOrlova, Vera.
      =245  10$6880-02$aReka /$cVera Orlova.
      =880  1\$6100-01/(N$aОрлова, Вера.
      =880  10$6245-02/(N$aРека /$cВера Орлова.
    expect:
      display.title: Reka
      display.vertitle: Река
      display.creator: ["Orlova, Vera", "Орлова, Вера"]
      search.title: [Reka, Река]
  - name: a title that is only in an 880
    record: |
      =LDR  00000nam\a2200000\a\4500
      =880  00$6245-00$a河の地図.
    expect: {display.title: 河の地図}
  - name: an online journal that has ended
    record: |
      =LDR  00000cas\a2200000\i\4500
      =008  050101d19982004enkqr\p\o\\\\\0\\\a0eng\d
      =022  0\$a0317-8471
      =041  0\$aengfre
      =245  00$aEstuary notes.
      =785  00$tDelta notes
      =856  40$3Volumes 1-7:$uhttps://journals.example/estuary
      =856  42$uhttps://journals.example/about$zAbout the journal
      =856  41$3Table of contents$uhttps://journals.example/toc
      =856  40$ujavascript:alert(1)
    expect:
      display.type: journal
      display.creationdate: 1998-2004
      display.language: [eng, fre]
      display.relation: $$CLater title$$VDelta notes
      links.linktorsrc: $$Uhttps://journals.example/estuary$$DVolumes 1-7
      links.addlink: $$Uhttps://journals.example/about$$DAbout the journal
      links.linktotoc: $$Uhttps://journals.example/toc$$DTable of contents
      delivery.delcategory: Online Resource
      addata.jtitle: Estuary notes
      addata.issn: 0317-8471
  - name: the author of a contained work is searched, but is no contributor
    record: |
      =LDR  00000njm\a2200000\a\4500
      =245  00$aWater music.
      =700  12$aLind, Per,$d1901-1980.$tSonatas,$mpiano,$nno. 2.
    expect:
      display.type: audio
      display.contributor: []
      search.creatorcontrib: Lind, Per, 1901-1980
      search.addtitle: Sonatas, piano, no. 2
      display.relation: $$CContains$$VLind, Per, 1901-1980. Sonatas, piano, no. 2
  - name: a list of holding libraries does not put a printed report online
    record: |
      =LDR  00000nam\a2200000\a\4500
      =245  00$aTide tables.
      =260  \\$a[Washington, D.C.?] :$bTide Office :$bFor sale by the Govt. print. off.,$c1976 [i.e. 1977]
      =856  \\$3(paper)$uhttps://catalog.example/fdlpdir/locate.jsp?ItemNumber=1
      =856  4\$uhttps://books.example/toc$zInhaltsverzeichnis
      =856  4\$uhttps://books.example/old$zURL at time of capture
    expect:
      links.linktorsrc: []
      links.linktotoc: $$Uhttps://books.example/toc$$DInhaltsverzeichnis
      links.addlink:
        - $$Uhttps://books.example/old$$DURL at time of capture
        - $$Uhttps://catalog.example/fdlpdir/locate.jsp?ItemNumber=1$$DFind in a depository library (paper)
      facets.toplevel: []
      display.publisher: "Washington, D.C.? : Tide Office : For sale by the Govt. print. off."
      display.creationdate: 1976 [i.e. 1977]
      addata.pub: Tide Office
      addata.cop: Washington, D.C.
  - name: a publisher's initials are not sine nomine, and a distributor is not cited
    record: |
      =LDR  00000nam\a2200000\a\4500
      =245  00$aOwl.
      =260  \\$a[S. l.] :$bS.N. Reed & Co. :$bHeron Books [distributor],$c[n.d.]
    expect:
      addata.pub: S.N. Reed & Co.
      addata.cop: []
      display.creationdate: []
  - name: marks of direction don't hide punctuation
    record: "=LDR  00000nam\\a2200000\\a\\4500\n\
      =880  1\\$6100-00/(2/r$a\u200Fלוי, דן,\u200F$d1950-\n\
      =880  14$6600-00/(2/r$a\u200Fכהן, רות,\u200F$d1900-1980.\n\
      =880  10$6245-00/(2/r$a\u200Fהנהר :\u200F$bשירים /\u200F$cדן לוי.\n\
      =880  \\\\$6260-00/(2/r$a\u200Fחיפה :\u200F$bאנפה, \u200F$c1990.\n\
      =880  \\\\$6250-00/(2/r$a\u200Fמהדורה שניה.\u200F"
    expect:
      display.creator: לוי, דן, 1950-
      display.subject: כהן, רות, 1900-1980
      display.vertitle: "הנהר : שירים"
      display.publisher: "חיפה : אנפה"
      display.edition: מהדורה שניה
      search.general: אנפה
  - name: full-width punctuation is trimmed too
    record: |
      =LDR  00000nam\a2200000\a\4500
      =880  00$6245-00$a河の地図 ／$c川田一郎.
    expect: {display.vertitle: 河の地図}
  - name: headings and notes without punctuation get some
    record: |
      =LDR  00000nam\a2200000\c\4500
      =100  0\$aOtto$bII.$d955-983
      =240  10$aSonaten$mKlavier$nNr. 2$pAdagio
      =245  00$aFluss
      =264  \1$a[Erscheinungsort nicht ermittelbar]$b[Verlag nicht ermittelbar]$c2001
      =502  \\$bDissertation$cUniversität Bern$d2001
      =600  17$aLind, Per$d1901-1980$tLieder
      =689  00$aHochwasser$Ds
      =700  0\$aHilde$cvon Thun
      =710  2\$aBern$bWasseramt
    expect:
      display.unititle: Sonaten, Klavier, Nr. 2. Adagio
      display.contributor: ["Hilde, von Thun", Bern. Wasseramt]
      display.publisher: []
      display.description: Dissertation -- Universität Bern, 2001
      facets.topic: Lind, Per, 1901-1980. Lieder
      facets.creatorcontrib: [Otto II. 955-983, "Hilde, von Thun", Bern. Wasseramt]
      search.subject: ["Lind, Per, 1901-1980. Lieder", Hochwasser]
  - name: a serial whose first year is not known
    record: |
      =LDR  00000cas\a2200000\a\4500
      =008  050101d19uu1979enkqr\p\\\\\\\0\\\a0eng\d
      =245  00$aEstuary notes.
      =338  \\$amicrofiche$bhe
      =362  1\$aCeased with no. 40 (1979).
      =787  08$tDelta yearbook
    expect:
      display.creationdate: 19??-1979
      display.coverage: Ceased with no. 40 (1979).
      search.addtitle: Delta yearbook
      delivery.delcategory: Microform
  - name: a serial whose last year is not known
    record: |
      =LDR  00000cas\a2200000\a\4500
      =008  050101d1972198uenkqr\p\\\\\\\0\\\a0eng\d
      =245  00$aEstuary notes.
    expect: {display.creationdate: "1972-198?", facets.creationdate: "1972"}
  - name: a part of a journal is an article
    record: |
      =LDR  00000naa\a2200000\c\4500
      =245  00$aSilt
      =773  08$tEstuary notes$gBand 3 (2019), Seite [17]-31$x0317-8471
    expect:
      display.type: article
      addata.jtitle: Estuary notes
      addata.issn: 0317-8471
      addata.spage: "17"
      addata.epage: "31"
      dedup.issn: []
  - name: a chapter is cited with its book
    record: |
      =LDR  00000naa\a2200000\a\4500
      =245  00$aSilt.
      =773  0\$tThe river atlas / Alma Reed.$gp. 40
    expect:
      display.type: book_chapter
      addata.atitle: Silt
      addata.btitle: The river atlas
      addata.spage: "40"
      addata.epage: []
  - name: papers under archival control
    record: |
      =LDR  00000ntcaa2200000\a\4500
      =245  00$aAlma Reed papers,$f1890-1938.
      =520  \\$a"Letters"--$cDonor's list.
      =540  \\$3Diaries$amay not be quoted.
      =545  \\$aSurveyor.
      =752  \\$aNorway.$dBergen.
    expect:
      display.type: archival_material
      display.description: ['"Letters"-- Donor''s list.', Surveyor.]
      display.rights: Diaries may not be quoted.
      search.subject: Norway -- Bergen
  - name: only real languages are kept, under their MARC codes
    record: |
      =LDR  00000nam\a2200000\a\4500
      =041  \\$adeu$an-us---$afr
      =245  00$aOwl.
    expect: {display.language: [ger, fre]}
  - name: an author's series is searched by its own title, and Aleph's carets are blanks
    record: |
      =LDR  00000nam\a2200000\a\4500
      =010  \\$a^^^76012345^
      =245  00$aOwl.
      =490  1\$aHis Works ;$v2
      =800  1\$aReed, Alma.$tCollected poems ;$v2.
    expect:
      search.addtitle: ["His Works ; 2", Collected poems]
      addata.lccn: "76012345"
  - name: a journal is known by its numbering too
    record: |
      =LDR  00000naa\a2200000\c\4500
      =245  00$aSchlick
      =264  \1$c[2019], [©2018]
      =773  08$tFlusskunde$g39. Jahrgang (2019)
    expect: {display.type: article, addata.jtitle: Flusskunde, display.creationdate: "2019, ©2018"}
  - name: a distributor is marked as one, and years follow the other subjects
    record: |
      =245  00$aSchlick
      =260  \\$aBarre :$bHeron [distributor],$c2014.
      =300  \\$a80 S. + lose Beil.
      =648  \7$a1600-1868$2fast
      =650  \0$aSilt.
    expect:
      display.publisher: "Barre : Heron (distributor)"
      display.format: 80 S. + lose Beil.
      display.subject: [Silt, 1600-1868]
  - name: an OCLC number in the 001, and an ISSN-L
    record: |
      =001  45678901
      =003  OCoLC
      =023  0\$a0317-8471$21
      =245  00$aWeirs.
    expect: {addata.oclcid: "45678901", dedup.oclc: "45678901", addata.issnl: 0317-8471, search.issn: 0317-8471}
  - name: a local 001 under OCLC's 003 is no OCLC number
    record: |
      =001  2
      =003  OCoLC
      =035  \\$aocm56789012
      =245  00$aLocks.
    expect: {addata.oclcid: "56789012", dedup.oclc: "56789012"}
  - name: a 001 with OCLC's prefix needs no 003
    record: |
      =001  ocn456789012
      =245  00$aLocks.
    expect: {addata.oclcid: "456789012"}
  - name: notes have labels, and private ones are neither shown nor searched
    record: |
      =245  10$aWeirs /$cAlma Reed.
      =246  14$aWeir book
      =246  3\$aWiers
      =504  \\$aIncludes bibliographical references.
      =511  1\$aPer Lind.
      =541  \\$aBen Okafor, 4 Mill Lane$h40 dollars.
      =546  \\$3Preface$aIn Welsh.
      =561  0\$aDisputed.
      =588  \\$aTitle from cover.
      =590  \\$aSigned.
    expect:
      display.responsibility: Alma Reed
      display.note:
        - $$CCover title$$VWeir book
        - $$CBibliography$$VIncludes bibliographical references.
        - $$CCast$$VPer Lind.
        - "$$CLanguage$$VPreface: In Welsh."
        - $$CLocal note$$VSigned.
        - $$CSource of description$$VTitle from cover.
      search.note: [Includes bibliographical references., Per Lind., "Preface: In Welsh.", Signed.]
  - name: vocabularies are kept apart, and a genre is no subject
    record: |
      =245  00$aTumours.
      =650  \7$aCancer.$2fast
      =650  \2$aNeoplasms$xtherapy.
      =650  \0$aCancer$xTreatment.
      =650  \6$aTumeurs.
      =655  \7$aBookplates (Provenance)$2rbprov$5NX
    expect:
      display.lcsh: Cancer -- Treatment
      display.mesh: Neoplasms -- therapy
      display.fast: Cancer
      display.subject: &subjects [Cancer -- Treatment, Neoplasms -- therapy, Tumeurs, Cancer]
      search.subject: *subjects
      display.genre: Bookplates (Provenance)
      search.genre: Bookplates (Provenance)
  - name: a mistyped 008 yields to the imprint, whose brackets may set words apart
    record: |
      =008  010101s1090\\\\nyu\\\\\\\\\\\000\0\eng\d
      =245  00$aHarbour view.
      =260  \\$cc[between 1900 and 1912]
    expect: {display.creationdate: "c[between 1900 and 1912]", facets.creationdate: "1900"}
  - name: an uncertain date is shown as its range
    record: |
      =008  010101q19001912nyu\\\\\\\\\\\000\0\eng\d
      =245  00$aHarbour view.
    expect: {display.creationdate: between 1900 and 1912}
  - name: a printer is no publisher
    record: |
      =245  00$aOwl.
      =264  \3$aLeeds :$bMill Printers,$c1990.
    expect:
      display.publisher: []
      display.note: "$$CManufacture$$VLeeds : Mill Printers, 1990"
      facets.creationdate: "1990"
  - name: content and carrier are known by their terms
    record: |
      =LDR  00000nmm\a2200000\i\4500
      =245  00$aOwl.
      =336  \\$atext
      =338  \\$aonline resource
    expect: {display.type: book, delivery.delcategory: Online Resource}
  - name: a computer file's 006 tells what it holds
    record: |
      =LDR  00000nmm\a2200000\a\4500
      =006  e\\\\\\\a\\\\\0\\\
      =245  00$aEstuary charts.
    expect: {display.type: map}
  - name: a chapter of a numbered volume is no article
    record: |
      =LDR  00000naa\a2200000\a\4500
      =245  00$aSilt.
      =773  0\$tThe river atlas.$gVol. 2, p. 40-44
    expect: {display.type: book_chapter}
  - name: a language's name is not cut into codes, and MARC's old codes stay
    record: |
      =041  \\$aGerman$aCantonese$aTonkawese$ascr$aeng, fre
      =245  00$aOwl.
    expect: {display.language: [ger, yue, scr, eng, fre]}
  - name: a link's label is read as a whole
    record: |
      =245  00$aOwl.
      =856  41$uhttps://x.example/1$yCover
      =856  41$uhttps://x.example/2$zPublisher description
      =856  41$uhttps://x.example/3$3Law review$zIssues cover 1990-1995
      =856  41$uhttps://x.example/4$zTable of contents and full text
    expect:
      links.thumbnail: $$Uhttps://x.example/1$$DCover
      links.addlink: $$Uhttps://x.example/2$$DPublisher description
      links.linktotoc: []
      links.linktorsrc:
        - $$Uhttps://x.example/3$$DLaw review; Issues cover 1990-1995
        - $$Uhttps://x.example/4$$DTable of contents and full text
  - name: a coded role is shown in words, and a range before our era has no year
    record: |
      =008  010101q20001800xx\\\\\\\\\\\\000\0\akk\d
      =245  00$aClay receipt.
      =264  \0$c[between 2000 and 1800 B.C.]
      =700  1\$aLind, Per.$4fmo
      =700  1\$aReed, Alma,$edonor.$4dnr
    expect: {display.contributor: ["Lind, Per, former owner", "Reed, Alma, donor"], facets.creationdate: []}
  - name: a file with pages is a book
    record: |
      =LDR  00000nmm\a2200000\a\4500
      =245  00$aCost estimate.
      =300  \\$a27 pages :$bdigital, PDF file
    expect: {display.type: book}
  - name: a reprint of an unknown year does not take its original's
    record: |
      =008  010101r196u1924nyu\\\\\\\\\\\000\0\eng\d
      =245  00$aOwl.
      =260  \\$c[196-?]
    expect: {display.creationdate: "196-?", facets.creationdate: [], sort.creationdate: "1960"}
  - name: an Arabic comma is punctuation too
    record: |
      =880  1\$6100-00/(3/r$aبدوي، أحمد،$d1910-
      =245  00$aFajr.
    expect: {display.creator: "بدوي، أحمد، 1910-"}
