# yaml-language-server: $schema=../schemas/rules.json
description: MODS 3
reads: xml
extends: described
# Used only where there is no OAI-PMH header.
record_id: {first_of: [recordInfo/recordIdentifier, identifier, location/url]}

define:
  - &title
    merge:
      - {from: nonSort, then: [{suffix: " "}, {replace: {pattern: "(['’-]) $", with: $1}}]}
      - {from: title, then: [trim_punctuation]}
      - {from: subTitle, joined_by: " : ", then: [trim_punctuation]}
      - {from: [partNumber, partName], joined_by: ". ", then: [trim_punctuation]}
    join: ""
  - &name
    first_of:
      - merge:
          - {merge: [{from: namePart, where: {not: "@type"}, then: [trim_punctuation]}], join: ". "}
          - {from: ["namePart[@type=family]", "namePart[@type=given]", "namePart[@type=termsOfAddress]", "namePart[@type=date]"], then: [trim_punctuation]}
        join: ", "
      - displayForm
  - &creator
    any:
      - "@usage": primary
      - role/roleTerm: {then: [fold], equals: [aut, author, cre, creator, cmp, composer, pht, photographer, art, artist, ctg, cartographer]}
      - none: [role, {/name/@usage: primary}]
  - &valid {"@invalid": {not: "yes"}}
  - &web {keep: {starts_with: ["http://", "https://"]}}
  - &body {"@type": [corporate, conference]}
  - &made_or_sold {"@eventType": {starts_with: [manufactur, distribut, print]}}
  - &publishing {not: *made_or_sold}
  - &printer {role/roleTerm: {starts_with: [printer, prt, manufacturer, mfr, distributor, dst]}}
  - &qualified
    merge:
      - {value: "approximately ", when: {"@qualifier": approximate, .: {matches: '^-?\d'}}}
      - .
      - {value: "?", when: {"@qualifier": questionable, .: {matches: '\d$'}}}
    join: ""
  - &key {"@keyDate": "yes"}
  - &range {<<: *qualified, where: "@point", take: 2}
  - &single {<<: *qualified, take: first}
  # The date of one originInfo: its key date if it has one, as a range where it has two points.
  - &dates
    merge:
      first_of:
        - {<<: *range, for_each: dateIssued, when: dateIssued/@keyDate}
        - {<<: *range, for_each: dateCreated, when: dateCreated/@keyDate}
        - {<<: *range, for_each: dateOther, when: dateOther/@keyDate}
        - {<<: *single, for_each: "*", where: *key}
        - {<<: *range, for_each: dateIssued}
        - {<<: *single, for_each: dateIssued}
        - {<<: *range, for_each: dateCreated}
        - {<<: *single, for_each: [dateCreated, copyrightDate]}
        - {<<: *range, for_each: dateOther}
        - {<<: *single, for_each: dateOther}
    join: " to "
    for_each: originInfo
    take: first
  - &subject
    for_each: subject
    merge:
      for_each: "*"
      where: {none: [scale, coordinates, {"@authority": [marcgac, iso3166]}]}
      first_of: [*name, {from: ., join: " -- ", then: [trim_punctuation]}]
    join: " -- "
  # A IIIF manifest is read by viewers, not by people.
  - &manifest {"@note": iiif-manifest}
  - &only_genre [genre, {none: [topic, geographic, temporal, name, titleInfo, occupation, hierarchicalGeographic]}]

