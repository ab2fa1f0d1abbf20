# yaml-language-server: $schema=../schemas/rules.json
description: >
  PICA+ titles as K10plus, the DNB and the ZDB catalogue them, with the GBV's older fields, and the
  GND's authority records. Libraries and copies are read by the holdings set of the same name
reads: pica
extends: described
record_id: 003@$0
# The GND's codes for a record that was deleted, or merged into another.
delete_when: {002@$0/0: T, 008@$a: [d, zd, u, zu]}

define:
  # Filing starts at an @, and skips a word after a {.
  - &unmarked {replace: {pattern: '(^|[^\pL\pN])[@{]', with: $1}}
  # A linked record's expansion, in $8, may end in its number, and has its dates between stars.
  - &expansion {from: $8, then: [{before: [" ; ID:", " *", " [T"]}, *unmarked, trim]}
  # A field in another script repeats its tag, with the script's code in $U.
  - &latin {any: [{not: $U}, {$U: Latn}]}
  - &authority {002@$0/0: T}
  - &serial {002@$0/1: [b, d]}
  - &in_host {002@$0/1: [s, o]}
  # A volume whose own title means nothing without that of its set.
  - &dependent {002@$0/1: {matches: '^f$'}, 036C$a: {exists: true}}
  - &person
    first_of:
      - {merge: [{from: $P, then: [*unmarked]}, $n, {from: $l, joined_by: ", "}], when: $P}
      - {merge: [{from: $a, then: [{replace: {pattern: '^([^@]+)@(.+)$', with: '$2, $1'}}, *unmarked]}, {from: $d, joined_by: ", "}, $c], when: $a}
      - {merge: [$A, $D], join: ", ", when: $D}
      - *expansion
  - &body
    first_of:
      - {from: $a$b$g$n$d$c, when: $a, join: {b: ". ", gndc: ", "}, then: [*unmarked]}
      - *expansion
  - &author {any: [{tag: [028A, 028B, 029A]}, {$4: [aut, cre, cmp]}]}
  - &heading
    first_of:
      - {<<: *person, when: {any: [$d, $P]}}
      - {from: $a$t$b$x$z$y, join: {tb: ". ", xzy: " -- "}, then: [*unmarked]}
      - *expansion
  - &subdivided {from: $a$b$c$d$t$x$y$z$v, join: {xyzv: " -- "}, then: [trim_punctuation]}
  - &linked {first_of: [{from: $a, then: [*unmarked]}, *expansion]}
  # The GBV has the related title in $a and the relation in $c; the ZDB has them in $Y and $a.
  - &related_title {first_of: [{from: [$t, $Y], then: [*unmarked]}, *expansion, {from: $a, when: $c, then: [*unmarked]}], take: first}
  - &link
    parts:
      U: {from: [$u, $a], take: first, then: [{keep: {starts_with: ["http://", "https://"]}}]}
      D:
        first_of:
          - {from: $3, then: [{lookup: {"01": Inhaltstext, "04": Inhaltsverzeichnis, "07": Rezension, "93": Cover}}], warn: false}
          - {from: [$y, $3], then: [{drop: {matches: '^(\d+|.)$'}}]}
  - &online {delivery.delcategory: Online Resource}
  - &oclc [{extract: '\d+'}, {prefix: (OCoLC)}, oclc]

