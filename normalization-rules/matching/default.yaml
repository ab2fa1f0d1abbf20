# The default matching profile. docs/matching.md explains every setting.
# To change it, write normalization-rules/matching/default.yaml in your site with `extends: default`
# and only the entries that differ.

words:
  articles:
    - a an the and of on in to for
    - le la les l un une des du de d et
    - der die das den dem ein eine und von
    - el los las y del il lo gli di e het een van
  publishing:
    - press pr publisher publishers publishing publications pub publ company co inc ltd limited
    - corp corporation books book sons son bros brothers printed printer printers by at sale
    - verlag verl gmbh ag editions edition editeur editeurs ed editorial editore editrice libr librairie
    - n sn not identified unknown distributed distributor etc
  unknown: s l sl n p np place of publication not identified unknown etc
  edition: ed edn edition editions aufl auflage ausg ausgabe edicion edizione edicao izd uppl
  roles:
    - by par edited ed eds editor editors hrsg herausgegeben compiled comp translated tr with from
    - et al others prepared written
  volume: v vol vols volume volumes bd bde band bande t tome tomes tomo tom deel
  part:
    - v vol volume bd band t tome tomo tom deel pt part partie parte teil heft book livre
    - no nr number sheet blatt series season saison staffel phase
  one: 1
  few: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
  # The U.S. Government Publishing Office's class for whatever Congress issued.
  unclassed: x
  corrected: corr print printing reprint
  printing: print printing reprint
  one_map: 1 map
  sheets: maps on sheets
  # What a document's number ends in for a translation, a carrier or a later state of one text.
  versions:
    - corr draft final prelim prov rev errata cd dvd mf braille
    - eng english span spanish fre french ger german port portuguese russ russian arabic
    - chin chinese kor korean viet vietnamese japanese tagalog haitian creole
    - amharic armenian bengali burmese dari dutch farsi greek hebrew hindi hmong italian khmer
    - laotian nepali pashto persian polish punjabi somali swahili thai turkish ukrainian urdu
  # An edition statement that names a form of one serial, and not another serial.
  forms: unified transcription contracted grade large congressional document doc department dept
  film: film
  map: map
  text: text
  serial: serial
  carriers: online website print cd rom cdrom dvd microfiche microfilm electronic resource
  # A title made only of these words names no particular work.
  generic:
    - annual report reports bulletin newsletter news journal review magazine proceedings transactions
    - yearbook year book handbook directory catalog catalogue index papers publications statistics
    - final interim progress quarterly monthly weekly biennial summary minutes hearing hearings
    - semiannual activities congress performance accountability memorandum transmittal calendar
    - fact sheet factsheet guide manual map maps introduction preface editorial untitled title no
    - works work complete collected selected selections selection new other short
    - poems poetry poetical verse plays dramatic essays letters correspondence stories tales novels
    - writings prose speeches sermons memoirs autobiography diaries laws statutes treaties etc
    - music songs symphonies symphony sonatas sonata concertos concerto quartets quartet trios suites
    - piano orchestra orchestral chamber vocal instrumental string greatest hits best live
    - oeuvres completes choisies poemes poesies theatre lettres correspondance rapport annuel
    - werke gesammelte samtliche ausgewahlte gedichte briefe schriften erzahlungen lieder sinfonien
    - jahresbericht jahrbuch bericht mitteilungen
    - obras completas poemas poesias cuentos informe anual boletin opere poesie
    - sochineniia sobranie sochinenii stikhotvoreniia izbrannoe сочинения собрание сочинений стихотворения избранное
    - 全集 选集 選集 文集 诗集 詩集 年报 年報