fields:
  # A range that starts and ends in the same year gives one value.
  temp.dates:
    first_of: [{<<: *dates, where: ["*[@keyDate=yes]", *publishing]}, {<<: *dates, where: *publishing}, *dates]
    then: [{replace: {text: " to approximately ", with: " to "}}, {split: " to "}]
  temp.types: {from: [genre, typeOfResource], then: [fold, remove_spaces, {lookup: type_terms}], warn: false}
  temp.language: language/languageTerm
  temp.filing_title: {for_each: titleInfo, where: [nonSort, {not: "@type"}], merge: [title, subTitle, partNumber, partName]}

  control.sourceformat: {value: MODS}

  display.type:
    first_of:
      - {from: temp.types, then: [{drop: text_resource}]}
      - {value: journal, when: {originInfo/issuance: [serial, continuing]}}
      - {value: manuscript, when: {typeOfResource: text, typeOfResource/@manuscript: "yes"}}
      - {value: book, when: {typeOfResource: text, any: [{originInfo/issuance: {contains: monograph}}, {originInfo/issuance: single unit}, addata.isbn]}}
      - temp.types
      - {value: other}
    take: first
  display.title: {first_of: [{<<: *title, for_each: titleInfo, where: {not: "@type"}}, search.title], take: first}
  display.unititle: {<<: *title, for_each: "titleInfo[@type=uniform]"}
  display.creator: {<<: *name, for_each: name, where: *creator}
  display.contributor: {<<: *name, for_each: name, where: {not: *creator}}
  display.publisher: {merge: [{from: addata.cop, take: first}, addata.pub], join: " : ", when: addata.pub}
  display.creationdate:
    merge: [temp.dates]
    join: " to "
    then: [{replace: {pattern: ' to (9999|uuuu)$', with: "-"}}, {replace: {pattern: '(^|[a-z] )(\d{4}\??) to (\d{4}\??)$', with: $1$2-$3}}]
  display.responsibility: {from: "note[@type=statement of responsibility]", then: [trim_punctuation]}
  display.edition: originInfo/edition
  display.format: [physicalDescription/extent, {from: physicalDescription/form, where: {"@authority": {not: {starts_with: [marc, rda, gmd]}}}}]
  display.subject: {<<: *subject, where: {not: *only_genre}}
  display.lcsh: {<<: *subject, where: {any: {"@authority": lcsh, topic/@authority: lcsh}, not: *only_genre}}
  display.mesh: {<<: *subject, where: {any: {"@authority": mesh, topic/@authority: mesh}, not: *only_genre}}
  display.fast: {<<: *subject, where: {any: {"@authority": fast, topic/@authority: fast}, not: *only_genre}}
  display.genre: [{from: genre, then: [trim_punctuation]}, {for_each: subject, where: *only_genre, from: genre, then: [trim_punctuation]}]
  display.classification:
    for_each: classification
    where: .
    parts: {C: {first_of: [{from: "@authority", then: [{lookup: {lcc: LC, ddc: Dewey, nlm: NLM, udc: UDC}}]}, {value: Other}], warn: false}, V: .}
  display.note:
    - {<<: *title, for_each: titleInfo, where: {"@type": [alternative, translated]}, then: [{label: Other title}]}
    - for_each: [note, physicalDescription/note]
      where: {.: {exists: true}, "@type": {not: [statement of responsibility, admin, internal, private]}}
      parts:
        C: {first_of: ["@displayLabel", "@type", {value: Note}], then: [trim_punctuation, capitalize]}
        V: {from: ., then: [remove_html]}
    - {from: targetAudience, then: [{label: Audience}]}
    - {from: location/physicalLocation, where: {not: "@authority", "@type": {not: code}}, then: [{label: Location}]}
    - {for_each: originInfo, where: {"@eventType": {starts_with: distribut}}, from: [publisher, agent/namePart], then: [trim_punctuation, {label: Distribution}]}
    - {for_each: originInfo, where: {"@eventType": {starts_with: [manufactur, print]}}, from: [publisher, agent/namePart], then: [trim_punctuation, {label: Manufacture}]}
  display.description: {from: [abstract, tableOfContents], then: [remove_html]}
  display.rights: accessCondition
  display.ispartof: {<<: *title, for_each: "relatedItem[@type=host]/titleInfo"}
  display.relation:
    - {from: addata.seriestitle, then: [{label: Series}]}
    - for_each: relatedItem
      where: titleInfo/title
      warn: false
      parts:
        C:
          from: "@type"
          then:
            - lookup: {constituent: Contains, preceding: Earlier title, succeeding: Later title, otherVersion: Other edition, otherFormat: Other format, original: Original version}
        V: {merge: [{<<: *name, for_each: name, take: first}, {<<: *title, for_each: titleInfo, take: first}], join: ". "}

  temp.links:
    first_of:
      - {for_each: location/url, where: {"@access": {not: preview}, not: *manifest}, parts: {U: {from: ., then: [*web]}, D: {merge: ["@displayLabel", "@note"], join: "; "}}}
      - {parts: {U: {from: identifier, where: *valid, then: [*web]}}}

  search.title: {<<: *title, for_each: titleInfo}
  search.creatorcontrib: {<<: *name, for_each: name}
  search.addtitle: {<<: *title, for_each: relatedItem/titleInfo}
  search.callnumber: [classification, location//shelfLocator]
  facets.topic: {from: [subject/topic, subject/geographic], then: [trim_punctuation]}
  facets.genre: {from: [genre, subject/genre], then: [trim_punctuation, capitalize]}

  delivery.delcategory:
    first_of:
      - {value: Microform, when: {physicalDescription/form: {starts_with: microf}}}
      - {value: Physical Item, when: {any: [{physicalDescription/form: print}, {not: links.linktorsrc}], not: physicalDescription/digitalOrigin}}
      - {value: Online Resource}

  enrichment.classificationlcc: {from: "classification[@authority=lcc]", take: first}
  enrichment.classificationddc: {from: "classification[@authority=ddc]", take: first}

  addata.pub:
    for_each: originInfo
    where: *publishing
    all_of: [publisher, {for_each: agent, where: {not: *printer}, from: namePart}]
    then: [trim_punctuation]
  addata.cop:
    for_each: originInfo
    where: *publishing
    all_of: [{from: place/placeTerm, where: {"@type": {not: code}}}]
    then: [remove_brackets, trim_punctuation]
  addata.seriestitle: {<<: *title, for_each: "relatedItem[@type=series]/titleInfo"}
  addata.isbn: {from: "identifier[@type=isbn]", where: *valid, then: [isbn13]}
  addata.issn: {from: "identifier[@type=issn]", where: *valid, then: [issn]}
  addata.doi: {from: "identifier[@type=doi]", where: *valid, then: [doi]}
  addata.lccn: {from: "identifier[@type=lccn]", where: *valid, then: [lccn]}
  addata.oclcid: dedup.oclc

  dedup.main_title: {for_each: titleInfo, where: {not: "@type"}, merge: [nonSort, title], take: first}
  dedup.part: {for_each: titleInfo, where: {not: "@type"}, merge: [partNumber, partName], take: first}
  dedup.responsibility: note[@type=statement of responsibility]
  dedup.author: {<<: *name, for_each: name, where: [*creator, {not: *body}], take: first}
  dedup.contributor: {<<: *name, for_each: name, where: {not: *body}, take: 6}
  dedup.corporate_author: {<<: *name, for_each: name, where: [*creator, *body], take: first}
  dedup.organization: {<<: *name, for_each: name, where: *body, take: 3}
  dedup.place: addata.cop
  dedup.country: {from: "originInfo/place/placeTerm[@authority=marccountry]", then: [{drop: [xx, xxu, vp]}]}
  dedup.extent: {from: physicalDescription/extent, then: [{before: [" :", " ;"]}]}
  dedup.series: addata.seriestitle
  dedup.lccn: addata.lccn
  dedup.oclc: {from: "identifier[@type=oclc]", where: *valid, then: [{extract: '\d+'}, {prefix: (OCoLC)}, oclc], warn: false}
  frbr.uniform_title: titleInfo[@type=uniform]/title

add_to:
  display.language: {from: "language/languageTerm[@authority=iso639-3]", then: [lowercase, {lookup: {table: language_codes, keep_others: true}}, {keep: {matches: '^[a-z]{3}$'}}]}
  links.thumbnail: {parts: {U: {from: "location/url[@access=preview]", then: [*web]}}}
  search.creatorcontrib: {<<: *name, for_each: "relatedItem[@type=constituent]/name"}
  addata.jtitle: {from: display.ispartof, when: {display.type: article}, take: first}

tests:
  - name: a printed book
    record: |
      <mods xmlns="http://www.loc.gov/mods/v3">
        <titleInfo type="alternative"><title>Rivers</title></titleInfo>
        <titleInfo><nonSort>The </nonSort><title>river atlas</title><subTitle>maps</subTitle></titleInfo>
        <name type="personal" usage="primary">
          <namePart type="given">Alma</namePart><namePart type="family">Reed</namePart>
        </name>
        <name type="corporate">
          <namePart>Heron Society</namePart><namePart>Map Room</namePart>
          <role><roleTerm>sponsor</roleTerm></role>
        </name>
        <typeOfResource>text</typeOfResource>
        <originInfo>
          <place><placeTerm type="text">New York</placeTerm></place>
          <publisher>Heron Press</publisher><dateIssued>c2019</dateIssued><issuance>monographic</issuance>
        </originInfo>
        <subject authority="lcsh"><topic>Rivers</topic><geographic>Ohio</geographic></subject>
        <subject><name><namePart>Lind, Per</namePart></name><genre>Biography</genre></subject>
        <identifier type="isbn">0306406152</identifier>
        <identifier type="isbn" invalid="yes">0306406153</identifier>
      </mods>
    expect:
      display.type: book
      display.title: "The river atlas : maps"
      display.creator: Reed, Alma
      display.contributor: Heron Society. Map Room
      display.publisher: "New York : Heron Press"
      display.subject: [Rivers -- Ohio, "Lind, Per -- Biography"]
      sort.title: river atlas maps
      delivery.delcategory: Physical Item
      dedup.isbn: "9780306406157"
      dedup.year: "2019"
  - name: an elided article keeps to its word, and a link to its label
    record: |
      <mods>
        <titleInfo><nonSort>L'</nonSort><title>eau</title></titleInfo>
        <location>
          <url displayLabel="View">https://images.example/7</url>
          <url access="preview">https://images.example/7.jpg</url>
        </location>
      </mods>
    expect:
      display.title: L'eau
      links.linktorsrc: $$Uhttps://images.example/7$$DView
      links.thumbnail: $$Uhttps://images.example/7.jpg
  - name: a monograph needs no ISBN to be a book, nor a nonSort to lose its article
    record: |
      <mods>
        <titleInfo><title>The little heron</title></titleInfo>
        <typeOfResource>text</typeOfResource>
        <genre>fiction</genre>
        <originInfo><issuance>monographic</issuance></originInfo>
        <identifier type="oclc">ocm00012345</identifier>
      </mods>
    expect: {display.type: book, sort.title: little heron, facets.genre: Fiction, addata.oclcid: "12345"}
  - name: a handwritten text is no book
    record: |
      <mods>
        <titleInfo><title>Letter to Per Lind</title></titleInfo>
        <typeOfResource manuscript="yes">text</typeOfResource>
        <originInfo><issuance>monographic</issuance></originInfo>
      </mods>
    expect: {display.type: manuscript}
  - name: an article is cited with its journal
    record: |
      <mods>
        <titleInfo><title>Silt</title></titleInfo>
        <genre>article</genre>
        <relatedItem type="host"><titleInfo><title>Estuary notes</title></titleInfo></relatedItem>
      </mods>
    expect: {addata.atitle: Silt, addata.jtitle: Estuary notes}
  - name: a printer is no publisher, and an approximate range stays one
    record: |
      <mods>
        <titleInfo><title>Boathouse</title></titleInfo>
        <originInfo eventType="manufacture">
          <place><placeTerm>Leeds</placeTerm></place><publisher>Mill Printers</publisher><dateOther>1960</dateOther>
        </originInfo>
        <originInfo eventType="publication">
          <publisher>Heron Press</publisher>
          <dateIssued point="start" qualifier="approximate">1921</dateIssued>
          <dateIssued point="end" qualifier="approximate">1958</dateIssued>
        </originInfo>
        <note type="ownership">Gift of Per Lind.</note>
        <subject authority="mesh"><topic>Ships</topic></subject>
        <subject><genre>Postcards</genre></subject>
        <location><url displayLabel="Table of contents">https://x.example/1</url></location>
      </mods>
    expect:
      display.publisher: Heron Press
      display.creationdate: approximately 1921-1958
      facets.creationdate: "1921"
      search.enddate: "1958"
      display.note: [$$COwnership$$VGift of Per Lind., $$CManufacture$$VMill Printers]
      search.note: [Gift of Per Lind., Mill Printers]
      display.subject: Ships
      display.mesh: Ships
      display.genre: Postcards
      links.linktorsrc: []
  - name: a negative year is before our era
    record: |
      <mods>
        <titleInfo><title>Clay receipt</title></titleInfo>
        <originInfo><dateCreated encoding="edtf">-1850</dateCreated></originInfo>
      </mods>
    expect: {display.creationdate: "-1850", facets.creationdate: []}