fields:
  # A parallel title, in $f, is followed by its own additions.
  temp.own_title: {from: 021A$a$e, stop_at: $f, where: *latin, join: " / ", take: first}
  temp.main_title: {first_of: [{from: 036C$a, when: *dependent}, temp.own_title, 021A$a, 036C$a], take: first}
  temp.part:
    - {merge: [{from: 036C$l, take: first}, temp.own_title], join: ". ", when: *dependent}
    - {from: [021B$l$a, 021C$l$a], where: *latin, join: ", "}
  temp.title:
    merge:
      - temp.main_title
      - {from: temp.part, joined_by: ". "}
      - {from: 021A$d, stop_at: $f, where: *latin, joined_by: " : "}
  temp.filing_title: {from: temp.title, when: {temp.main_title: {contains: "@"}}, then: [{extract: '^(?:[^@]*[^\pL\pN])?@(.*)'}], warn: false}
  temp.language: 010@$a
  temp.year: {from: 011@$a, then: [year], take: first, warn: false}
  # A range that starts and ends in the same year gives one value.
  temp.years: [011@$a, 011@$b]
  temp.authority_heading:
    first_of:
      - {<<: *person, for_each: 028A}
      - {from: 022A$a$m$n$p$r$g$f, join: ", ", then: [*unmarked]}
      - {<<: *body, for_each: [029A, 030A, 041A, 065A]}
    when: *authority

  # 002C has RDA's type of content. Before it, the first letter of 002@ said as much.
  display.type:
    first_of:
      - {value: authority, when: *authority}
      - {from: 002C$b, then: [{lookup: {ntm: score, prm: audio, spw: audio, snd: audio, cri: map, crd: map, tdi: video, sti: image, cod: dataset, cop: computer_file, tdf: realia}}]}
      - {from: 002@$0/0, when: {not: 002C}, then: [{lookup: {B: video, G: audio, K: map, M: score, V: realia, Z: kit}}]}
      - {value: manuscript, when: {002@$0/0: [H, D]}}
      - {value: book_chapter, when: [*in_host, {any: [{"039B$*": {matches: '97[89][\d-]{10}'}}, {039B$C: ISBN}]}]}
      - {value: article, when: *in_host}
      - {value: newspaper, when: {013H$*: zt}}
      - {value: database, when: {013H$*: da}}
      - {value: journal, when: *serial}
      - {value: dataset, when: {034D$a: {contains: [dataset, datensatz]}}}
      - {value: dissertation, when: 037C}
      - {value: book, when: {002@$0/0: [A, C, E, O, S]}}
      - {value: other}
    take: first
    warn: false
  display.title: {first_of: [temp.authority_heading, {from: temp.title, then: [*unmarked]}], take: first}
  display.vertitle: {from: 021A$a$d, where: {not: *latin}, join: " : ", then: [*unmarked]}
  display.responsibility: {from: 021A$h, where: *latin}
  display.unititle: {for_each: 022A, when: {not: *authority}, first_of: [{from: $a$m$n$p$r, join: ", ", then: [*unmarked]}, *expansion]}
  display.creator:
    when: {not: *authority}
    all_of:
      - {<<: *person, for_each: [028A, 028B/*, 028C/*], where: [*author, *latin]}
      - {<<: *body, for_each: [029A, 029F/*], where: [*author, *latin]}
  display.contributor:
    - {<<: *person, for_each: [028C/*, 028D/*, 028E/*, 028G/*], where: [{not: *author}, *latin]}
    - {<<: *body, for_each: [029E/*, 029F/*, 029G/*, 030F/*], where: [{not: *author}, *latin]}
  display.edition: {from: 032@$a, where: *latin}
  display.publisher: {from: [033A$p$n, 033B/*$p$n], where: *latin, join: {p: " ; ", n: " : "}, each: [*unmarked]}
  display.creationdate:
    for_each: 011@
    first_of:
      - $n
      - {merge: [temp.years], join: "-", when: $b}
      - {from: $a, when: *serial, then: [{suffix: "-"}]}
      - $a
  display.coverage: 031@$a
  display.format: {merge: [034D$a, {from: 034M$a, joined_by: " : "}, {from: 034I$a, joined_by: " ; "}, {from: 034K$a, joined_by: " + "}]}
  display.subject:
    when: {not: *authority}
    all_of:
      - {<<: *heading, for_each: [041A/*, 044K/*, 044L/*], where: {$S: {not: f}}}
      - display.lcsh
      - display.mesh
  display.lcsh: {<<: *subdivided, for_each: 044A}
  display.mesh: {<<: *subdivided, for_each: 044C}
  display.keyword: [044G$a, 044N$a, 044Z/*$a]
  display.genre:
    - {<<: *linked, for_each: [013D, 044S]}
    - {<<: *linked, for_each: [041A/*, 044K/*], where: {$S: f}}
  display.classification:
    - {from: 045A$a, then: [{label: LC}]}
    - {from: [045F/*$a, 045H/*$a], then: [{label: Dewey}]}
    - {from: 045C$a, then: [{label: NLM}]}
    - {for_each: 045Q/01, first_of: [$a, {from: $8, then: [{before: " "}]}], then: [{label: BK}]}
    - {for_each: [045R, 045M/90], first_of: [$a, {from: $8, then: [{before: ":"}]}], then: [{label: RVK}]}
  display.description: [047I$a, 020F$a, {from: 037C$a$d$e$f, join: ", "}]
  display.note:
    - {from: [021A$f, 021F$a, 027A/*$a, 046C$a], then: [*unmarked, {label: Other title}]}
    - {from: [037A$a, 046E/*$a, 046H$a, 046L$a, 046M$a, 046P$a], then: [{label: Note}]}
    - {from: 037G$a$b, join: ": ", then: [{label: Reproduction}]}
    - {from: [037H$a, 048H$a], then: [{label: Technical details}]}
    - {from: 033E$p$n, join: {p: " ; ", n: " : "}, then: [{label: Distribution}]}
    - {from: 033C$p$n, join: {p: " ; ", n: " : "}, then: [{label: Manufacture}]}
  display.rights: 017M$a
  display.ispartof:
    when: [*in_host, 039B]
    merge:
      - temp.host
      - {from: 031A$d, then: [{prefix: "vol. "}]}
      - {from: 031A$j}
      - {from: 031A$e, then: [{prefix: "no. "}]}
      - {from: 031A$h, then: [{prefix: "p. "}]}
    join: ", "
  display.relation:
    - {for_each: [036E/*, 036G/*], merge: [$a, {from: $l, joined_by: " ; "}], when: 036E/*, then: [*unmarked, {label: Series}]}
    - {from: addata.seriestitle, when: {not: 036E/*}, then: [{label: Series}]}
    - {from: 036C$a$l, when: {not: *dependent}, join: " ; ", then: [*unmarked, {label: Part of}]}
    - {<<: *related_title, for_each: 039D, take: 5, then: [{label: Other format}]}
    - {<<: *related_title, for_each: 039E, take: 5, where: {$b: f}, then: [{label: Earlier title}]}
    - {<<: *related_title, for_each: 039E, take: 5, where: {$b: s}, then: [{label: Later title}]}
  temp.host: {<<: *related_title, for_each: 039B}

  temp.links:
    - {<<: *link, for_each: [017C, 017D]}
    - {<<: *link, for_each: 009P/*, when: *online}
    - {<<: *link, for_each: 009Q, where: $u, when: *online}
  temp.related_links:
    - {<<: *link, for_each: [017G, 017H]}
    - {<<: *link, for_each: [009P/*, 009Q], when: {not: *online}}
    - {<<: *link, for_each: 009Q, where: {not: $u}}

  search.alttitle:
    - {from: [021A$f, 021F$a, 025@$a, 026C$a, 027A/*$a, 046C$a, 046D$a, 047C$a], then: [*unmarked]}
    - display.unititle
    - when: *authority
      all_of:
        - {<<: *person, for_each: 028@}
        - {from: 022@$a$n$p, then: [*unmarked]}
        - {<<: *body, for_each: [029@, 030@, 041@, 065@]}
  search.addtitle: [addata.seriestitle, temp.host, {from: [021M$a, 036C$a], then: [*unmarked]}]
  search.callnumber: {from: display.classification, then: [{after: $$V}]}
  search.enddate: {from: 011@$b, then: [year], warn: false}
  facets.topic: {from: display.subject, then: [{before: " -- "}]}
  facets.genre: display.genre

  delivery.delcategory:
    when: {not: *authority}
    first_of:
      - {from: 002@$0/0, then: [{lookup: {table: {O: Online Resource, E: Microform}, default: Physical Item}}]}
      - {value: Online Resource, when: {002E$b: cr}}

  enrichment.classificationlcc: {from: 045A$a, take: first}
  enrichment.classificationddc: {from: 045F/*$a, take: first, then: [{delete_characters: /}]}

  addata.pub: {from: [033A$n, 033B/*$n], where: *latin, then: [*unmarked, {drop: {matches: '^\[?(s\.n\.|Verlag nicht ermittelbar)'}}]}
  addata.cop: {from: 033A$p, where: *latin, then: [{remove_suffix: " [u.a.]"}, {drop: {matches: '^\[?([sS]\.\s?l\.|Erscheinungsort nicht)'}}, remove_brackets]}
  addata.seriestitle: {first_of: [{from: 036E/*$a, where: *latin, then: [*unmarked]}, {<<: *linked, for_each: 036F/*}, {from: 036G/*$a, then: [*unmarked]}]}
  # Older records of e-books have the printed book's ISBN in 004A, and their own in 004J.
  addata.isbn: {first_of: [{from: [004J$0, 004J$A], when: *online}, {from: [004A$0, 004A$A]}], then: [isbn13]}
  addata.issn: {from: 005A$0, then: [issn]}
  addata.doi: {from: 004V$0, then: [doi]}
  addata.lccn: {from: 006A$0, then: [lccn]}
  addata.oclcid: dedup.oclc
  addata.volume: 031A$d
  addata.issue: 031A$e
  addata.spage: {from: 031A$h, then: [{extract: '^\w+'}], warn: false}
  addata.epage: {from: 031A$h, then: [{extract: '-\s*(\w+)$'}], warn: false}

  dedup.exclude: {value: authority, when: *authority}
  dedup.title: [display.title, display.vertitle]
  dedup.main_title: {from: temp.main_title, then: [*unmarked]}
  dedup.part: {merge: [temp.part], then: [*unmarked]}
  dedup.responsibility: display.responsibility
  dedup.author: {<<: *person, for_each: 028A}
  dedup.contributor: {<<: *person, for_each: [028B/*, 028C/*], where: *latin, take: 6}
  dedup.corporate_author: {<<: *body, for_each: 029A, take: first}
  dedup.organization: {<<: *body, for_each: [029F/*, 030F/*], take: 3}
  dedup.date: 011@$n
  dedup.place: addata.cop
  dedup.extent: 034D$a
  dedup.size: 034I$a
  dedup.scale: 035E$g
  dedup.series: addata.seriestitle
  dedup.series_number: {first_of: [036E/*$l, 036F/*$l]}
  dedup.lccn: addata.lccn
  dedup.oclc:
    - {from: 003O$0, then: *oclc, warn: false}
    - {from: 006X$0, where: {any: {$c: OCoLC, $i: OCoLC}}, then: *oclc, warn: false}
    - {from: 007I$0, where: {$S: o}, then: *oclc, warn: false}
  dedup.publisher_number: {from: 007D$0, when: {display.type: [audio, score, video]}}
  dedup.medium:
    first_of:
      - {value: braille, when: {002@$0/0: C}}
      - {value: large print, when: {032@$a: {contains: [großdruck, grossdruck, large print]}}}
      - from: [034D$a, 013E$a, 032@$a]
        when: {display.type: [audio, score, video]}
        then: [fold, {extract: '\b(blu ?ray|dvd|vhs|videokassette|cd|tonkassette|schallplatte|klavierauszug|partitur|stimme)'}, {lookup: media}]
    take: first
    warn: false
  frbr.exclude: dedup.exclude
  frbr.uniform_title: display.unititle
  frbr.linked_issn: {from: 005P$0, then: [issn], warn: false}

add_to:
  display.identifier:
    - {from: 006Z$0, then: [{label: ZDB}]}
    - {from: 004U$0, then: [{label: URN}]}
    - {from: 007K$0, when: *authority, then: [{label: GND}]}
  search.title: display.vertitle
  search.creatorcontrib:
    - {<<: *person, for_each: [028A, 028B/*, 028C/*], where: {not: *latin}}
    - display.responsibility
  search.subject: display.keyword
  search.isbn: {from: [004A$0, 004A$A, 004D$0, 004J$0, 004J$A, 004P$0, 004P$A], then: [isbn13], warn: false}
  search.general: [006Z$0, 004U$0, addata.oclcid]
  addata.jtitle: {from: temp.host, when: {display.type: article}}
  dedup.type: {from: 002C$b, then: [{lookup: {spw: speech, prm: music}}], take: first, warn: false}

tests:
  - name: a printed book
    record: |
      002@ $0Aau
      003@ $0123
      003O $aOCoLC$0ocm00012345
      004A $00-306-40615-2$fEUR 20.00
      010@ $ager
      011@ $a2019
      021A $aDer @Flussatlas$dKarten$hAlma Reed ; Per von Lind
      028A $dAlma$aReed$4aut
      028C $dPer$cvon$aLind$4aut
      028C/01 $9107$8Moor, Ida *1950-* ; ID: gnd/1$4edt
      029F $aHeron Society$bMap Room
      032@ $a2. Auflage
      033A $pBerlin$pWien$nReiher
      034D $aXI, 298 Seiten
      034I $a24 cm
      036E $aDie @Flüsse$l7
      041A $Ss$9108$8Fluss ; ID: gnd/2
      041A/01 $Sf$aAtlas
      044A $aRivers$zOhio
      017G $uhttps://x.example/toc$3Inhaltsverzeichnis
    expect:
      display.type: book
      display.title: "Der Flussatlas : Karten"
      sort.title: flussatlas karten
      display.creator: ["Reed, Alma", "Lind, Per von"]
      display.contributor: ["Moor, Ida", Heron Society. Map Room]
      display.publisher: "Berlin ; Wien : Reiher"
      display.format: XI, 298 Seiten ; 24 cm
      display.relation: $$CSeries$$VDie Flüsse ; 7
      display.subject: [Fluss, Rivers -- Ohio]
      display.genre: Atlas
      links.linktotoc: $$Uhttps://x.example/toc$$DInhaltsverzeichnis
      links.linktorsrc: []
      dedup.carrier: physical
      dedup.isbn: "9780306406157"
      dedup.oclc: "12345"
      dedup.year: "2019"
  - name: an e-book has its own ISBN, under a capital code, and its cover is not the book
    record: |
      002@ $0Oax
      004A $00306406152
      004J $A9783642036811$aNot an ISBN
      009P/05 $ahttps://x.example/book
      009Q $yC$ahttps://x.example/7.jpg$393
      021A $aSoil
      028A $aAlma@Reed
    expect:
      display.creator: Reed, Alma
      dedup.isbn: "9783642036811"
      dedup.carrier: online
      links.linktorsrc: $$Uhttps://x.example/book
      links.thumbnail: $$Uhttps://x.example/7.jpg$$DCover
  - name: a serial's section, and its earlier title
    record: |
      002@ $0Abvz
      005A $00317-8471
      011@ $a1974
      021A $aBericht$eAmt für Flüsse$fReport$eRiver Board
      021C $lC$aPegel
      039E $bf$YDie @Pegel
    expect:
      display.type: journal
      display.title: Bericht / Amt für Flüsse. C, Pegel
      display.creationdate: 1974-
      display.relation: $$CEarlier title$$VDie Pegel
      dedup.part: C, Pegel
      dedup.issn: 0317-8471
  - name: a dependent volume takes its set's title
    record: |
      002@ $0Afu
      011@ $a1990$b1992
      021A $aRegister
      036C $aDie @Flüsse Europas$lBand 4
    expect:
      display.title: Die Flüsse Europas. Band 4. Register
      display.creationdate: 1990-1992
      dedup.part: Band 4. Register
  - name: an article is cited with its journal
    record: |
      002@ $0Asu
      021A $aSchlick
      031A $d12$j2019$e3$h40-52
      039B $iEnthalten in$tDer @Fluss
    expect:
      display.type: article
      display.ispartof: Der Fluss, vol. 12, 2019, no. 3, p. 40-52
      addata.jtitle: Der Fluss
      addata.epage: "52"
  - name: a title in two scripts, and an address that is no filing mark
    record: |
      002@ $0Aau
      021A $T01$UCyrl$aРеки
      021A $T01$ULatn$aReki$dinfo@reki
    expect: {display.title: "Reki : info@reki", display.vertitle: Реки}
  - name: a GND record gives its heading and variants
    record: |
      002@ $0Tp1
      007K $agnd$0100
      028@ $dAlma$aRiedl
      028A $dAlma$cvon$aReed
    expect:
      display.type: authority
      display.title: Reed, Alma von
      display.creator: []
      search.alttitle: Riedl, Alma
