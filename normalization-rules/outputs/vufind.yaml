description: The fields of VuFind's Solr core, biblio

# A rule may read the merged PNX, and the merged MARC 21 with every member's 852 and 876.
# Solr itself fills author_facet, spelling, callnumber-search and the *_unstemmed fields.

marcxml: fullrecord
single:
  [record_format, title, title_short, title_sub, title_full, title_auth, title_sort, author_sort,
   publishDateSort, edition, description, thumbnail, lccn, container_title, illustrated,
   callnumber-first, callnumber-subject, callnumber-label, callnumber-sort, dewey-sort]

define:
  - &address [{extract: '\$\$U(.+?)(?:\$\$|$)'}]
  # A merged record marks these values with the member that they came from.
  - &unmarked [{extract: '^(?:\$\$V)?(.+?)(?:\$\$O.*)?$'}]
  # A slash separates the levels of `building`.
  - &no_slash [{replace_characters: {characters: /, with: " "}}, trim]
  - &library {first_of: [$v, $b, $a, $5], take: first, then: *no_slash}
  - &location {first_of: [$w, $c], take: first, then: *no_slash}
  - &shelf {from: [852$k$h$i$j$m, 876$v]}
  # The first Library of Congress call number, best that of a copy.
  - &lc
    all_of: [852$h$i, 099$a$b, 090$a$b, 050$a$b]
    then: [uppercase, {keep: {matches: '^([A-HJ-NP-VZ][A-Z]?|K[A-Z]{2}|DAW|DJK) ?\d{1,4}(\D|$)'}}]
    take: first