spellings:
  numbers:
    1: 1st first 1re 1ere premiere erste erster 1a primera prima i one
    2: 2nd 2d second 2e 2eme deuxieme seconde zweite zweiter 2a segunda seconda ii two
    3: 3rd 3d third 3e 3eme troisieme dritte dritter 3a tercera terza iii three
    4: 4th fourth 4e 4eme quatrieme vierte vierter 4a cuarta quarta iv four
    5: 5th fifth 5e 5eme cinquieme funfte 5a quinta five
    6: 6th sixth 6e sixieme sechste vi six
    7: 7th seventh 7e septieme siebte vii seven
    8: 8th eighth 8e huitieme achte viii eight
    9: 9th ninth 9e neuvieme neunte ix nine
    10: 10th tenth 10e dixieme zehnte ten
    11: 11th eleventh xi
    12: 12th twelfth xii
  editions:
    rev: revised revision revue
    enl: enlarged
    corr: corrected corrigee
    augm: augmented augmentee aug
  publishers:
    g p o: gpo
    g: govt gov government
    p: print printing
    o: off office
    u: united
    s: states

values:
  # Titles
  title: {from: dedup.title, without: articles, respell: numbers}
  main_title: {first_of: [dedup.main_title, dedup.title], up_to: [":", ";", "=", " /"], without: articles, respell: numbers}
  title_start: {from: title, letters: 20}
  title_opening: {from: title, letters: 8}
  title_ending: {from: title, letters: 0, last_letters: 35}
  title_numbers: {from: title, as: numbers}
  generic_title: {from: title, only: generic}
  statement: {from: dedup.responsibility, without: [articles, roles], join: true}
  title_area: {from: [title, statement], join: true}
  part: {from: dedup.part, without: [articles, part], respell: numbers}
  part_number: {from: part, as: numbers}
  volume_in_title: {from: title, as: numbers, after: part}
  # Names
  author: {from: dedup.author, as: name}
  contributors: {from: dedup.contributor, as: name}
  names: [author, contributors]
  surnames: {from: [dedup.author, dedup.contributor], as: surname, take: 2}
  credits: [dedup.author, statement]
  corporate_author: dedup.corporate_author
  bodies: [corporate_author, dedup.organization]
  # Edition and imprint
  year: {first_of: [dedup.year, dedup.date], as: years, take: 1}
  imprint_years: {from: dedup.date, as: years}
  years: [year, imprint_years]
  edition: {from: dedup.edition, without: [edition, articles], respell: [numbers, editions], join: true}
  edition_number: {from: edition, as: numbers}
  correction: {from: edition, only: corrected, unless: printing}
  publisher: {from: dedup.publisher, without: [articles, publishing], respell: publishers, unless: unknown}
  place: {from: dedup.place, unless: unknown}
  imprint: {from: [publisher, place], join: true}
  country: dedup.country
  language: dedup.language
  # Physical description. "1 volume" and "1 online resource" are no count of pages.
  extent: dedup.extent
  extent_numbers: {from: extent, as: numbers}
  largest_number: {from: extent, as: largest_number, take: 1}
  pages: {from: largest_number, unless: one}
  many_pages: {from: pages, unless: few}
  volumes: {from: extent, as: numbers, before: volume, take: 1}
  open_set: {from: extent, only: [one_map, sheets], unless: one_map}
  height: {from: dedup.size, as: numbers, take: 1}
  scale: {from: dedup.scale, as: numbers}
  # Numbers and codes
  series: {from: dedup.series, without: articles}
  series_numbers: {from: dedup.series_number, as: numbers}
  host: {from: dedup.host, without: articles}
  host_numbers: {from: host, as: numbers}
  report_number: dedup.report_number
  document_number: dedup.document_number
  oclc: dedup.oclc
  lccn: dedup.lccn
  isbn: dedup.isbn
  issn: dedup.issn
  standard_number: dedup.standard_number
  publisher_number: {from: dedup.publisher_number, as: numbers, join: true}
  publisher_numbers: {from: dedup.publisher_number, as: largest_number}
  current_oclc: {from: oclc, take: 1}
  identifier: [current_oclc, lccn, isbn, issn, standard_number]
  assigned_number: [publisher_numbers, document_number]
  type: dedup.type
  level: dedup.level
  carrier: dedup.carrier
  medium: dedup.medium
  # For works
  class: frbr.class
  text: {from: class, only: text}
  serial: {from: level, only: serial}
  monograph: {from: level, unless: serial}
  not_film: {from: class, unless: film}
  not_map: {from: class, unless: map}
  uniform_title: {from: frbr.uniform_title, without: [articles, carriers], respell: numbers, unless: generic}
  uniform_numbers: {from: uniform_title, as: numbers}
  title_entry: {from: frbr.title_entry, without: [articles, carriers], respell: numbers, unless: generic}
  other_title: {from: frbr.other_title, without: articles, respell: numbers, unless: generic}
  distinct_title: {from: title, unless: generic}
  preferred_title: {first_of: [uniform_title, distinct_title]}
  short_title: {first_of: [uniform_title, main_title], unless: generic}
  titles: [preferred_title, title_entry, other_title]
  all_titles: [titles, distinct_title]
  person: {first_of: [author, contributors], take: 3}
  creator: {first_of: [author, corporate_author, bodies], take: 1}
  series_number: {from: dedup.series_number, as: numbers, join: true}
  series_opening: {from: series, letters: 30}
  serial_edition: {from: edition, without: [carriers, versions, forms]}
  number_in_title: {from: title_numbers, join: true}
  title_beginning: {from: title, letters: 40}
  document: {from: document_number, without: versions, unless: unclassed}
  numbering: [document, report_number]

