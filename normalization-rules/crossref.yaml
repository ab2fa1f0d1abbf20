# yaml-language-server: $schema=../schemas/rules.json
description: Works from Crossref's REST API
reads: json
extends: described
record_path: message.items
record_id: {from: DOI, then: [lowercase]}

define:
  - &name [{merge: [family, given, suffix], join: ", "}, name]

fields:
  temp.language: language
  control.sourceformat: {value: Crossref}

  display.type:
    first_of:
      - from: type
        then:
          - lookup:
              book: book
              book-chapter: book_chapter
              book-part: book_chapter
              book-section: book_chapter
              book-series: journal
              book-set: book
              database: database
              dataset: dataset
              dissertation: dissertation
              edited-book: book
              journal: journal
              journal-article: article
              monograph: book
              posted-content: article
              proceedings: conference_proceeding
              proceedings-article: article
              reference-book: book
              reference-entry: book_chapter
              report: report
              standard: report
        warn: false
      - {value: other}
  display.title:
    merge: [{from: title, take: first}, {from: subtitle, take: first}]
    join: " : "
    when: title
    then: [remove_html]
  display.creator: {for_each: author, first_of: *name}
  display.contributor: [{for_each: editor, first_of: *name}, {for_each: translator, first_of: *name}]
  display.publisher: publisher
  display.creationdate: {from: issued/date-parts, take: first}
  display.edition: edition-number
  display.subject: subject
  display.description: {from: abstract, then: [{replace: {pattern: '(?s)<jats:title>.*?</jats:title>', with: ""}}, {replace: {text: "jats:", with: ""}}, remove_html]}
  display.rights: license/URL
  display.ispartof:
    merge:
      - {from: container-title, take: first, then: [remove_html]}
      - {from: volume, then: [{prefix: "vol. "}]}
      - {from: issue, then: [{prefix: "no. "}]}
      - {from: page, then: [{prefix: "p. "}]}
    join: ", "
    when: container-title

  links.linktorsrc: {parts: {U: {from: addata.doi, then: [{prefix: "https://doi.org/"}]}}}
  search.alttitle: [original-title, short-title]

  addata.doi: {from: DOI, then: [doi]}
  addata.isbn: {from: ISBN, then: [{extract: '[\dXx-]+$'}, isbn13]}
  addata.issn: {from: ISSN, then: [issn]}
  addata.volume: volume
  addata.issue: issue
  addata.pages: page
  # A book's ISSN is that of its series.
  dedup.issn: {from: addata.issn, when: {display.type: journal}}

add_to:
  addata.jtitle: {from: container-title, when: {display.type: article}, take: first, then: [remove_html]}
  addata.btitle: {from: container-title, when: {display.type: book_chapter}, take: last, then: [remove_html]}

tests:
  - name: an article
    record: |
      {"DOI": "10.5555/Silt.7", "type": "journal-article", "language": "en", "publisher": "Heron",
       "title": ["The silting of <i>estuaries</i>"], "subtitle": ["a survey"],
       "author": [{"given": "Alma J.", "family": "Reed"}, {"name": "River Board"}],
       "issued": {"date-parts": [[2019, 3, 21]]}, "container-title": ["Mud &amp; Sand"],
       "volume": "4", "issue": "2", "page": "10-19", "ISSN": ["0317-8471"],
       "abstract": "<jats:title>Abstract</jats:title><jats:p>Silt settles.</jats:p>"}
    expect:
      display.type: article
      display.title: "The silting of estuaries : a survey"
      display.creator: ["Reed, Alma J.", River Board]
      display.creationdate: "2019"
      display.description: Silt settles.
      display.ispartof: Mud & Sand, vol. 4, no. 2, p. 10-19
      display.language: eng
      addata.jtitle: Mud & Sand
      dedup.issn: []
  - name: an edited book with no date
    record: |
      {"DOI": "10.5555/atlas", "type": "edited-book", "title": ["River atlas"], "ISSN": ["0317-8471"],
       "editor": [{"given": "Per", "family": "Lind"}], "issued": {"date-parts": [[null]]},
       "ISBN": ["http://id.crossref.org/isbn/0306406152"]}
    expect:
      display.type: book
      display.contributor: Lind, Per
      display.creationdate: []
      dedup.isbn: "9780306406157"
      dedup.issn: []
      links.linktorsrc: $$Uhttps://doi.org/10.5555/atlas
