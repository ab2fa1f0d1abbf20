# yaml-language-server: $schema=../schemas/rules.json
description: Fields that follow from others, whatever the format. Every built-in set extends this one

expected: [display.title]

fields:
  # Each set gives these three their rules.
  display.title:
  display.type:
  temp.year:

  display.source: pipe.source
  search.recordid: record.id
  search.sourceid: pipe.source
  search.rsrctype: display.type
  search.creationdate: temp.year
  sort.creationdate: temp.year
  facets.creationdate: temp.year
  facets.rsrctype: {from: display.type, then: [{lookup: {table: type_facets, keep_others: true}}]}
  facets.prefilter: facets.rsrctype
  delivery.institution: pipe.owner
  addata.date: temp.year
  addata.genre: {from: display.type, then: [{lookup: {table: openurl_genres, default: unknown}}]}
  addata.format: {from: addata.genre, then: [{lookup: {table: {journal: journal, article: journal}, default: book}}]}
  addata.ristype: {from: display.type, then: [{lookup: {table: ris_types, default: GEN}}]}

  # Filled by the `availability` enrichment set. They are named here so that a pipe's
  # `suppress_when` can test them.
  display.availlibrary:
  display.availpnx:
