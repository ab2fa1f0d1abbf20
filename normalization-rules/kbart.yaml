# yaml-language-server: $schema=../schemas/rules.json
description: KBART title lists (NISO RP-9), in their first and second versions
reads: table
extends: described
# Real lists often have no title_id.
record_id: {first_of: [title_id, online_identifier, print_identifier, title_url]}
combine_rows: true

define:
  - &issn [{keep: {matches: '^\d{4}-?\d{3}[\dXx]$'}}, issn]
  - &isbn [{keep: {matches: '^[\d -]{9,16}[\dXx]$|E\+'}}, isbn13]
  - &coverage
    merge:
      - {from: date_first_issue_online, then: [{before: " 00:"}, {prefix: "from "}]}
      - {from: num_first_vol_online, then: [{prefix: "volume "}]}
      - {from: num_first_issue_online, then: [{prefix: "issue "}]}
      - {from: date_last_issue_online, then: [{before: " 00:"}, {prefix: "to "}]}
      - {from: num_last_vol_online, then: [{prefix: "volume "}]}
      - {from: num_last_issue_online, then: [{prefix: "issue "}]}
      - {from: embargo_info, joined_by: "; ", then: [{prefix: "embargo "}]}
      - {value: abstracts only, joined_by: "; ", when: &abstracts {coverage_depth: {contains: abstract, not: {contains: [full, selected]}}}}
      - {value: selected articles, joined_by: "; ", when: {coverage_depth: {starts_with: selected}}}
    then: [capitalize]
  - &link
    # Lists from Jisc's KB+ have the second name.
    U: {first_of: [title_url, platform_title_url], take: first, then: [{keep: {starts_with: ["http://", "https://"]}}]}
    D: *coverage

fields:
  delivery.delcategory: {for_each: row, where: {not: *abstracts}, value: Online Resource}
  control.sourceformat: {value: KBART}

  # This only warns of a date that a spreadsheet has turned into a count of days.
  temp.coverage_years: {from: [date_first_issue_online, date_last_issue_online], then: [year]}

  display.type:
    first_of:
      - {from: publication_type, then: [{lookup: {serial: journal, journal: journal, monograph: book, book: book}}]}
      - {value: book, when: {any: [addata.isbn, date_monograph_published_print, date_monograph_published_online]}}
      - {value: journal}
    take: first
  display.title: {from: publication_title, take: first}
  display.creator: first_author
  display.contributor: first_editor
  display.publisher: publisher_name
  display.edition: {from: monograph_edition, then: [{drop: ["0", "1"]}]}
  # A journal's coverage may start long after the journal did.
  display.creationdate:
    when: {display.type: book}
    from: [date_monograph_published_print, date_monograph_published_online, date_first_issue_online]
    then: [year]
    take: first
  display.coverage: {<<: *coverage, for_each: row}
  display.description: [notes, coverage_notes]
  display.oa: {for_each: row, where: [{access_type: F}, {not: *abstracts}], value: free_for_read}

  links.linktorsrc: {for_each: row, where: {not: *abstracts}, parts: *link}
  links.linktoabstract: {for_each: row, where: *abstracts, parts: *link}

  search.title: publication_title
  search.description:
  search.issn: [addata.issn, addata.eissn]

  addata.issn: {from: print_identifier, then: *issn}
  addata.eissn: {from: online_identifier, then: *issn}
  addata.isbn: {from: [online_identifier, print_identifier], then: *isbn}
  addata.volume: {from: monograph_volume, then: [{drop: "0"}]}

  dedup.issn: search.issn
  dedup.carrier: {value: online}
  dedup.part: addata.volume

add_to:
  display.identifier: {from: addata.eissn, then: [{label: EISSN}]}

tests:
  - name: rows of one journal combine their coverage
    record: |
      publication_title,print_identifier,online_identifier,date_first_issue_online,num_first_vol_online,date_last_issue_online,title_url,embargo_info
      The estuary review,0317-8471,,1990,1,1995,https://journals.example/er,
      The estuary review,0317-8471,,2001-03-01,12,,https://journals.example/er,P1Y
    expect:
      control.sourcerecordid: 0317-8471
      display.type: journal
      display.coverage: [From 1990 volume 1 to 1995, From 2001-03-01 volume 12; embargo P1Y]
      sort.title: estuary review
      facets.creationdate: []
      dedup.year: []
      dedup.issn: 0317-8471
      dedup.carrier: online
  - name: a book, with an ISBN that a spreadsheet has ruined
    record: |
      publication_title,print_identifier,online_identifier,first_author,title_id,date_monograph_published_print
      River atlas,9.78031E+12,978-0-306-40615-7,Reed,ra1,2019-05-01
    expect:
      display.type: book
      dedup.isbn: "9780306406157"
      dedup.year: "2019"
    warns: isbn13
  - name: a link under the platform's name
    record: |
      publication_title,online_identifier,platform_title_url
      Estuary review,0317-8471,https://journals.example/er
    expect: {links.linktorsrc: "$$Uhttps://journals.example/er"}
  - name: a title without a link is online all the same
    record: |
      publication_title,online_identifier
      Estuary review,0317-8471
    expect: {facets.toplevel: online_resources}
  - name: a date that a spreadsheet has ruined
    record: |
      publication_title,online_identifier,date_first_issue_online
      Estuary review,0317-8471,35445
    expect: {display.title: Estuary review}
    warns: year
  - name: abstracts are not full text
    record: |
      publication_title,online_identifier,date_first_issue_online,title_url,coverage_depth
      Estuary review,0317-8471,1990,https://journals.example/er,abstracts
    expect:
      links.linktorsrc: []
      links.linktoabstract: $$Uhttps://journals.example/er$$DFrom 1990; abstracts only
      facets.toplevel: []
  - name: a title may have full text for some of its years
    record: |
      publication_title,online_identifier,date_first_issue_online,title_url,coverage_depth
      Estuary review,0317-8471,1990,https://journals.example/er,abstracts
      Estuary review,0317-8471,2001,https://journals.example/er,fulltext
    expect: {links.linktorsrc: "$$Uhttps://journals.example/er$$DFrom 2001", facets.toplevel: online_resources}
