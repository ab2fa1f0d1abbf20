# yaml-language-server: $schema=../schemas/rules.json
description: Records from InvenioRDM's REST API
reads: json
extends: described
record_path: hits.hits
# A search lists only the latest version, which so replaces the one before.
record_id: {first_of: [parent/id, id]}
delete_when: {any: {deletion_status/is_deleted: "true", access/record: restricted}}

define:
  - &name [name, {merge: [family_name, given_name], join: ", "}]

fields:
  temp.language: metadata/languages/id
  control.sourceformat: {value: InvenioRDM}

  # A type's id has its general kind first, as in publication-article and image-photo.
  display.type:
    first_of:
      - {from: metadata/resource_type/id, then: [{after: "-"}, {lookup: {section: book_chapter, conferenceproceeding: conference_proceeding}}], warn: false}
      - {from: metadata/resource_type/id, then: [{after: "-"}, {lookup: type_terms}], warn: false}
      - {from: metadata/resource_type/id, then: [{before: "-"}, {lookup: {table: {publication: text, poster: text, presentation: text}, keep_others: true}}, {lookup: type_terms}], warn: false}
      - {value: other}
  display.title:
    merge: [metadata/title, {for_each: metadata/additional_titles, where: {type/id: subtitle}, from: title, take: first}]
    join: " : "
  display.creator: {for_each: metadata/creators/person_or_org, first_of: *name}
  display.contributor: {for_each: metadata/contributors/person_or_org, first_of: *name}
  display.publisher: metadata/publisher
  display.creationdate: metadata/publication_date
  display.edition: metadata/version
  display.format: [metadata/sizes, metadata/formats]
  display.subject: metadata/subjects/subject
  display.description: {from: [metadata/description, metadata/additional_descriptions/description], then: [remove_html]}
  display.rights: {for_each: metadata/rights, first_of: [title/en, id]}
  display.oa: {value: free_for_read, when: {access/status: open}}

  links.linktorsrc: {parts: {U: {first_of: [links/self_html, {from: addata.doi, then: [{prefix: "https://doi.org/"}]}]}}}
  search.alttitle: metadata/additional_titles/title
  addata.doi: {from: pids/doi/identifier, then: [doi]}
  addata.isbn: {for_each: metadata/identifiers, where: {scheme: isbn}, from: identifier, then: [isbn13]}

tests:
  - name: a photograph
    record: |
      {"id": "abcde-12345", "parent": {"id": "fghij-67890"}, "pids": {"doi": {"identifier": "10.5555/silt.7"}},
       "access": {"record": "public", "status": "open"}, "links": {"self_html": "https://data.example/records/abcde-12345"},
       "metadata": {"resource_type": {"id": "image-photo", "title": {"en": "Photo"}}, "title": "Silt",
        "additional_titles": [{"title": "at low tide", "type": {"id": "subtitle"}}], "publication_date": "2019-03-21",
        "creators": [{"person_or_org": {"type": "personal", "given_name": "Alma", "family_name": "Reed"}}],
        "description": "<p>Mud &amp; sand</p>", "languages": [{"id": "deu"}], "rights": [{"id": "cc0-1.0"}]}}
    expect:
      display.type: image
      display.title: "Silt : at low tide"
      display.creator: Reed, Alma
      display.description: Mud & sand
      display.language: ger
      display.oa: free_for_read
      facets.creationdate: "2019"
      links.linktorsrc: $$Uhttps://data.example/records/abcde-12345
  - name: a publication goes by its narrower type
    record: |
      {"id": "a", "metadata": {"resource_type": {"id": "publication-section"}, "title": "Mud"}}
    expect: {display.type: book_chapter}
