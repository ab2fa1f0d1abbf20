# yaml-language-server: $schema=../schemas/rules.json
description: Fields that follow from others, whatever the format. Every built-in set extends this one

expected: [display.title]

define:
  # A label may have several parts, with ": " or "; " between them. A word that is also found in
  # titles, such as "review", counts only as a whole part.
  - &about_it
    matches:
      - '\$\$D.*(?i:tables? of contents?|inhalts(verz|text|angabe)|table des mati|sommaire|inhoudsopgave|tabla de contenido|finding aid|thumbnail|vignette|(book|front|back|view) cover|cover (image|art|page)|(book|dust) jacket|umschlag|klappentext|de couverture|publisher.{0,2} (description|summary)|verlagsinfo|sample (text|chapter)|leseprobe|biographical info|rezension)'
      - '\$\$D(.*[:;] )?(?i:(view |see )?(contents( only| page| list)?|toc|inhalt|indice|índice|sommario|covers?|couverture|copertina|portada|abstract|résumé|(book )?reviews?|excerpt|extrait|description))($|[:;] | \()'
      - 'loc\.gov/catdir/|d-nb\.info/\w+/04'
  - &whole {matches: '\$\$D.*(?i:full[ -]?text|volltext|texte intégral)'}
  - &contents {matches: '\$\$D.*(?i:contents|table of content|inhalt(sverz|$)|table des mati|sommai?r[ei]|inhoudsopgave|contenido|[ií]ndice)|(D|[:;] )(?i:toc)($|[:; ])|/catdir/toc/|d-nb\.info/\w+/04'}
  - &finding_aid {matches: '\$\$D.*(?i:finding aid)'}
  - &cover {matches: '\$\$D(.*[^a-zA-Z])?(?i:covers?|thumbnail|vignette|umschlag(bild)?|(première|image|page) de couverture|jacket|copertina|portada)($|[^a-z])|\$\$D(?i:couverture)'}

fields:
  # Each set gives these three their rules.
  display.title:
  display.type:
  temp.year:

  # A set may give its links as these two, and have them sorted by their labels. Those of the
  # second are known not to lead to the resource itself.
  temp.links:
  temp.related_links:

  temp.other_links: [{from: temp.links, then: [{keep: *about_it}, {drop: *whole}]}, temp.related_links]
  links.linktorsrc: [{from: temp.links, then: [{drop: *about_it}]}, {from: temp.links, then: [{keep: *whole}]}]
  links.linktotoc: {from: temp.other_links, then: [{keep: *contents}]}
  links.linktofa: {from: temp.other_links, then: [{keep: *finding_aid}]}
  links.thumbnail: {from: temp.other_links, then: [{keep: *cover}, {drop: *contents}]}
  links.addlink: {from: temp.other_links, then: [{drop: *contents}, {drop: *finding_aid}, {drop: *cover}]}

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

  # The browse section is made from whichever of these a set has.
  display.subject:
  display.genre:
  facets.creatorcontrib:
  search.callnumber:
  sort.title:

  browse.author: {from: facets.creatorcontrib, then: [browse_heading]}
  browse.title: {parts: {D: display.title, E: sort.title}, when: sort.title}
  browse.subject: {from: [display.subject, display.genre], then: [browse_heading]}
  browse.callnumber: {from: search.callnumber, then: [browse_call_number]}
  browse.institution: pipe.owner

  # Filled by the `availability` enrichment set. They are named here so that a pipe's
  # `suppress_when` can test them.
  display.availlibrary:
  display.availpnx:
