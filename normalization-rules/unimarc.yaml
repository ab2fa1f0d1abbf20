# yaml-language-server: $schema=../schemas/rules.json
description: UNIMARC bibliographic records
reads: unimarc
extends: described
record_id: "001"

define:
  - &person {punctuate: {bcdf: ", "}, then: [trim_punctuation]}
  - &body {punctuate: {b: ". ", cdef: ", "}, then: [trim_punctuation]}
  - &link
    U: {from: $u, then: [{replace: {pattern: '^www\.', with: "http://www."}}, {keep: {starts_with: ["http:", "https:", "ftp:"]}}]}
    D: {merge: [{from: [$2, $z], then: [trim_punctuation]}], join: "; "}
  # The second indicator of a 214 may say that it names a distributor or a printer.
  - &published {any: {tag: "210", ind2: ["#", "0", "1"]}}
  - &heading {punctuate: {bf: ", "}, join: {jxyz: " -- "}, then: [trim_punctuation]}
  - &subjects ["600", "601", "602", "604", "605", "606", "607"]
  - &labelled {label_by_tag: unimarc_labels}
  - &front_matter {ind2: "2"}
  - &thumbnail {ind2: "1", $u: {matches: '(?i)\.(jpe?g|png|gif)$|thumbnail'}}

fields:
  temp.language: 101$a
  temp.coded_year: {from: 100$a/09-12, then: [year], take: first, warn: false}
  temp.stated_date: {first_of: [{from: [210$d, 214$d], where: *published}, 214$d, 210$h], take: first}
  temp.year:
    first_of:
      # The imprint of a serial or a set may be that of a later part.
      - {from: temp.coded_year, when: {100$a/08: [a, b, c, f, g]}, then: [{keep: {at_least: 1450, at_most: 2100}}]}
      - {merge: [temp.coded_year, temp.stated_date], join: " = ", then: [publication_year]}
    warn: false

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
  # 701 and 711 share the main responsibility.
  display.creator: [addata.au, {<<: *person, from: 701$a-d$f}, addata.aucorp, {<<: *body, from: 711$a-f}]
  display.contributor: [{<<: *person, from: 702$a-d$f}, {<<: *body, from: 712$a-f}]
  display.edition: 205$a$b
  display.publisher: {from: [210$a$c, 214$a$c], where: *published, punctuate: {a: " ; ", c: " : "}, then: [remove_brackets, trim_punctuation]}
  display.creationdate:
    first_of:
      - {from: temp.stated_date, then: [{keep: {matches: '^[^\[]+ \[|^[^\[]*[a-z]\[[a-z]'}}, trim_punctuation]}
      - {from: temp.stated_date, then: [remove_brackets, trim_punctuation, {drop: {starts_with: [s.d, s. d, s.a]}}]}
      - {merge: [temp.year, {from: 100$a/13-16, when: {100$a/08: [b, f, g]}, then: [year], warn: false}], join: "-", when: temp.year}
  display.responsibility: {from: 200$f$g, each: [trim_punctuation], join: " ; ", take: first}
  display.format:
    - {from: 215$a$c$d$e, each: [trim_punctuation], join: {c: " : ", d: " ; ", e: " + "}, then: [trim_punctuation]}
    - 326$a
  display.coverage: 207$a
  display.subject: [{<<: *heading, from: *subjects}, 610$a, 615$a]
  display.lcsh: {<<: *heading, from: *subjects, where: {$2: [lc, lcsh]}}
  display.mesh: {<<: *heading, from: *subjects, where: {$2: [mesh, fmesh]}}
  display.genre: {<<: *heading, from: "608"}
  display.classification: {from: [675$a, 676$a, 680$a$b, 686$a], join: " ", then: [*labelled]}
  display.note:
    - {from: [30X$a, 310$a, 311$a, 312$a, 313$a, 314$a, 315$a, 316$a, 317$a, 320$a, 321$a-c, 322$a, 323$a, 324$a, 325$a, 333$a, 334$a-c, 336$a, 337$a], then: [*labelled]}
    - {from: [510$a$e, 512$a$e, 513$a$e, 514$a$e, 515$a$e, 516$a$e, 517$a$e, 541$a$e], punctuate: {e: " : "}, then: [trim_punctuation, *labelled]}
    - {from: [210$e$g$h, 214$a$c$d], where: {any: {tag: "210", ind2: ["2", "3"]}}, punctuate: {cg: " : ", dh: ", "}, then: [remove_brackets, trim_punctuation, *labelled]}
  display.description: [328$a, 330$a, {from: 327$a, join: " ; "}]
  display.relation:
    - {from: addata.seriestitle, then: [{label: Series}]}
    - {from: 43X$t, then: [{label: Earlier title}]}
    - {from: 44X$t, then: [{label: Later title}]}
    - {from: [421$a$t, 422$a$t, 423$a$t, 451$a$t, 452$a$t, 453$a$t, 454$a$t, 464$a$t, 488$a$t], where: $t, punctuate: {at: ". "}, then: [trim_punctuation, *labelled]}
    - {from: [423$a, 454$a, 464$a], where: [{$1: {starts_with: "200"}}, {not: $t}], punctuate: {a: ". "}, then: [trim_punctuation, *labelled]}
  display.ispartof: {from: [461$t$v, 463$t$v], punctuate: {v: ", "}}

  temp.links: {for_each: "856", where: {none: [*front_matter, *thumbnail]}, parts: *link}
  temp.related_links: {for_each: "856", where: *front_matter, parts: *link}

  search.alttitle: [display.unititle, {from: [51X$a$e, 53X$a, 54X$a], punctuate: {e: " : "}}]
  search.addtitle: [addata.seriestitle, 4XX$t, {from: [423$a, 454$a, 464$a], where: {$1: {starts_with: "200"}}}]
  search.callnumber: {from: display.classification, then: [{after: $$V}]}
  sort.title: {from: 200$a$e$h$i, then: [skip_nonfiling, fold], take: first}
  facets.genre: [608$a, 60X$j]

  delivery.delcategory:
    first_of:
      - {value: Microform, when: "130"}
      - {value: Online Resource, when: {any: [{135$a/01: r}, {183$a: ceb}, {LDR/06: l, links.linktorsrc: {exists: true}}]}}
      - {value: Physical Item}

  enrichment.classificationlcc: {from: 680$a, take: first}
  enrichment.classificationddc: {from: 676$a, take: first}

  addata.au: {<<: *person, from: [700$a-d$f, 720$a$f]}
  addata.addau: {<<: *person, from: [701$a-d$f, 702$a-d$f]}
  addata.aucorp: {<<: *body, from: 710$a-f}
  addata.pub: {from: [210$c, 214$c], where: *published, then: [remove_brackets, trim_punctuation, {drop: [s.n., s. n., s.n]}]}
  addata.cop: {from: [210$a, 214$a], where: *published, then: [remove_brackets, trim_punctuation, {drop: [s.l., s. l., s.l]}]}
  addata.seriestitle:
    first_of:
      - {from: 225$a$h$i$v, punctuate: {hi: ". ", v: " ; "}}
      - {from: 410$t$v, where: $t, punctuate: {v: " ; "}}
      # The series' own 200, embedded in the link.
      - {from: 410$a$v, where: {$1: {starts_with: "200"}}, punctuate: {av: " ; "}}
    then: [trim_punctuation]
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
  frbr.uniform_title: {from: 500$a$h$i, when: &main_entry {any: [addata.au, addata.aucorp]}}
  frbr.title_entry: {from: 500$a$h$i, when: {not: *main_entry}}
  frbr.other_title: 454$t

