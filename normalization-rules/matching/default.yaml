# The default matching profile. docs/matching.md explains every setting.

words:
  articles:
    - a an the and of on in to for
    - le la les l un une des du de d et
    - der die das den dem ein eine und von
    - el los las y del il lo gli di e het een van
  publishing:
    - press pr publisher publishers publishing publications pub publ company co inc ltd limited
    - corp corporation books book sons son bros brothers printed printer printers print by at sale
    - verlag verl gmbh ag editions edition editeur editeurs ed editorial editore editrice libr librairie
    - s n sn not identified unknown distributed distributor etc
  unknown_place: s l sl n p np place of publication not identified unknown etc
  edition: ed edn edition editions aufl auflage ausg ausgabe edicion edizione edicao izd uppl
  roles:
    - by par edited ed eds editor editors hrsg herausgegeben compiled comp translated tr with from
    - et al others prepared written
  volume: v vol vols volume volumes bd bde band bande t tome tomes tomo tom deel
  part:
    - v vol volume bd band t tome tomo tom deel pt part partie parte teil heft book livre
    - no nr number sheet blatt series season saison staffel phase
  pages: p pp page pages s seiten l leaves leaf bl
  centimetres: cm
  generic:
    - annual report reports bulletin newsletter news journal review magazine proceedings transactions
    - yearbook year book handbook directory catalog catalogue index papers publications statistics
    - final interim progress quarterly monthly weekly biennial summary minutes hearing hearings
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

values:
  title: {from: dedup.title, without: articles, respell: numbers}
  main_title: {from: dedup.main_title, up_to: [":", ";", "=", " /", ",", ". "], without: articles, respell: numbers}
  title_start: {from: title, letters: 20}
  title_opening: {from: title, letters: 8}
  title_40: {from: title, letters: 40}
  title_numbers: {from: title, as: numbers}
  statement: {from: dedup.responsibility, without: [articles, roles], join: true}
  title_area: {from: [title, statement], join: true}
  part: {from: dedup.part, without: [articles, part], respell: numbers}
  part_number: {from: part, as: numbers}
  volume_in_title: {from: title, as: numbers, after: part}
  author: {from: dedup.author, as: name}
  names: {from: [dedup.author, dedup.contributor], as: name}
  surnames: {from: [dedup.author, dedup.contributor], as: surname, take: 3}
  organizations: {from: dedup.organization, without: articles}
  year: {first_of: [dedup.year, dedup.date], as: years, take: 1}
  years: {from: [dedup.year, dedup.date], as: years}
  edition: {from: dedup.edition, without: [edition, articles], respell: [numbers, editions], join: true}
  edition_number: {from: edition, as: numbers}
  publisher: {from: dedup.publisher, without: [articles, publishing]}
  imprint: {from: [publisher, dedup.place], join: true}
  place: {from: dedup.place, up_to: [",", "("], unless: unknown_place}
  country: dedup.country
  language: dedup.language
  extent: dedup.extent
  extent_numbers: {from: extent, as: numbers}
  pages: {from: extent, as: largest_number, take: 1}
  volumes: {from: extent, as: numbers, before: volume, take: 1}
  height: {from: dedup.size, as: numbers, take: 1}
  scale: {from: dedup.scale, as: numbers}
  series: {from: dedup.series, without: articles}
  series_number: {from: dedup.series_number, as: numbers}
  report_number: dedup.report_number
  catalog_number: {from: [dedup.oclc, dedup.lccn]}
  standard_number: {from: [dedup.isbn, dedup.issn, dedup.standard_number]}
  publisher_number: {from: dedup.publisher_number, as: largest_number}
  identifier: {from: [catalog_number, standard_number, dedup.publisher_number, report_number]}
  type: dedup.type
  level: dedup.level
  carrier: dedup.carrier
  medium: dedup.medium

  class: frbr.class
  creator: {first_of: [author, organizations, names]}
  work_title: {from: [frbr.uniform_title, title], without: articles, respell: numbers, unless: generic}
  title_entry: {from: frbr.title_entry, without: articles, unless: generic}
  title_15: {from: title, letters: 15}

dedup:
  print_with_online: false
  print_with_microform: false
  within_source: true
  threshold: 17
  floor: 2
  keys:
    identifier: {parts: identifier, limit: 200}
    title: {parts: title_start, limit: 30}
    main title: {parts: main_title, limit: 30}
    title and year: {parts: title_40, with: [year, pages], limit: 300}
    name and year: {parts: [surnames, year], limit: 30}
    opening and year: {parts: [title_opening, year], limit: 30}
  comparisons:
    carrier:
      carrier different: veto
    medium:
      medium different: veto
    type:
      type different: veto
    title:
      title equal: 19
      title similar 93%: 12
      title/title_area words 100% both ways: 12
      title prefix: 11
      title/title_area words 100%: 9
      title/title_area words 80%: -9
      main_title equal: -24
      title/title_area words 60%: -38
      not title equal: -44
    title length:
      title under 3 words: -4
    numbers in the title:
      volume_in_title different: veto
      title_numbers conflicting: -13
    part:
      part_number different: veto
      part different: -35
      part on one side and not title equal: -28
    year:
      year equal: 10
      years equal: -15
      year within 1: -24
      year within 5: -33
      year different: -45
    extent:
      pages equal and pages over 20: 23
      pages equal: 20
      pages within 2: 7
      pages/extent_numbers equal: 4
      pages different: -15
    height:
      height within 1: 6
      height within 3: 0
      height different: -7
    publisher:
      publisher/imprint words 34%: 5
      publisher on both sides: -16
    place:
      place equal: 5
      place different: -7
    country:
      country different: -7
    language:
      language different: -8
    names:
      author equal: 8
      names equal: 0
      author different: -7
    responsibility:
      statement words 80%: 0
      statement words 50%: -2
      statement on both sides: -9
    edition:
      edition_number different: veto
      edition equal: 8
      edition_number equal: 8
      edition on one side: -12
      edition different: -31
    series:
      series_number different: -26
      series on both sides and not series words 50%: -24
    report number:
      report_number conflicting: -39
    identifiers:
      catalog_number equal: 13
      standard_number equal: 15
      standard_number different: -7
    publisher's number:
      publisher_number equal: 12
      publisher_number different: -10
    level:
      level different: -22
    scale:
      scale conflicting: -7

works:
  keys:
    creator and title: {parts: [creator, work_title], with: class, limit: 5000}
    title entry: {parts: title_entry, with: class, limit: 5000}
    report number: {parts: [report_number, title_15], with: class, limit: 50}

prefer_delivery: [Online Resource, Physical Item, Microform]
