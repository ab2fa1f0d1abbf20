# yaml-language-server: $schema=../schemas/rules.json
description: Dublin Core, simple (oai_dc) and qualified
reads: xml
extends: described
# Used only where there is no OAI-PMH header.
record_id: {first_of: [{from: identifier, then: [{keep: &web {starts_with: ["http://", "https://"]}}]}, identifier]}

define:
  - &thumbnail {matches: '(?i)^https?://\S*thumbnail\S*$'}
  - &issn {matches: '(?i)^(urn:)?([ep]-?)?issn\b|^\d{4}-\d{3}[\dX]$'}

fields:
  delivery.delcategory: {value: Online Resource}
  temp.types:
    from: [type, genre]
    then: [{split: ";"}, {extract: '[^/]*$'}, fold, remove_spaces, {lookup: type_terms}]
    warn: false
  temp.language: language

  control.sourceformat: {value: DC}

  # Many records say "Text" as well as something more exact.
  display.type: {first_of: [{from: temp.types, then: [{drop: text_resource}]}, temp.types, {value: other}], take: first}
  display.title: {from: title, take: first}
  display.creator: {from: creator, then: [{split: ";"}, trim_punctuation]}
  display.contributor: {from: contributor, then: [{split: ";"}, trim_punctuation]}
  display.publisher: publisher
  # DSpace gives the times of deposit as dates too, and puts them first.
  display.creationdate:
    first_of: [issued, created, {from: date, then: [{drop: {matches: 'T\d\d:\d\d|^info:'}}]}, {from: date, then: [{extract: '^\d{4}-\d\d-\d\d'}]}]
    # A range, as DCMI's Period and ISO 8601 write it.
    then: [{replace: {pattern: '^(?:start=)?(\d{4})(?:; ?end=|/)(\d{4});?$', with: $1-$2}}]
    take: first
  display.subject: {from: subject, then: [{split: ";"}, trim_punctuation]}
  display.lcsh: {from: subject, where: {"@type": {ends_with: lcsh}}, then: [trim_punctuation]}
  display.mesh: {from: subject, where: {"@type": {ends_with: mesh}}, then: [trim_punctuation]}
  display.note:
    - {from: alternative, then: [{label: Other title}]}
    - {from: tableOfContents, then: [remove_html, {label: Contents}]}
    - {from: source, then: [{drop: *web}, {drop: *issn}, {label: Source}]}
    - {from: provenance, then: [{label: Provenance}]}
    - {from: audience, then: [{label: Audience}]}
  display.description: {from: [abstract, description], then: [{drop: *thumbnail}, remove_html]}
  display.format: [extent, medium, format]
  display.coverage: {from: [coverage, spatial, temporal], then: [trim_punctuation]}
  display.rights: [rights, accessRights, license]
  display.oa: {value: free_for_read, when: {any: {rights: &open {ends_with: /openAccess}, accessRights: *open}}}
  display.relation: [relation, hasPart, isVersionOf, hasVersion, replaces, isReplacedBy]
  display.ispartof: [isPartOf, bibliographicCitation]

  # EPrints gives its own page as a relation.
  links.linktorsrc:
    parts:
      U:
        first_of:
          - {from: [isShownAt, identifier], where: {"@linktype": {not: thumbnail}}, then: [{keep: *web}, {replace: {text: "&amp;", with: "&"}}]}
          - {from: addata.doi, then: [{prefix: "https://doi.org/"}]}
          - {from: relation, then: [{keep: *web}], take: first}
  # Digital Commons gives its thumbnail as a description, and CONTENTdm as a source.
  links.thumbnail:
    parts:
      U:
        - {from: [preview, "identifier[@linktype=thumbnail]"], then: [{keep: *web}]}
        - {from: [description, source], then: [{keep: *thumbnail}]}

  search.alttitle: alternative
  search.title: title
  search.toc: tableOfContents
  search.note: [{from: source, then: [{drop: *web}]}, provenance, audience]

  facets.genre:
    from: [type, genre]
    then: [{split: ";"}, {drop: {starts_with: ["info:", http, PeerReviewed, NonPeerReviewed]}}, capitalize]

  addata.isbn:
    from: identifier
    then: [{extract: '(?i)^(?:urn:)?isbn\W*(.+)|^(97[89][\d-]{10,14})$'}, isbn13]
  addata.issn: {from: [identifier, source, relation], then: [{keep: *issn}, issn], warn: false}
  addata.doi: {from: identifier, then: [doi], warn: false}