add_to:
  display.language: {from: 101$a, where: {$2: iso639-3}, then: [lowercase, {lookup: {table: language_codes, keep_others: true}}, {keep: {matches: '^[a-z]{3}$'}}]}
  links.thumbnail: {for_each: "856", where: *thumbnail, parts: *link}
  addata.jtitle: {from: 461$t, when: {display.type: article}}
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
  - name: a co-author is a creator, and a series may be only a link
    record: |
      =LDR  00000nam0\2200000\\\450\
      =200  1\$aFleuves
      =410  \0$12001 $aVoies d'eau$v4
      =454  \0$12001 $aRivers$1700 1$aReed
      =700  \1$aReed$bAlma
      =701  \1$aLind$bPer
    expect:
      display.creator: ["Reed, Alma", "Lind, Per"]
      display.contributor: []
      display.relation: [$$CSeries$$VVoies d'eau ; 4, $$CTranslation of$$VRivers. Reed]
      addata.aulast: Reed
  - name: a serial, with an address that lacks its scheme
    record: |
      =LDR  00000nas\\2200000\\\450\
      =200  1\$aNotes d'estuaire
      =207  \0$aNo 1 (1993)-
      =326  \\$aMensuel
      =430  \0$tNotes du port
      =440  \0$tNotes du delta
      =856  4\$uwww.revues.example/notes
    expect:
      display.coverage: No 1 (1993)-
      display.format: Mensuel
      display.relation: [$$CEarlier title$$VNotes du port, $$CLater title$$VNotes du delta]
      links.linktorsrc: $$Uhttp://www.revues.example/notes
  - name: an article is cited with its journal
    record: |
      =LDR  00000naa2\2200000\\\450\
      =200  1\$aLa vase
      =461  \1$tNotes d'estuaire$vNo 4
    expect: {addata.atitle: La vase, addata.jtitle: Notes d'estuaire}
  - name: a printer is no publisher, a genre no subject, and a list of contents no online access
    record: |
      =LDR  00000nam0\2200000\\\450\
      =100  \\$a20190304d2109\\\\m\\y0frey50\\\\\\ba
      =200  1\$aFleuves$fAlma Reed
      =214  \3$aMayenne$cImpr. du Moulin$d2018
      =214  \0$aLyon$cHéron$d2019
      =320  \\$aIndex
      =608  \\$aAtlas
      =856  4\$uhttps://x.example/1$zTable des matières
      =856  4\$uhttps://x.example/2$2Couverture
    expect:
      display.responsibility: Alma Reed
      display.publisher: "Lyon : Héron"
      addata.pub: Héron
      display.creationdate: "2019"
      facets.creationdate: "2019"
      display.note: [$$CBibliography$$VIndex, "$$CManufacture$$VMayenne : Impr. du Moulin, 2018"]
      display.subject: []
      display.genre: Atlas
      links.linktotoc: $$Uhttps://x.example/1$$DTable des matières
      links.thumbnail: $$Uhttps://x.example/2$$DCouverture
      facets.toplevel: []