dedup:
  print_with_online: false
  print_with_microform: false
  within_source: true
  # Ten points make a match about three times as likely. A missing value scores nothing.
  threshold: 15
  floor: 0
  # Loose keys have low limits. Many libraries' copies of one book still meet under the exact ones.
  keys:
    identifier: {parts: identifier, limit: 200}
    publisher's number: {parts: publisher_numbers, limit: 20}
    title: {parts: title_start, limit: 20}
    main title: {parts: main_title, limit: 20}
    title and year: {parts: title, with: [year, pages], limit: 300}
    name and year: {parts: [surnames, year], limit: 20}
    opening and year: {parts: [title_opening, year], limit: 20}
    ending and year: {parts: [title_ending, year], limit: 20}
    year and pages: {parts: [year, many_pages, country], limit: 5}
  comparisons:
    carrier:
      carrier different: veto
      # A printed copy's record may keep the codes of the online one that it was made from.
      carrier is online and height on one side and oclc different and not identifier equal: veto
    medium:
      medium different: veto
    type:
      type different: veto
    volume:
      part_number conflicting: veto
      volume_in_title different: veto
    title:
      title equal: 21
      title/title_area words 100% both ways: 16
      title prefix: 11
      title/title_area words 100%: 6
      title similar 93%: -8
      title/title_area words 80%: -16
      main_title equal: -24
      title/title_area words 60%: -36
      not title equal: -44
    # Where each title has a word that the other lacks, that word often names the sheet or the state.
    word for word:
      title equal: 0
      title prefix: 0
      title/title_area words 100% both ways: 0
      type is map: -40
      title/title_area words 100%: 0
      not pages equal: -10
      # A bill and the report on it share most of their words, and may both fill two pages.
      not pages over 10 and not assigned_number equal and not identifier equal: -20
    # A short title and a year are not enough.
    more than a title:
      pages equal: 0
      names equal: 0
      identifier equal: 0
      assigned_number equal: 0
      publisher on both sides: 0
      series equal: 0
      title equal and not title under 5 words: 0
      not bodies words 80%: -20
    uniform title:
      uniform_numbers conflicting: -50
      level is serial and title_entry different: -50
    # A serial gets a new record when its title or its body changes, and may keep its ISSN.
    later title:
      oclc equal: 0
      lccn equal: 0
      author equal: 0
      level is serial and oclc different and year different: -35
      level is serial and lccn different: -25
      level is serial and corporate_author different and not bodies words 80%: -25
    # The sheets of a set may each have a record that describes only the set.
    sheets of a set:
      part equal: 0
      open_set on both sides and oclc different and not level is serial: -60
    kind of title:
      generic_title on both sides and author different and not surnames equal: veto
      generic_title on both sides: -8
      title under 3 words: -4
    numbers in the title:
      title_numbers conflicting: -30
    part:
      part equal: 0
      part words 100%: -5
      part different: -45
      part on one side and not title equal: -15
    year:
      year equal: 12
      years equal: -15
      year different and imprint_years on one side: -20
      year within 1: -24
      year within 5: -38
      year different: -45
    extent:
      pages equal and pages over 20: 23
      pages equal: 20
      volumes equal and volumes over 1: 18
      pages within 2 and pages over 20: 7
      pages/extent_numbers equal: 4
      pages within 10 and pages over 50: -8
      pages different and oclc different and document_number equal: -55
      pages different: -15
    height:
      height within 1: 8
      height within 3: 0
      height different: -7
    publisher:
      publisher/imprint words 34%: 4
      publisher on both sides: -16
    place:
      place words 50%: 5
      place different: -7
    country:
      country different: -7
    language:
      language different: -15
    names:
      author equal: 6
      corporate_author equal: 4
      names equal: 2
      author different and surnames equal: 0
      # One author has many headings: pseudonyms, married names, romanizations.
      author different and identifier equal: -10
      author different and author similar 60%: -10
      author different and surnames/credits words 50%: -10
      author different and statement words 50%: -10
      author different: -60
      corporate_author different and not bodies words 80%: -15
    responsibility:
      statement words 50%: 0
      statement on both sides: -7
    edition:
      edition_number different: veto
      edition equal: 8
      correction on one side: -70
      level is serial and edition different and not edition words 50%: -60
      type is map and edition on one side: -30
      type is map and edition different and not edition words 80%: -40
      edition words 100%: 5
      edition_number equal: -8
      edition on one side: -12
      edition different: -35
    series:
      series words 80%: 3
      series words 50%: -3
      series on both sides: -20
    number in the series:
      series_numbers conflicting: -30
    host:
      host_numbers conflicting: -30
      host on both sides and not host words 60%: -30
    # This outweighs a shared OCLC number, which the sheets and parts of a set may all carry.
    document number:
      document_number conflicting: -70
    report number:
      report_number conflicting: -35
    # Numbers are copied together from record to record, so only the best counts.
    identifiers:
      oclc equal: 20
      lccn equal: 20
      issn equal: 20
      standard_number equal: 15
      isbn equal: 12
      issn different: -30
      isbn different and year different: -25
      isbn different: -12
      lccn different: -10
      standard_number different: -7
    publisher's number:
      publisher_number equal: 25
      publisher_numbers equal: 8
      publisher_numbers different: -15
    level:
      level different: -22
      level is serial and not title equal: -25
    scale:
      scale conflicting: -30

