# yaml-language-server: $schema=../schemas/rules.json
description: Web pages, from their title, text and meta tags (plain, Dublin Core, Open Graph and citation)
reads: html
extends: described
record_id: "@url"

fields:
  delivery.delcategory: {value: Online Resource}
  temp.language: {first_of: ["head/meta[@name=dc.language]/@content", "@lang"]}

  control.sourceformat: {value: HTML}

  display.type: {first_of: [{value: article, when: display.ispartof}, {value: website}]}
  display.title:
    first_of:
      - head/meta[@name=citation_title]/@content
      - head/meta[@name=dc.title]/@content
      - head/title
      - head/meta[@property=og:title]/@content
      - body//h1
      - "@url"
    take: first
  display.creator:
    first_of:
      - head/meta[@name=citation_author]/@content
      - head/meta[@name=dc.creator]/@content
      - head/meta[@name=author]/@content
  display.publisher:
    first_of:
      - head/meta[@name=citation_publisher]/@content
      - head/meta[@name=dc.publisher]/@content
      - head/meta[@property=og:site_name]/@content
  display.creationdate:
    first_of:
      - head/meta[@name=citation_publication_date]/@content
      - head/meta[@name=citation_date]/@content
      - head/meta[@name=dc.date]/@content
      - head/meta[@property=article:published_time]/@content
    then: [{extract: '^\d{4}-\d\d-\d\d|.+'}]
    take: first
  display.subject:
    - head/meta[@name=dc.subject]/@content
    - from: head/meta[@name=keywords]/@content
      then: [{split: [",", ";"]}]
  display.description:
    first_of:
      - head/meta[@name=description]/@content
      - head/meta[@name=dc.description]/@content
      - head/meta[@property=og:description]/@content
  display.ispartof: head/meta[@name=citation_journal_title]/@content

  links.linktorsrc: {parts: {U: {from: "@url", then: [{keep: {starts_with: ["http://", "https://"]}}]}}}

  search.fulltext: {first_of: [body//main, body], then: [{first_characters: 50000}]}

  addata.jtitle: display.ispartof
  addata.issn: {from: "head/meta[@name=citation_issn]/@content", then: [issn]}
  addata.volume: head/meta[@name=citation_volume]/@content
  addata.issue: head/meta[@name=citation_issue]/@content
  addata.spage: head/meta[@name=citation_firstpage]/@content
  addata.epage: head/meta[@name=citation_lastpage]/@content
  addata.doi: {from: "head/meta[@name=citation_doi]/@content", then: [doi]}

  # Many pages of a site share a title such as "Home", which says nothing of their content.
  dedup.exclude: {value: web page, when: {display.type: website}}
  frbr.exclude: dedup.exclude

tests:
  - name: a plain page
    record: |
      <html lang="en-GB"><head><title>Tide tables</title>
      <meta name="Keywords" content="tides, harbours"><script>var x = 1;</script></head>
      <body><h1>Tides</h1><p>High water at <b>noon</b>.</body></html>
    expect:
      display.type: website
      display.title: Tide tables
      display.subject: [tides, harbours]
      display.language: eng
      search.fulltext: Tides High water at noon.
  - name: citation tags come first
    record: |
      <html><head><title>Silting | Estuary Review</title>
      <meta name="citation_title" content="Silting">
      <meta name="citation_author" content="Reed, Alma">
      <meta name="citation_journal_title" content="Estuary Review">
      <meta name="citation_issn" content="0317-8471">
      <meta name="citation_volume" content="3"><meta name="citation_issue" content="2">
      <meta name="citation_firstpage" content="17"><meta name="citation_lastpage" content="31">
      <meta name="citation_publication_date" content="2019/03/01"></head></html>
    expect:
      display.type: article
      display.title: Silting
      addata.jtitle: Estuary Review
      addata.issn: 0317-8471
      addata.volume: "3"
      addata.issue: "2"
      addata.spage: "17"
      addata.epage: "31"
      dedup.issn: []
      dedup.author: Reed, Alma
      dedup.year: "2019"
      dedup.exclude: []
