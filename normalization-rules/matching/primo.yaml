# Primo's points, for comparing with a catalog that Primo built. It merges print with online, and
# misses about a quarter of the duplicates that `default` finds.
#
# "Published" figures are in Ex Libris's Technical Guide. "Unconfirmed" ones are recalled from
# Primo's profiles, or taken from Open Library's matcher, which has the same origin.
#
# It differs from Primo in that the order of loading plays no part, cancelled numbers and 776 are
# not read, a share of words scores in steps, and articles are dropped anywhere in a title.

words:
  articles: a an the le la les l der die das el los il
  common: annual report bulletin newsletter proceedings journal review news transactions
  collective: works selections laws treaties etc
  serial: serial

values:
  title: {from: dedup.title, without: articles}
  short_title: {from: title, letters: 20, last_letters: 10}
  brief_title: {from: dedup.main_title, without: articles}
  common_title: {from: brief_title, only: common}
  lccn: dedup.lccn
  isbn: dedup.isbn
  issn: dedup.issn
  identifier: [lccn, isbn, issn]
  year: {first_of: [dedup.year, dedup.date], as: years, take: 1}
  country: dedup.country
  pages: {from: dedup.extent, as: largest_number, take: 1}
  publisher: {from: dedup.publisher, take: 1}
  place: {from: dedup.place, up_to: [",", " "], take: 1}
  main_entry: {from: [dedup.author, dedup.corporate_author], take: 1}
  serial: {from: dedup.level, only: serial}
  authors: {first_of: [main_entry, dedup.contributor, dedup.organization]}
  uniform_title: {from: frbr.uniform_title, without: articles, unless: collective}
  work_title: {first_of: [uniform_title, title]}
  title_entry: {from: frbr.title_entry, without: articles}

dedup:
  # Published.
  threshold: 875
  # Unconfirmed.
  keys:
    identifier: {parts: identifier, limit: 150}
    short title: {parts: short_title, limit: 150}
    short title and year: {parts: [short_title, year], limit: 150}
  comparisons:
    # Published: only records of one type are compared. Unconfirmed: serials match at 800.
    type:
      serial on one side: veto
      serial on both sides: 75
    # Unconfirmed: these three reach the quick threshold of 850, and nothing else is then read.
    quick match:
      serial missing and lccn equal and short_title equal and year equal: 3000
    # Published for books; unconfirmed for serials, and that only the larger figure counts.
    identifiers:
      lccn different: -470
      serial on both sides and issn different: -250
      serial missing and isbn different: -225
      lccn equal: 200
      serial on both sides and issn equal: 200
      isbn equal: 85
    # Published for books; unconfirmed for serials.
    year:
      serial on both sides and year equal: 225
      serial on both sides and year within 1: 50
      serial on both sides and year within 2: 25
      serial on both sides and year different: -150
      year equal: 200
      year within 2: -25
      year different: -250
    # All that follow are unconfirmed.
    title:
      serial on both sides and brief_title equal and common_title on both sides: 135
      serial on both sides and title equal: 600
      serial on both sides and brief_title equal: 175
      serial on both sides and title words 50% both ways: 100
      serial on both sides: -600
      title equal and title under 9 letters: 0
      title equal: 600
      title contained: 350
      title words 90% both ways: 475
      title words 75% both ways: 420
      title words 51% both ways: 330
      title on both sides: -600
    country:
      country equal: 40
      serial on both sides and country different: -20
      country different: -205
    pages:
      serial on both sides: 0
      pages equal and pages over 10: 100
      pages equal: 50
      pages within 10 and pages over 10: 50
      pages within 10: 20
      pages different: -225
    imprint:
      serial on both sides and place equal: 200
      serial on both sides and place different: -100
      serial on both sides: 0
      publisher contained: 100
      publisher different: -25
    main entry:
      serial on both sides and main_entry equal: 200
      serial on both sides and main_entry words 60% both ways: 75
      serial on both sides and main_entry different: -250
      serial on both sides: 0
      main_entry equal: 125
      main_entry missing: 75
      main_entry on one side: -25
      main_entry words 50% both ways: 60
      main_entry different: -200

# Published, but for the limits: each author with each title, and a 130 alone.
works:
  keys:
    author and title: {parts: [authors, work_title], limit: 5000}
    title only: {parts: title_entry, limit: 5000}

prefer_delivery: [Online Resource, Physical Item, Microform]
