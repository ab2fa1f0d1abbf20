description: The fields of VuFind's Solr core, biblio

# A rule may read the merged PNX, and the MARC 21 of the record that describes the title.
# Solr itself fills author_facet, spelling and the *_unstemmed fields.

marcxml: fullrecord
single:
  [record_format, title, title_short, title_sub, title_full, title_auth, title_sort, author_sort,
   publishDateSort, edition, description, thumbnail, lccn, container_title]

define:
  - &address [{extract: '\$\$U(.+?)(?:\$\$|$)'}]
  # A merged record marks these values with the member that they came from.
  - &unmarked [{extract: '^(?:\$\$V)?(.+?)(?:\$\$O.*)?$'}]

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
                archival_material: Collection
                article: Article
                audio: SoundRecording
                book: Book
                book_chapter: BookComponentPart
                computer_file: Software
                conference_proceeding: ConferenceProceeding
                database: OnlineIntegratingResource
                dataset: DataSet
                dissertation: Thesis
                image: Image
                journal: Journal
                kit: Kit
                manuscript: Manuscript
                map: Map
                newspaper: Newspaper
                report: Book
                score: MusicalScore
                text_resource: Text
                video: Video
                website: Website
  language: {from: facets.language, then: [{lookup: {table: languages, keep_others: true}}]}
  publisher: {first_of: [addata.pub, display.publisher]}
  publishDate: facets.creationdate
  publishDateSort: sort.creationdate
  edition: display.edition
  physical: display.format
  description: display.description
  contents: search.toc

  isbn: search.isbn
  issn: search.issn
  lccn: addata.lccn
  oclc_num: addata.oclcid
  ctrlnum: 035$a
  callnumber-raw: {from: [099$a$b, 090$a$b, 050$a$b]}
  dewey-raw: enrichment.classificationddc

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
  building: facets.collection

  # VuFind lists titles that share a work key as versions of each other.
  work_keys_str_mv: facets.frbrgroupid
  member_ids_str_mv: search.recordid
