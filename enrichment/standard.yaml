# yaml-language-server: $schema=../schemas/enrichment.json
description: Both forms of each ISBN, so that a search for either finds the record

steps:
  - add:
      search.isbn:
        - {from: search.isbn, then: [isbn13], warn: false}
        - {from: search.isbn, then: [isbn10], warn: false}
