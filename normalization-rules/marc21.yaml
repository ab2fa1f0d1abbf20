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
    join: {vxyz: " -- "}
    punctuate: {g: ", "}
    then: [trim_punctuation]
  - &topic {except: $e$j$v, join: {xyz: " -- "}, punctuate: {g: ", "}, then: [trim_punctuation]}
  # Hebrew and Arabic 880s have unseen marks of direction, which hide the punctuation before them.
  - &unmarked {trim_end: "\u200E\u200F\u202C "}
  - &person {punctuate: {cde: ", "}, then: [trim_punctuation]}
  - &body {punctuate: {b: ". ", cdegj: ", "}, then: [trim_punctuation]}
  - &both_scripts {original_script: after, each: [*unmarked]}
  - &link
    U: &address {from: $u, then: [{keep: {starts_with: ["http:", "https:", "ftp:"]}}]}
    D: {first_of: [$y, $3, $z], then: [trim_punctuation]}
  - &about_person {each: [*unmarked], punctuate: {cdg: ", ", t: ". "}}
  - &imprint
    original_script: after
    each:
      - *unmarked
      - &known
        drop:
          starts_with:
            ["[s.l.", "[s. l.", "[s.n.", "[s. n.", "[n.p.", "[n. p.", "[o.o.", "s.n.,", "s.n.]", "s.n. ;", "s.n. :", "s. n.,", "n.p.,",
             "[place of", "[publisher not", "[producer not", place of publication not, publisher not,
             "[erscheinungsort nicht", "[verlag nicht", "[lieu de publication non", "[éditeur non"]
      - &bare {drop: [s.l., s.n., n.p., "s.l. :", "n.p. :"]}
    punctuate: {a: " ; ", b: " : "}
  - &published {any: {tag: "260", ind2: "1"}}
  - &contents {matches: "(?i)contents|inhaltsverzeichnis|table des mati|sommaire"}
  - &says_contents {starts_with: [table of contents, access table of contents, inhaltsverzeichnis]}
  # The U.S. government's records link to a list of the libraries that hold a copy.
  - &locator {contains: /fdlpdir/locate}
  - &finding_aid {contains: finding aid}
  - &cover {matches: '(?i)\b(cover|thumbnail)\b'}
  # An 856 that leads to something about the resource, or to where it once was.
  - &about_it
    any:
      ind2: "2"
      $3: {matches: '(?i)contents|inhalts|table des mati|sommaire|finding aid|\b(cover|thumbnail)\b|publisher description|sample text|biographical info'}
      $z: {starts_with: [address at time of, url at time of, table of contents, access table of contents, inhaltsverzeichnis]}
      $u: *locator

