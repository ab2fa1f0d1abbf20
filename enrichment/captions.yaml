# yaml-language-server: $schema=../schemas/enrichment.json
description: Names in place of language codes, and captions for class numbers, in the facets

steps:
  - replace:
      facets.language: {from: facets.language, then: [{lookup: {table: languages, keep_others: true}}]}
  - add:
      # A number that is not LC's, such as "MLCS 2001/123" or "SDC 31600", gets no caption.
      facets.classificationlcc:
        from: enrichment.classificationlcc
        then: [{extract: '^(K[A-Z]{2}|DAW|DJK|[A-Z]{1,2}) ?[0-9]{1,4}(?:[^0-9]|$)'}, {lookup: {table: lc_classes, by_start: true}}]
      facets.classificationddc:
        from: enrichment.classificationddc
        then: [{extract: '^\D?(\d{3})'}, {lookup: {table: dewey_classes, by_start: true}}]