add_to:
  display.language: {from: language, where: {"@type": {ends_with: iso639-3}}, then: [lowercase, {lookup: {table: language_codes, keep_others: true}}, {keep: {matches: '^[a-z]{3}$'}}]}
  facets.toplevel: {value: peer_reviewed, when: {type: PeerReviewed}}

tests:
  - name: an article from a repository
    record: |
      <dc xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:title>The silting of estuaries</dc:title>
        <dc:creator>Reed, Alma J.</dc:creator>
        <dc:subject>Estuaries; Sediments.</dc:subject>
        <dc:description>&lt;p&gt;Mud &amp;amp; sand.&lt;/p&gt;</dc:description>
        <dc:date>2021-06-01T09:30:00Z</dc:date>
        <dc:date>2019-03</dc:date>
        <dc:type>Text</dc:type>
        <dc:type>info:eu-repo/semantics/article</dc:type>
        <dc:identifier>https://doi.org/10.5555/silt.7</dc:identifier>
        <dc:identifier>0317-8471</dc:identifier>
        <dc:language>en_US</dc:language>
      </dc>
    expect:
      display.type: article
      display.subject: [Estuaries, Sediments]
      display.description: Mud & sand.
      display.language: eng
      facets.creationdate: "2019"
      sort.title: silting of estuaries
      links.linktorsrc: $$Uhttps://doi.org/10.5555/silt.7
      addata.doi: 10.5555/silt.7
      addata.issn: 0317-8471
      dedup.issn: []
      dedup.author: Reed, Alma J.
  - name: qualified elements are preferred
    record: |
      <qualifieddc xmlns:dcterms="http://purl.org/dc/terms/">
        <dcterms:title>A la orilla</dcterms:title>
        <dcterms:alternative>At the shore</dcterms:alternative>
        <dcterms:date>2020</dcterms:date>
        <dcterms:created>circa 1921</dcterms:created>
        <dcterms:type>Still Image</dcterms:type>
        <dcterms:language>Spanish</dcterms:language>
        <dcterms:identifier>ISBN 0-306-40615-2</dcterms:identifier>
      </qualifieddc>
    expect:
      display.type: image
      search.alttitle: At the shore
      sort.title: a la orilla
      facets.creationdate: "1921"
      dedup.isbn: "9780306406157"
  - name: what repositories put in the wrong element
    record: |
      <dc>
        <title>Die Elbe</title>
        <creator>Reed, Alma; Lind, Per</creator>
        <description>A survey.</description>
        <description>https://papers.example/7/thumbnail.jpg</description>
        <identifier>https://papers.example/7</identifier>
        <identifier linktype="thumbnail">https://papers.example/7.png</identifier>
        <type>Monograph or Book</type>
        <type>text</type>
        <type>PeerReviewed</type>
        <coverage>Hamburg;</coverage>
        <rights>info:eu-repo/semantics/openAccess</rights>
        <language>de</language>
      </dc>
    expect:
      display.type: book
      display.creator: ["Reed, Alma", "Lind, Per"]
      display.description: A survey.
      display.coverage: Hamburg
      display.oa: free_for_read
      links.linktorsrc: $$Uhttps://papers.example/7
      links.thumbnail: [$$Uhttps://papers.example/7.png, $$Uhttps://papers.example/7/thumbnail.jpg]
      facets.genre: [Monograph or Book, Text]
      facets.toplevel: [online_resources, peer_reviewed]
      sort.title: elbe
      addata.aulast: Reed
      addata.aufirst: Alma
  - name: a year before our era, and languages by name and by address
    record: |
      <dc>
        <title>Clay receipt</title>
        <date>ca. 2100-2000 BCE</date>
        <language>Sumerian</language>
        <language>http://id.loc.gov/vocabulary/iso639-2/akk</language>
        <provenance>Found at Ur.</provenance>
      </dc>
    expect:
      display.creationdate: ca. 2100-2000 BCE
      facets.creationdate: []
      display.language: [sux, akk]
      display.note: $$CProvenance$$VFound at Ur.