fields:
  # Working values

  temp.form:
    - {from: 008/29, when: {LDR/06: [e, f, g, k, o, r]}}
    - {from: 008/23, when: {LDR/06: {not: [e, f, g, k, o, r]}}}
  temp.year:
    first_of:
      - {from: 008/07-10, then: [year]}
      - {from: [260$c, 264$c], then: [year]}
    take: first
    warn: false
  temp.main_title: *title
  temp.host: {from: 773$t, when: {LDR/07: [a, b]}, take: first, then: [{before: " / "}, trim_punctuation]}
  temp.pages: {from: 773$g, when: temp.host, then: [remove_brackets, {extract: '(?i)\b(?:pp?\.|pages?|s\.|seiten?) ?(\d+(?: ?- ?\d+)?)'}], take: first}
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
      - {value: article, when: {LDR/06-07: aa, any: [773$x, {773$7/03: s}, {773$g: {contains: [jahrgang, jg., heft, issue]}}], not: 773$z}}
      - {value: conference_proceeding, when: {LDR/06-07: am, 008/29: "1"}}
      - {value: image, when: {LDR/06: g, 008/33: [s, t]}}
      - from: 008/26
        when: {LDR/06: m}
        then: [{lookup: {a: dataset, d: text_resource, e: database, h: audio, j: website}}]
      - {from: LDR/06-07, then: [{lookup: resource_types}]}
      - {value: book, when: {LDR/06: a}}
      - {value: other}
    warn: false
  display.title:
    first_of:
      - temp.main_title
      - display.vertitle
      - display.unititle
      - {from: [222$a$b, 242$a$b$n$p, 246$a$b$n$p, 740$a$n$p], then: [trim_punctuation]}
    take: first
  display.vertitle: {<<: *title, original_script: only, each: [*unmarked]}
  display.unititle:
    from: [130$a$d$f$k-p$r$s, 240$a$d$f$k-p$r$s]
    original_script: after
    punctuate: {mnr: ", ", fklps: ". "}
    then: [trim_punctuation]
  display.creator:
    - {<<: [*person, *both_scripts], from: 100$a-e$j$q}
    - {<<: [*body, *both_scripts], from: [110$a-e$g$n, 111$a$c-e$g$j$n$q]}
  display.contributor:
    - {<<: [*person, *both_scripts], from: [700$a-e$j$q, 720$a$e], where: {not: $t}}
    - {<<: [*body, *both_scripts], from: [710$a-e$g$n, 711$a$c-e$g$j$n$q], where: {not: $t}}
  display.edition: {from: [250$a$b, 254$a], original_script: after, then: [trim_punctuation]}
  display.publisher:
    first_of:
      - {<<: *imprint, from: [260$a$b, 264$a$b], where: *published}
      - {<<: *imprint, from: 264$a$b}
    then: [{replace: {text: " [distributor]", with: " (distributor)"}}, remove_brackets, trim_punctuation]
  display.creationdate:
    first_of:
      - {merge: [temp.year, 008/11-14], join: "-", when: {008/06: d, 008/11-14: {at_most: 2199}, temp.year: {exists: true}}}
      # Brackets set a correction apart, as in 1976 [i.e. 1977].
      - {from: [260$c, 264$c], where: [*published, {$c: {contains: " [", not: {starts_with: "["}}}], take: first, then: [trim_punctuation]}
      - from: [260$c, 264$c]
        where: *published
        take: first
        then: &date [remove_brackets, trim_punctuation, {drop: {starts_with: [date of, n.d, n. d, s.d, s.a, o.j]}}]
      - {from: 264$c, where: {ind2: "0"}, take: first, then: *date}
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
  display.subject:
    - {<<: [*about_person, *heading], from: "600", except: $e$j}
    - {<<: *heading, from: ["610", "611", "630", "647", "650", "651", "655"], except: $e$j}
    # A bare span of years says little at the head of the list.
    - {<<: *heading, from: "648"}
  display.description: [search.description, search.toc]
  display.language:
    from: [008/35-37, 041$a, 041$d]
    then: [remove_spaces, lowercase, {split_every: 3}, {lookup: {table: language_codes, keep_others: true}}, {keep: {in_table: languages}}]
  display.relation:
    - {from: addata.seriestitle, then: [{label: Series}]}
    - {from: 780$a$s$t, then: [trim_punctuation, {label: Earlier title}]}
    - {from: 785$a$s$t, then: [trim_punctuation, {label: Later title}]}
  display.ispartof: {from: 773$a$t$b$d$g, original_script: after, punctuate: {tbd: ". ", g: ", "}, then: [trim_punctuation]}
  display.rights: {from: [506$3$a$f, 540$3$a$f], punctuate: {f: ". "}}

  # Links

  links.linktorsrc: {for_each: "856", where: {not: *about_it}, parts: *link}
  links.linktotoc:
    - {for_each: "856", where: &is_contents {any: {$3: *contents, $z: *says_contents}}, parts: *link}
    - {for_each: "505", parts: *link}
  links.linktofa:
    - {for_each: "856", where: {$3: *finding_aid}, parts: *link}
    - {for_each: "555", parts: *link}
  links.thumbnail: {for_each: "856", where: {$3: *cover}, parts: *link}
  links.addlink:
    - for_each: "856"
      where: [*about_it, {none: [{$u: *locator}, *is_contents, {$3: *finding_aid}, {$3: *cover}]}]
      parts: *link
    - for_each: "856"
      where: {$u: *locator}
      parts: {U: *address, D: {merge: [{value: Find in a depository library}, $3]}}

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
    - {from: [245$c, 505$r, 508$a, 511$a], original_script: after, then: [trim_punctuation]}
  search.subject:
    - display.subject
    - {from: [653$a, 689$a], original_script: after, then: [trim_punctuation]}
    - {<<: *heading, from: ["654", "656", "657", "658", "662", 69X]}
    - {from: "752", join: " -- ", except: $e, each: [trim_punctuation]}
  search.description:
    - {from: "502", original_script: after, join: {c: " -- "}, punctuate: {d: ", "}}
    - {from: [520$a-c, 545$a$b], original_script: after}
  search.toc: {from: 505$a$g$r$t, original_script: after}
  search.general:
    - addata.pub
    - {from: [260$b, 264$b], original_script: only, then: [trim_punctuation]}
    - {from: [024$a, 027$a, 028$a, 086$a, 088$a, 518$a, 586$a]}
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
    - {<<: [*about_person, *topic], from: "600"}
    - {<<: *topic, from: ["610", "611", "630", "647", "650", "651"]}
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
            - 338$b: cr
            - 300$a: {contains: online resource}
            - {007/00-01: cr, any: [{temp.form: s}, {not: "300"}]}
            - {856^2: "0", links.linktorsrc: {exists: true}, any: [{temp.form: s}, {not: "300"}]}
      - {value: Microform, when: {any: [{007/00: h}, {338$b: {starts_with: h}}]}}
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
