description: Names in place of language codes, and captions for class numbers, in the facets

steps:
  - replace:
      facets.language: {from: facets.language, then: [{lookup: languages}]}
  - add:
      # A number that is not LC's, such as "MLCS 2001/123" or "IN PROCESS", gets no caption.
      facets.classificationlcc:
        from: enrichment.classificationlcc
        then: [{extract: '^([A-Z]{1,3}) ?\d'}, {lookup: {table: lc_classes, by_start: true}}]
      facets.classificationddc:
        from: enrichment.classificationddc
        then: [{extract: '^\D?(\d{3})'}, {lookup: {table: dewey_classes, by_start: true}}]
