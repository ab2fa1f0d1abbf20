# yaml-language-server: $schema=../schemas/rules.json
description: DOIs from DataCite's REST API
reads: json
extends: described
record_path: data
record_id: {from: id, then: [lowercase]}
# Only a findable DOI is public.
delete_when: {attributes/state: [registered, draft]}

define:
  - &name [{merge: [familyName, givenName], join: ", ", when: [familyName, givenName]}, name, familyName]

fields:
  temp.language: attributes/language
  control.sourceformat: {value: DataCite}

  display.type:
    first_of:
      - from: attributes/types/resourceTypeGeneral
        then: [{lookup: {Audiovisual: video, Collection: other, ComputationalNotebook: computer_file, ConferenceProceeding: conference_proceeding, DataPaper: article}}]
        warn: false
      - {from: attributes/types/resourceType, when: {attributes/types/resourceTypeGeneral: Text}, then: &type [fold, remove_spaces, {lookup: type_terms}], warn: false}
      - {from: attributes/types/resourceTypeGeneral, then: *type, warn: false}
      - {value: other}
  display.title:
    merge:
      - first_of: [{for_each: attributes/titles, where: {titleType: {exists: false}}, from: title}, attributes/titles/title]
        take: first
      - {for_each: attributes/titles, where: {titleType: Subtitle}, from: title, take: first}
    join: " : "
    then: [remove_html]
  display.creator: {for_each: attributes/creators, first_of: *name}
  display.contributor: {for_each: attributes/contributors, first_of: *name}
  # It is an object if the address has publisher=true.
  display.publisher: {first_of: [attributes/publisher/name, attributes/publisher]}
  display.creationdate: attributes/publicationYear
  display.edition: attributes/version
  display.format: [attributes/sizes, attributes/formats]
  display.subject: attributes/subjects/subject
  display.description: {from: attributes/descriptions/description, then: [remove_html]}
  display.coverage: attributes/geoLocations/geoLocationPlace
  display.rights: {for_each: attributes/rightsList, first_of: [rights, rightsUri]}
  display.ispartof: attributes/container/title

  links.linktorsrc: {parts: {U: {from: addata.doi, then: [{prefix: "https://doi.org/"}]}}}
  search.title: attributes/titles/title
  addata.doi: {from: attributes/doi, then: [doi]}
  addata.isbn: {for_each: attributes/identifiers, where: {identifierType: ISBN}, from: identifier, then: [isbn13]}

tests:
  - name: a data set
    record: |
      {"id": "10.5555/silt.7", "type": "dois", "attributes": {"doi": "10.5555/silt.7", "state": "findable",
       "titles": [{"title": "Schlick", "titleType": "TranslatedTitle"}, {"title": "Silt"}, {"title": "samples", "titleType": "Subtitle"}],
       "creators": [{"name": "Alma Reed", "givenName": "Alma", "familyName": "Reed"}, {"name": "River Board"}],
       "publisher": "Heron", "publicationYear": 2019, "version": "2", "language": "en",
       "types": {"resourceTypeGeneral": "Dataset", "resourceType": "Map"}, "subjects": [{"subject": "Estuaries"}]}}
    expect:
      display.type: dataset
      display.title: "Silt : samples"
      display.creator: ["Reed, Alma", River Board]
      display.publisher: Heron
      facets.creationdate: "2019"
      dedup.standard_number: 10.5555/silt.7
  - name: a text goes by its own type
    record: |
      {"id": "10.5555/t", "attributes": {"titles": [{"title": "Mud"}],
       "publisher": {"name": "Heron", "lang": "en"}, "types": {"resourceTypeGeneral": "Text", "resourceType": "Doctoral thesis"}}}
    expect: {display.type: dissertation, display.publisher: Heron}