fields:
  # For any other value, VuFind shows a record from the index's fields alone.
  record_format: {first_of: [{value: marc, when: LDR}, {value: default}]}
  allfields:
    - search.title
    - search.alttitle
    - search.addtitle
    - search.creatorcontrib
    - search.subject
    - search.description
    - search.toc
    - search.note
    - search.genre
    - search.callnumber
    - search.general
    - search.creationdate
    - search.isbn
    - search.issn

  title: display.title
  title_auth: display.title
  title_short: {from: display.title, then: [{before: " : "}]}
  title_sub: {from: 245$b, then: [trim_punctuation]}
  title_full: {first_of: [245$a$b$c$f$g$k$n$p$s, display.title]}
  title_sort: sort.title
  title_alt: [display.vertitle, search.alttitle]
  title_old: {from: 780$a$s$t, then: [trim_punctuation]}
  title_new: {from: 785$a$s$t, then: [trim_punctuation]}
  series: addata.seriestitle
  container_title: {from: 773$t, then: [trim_punctuation]}

  author:
    first_of:
      - {from: 100$a$b$c$q$d, then: [trim_punctuation]}
      - {from: display.creator, when: {not: LDR}}
  author2:
    first_of:
      - {from: 700$a$b$c$q$d, then: [trim_punctuation]}
      - {from: display.contributor, when: {not: LDR}}
  author_corporate: {from: [110$a$b, 111$a$b, 710$a$b, 711$a$b], then: [trim_punctuation]}
  author_sort: sort.author

  format:
    first_of:
      - {value: eBook, when: {display.type: book, delivery.delcategory: {contains: Online}}}
      - from: display.type
        then:
          - lookup:
              default: Unknown
              table:
                archival_material: Archival Material
                article: Article
                audio: Audio
                book: Book
                book_chapter: Book Chapter
                computer_file: Software
                conference_proceeding: Conference Proceeding
                database: Database
                dataset: Data Set
                dissertation: Thesis
                image: Photo
                journal: Journal
                kit: Kit
                manuscript: Manuscript
                map: Map
                newspaper: Newspaper
                realia: Physical Object
                report: Book
                score: Musical Score
                text_resource: Text
                video: Video
                website: Website
  language: {from: facets.language, then: [{lookup: {table: languages, keep_others: true}}]}
  publisher: {first_of: [addata.pub, display.publisher]}
  publishDate: facets.creationdate
  publishDateSort: sort.creationdate
  edition: display.edition
  physical: display.format
  illustrated:
    first_of:
      - value: Illustrated
        when:
          any:
            - {LDR/06: [a, t], LDR/07: [a, c, d, m], 008/18-21: {matches: '[a-mop]'}}
            - 300$b: {matches: '(?i)\bill(\.|us|$)'}
      - {value: Not Illustrated, when: LDR}
  description: display.description
  contents: search.toc

  isbn: search.isbn
  issn: search.issn
  lccn: addata.lccn
  oclc_num: addata.oclcid
  ctrlnum: 035$a

  callnumber-raw: [*shelf, {from: [099$a$b, 090$a$b, 050$a$b]}]
  callnumber-first:
    all_of: [*lc]
    then:
      - first_characters: 1
      - lookup:
          A: A - General Works
          B: B - Philosophy, Psychology, Religion
          C: C - Historical Sciences
          D: D - World History
          E: E - United States History
          F: F - General American History
          G: G - Geography, Anthropology, Recreation
          H: H - Social Science
          J: J - Political Science
          K: K - Law
          L: L - Education
          M: M - Music
          N: N - Fine Arts
          P: P - Language and Literature
          Q: Q - Science
          R: R - Medicine
          S: S - Agriculture
          T: T - Technology
          U: U - Military Science
          V: V - Naval Science
          Z: Z - Library Science
  callnumber-subject:
    merge:
      - {all_of: [*lc], then: [&letters {extract: '^[A-Z]+'}]}
      - {all_of: [*lc], then: [*letters, {lookup: {table: lc_classes, by_start: true}}, {extract: '^(?:.* -- )?(.+)$'}]}
    join: " - "
  callnumber-label: {all_of: [*lc], then: [{extract: '^[A-Z]+ ?\d+'}, remove_spaces]}
  # TC55.5 .R44 becomes TC 0055.5 R44, which sorts in shelf order.
  callnumber-sort:
    first_of:
      - all_of: [*lc]
        then:
          - replace: {pattern: '^([A-Z]+) ?(\d+)', with: "$1 000$2"}
          - replace: {pattern: '^([A-Z]+) 0*(\d{4}(?:\.\d+)?)(?: ?\.| |$|([A-Z]))', with: "$1 $2 $3"}
          - replace: {pattern: ' ?\.([A-Z])', with: " $1"}
          - trim
      - {<<: *shelf, then: [uppercase]}
  dewey-raw: enrichment.classificationddc
  dewey-full: &dewey {from: enrichment.classificationddc, then: [{extract: '\d{3}(?:\.\d+)?'}]}
  dewey-sort: *dewey
  barcode_str_mv: [852$p, 876$p]

  topic: search.subject
  topic_facet: {from: facets.topic, then: [{split: " -- "}]}
  genre: facets.genre
  genre_facet: facets.genre
  geographic: {from: 651$a$x$y$z, then: [trim_punctuation]}
  geographic_facet: {from: [651$a, 6XX$z], then: [trim_punctuation]}
  era_facet: {from: [648$a, 6XX$y], then: [trim_punctuation]}

  url: {from: links.linktorsrc, then: *address}
  thumbnail: {from: links.thumbnail, then: *address}

  institution: {from: delivery.institution, then: *unmarked}
  collection: {from: control.sourceid, then: *unmarked}
  building:
    first_of:
      - for_each: "852"
        all_of:
          - {merge: [{value: "0"}, *library], join: /}
          - {merge: [{value: "1"}, *library, *location], join: /, when: {any: [$w, $c]}}
      - {from: facets.collection, then: [{replace_characters: {characters: /, with: " "}}, trim, {prefix: 0/}]}
    then: [{suffix: /}]

  # VuFind lists titles that share a work key as versions of each other.
  work_keys_str_mv: facets.frbrgroupid
  member_ids_str_mv: search.recordid