# Editions, translations and copies in other carriers are one work. Look-alike reports, map sheets
# and yearly issues are told apart by their parts, series numbers and document numbers.
works:
  keys:
    person and title: {parts: [person, titles], with: [class, document], limit: 5000}
    author and short title: {parts: [author, short_title], with: [class, part, number_in_title, document], limit: 5000}
    body and title: {parts: [bodies, titles, not_film], with: [author, series_number, document], limit: 500}
    title entry: {parts: title_entry, with: [class, part, document], limit: 5000}
    generic title: {parts: [creator, generic_title, year], with: [class, pages, uniform_title, series_number, document], limit: 50}
    # The rest find one edition in several carriers, however differently they were catalogued.
    serial: {parts: [serial, bodies, all_titles], with: [class, author, series_number, serial_edition], limit: 50}
    edition: {parts: [distinct_title, year, pages, not_map], with: [class, author, uniform_title, series_number], limit: 10}
    place in a series: {parts: [distinct_title, year, series_opening, series_number], with: [class, edition], limit: 4}
    number: {parts: [numbering, title_beginning], with: [class, part, volume_in_title], limit: 3}
    # With no title to check it by, a number that a map shares with its neighbor is not trusted.
    number and year: {parts: [document, year, monograph, not_map], with: [class, part, pages], limit: 3}
    serial's number: {parts: [document, year, serial, not_map], with: [class, part, pages, creator], limit: 3}

prefer_delivery: [Online Resource, Physical Item, Microform]
