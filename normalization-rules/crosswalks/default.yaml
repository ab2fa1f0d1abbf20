# yaml-language-server: $schema=../../schemas/crosswalk.json
description: MARC 21 from a record's PNX, for any format that has no crosswalk of its own

define:
  - &online {delivery.delcategory: Online Resource}
  - &serial {display.type: [journal, newspaper]}
  - &address [{extract: '\$\$U(.+?)(?:\$\$|$)'}]
  - &label [{extract: '\$\$D(.+?)(?:\$\$|$)'}]
  # These formats don't tell a person from a body. A name with a comma is taken for a person's.
  - &inverted {contains: ","}
  - &nonfiling
    merge:
      - {first_of: [display.language, {value: eng}], take: first}
      - {from: display.title, then: [{extract: '^([Ll][''’]|\pL+ )'}, trim]}
    join: " "
    then: [{lookup: articles}]

positions:
  LDR/06-07:
    from: display.type
    then:
      - lookup:
          default: am
          table:
            archival_material: pc
            article: ab
            audio: im
            book_chapter: aa
            computer_file: mm
            database: ai
            dataset: mm
            dissertation: tm
            image: km
            journal: as
            kit: om
            manuscript: tm
            map: em
            newspaper: as
            realia: rm
            score: cm
            video: gm
            website: ai
  # Minimal level, and no ISBD punctuation.
  LDR/17-18: {value: 7c}
  008/00-05: {value: "000000"}
  008/06-14:
    first_of:
      - {merge: [{value: u}, {first_of: [addata.date, {value: uuuu}], take: first}, {value: uuuu}], join: "", when: *serial}
      - {from: addata.date, then: [year, {prefix: s}]}
      - {value: nuuuuuuuu}
  008/15-17: {value: xx}
  008/21: {from: display.type, then: [{lookup: {journal: p, newspaper: n, database: d, website: w}}]}
  008/23: {value: o, when: [*online, {display.type: {not: [image, kit, map, realia, video]}}]}
  008/24: {value: m, when: {display.type: dissertation}}
  008/26: {value: a, when: {display.type: dataset}}
  008/29:
    first_of:
      - {value: o, when: [*online, {display.type: [image, kit, map, realia, video]}]}
      - {value: "1", when: {display.type: conference_proceeding}}
  008/35-37: {first_of: [display.language, {value: und}]}
  008/39: {value: d}
  007/00-01: {value: cr, when: *online}

fields:
  "010": {subfields: {a: addata.lccn}}
  "020": {subfields: {a: addata.isbn}}
  "022": {subfields: {a: [addata.issn, addata.eissn]}}
  "024": {indicators: "7#", subfields: {a: addata.doi, 2: {value: doi}}}
  "035": {subfields: {a: {from: addata.oclcid, then: [{prefix: (OCoLC)}]}}}
  "041": {when: {display.language: {exists: true}}, subfields: {a: display.language}}
  "050": {indicators: "#4", subfields: {a: enrichment.classificationlcc}}
  "082": {indicators: "04", subfields: {a: enrichment.classificationddc}}
  "100":
    for_each: display.creator
    indicators: "0#"
    ind1: {value: "1", when: {display.creator: *inverted}}
    subfields: {a: display.creator}
  "245":
    indicators: "00"
    ind1: {value: "1", when: display.creator}
    ind2: *nonfiling
    subfields:
      a: {from: display.title, take: first, then: [{before: " : "}]}
      b: {from: display.title, take: first, then: [{after: " : "}]}
  "246": {indicators: "3#", subfields: {a: [display.vertitle, search.alttitle]}}
  "250": {subfields: {a: display.edition}}
  "264":
    - {when: display.publisher, indicators: "#1", subfields: {b: display.publisher, c: display.creationdate}}
    - {when: {not: display.publisher}, indicators: "#1", subfields: {c: display.creationdate}}
  "300": {subfields: {a: display.format}}
  "490": {indicators: "0#", subfields: {a: addata.seriestitle}}
  "500":
    subfields:
      a:
        - {from: display.coverage, then: [{prefix: "Coverage: "}]}
        - from: display.note
          # 246 and 505 have these two.
          then: [{drop: {matches: '^\$\$C(Other title|Contents)\$\$'}}, {replace: {pattern: '^\$\$C(.*?)\$\$V', with: "$1: "}}]
  "505": {indicators: "0#", subfields: {a: search.toc}}
  "520": {subfields: {a: display.description}}
  "540": {subfields: {a: display.rights}}
  "650":
    for_each: display.subject
    indicators: "#4"
    subfields:
      a: {from: display.subject, then: [{before: " -- "}]}
      x: {from: display.subject, then: [{after: " -- "}, {split: " -- "}]}
  "655": {indicators: "#4", subfields: {a: facets.genre}}
  "700":
    for_each: display.contributor
    indicators: "0#"
    ind1: {value: "1", when: {display.contributor: *inverted}}
    subfields: {a: display.contributor}
  "773": {indicators: "0#", subfields: {t: display.ispartof}}
  "856":
    - for_each: links.linktorsrc
      indicators: "40"
      subfields: {u: {from: links.linktorsrc, then: *address}, z: {from: links.linktorsrc, then: *label}}
    - indicators: "42"
      subfields: {u: {from: links.thumbnail, then: *address}, 3: {value: Thumbnail}}
    - for_each: &related [links.addlink, links.linktotoc, links.linktofa, links.linktoabstract]
      indicators: "42"
      subfields: {u: {from: *related, then: *address}, z: {from: *related, then: *label}}
