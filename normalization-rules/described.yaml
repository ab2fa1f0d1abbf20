# yaml-language-server: $schema=../schemas/rules.json
description: >
  Search, sort, facet, citation and matching fields, made from the display fields. Sets for
  formats that say less than MARC extend this one, and give rules to the fields left empty here
extends: common

define:
  - &in_part {display.type: [article, book_chapter]}
  - &in_serial {display.type: [journal, newspaper]}

fields:
  display.creator:
  display.contributor:
  display.publisher:
  display.creationdate:
  display.edition:
  display.format:
  display.subject:
  display.description:
  display.ispartof:
  display.note:
  display.genre:
  addata.isbn:
  addata.issn:
  addata.doi:
  # Language codes or names, in any usual form.
  temp.language:
  # The title without its article, where the record marks one.
  temp.filing_title:

  temp.inverted_name: {all_of: [{from: addata.au, take: first}], then: [{keep: {contains: ", "}}]}
  # ISO 8601 writes a year before our era with a minus sign.
  temp.year: {from: display.creationdate, then: [{drop: {matches: '^([a-z]+ )?-\d{4}'}}, publication_year], take: first, warn: false}
  display.language:
    from: temp.language
    then:
      - split: [";", ",", /, " and "]
      - lowercase
      - &code {lookup: {table: language_codes, keep_others: true}}
      - before: ["-", _, " ("]
      - *code
      - keep: {in_table: languages}
  display.identifier:
    - {from: addata.isbn, then: [{label: ISBN}]}
    - {from: addata.issn, then: [{label: ISSN}]}
    - {from: addata.doi, then: [{label: DOI}]}

  search.title: display.title
  search.creatorcontrib: [display.creator, display.contributor]
  search.subject: display.subject
  search.description: display.description
  search.note: {from: display.note, then: [{replace: {pattern: '^\$\$C.*?\$\$V', with: ""}}]}
  search.genre: display.genre
  search.enddate: {from: display.creationdate, when: temp.year, then: [{extract: '\d{4}.*(?:[-–/]|to|and) ?(\d{4})'}, year], warn: false}
  search.general: [display.publisher, addata.doi]
  search.isbn: addata.isbn
  search.issn: addata.issn

  sort.title:
    first_of:
      - {from: temp.filing_title, then: [fold]}
      - {from: display.title, when: {display.language: eng}, then: &english [{remove_prefix: ["The ", "A ", "An "]}, fold]}
      - {from: display.title, when: {display.language: ger}, then: [{remove_prefix: ["Der ", "Die ", "Das ", "Ein ", "Eine "]}, fold]}
      - {from: display.title, when: {display.language: fre}, then: [{remove_prefix: ["Le ", "La ", "Les ", "L'", "L’", "Un ", "Une "]}, fold]}
      - {from: display.title, when: {display.language: spa}, then: [{remove_prefix: ["El ", "La ", "Los ", "Las ", "Un ", "Una "]}, fold]}
      - {from: display.title, when: {display.language: {exists: true}}, then: [fold]}
      - {from: display.title, then: *english}
    take: first
  sort.author: {from: facets.creatorcontrib, take: first, then: [fold]}

  facets.creatorcontrib: [display.creator, display.contributor]
  facets.topic: display.subject
  facets.language: {from: display.language, then: [{drop: [und, zxx]}]}
  facets.toplevel: {value: online_resources, when: {any: [links.linktorsrc, {delivery.delcategory: Online Resource}]}}

  delivery.delcategory: {value: Online Resource, when: links.linktorsrc}

  addata.atitle: {from: display.title, when: *in_part}
  addata.jtitle: {from: display.title, when: *in_serial}
  addata.btitle: {from: display.title, when: {none: [*in_part, *in_serial]}}
  addata.au: display.creator
  addata.aulast: {from: temp.inverted_name, then: [surname]}
  addata.aufirst: {from: temp.inverted_name, then: [forename]}
  addata.addau: display.contributor
  addata.pub: display.publisher

  dedup.title: display.title
  dedup.author: {from: addata.au, take: first}
  dedup.contributor: {all_of: [addata.au, addata.addau], take: 6}
  dedup.edition: display.edition
  dedup.year: temp.year
  dedup.publisher: addata.pub
  dedup.language: {from: facets.language, take: first, then: [{drop: mul}]}
  # A part's ISBN or ISSN is its host's.
  dedup.isbn: {from: addata.isbn, when: {not: *in_part}}
  dedup.issn: {from: addata.issn, when: {not: *in_part}}
  dedup.standard_number: addata.doi
  dedup.host: {from: display.ispartof, when: *in_part}
  dedup.link: {from: links.linktorsrc, then: [{extract: '(?i)https?://(?:www\.)?([^$]+)'}], take: 3, warn: false}
  dedup.unique: {value: unique, when: {display.type: [archival_material, manuscript, realia]}}
  dedup.type:
    from: display.type
    then:
      - lookup:
          table:
            article: text
            book: text
            book_chapter: text
            conference_proceeding: text
            dissertation: text
            journal: text
            manuscript: text
            newspaper: text
            report: text
            text_resource: text
            image: image
            map: map
            score: score
            video: film
    warn: false
  dedup.level:
    from: display.type
    then:
      - lookup: {article: part, book_chapter: part, journal: serial, newspaper: serial, book: monograph, dissertation: monograph, report: monograph}
    warn: false
  dedup.carrier:
    from: delivery.delcategory
    then: [{lookup: {Online Resource: online, SFX Resource: online, Microform: microform, Physical Item: physical}}]
    take: first
    warn: false
  frbr.class:
    from: display.type
    then: [{lookup: {table: {audio: music, score: music, video: film, map: map, image: image, realia: object}, default: text}}]
