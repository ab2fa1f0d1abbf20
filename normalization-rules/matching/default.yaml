# The default matching profile. docs/matching.md explains every setting.
# To change it, write normalization-rules/matching/default.yaml in your site with `extends: default`
# and only the entries that differ.

words:
  articles:
    - a an the and of on in to for
    - le la les l un une des du de d et
    - der die das den dem ein eine und von
    - el los las y del il lo gli di e het een van al wa
  publishing:
    - press pr publisher publishers publishing publications pub publ company co inc ltd limited
    - corp corporation books book sons son bros brothers printed printer printers by at sale
    - verlag verl gmbh ag editions edition editeur editeurs ed editorial editore editrice libr librairie
    - dar matbaah matbaat matb maktabah maktabat izd vo izdatelstvo hotsaat imprimerie impr
    - n sn not identified unknown distributed distributor etc
  unknown: s l sl n p np place of publication not identified unknown etc
  edition:
    - ed edn edition editions aufl auflage ausg ausgabe edicion edizione edicao izd uppl
    - tabah taba tabaah chap mahadurah ban han pan wyd wydanie vyd vydani izdanie изд издание druk utg udg baski basim kiad painos
  roles:
    - by par edited ed eds editor editors hrsg herausgegeben compiled comp translated tr with from
    - et al others prepared written
  volume: v vol vols volume volumes bd bde band bande t tome tomes tomo tom deel
  part:
    - v vol volume bd band t tome tomo tom deel pt part partie parte teil heft book livre
    - no nr number sheet blatt series season saison staffel phase
    - level grade stage unit issue fasc fascicle lfg lieferung vyp kn ch juz mujallad qism jild helek kerekh cilt
  one: 1
  few: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
  # The U.S. Government Publishing Office's class for whatever Congress issued.
  unclassed: x
  corrected: corr print printing reprint
  printing: print printing reprint impression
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
  article: part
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
  # Words that cataloguers add, drop or abbreviate freely, so that they tell no two titles apart.
  particles:
    - at by with from as or its their his her is are being etc s sic ie no nr vol v
    - au aux en sur par pour dans a im zu zum zur des mit fur aus bei auf uber vom am nebst
    - con por para da do das dos della delle dei degli nel na po fi min li bi ala an ila kitab
  # A subtitle made only of these words says what kind of book it is, and not which.
  genres:
    - novel romance story stories tale tales poem poems play comedy tragedy drama opera act acts
    - memoir biography autobiography history life mystery thriller essay essays study handbook guide
    - roman romans conte contes recit nouvelles comedie tragedie actes piece poeme essai
    - novela romanzo erzahlung novelle gedichte oper akten aufzugen schauspiel riwayah
    - text texte integral complete unabridged new illustrated illustrations edition or with 1 2 3 4 5
  # What accompanies a book or an exhibition, and takes its title.
  ancillary:
    - kit kits labels brochure prospectus checklist leaflet flyer invitation poster release pressemappe
    - supplement supplementary supplements addendum addenda errata corrigenda nachtrag beiheft
    - accompany index
    - workbook teachers instructors solutions answers arbeitsheft lehrerband losungen corriges
  # A title with one of these words is used again for the next occasion.
  occasions:
    - exhibition exhibitions exposition expositions ausstellung ausstellungskatalog exposicion mostra biennale biennial triennial festival
    - auction auctions auctioneers sale vente auktion versteigerung subasta
    - conference congresses symposium colloquium colloque congres tagung annual
  sales:
    - auction auctions auctioneers sale vente auktion auktionen auktionshaus versteigerung subasta
    - christie christies sotheby sothebys bonhams bernet drouot dorotheum
  periods:
    - january february march april may june july august september october november december
    - spring summer autumn winter
  # Words that look like a slip for their opposites.
  contrasts:
    - north south east west northern southern eastern western northeast northwest southeast southwest
    - northeastern northwestern southeastern southwestern nord sud ost est ouest norte sur este oeste
    - upper lower inner outer men women mens womens male female boys girls import export imports exports
    - microeconomics macroeconomics abridged unabridged draft final major minor organic inorganic internal external indoor outdoor
  letters: b c f g h j k m n p q r t w x z
  music: music
  pictures: image object
  frequencies: daily weekly monthly quarterly annual
  leaflets: folded sheet leaf broadside folder card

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
    13: 13th thirteenth xiii xiiie
    14: 14th fourteenth xiv xive
    15: 15th fifteenth xv xve
    16: 16th sixteenth xvi xvie
    17: 17th seventeenth xvii xviie
    18: 18th eighteenth xviii xviiie
    19: 19th nineteenth xix xixe
    20: 20th twentieth xx xxe
  # Ordinals as edition statements have them, where they can't be taken for other words.
  ordinals:
    1:
      - ula awwal avval rishonah pervoe первое birinci ilk pierwsze prvni eerste forsta forste primeira
      - chu shohan chopan 初版 第一版 초판 الاولى الأولى
    2:
      - thaniyah thaniya thani duvvum duvum sheniyah shniyah vtoroe второе ikinci drugie druhe tweede andra anden
      - er zai saihan chaepan 再版 第二版 재판 الثانية
    3:
      - thalithah thalitha thalith sivvum sevvom shelishit trete третье ucuncu trzecie treti derde tredje terceira
      - san 三版 第三版 الثالثة
    4: rabiah rabia chaharum reviit chetvertoe четвертое dorduncu czwarte ctvrte vierde fjarde 四版 第四版 الرابعة
    5: khamisah khamisa panjum hamishit piatoe пятое besinci piate pate vijfde femte 五版 第五版 الخامسة
    6: sadisah sadisa shishum shishit shestoe шестое altinci zesde sexta sesta السادسة
    7: sabiah haftum sedmoe zevende septima settima siebente السابعة
    8: thaminah hashtum vosmoe achtste octava ottava الثامنة
    9: tasiah nuhum deviatoe negende novena nona التاسعة
    10: ashirah dahum desiatoe tiende decima العاشرة
    11: elfte onzieme undecima undicesima
    12: zwolfte douzieme duodecima dodicesima
    13: dreizehnte treizieme tredicesima
    14: vierzehnte quatorzieme quattordicesima
    15: funfzehnte quinzieme quindicesima
  months:
    january: jan janvier januar enero gennaio
    february: feb fevrier februar febrero febbraio
    march: mar mars marz marzo
    april: apr avril abril aprile
    may: mai mayo maggio
    june: jun juin juni junio giugno
    july: jul juillet juli julio luglio
    august: aug aout agosto
    september: sep sept septembre septiembre settembre
    october: oct octobre oktober octubre ottobre
    november: nov novembre noviembre
    december: dec decembre dezember diciembre dicembre
    autumn: fall automne herbst
  editions:
    rev: revised revision revue
    enl: enlarged
    corr: corrected corrigee
    augm: augmented augmentee aug
  # A place is transcribed from the book, or supplied in the cataloguer's language.
  places:
    alexandria: iskandariyah
    athens: athenai athena
    beijing: peking
    beirut: bayrut beyrouth
    brussels: bruxelles brussel
    cairo: qahirah misr caire
    cologne: koln
    copenhagen: kobenhavn
    damascus: dimashq damas
    florence: firenze
    geneva: geneve genf
    jerusalem: yerushalayim quds
    lisbon: lisboa
    milan: milano
    moscow: moskva
    munich: munchen
    prague: praha
    rome: roma
    tehran: tihran teheran
    venice: venezia
    vienna: wien
    warsaw: warszawa
  bodies:
    department: dept
    company: co
    association: assn
    government: govt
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
  corporate_author: {from: dedup.corporate_author, respell: bodies}
  organizations: {from: dedup.organization, respell: bodies}
  bodies: [corporate_author, organizations]
  # Edition and imprint
  year: {first_of: [dedup.year, dedup.date], as: years, take: 1}
  imprint_years: {from: dedup.date, as: years}
  years: [year, imprint_years]
  edition: {from: dedup.edition, without: [edition, articles], respell: [numbers, ordinals, editions], join: true}
  edition_number: {from: edition, as: numbers}
  correction: {from: edition, only: corrected, unless: printing}
  publisher: {from: dedup.publisher, without: [articles, publishing], respell: publishers, unless: unknown}
  place: {from: dedup.place, without: articles, respell: places, unless: unknown}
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
  any_number: [identifier, assigned_number, series_numbers]
  type: dedup.type
  level: dedup.level
  carrier: dedup.carrier
  medium: dedup.medium
  # What tells look-alikes apart
  wording: {from: title, without: particles}
  description: {from: [title_area, series, edition, bodies, surnames], join: true}
  title_close: {from: title, letters: 0, last_letters: 20, take: 1}
  ancillary: {from: [title, edition], keep: ancillary, as: words}
  contrasts: {from: [title, edition], keep: contrasts, as: words}
  title_letters: {from: title, keep: letters, as: words}
  part_letter: {from: dedup.part, without: part, extract: '^[a-z]$'}
  music: {from: frbr.class, only: music}
  musical_key: {if_has: music, from: [dedup.title, frbr.uniform_title], extract: '\b[a-g] (flat |sharp )?(major|minor)\b'}
  title_years: {from: title_numbers, as: years}
  months: {from: title_area, respell: months, keep: periods, take: 1}
  statement_numbers: {from: statement, as: numbers}
  meeting_numbers: {from: corporate_author, as: numbers}
  event_date: {from: dedup.event_date, letters: 8}
  event_note: {from: dedup.event_note, respell: months}
  event_numbers: {from: event_note, as: numbers}
  event_months: {from: event_note, keep: periods, as: words}
  doi: {from: standard_number, extract: '\b10 \d{4,5} .+'}
  decade: {if_lacks: year, from: dedup.date, extract: '\b(1[4-9]|20)\d\b', as: words}
  decades: {from: [years, decade], letters: 3}
  printing: {from: edition, keep: printing}
  printing_number: {from: edition, only: [printing, few]}
  later_edition: {if_lacks: printing, from: edition_number, unless: one}
  set: {from: volumes, unless: one}
  short: {if_lacks: set, from: pages, extract: '^[1-4]?\d$'}
  page_range: {from: extent, extract: '\b(p|pp|pages|s) \d+ \d+'}
  leaflet: {if_lacks: many_pages, from: extent, keep: leaflets}
  volume_number: [part, volume_in_title]
  related_oclc: dedup.related_oclc
  coordinates: {from: dedup.coordinates, as: numbers}
  link: dedup.link
  site: {from: dedup.link, up_to: /}
  picture: {if_lacks: [isbn, document_number, series_numbers], from: frbr.class, only: pictures}
  unique: [dedup.unique, picture]
  town: {from: place, letters: 4, take: 1}
  # For works
  class: frbr.class
  text: {from: class, only: text}
  serial: {from: level, only: serial}
  monograph: {from: level, unless: serial}
  not_film: {from: class, unless: film}
  not_map: {from: class, unless: map}
  laws: {from: frbr.uniform_title, extract: '^(laws|treaties) (statutes )?etc'}
  uniform_title: {if_lacks: laws, from: frbr.uniform_title, without: [articles, carriers], respell: numbers, unless: generic}
  uniform_numbers: {from: uniform_title, as: numbers}
  title_entry: {from: frbr.title_entry, without: [articles, carriers], respell: numbers, unless: generic}
  other_title: {from: frbr.other_title, without: articles, respell: numbers, unless: generic}
  distinct_title: {if_lacks: picture, from: title, unless: generic}
  preferred_title: {first_of: [uniform_title, distinct_title]}
  short_title: {if_lacks: picture, first_of: [uniform_title, main_title], unless: generic}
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
  # The catalogue of an exhibition, a sale or a meeting, a session's laws, an article and a
  # manuscript are works of their occasion.
  genre: frbr.genre
  occasion_word: {if_has: [text, monograph], from: [title, genre], keep: occasions}
  sale_word: {if_has: text, from: [corporate_author, occasion_word], keep: sales}
  article: {from: level, only: article}
  occasional: {first_of: [occasion_word, sale_word, laws, article, unique]}
  occasion_year: {if_has: occasional, from: year}
  day_in_note: [event_numbers, event_months]
  occasion_day: {if_has: text, first_of: [event_date, day_in_note], join: true}
  sale_code: {if_has: sale_word, from: [standard_number, publisher_number, report_number]}
  sale_number: {if_has: sale_word, first_of: [sale_code, pages], take: 1}
  occasion_month: {if_has: occasional, from: [title, dedup.responsibility], respell: months, keep: periods, take: 1}
  event: {from: [occasion_day, occasion_month, sale_number], join: true}
  occasion: {from: [occasion_year, event], join: true}
  story: {if_has: author, if_lacks: uniform_title, from: title, minus: main_title, without: [genres, particles], letters: 40, take: 1}
  first_publisher: {if_has: story, from: publisher, letters: 6, take: 1}
  anonymous_title: {if_lacks: author, from: distinct_title, take: 1}
  anonymous_start: {from: anonymous_title, letters: 18}
  linked_oclc: {from: [current_oclc, frbr.linked_oclc]}
  serial_number: {if_has: serial, from: [issn, frbr.linked_issn]}
  frequency: {if_has: serial, from: title, keep: frequencies}
  serial_publisher: {if_has: serial, from: publisher, take: 1}

dedup:
  print_with_online: false
  print_with_microform: false
  within_source: true
  # Ten points make a match about three times as likely. A missing value scores nothing.
  # -80 outweighs a description that agrees in all else, but not an identifier in common as well.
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
    name and pages: {parts: [author, many_pages], limit: 5}
    year and pages: {parts: [year, many_pages, town], limit: 5}
  # Where many titles begin or end alike, the words in which they differ are what names each.
  families:
    same beginning: {parts: title_start, count: title, at_least: 5}
    same ending: {parts: title_close, count: title, at_least: 5}
  comparisons:
    carrier:
      carrier different: veto (carriers differ)
      # A printed copy's record may keep the codes of the online one that it was made from.
      carrier is online and height on one side and oclc different and not identifier equal: veto (only one has a height, and so is printed)
    medium:
      medium different: veto (media differ)
    type:
      type different: veto (types of material differ)
    volume:
      part_number conflicting: veto (part numbers differ)
      part_letter different: veto (part letters differ)
      volume_in_title different: veto (volume numbers differ)
      set on one side and volume_number on one side and set/volume_number on both sides: veto (one is a set, the other a volume)
    unique item:
      identifier equal: 0
      link equal: 0
      unique on both sides: veto (pictures, manuscripts or objects with no number or link in common)
      site equal: -80 (two items of one repository)
    event:
      event_date conflicting: veto (dates of the event differ)
      event_numbers conflicting: -80 (dates of the event differ)
      event_months conflicting: -80 (months of the event differ)
      sale_code different: -80 (sale numbers differ)
      sale_word on both sides and pages different and not pages within 2: -80 (sale catalogues of different lengths)
      meeting_numbers conflicting and not pages equal and not volumes equal: -60 (the meeting or body has another number or date)
      statement_numbers conflicting: -70 (dates or numbers in the statements of responsibility differ)
      months different and not months contained: -70 (months or seasons differ)
    title:
      title equal: 23 (same title)
      title/title_area words 100% both ways: 18 (titles have the same words)
      title prefix: 13 (one title begins the other)
      title/title_area words 100%: 8 (one title has all the words of the other)
      pages equal and pages over 50 and not title/title_area adds 1 word both ways: -4 (titles are spelled differently)
      title similar 93%: -8 (titles differ in a few letters)
      title/title_area words 80%: -16 (titles differ in a few words)
      main_title equal: -24 (subtitles differ)
      title/title_area words 60%: -36 (titles differ in many words)
      not title equal: -44 (titles differ)
    # Where each title has a word that the other lacks, that word often names the place or the story.
    word for word:
      title equal: 0
      title prefix: 0
      title/title_area words 100% both ways: 0
      type is map: -40 (the titles may name different sheets)
      # A statement of responsibility may name the author's other books.
      pages different and not pages within 2 and not title words 60%: -30 (neither titles nor page counts agree)
      title/title_area words 100%: 0
      not pages equal: -10 (neither titles nor page counts agree)
      # A bill and the report on it share most of their words, and may both fill two pages.
      not pages over 10 and not assigned_number equal and not identifier equal: -20 (a few pages, under different titles)
    look-alikes:
      title equal: 0
      isbn different and not identifier equal: -60 (both titles and ISBNs differ)
      in family same beginning and wording/description adds 1 word both ways: -70 (many titles begin like these, and each has a word of its own)
      in family same ending and wording/description adds 1 word both ways: -70 (many titles end like these, and each has a word of its own)
      identifier equal: 0
      short on both sides and type is text and oclc different and not assigned_number equal and not wording/description adds 1 word: -60 (a few pages, and both titles and OCLC numbers differ)
      not wording/description adds 1 word: 0
      # Long books of one length are seldom two, so there one word may be a slip.
      title similar 93% and pages within 2 and pages over 50 and not oclc different: 0
      pages equal and pages over 50 and not wording/description adds 1 word both ways: 0
      pages equal and pages over 200 and not oclc different and title words 80% and not title under 10 words: -10 (a word differs in two long titles)
      pages equal and pages over 100 and not oclc different and title words 80% and main_title equal: -10 (a word of the subtitle differs)
      wording/description adds 1 word both ways and not title prefix: -40 (each title has a word that the other record lacks)
      # From here on, only one title has a word of its own.
      assigned_number equal: 0
      type equal and not type is text: 0
      in family same beginning: -25 (many titles begin like these, and one has more words)
      in family same ending: -25 (many titles end like these, and one has more words)
      short on both sides and not pages over 10 and not title prefix: -45 (a few pages, and one title has more words)
      pages missing and level is part: -25 (one article's title has more words)
      pages missing and carrier is online and not title prefix: -25 (one title has more words, and there are no pages to compare)
    accompanying item:
      ancillary different: -80 (different accompanying items)
      ancillary on one side and not pages equal: -80 (one is a kit, supplement or the like)
      many_pages on both sides and set missing and not pages within 150 and page_range missing and not identifier equal and not pages/extent_numbers equal and not pages contained: -50 (one is far longer)
    # A short title and a year are not enough.
    more than a title:
      pages equal: 0
      names equal: 0
      identifier equal: 0
      assigned_number equal: 0
      publisher on both sides: 0
      series equal: 0
      title equal and not title under 5 words: 0
      not bodies words 80%: -15 (little but the title to go by)
    uniform title:
      uniform_numbers conflicting: -70 (numbers in the uniform titles differ)
      level is serial and title_entry different: -50 (the serials' uniform titles differ)
    # A serial gets a new record when its title or its body changes, and may keep its ISSN.
    later title:
      oclc equal: 0
      related_oclc/current_oclc equal: veto (one record links to the other as another title or edition)
      lccn equal: 0
      author equal: 0
      level is serial and oclc different and year different: -35 (the serials began in different years)
      level is serial and oclc different and not title equal and not issn equal: -35 (the serials' titles and OCLC numbers differ)
      level is serial and lccn different: -25 (the serials' LCCNs differ)
      level is serial and corporate_author different and not bodies words 80%: -25 (different bodies issue the serials)
    # The sheets of a set may each have a record that describes only the set.
    sheets of a set:
      part equal: 0
      coordinates conflicting and oclc different: -80 (the maps' coordinates differ)
      open_set on both sides and oclc different and not level is serial: -60 (may be different sheets of one map)
    kind of title:
      generic_title on both sides and author different and not surnames equal: veto (a common title, by different authors)
      generic_title on both sides: -8 (a common title)
      title under 3 words: -4 (a short title)
    numbers in the title:
      title_years conflicting: -70 (years in the titles differ)
      # A year with a slip in it, as in "l945".
      title_years on one side and title similar 93%: 0
      title_numbers conflicting: -60 (numbers in the titles differ)
      contrasts conflicting: -70 (the titles have opposite words)
      title_letters conflicting: -60 (letters in the titles differ)
      musical_key conflicting: -80 (musical keys differ)
      type is film and title_numbers on one side and not title_years on one side and not identifier equal: -60 (one film may be a sequel)
      type is text and title_numbers on one side and not title_years on one side and not title prefix and not pages over 50: -25 (only one title has a number)
    part:
      part equal: 0
      part words 100%: -5 (one part's name is fuller)
      part different: -45 (parts differ)
      part on one side and not title equal: -15 (only one names a part)
    year:
      year equal: 12 (same year)
      years equal: -8 (dates have only a secondary year in common)
      imprint_years different and not imprint_years over 1830: veto (hand-press books of different years)
      year different and imprint_years missing and not year over 1830: veto (hand-press books of different years)
      year different and imprint_years on one side: -20 (years differ, but one imprint has none)
      year within 1 and pages equal and pages over 50: -16 (a year apart, in books of one length)
      year within 1: -20 (a year apart)
      year within 5: -38 (a few years apart)
      year different: -42 (years differ)
      decades different: -30 (decades differ)
    # Another year is another printing only if all else is the same.
    printing:
      not year different: 0
      later_edition on one side: -35 (one is a later edition, of another year)
      type is map and not identifier equal: -45 (maps of different years)
      years equal: 0
      occasion_word on both sides: -30 (exhibitions, sales or meetings of different years)
      in family same beginning and author missing: -30 (many titles begin like these, and the years differ)
      pages different and not pages within 1 and not pages/extent_numbers equal: -20 (both years and page counts differ)
      pages equal and not pages over 20 and not volumes equal: -20 (pamphlets of different years)
    extent:
      pages equal and pages over 20: 23 (same page count)
      pages equal: 20 (same short extent)
      volumes equal and volumes over 1: 18 (same number of volumes)
      pages within 2 and pages over 20: 7 (page counts nearly agree)
      pages/extent_numbers equal: 4 (one's page count is part of the other's)
      pages different and carrier is online and not identifier equal and not assigned_number equal: -45 (the files' page counts differ)
      pages within 10 and pages over 50: -8 (page counts differ a little)
      pages different and oclc different and document_number equal: -55 (one document number, but page counts and OCLC numbers differ)
      pages different and many_pages on one side and set missing and not pages within 20: -35 (one is a pamphlet, the other a book)
      leaflet on one side and many_pages on one side and leaflet/many_pages on both sides: -45 (one is a leaflet, the other a book)
      pages different and oclc different and not identifier equal and set missing: -50 (page counts and OCLC numbers differ)
      pages different: -15 (page counts differ)
    height:
      height within 1: 8 (same height)
      height within 3: 0
      height different: -7 (heights differ)
    publisher:
      publisher/imprint words 34%: 4 (publishers agree)
      publisher on both sides: -16 (publishers differ)
    # A printer is often given for the publisher, so a difference counts in full only beside another.
    other publisher:
      not publisher on both sides: 0
      publisher/imprint words 34%: 0
      identifier equal: 0
      assigned_number equal: 0
      lccn different: -30 (publishers and LCCNs differ)
      isbn different: -30 (publishers and ISBNs differ)
      place different and year on both sides and not year over 1830: -55 (hand-press books of different printers and places)
      place different and pages equal and not pages over 20 and set missing: -30 (a pamphlet from another publisher and place)
      place different and country different: -14 (published by others, in another country)
      year different: -10 (reissued by another publisher)
      not pages on both sides and not title equal: -10 (publishers differ, and there are no pages to compare)
    place:
      place words 50%: 5 (places agree)
      place different: -7 (places differ)
    country:
      country different: -7 (countries differ)
    language:
      language different and identifier different: -60 (languages and identifiers differ)
      language different: -15 (languages differ)
    names:
      author equal: 7 (same author)
      corporate_author equal: 4 (same corporate author)
      names equal: 2 (a name in common)
      author different and surnames equal: 0
      # One author has many headings: pseudonyms, married names, romanizations.
      author similar 85%: 0
      author different and identifier equal: -10 (authors' headings differ)
      author different and author similar 60%: -10 (authors are spelled differently)
      author different and surnames/credits words 50%: -10 (authors differ, but one is named in the other record)
      author different and statement words 50%: -10 (authors differ, but the statements agree)
      author different: -70 (authors differ)
      short on both sides and not any_number equal and corporate_author/bodies adds 1 word both ways: -65 (different bodies, and few pages to compare)
      corporate_author different and not bodies words 80%: -15 (corporate authors differ)
      author/corporate_author on both sides and not pages equal and not surnames/credits words 50%: -10 (one is by a person, the other by a body)
    responsibility:
      author missing and short on both sides and not any_number equal and statement adds 2 words both ways: -65 (a few pages, and each statement of responsibility names another)
      author missing and short on both sides and contributors different and not any_number equal and not surnames equal and not surnames/credits words 50%: -65 (editors, artists or performers differ)
      statement words 50%: 0
      statement on both sides: -7 (statements of responsibility differ)
    edition:
      printing on both sides and printing_number on both sides: 0
      edition_number different: veto (edition numbers differ)
      edition equal: 8 (same edition)
      correction on one side: -70 (one is a corrected print)
      level is serial and edition different and not edition words 50%: -60 (different editions of a serial)
      type is map and edition on one side: -30 (only one map has an edition)
      type is map and edition different and not edition words 80%: -40 (the maps' editions differ)
      edition words 100%: 5 (editions agree)
      edition_number equal: -8 (same edition number, in other words)
      edition on one side: -12 (only one has an edition statement)
      edition different: -35 (editions differ)
    series:
      series words 80%: 3 (same series)
      series words 50%: -3 (series partly agree)
      series on both sides: -20 (series differ)
    number in the series:
      series_numbers conflicting and identifier different: -70 (numbers in the series and identifiers differ)
      series_numbers different and short on both sides and not identifier equal: -75 (a few pages, and numbers in the series differ)
      series_numbers conflicting: -30 (numbers in the series differ)
    host:
      host_numbers conflicting: -40 (different issues or pages of the host)
      host on both sides and not host words 60%: -30 (in different publications)
    # This outweighs a shared OCLC number, which the sheets and parts of a set may all carry.
    document number:
      document_number conflicting: -70 (document numbers differ)
    report number:
      report_number conflicting: -80 (report numbers differ)
    DOI:
      doi different: veto (DOIs differ)
    # Numbers are copied together from record to record, so only the best counts.
    identifiers:
      oclc equal: 20 (same OCLC number)
      lccn equal: 20 (same LCCN)
      issn equal: 20 (same ISSN)
      standard_number equal: 15 (same standard number)
      isbn equal: 12 (same ISBN)
      issn different: -30 (ISSNs differ)
      isbn different and year different: -25 (ISBNs and years differ)
      lccn different and year different: -25 (LCCNs and years differ)
      isbn different: -12 (ISBNs differ)
      lccn different: -10 (LCCNs differ)
      standard_number different: -7 (standard numbers differ)
    publisher's number:
      publisher_number equal: 25 (same publisher's number)
      publisher_numbers equal: 8 (publishers' numbers partly agree)
      publisher_numbers different and contributors different: -75 (publishers' numbers and performers differ)
      publisher_numbers different: -15 (publishers' numbers differ)
    level:
      level different and host on one side and not pages equal: -55 (one is an article or chapter, the other a whole publication)
      level different: -22 (bibliographic levels differ)
      level is serial and not title equal: -25 (the serials' titles are not the same)
    scale:
      scale conflicting: -60 (scales differ)

# Editions, translations and copies in other carriers are one work. Look-alike reports, map sheets
# and yearly issues are told apart by their parts, series numbers and document numbers.
works:
  families:
    # "Pip the otter : snowy surprise". One publisher seldom gives a book two subtitles.
    stories of a series: {parts: [author, main_title], with: first_publisher, count: story, at_least: 2}
    titles that begin alike: {parts: anonymous_start, count: anonymous_title, at_least: 5}
  keys:
    person and title: {parts: [person, titles], with: [class, document, occasion], limit: 5000, unless: titles that begin alike}
    author and short title: {parts: [author, short_title], with: [class, part, number_in_title, document, occasion, ancillary], limit: 5000, unless: stories of a series}
    body and title: {parts: [bodies, titles, not_film], with: [author, series_number, document, occasion], limit: 500, unless: titles that begin alike}
    title entry: {parts: title_entry, with: [class, part, document], limit: 5000}
    generic title: {parts: [creator, generic_title, year], with: [class, pages, uniform_title, series_number, document, occasion], limit: 50}
    # The rest find one edition in several carriers, however differently they were catalogued.
    body, title and year: {parts: [creator, anonymous_title, year, not_film], with: [class, series_number, document, event], limit: 50}
    serial: {parts: [serial, bodies, all_titles], with: [class, author, series_number, serial_edition], limit: 50}
    ISSN: {parts: serial_number, with: [class, part], limit: 200}
    serial and publisher: {parts: [distinct_title, serial_publisher, year], with: [class, creator, series_number, serial_edition], limit: 50}
    linked record: {parts: [linked_oclc, title_start, not_map], with: [class, part, number_in_title], limit: 200}
    edition: {parts: [distinct_title, year, pages, not_map], with: [class, author, uniform_title, series_number, event], limit: 10}
    place in a series: {parts: [distinct_title, year, series_opening, series_number], with: [class, edition], limit: 4}
    number: {parts: [numbering, title_beginning], with: [class, part, volume_in_title], limit: 3}
    # With no title to check it by, a number that a map shares with its neighbor is not trusted.
    number and year: {parts: [document, year, monograph, not_map], with: [class, part, pages], limit: 3}
    serial's number: {parts: [document, year, serial, not_map], with: [class, part, pages, creator, frequency], limit: 3}

prefer_delivery: [Online Resource, Physical Item, Microform]
