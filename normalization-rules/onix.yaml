# yaml-language-server: $schema=../schemas/rules.json
description: ONIX for Books 2.1 and 3, with reference names or short tags
reads: xml
extends: described
record_path: [ONIXMessage/Product, Product]
element_names: onix_short_tags
record_id: RecordReference
delete_when: {NotificationType: ["05", "5"]}
# A partial update, such as one of prices, would replace the whole record by the little that it has.
required: [control.whole_record]

# Where a rule has two paths, the first is that of ONIX 3.
define:
  - &title {first_of: [TitleText, DistinctiveTitle, {merge: [{from: TitlePrefix, then: [{suffix: " "}, {replace: {pattern: "(['’]) $", with: $1}}]}, TitleWithoutPrefix], join: ""}]}
  - &distinctive {any: [{TitleType: "01"}, {not: TitleType}]}
  - &own_title {for_each: DescriptiveDetail/TitleDetail, where: *distinctive, take: first}
  - &product_level {any: [{TitleElementLevel: "01"}, {not: TitleElementLevel}]}
  - &collection_level {TitleElementLevel: ["02", "03"]}
  - &contributors [DescriptiveDetail/Contributor, Contributor]
  - &person
    first_of:
      - {merge: [KeyNames, NamesAfterKey, {from: NamesBeforeKey, joined_by: ", "}, PrefixToKey, {from: SuffixToKey, joined_by: ", "}], when: [KeyNames, NamesBeforeKey]}
      - PersonNameInverted
      - PersonName
      - KeyNames
  - &name {first_of: [*person, CorporateName, CorporateNameInverted]}
  # List 17: author, "with", composer, artist, photographer.
  - &author {ContributorRole: [A01, A02, A06, A07, A08]}
  - &subjects [DescriptiveDetail/Subject, Subject, MainSubject]
  - &texts [CollateralDetail/TextContent, OtherText]
  - &web {keep: {starts_with: ["http://", "https://"]}}
  - &date {replace: {pattern: '^(\d{4}).*', with: $1}}
  - &real_year {keep: {matches: '^[12]\d{3}'}}

fields:
  temp.form: [DescriptiveDetail/ProductForm, ProductForm]
  temp.main_title:
    first_of:
      - {<<: *own_title, all_of: [{<<: *title, for_each: TitleElement, where: *product_level}]}
      # A volume may have only its collection's title and a number.
      - {<<: *own_title, all_of: [{<<: *title, for_each: TitleElement}]}
      - {<<: *title, for_each: Title, where: *distinctive}
      - *title
      - {<<: *title, for_each: [DescriptiveDetail/TitleDetail/TitleElement, Title]}
      - addata.seriestitle
    take: first
  temp.subtitle:
    first_of:
      - {<<: *own_title, all_of: [{for_each: TitleElement, where: *product_level, from: Subtitle}]}
      - {for_each: Title, where: *distinctive, from: Subtitle, take: first}
      - Subtitle
  temp.part: {<<: *own_title, all_of: [{for_each: TitleElement, where: *product_level, merge: [PartNumber, YearOfAnnual]}]}
  temp.filing_title:
    when: {any: [DescriptiveDetail/TitleDetail/TitleElement/TitlePrefix, Title/TitlePrefix, TitlePrefix]}
    merge:
      - first_of:
          - {<<: *own_title, all_of: [{for_each: TitleElement, where: *product_level, first_of: [TitleWithoutPrefix, TitleText]}]}
          - {for_each: Title, where: *distinctive, from: TitleWithoutPrefix, take: first}
          - TitleWithoutPrefix
          - temp.main_title
      - temp.part
      - temp.subtitle
  temp.language:
    - {for_each: [DescriptiveDetail/Language, Language], where: {LanguageRole: "01"}, from: LanguageCode}
    - LanguageOfText
  # List 23: the main content, the numbered pages, the whole content, and then any count of pages.
  temp.pages:
    first_of:
      - {for_each: [DescriptiveDetail/Extent, Extent], where: {ExtentUnit: "03", ExtentType: "00"}, from: ExtentValue}
      - [PagesArabic, NumberOfPages]
      - {for_each: [DescriptiveDetail/Extent, Extent], where: {ExtentUnit: "03", ExtentType: ["05", "11", "06", "07", "08", "10"]}, from: ExtentValue}
    then: [{keep: {at_least: 1}}]
    take: first

  control.sourceformat: {value: ONIX}
  control.whole_record:
    value: "yes"
    when: {any: [{NotificationType: {not: ["04", "08", "09", "12", "13", "14", "88"]}}, [DescriptiveDetail, PublishingDetail], ProductForm]}

  # Lists 7 and 150, by a form's first letter where that says enough.
  display.type:
    first_of:
      - from: temp.form
        then:
          - lookup:
              table: {A: audio, B: book, C: map, D: computer_file, DG: book, DH: book, E: book, F: video, M: book, PI: score, V: video, S: kit, W: kit, Z: realia}
              by_start: true
      - {value: book, when: [addata.isbn, {temp.form: {not: {starts_with: [P, X]}}}]}
      - {value: other}
    take: first
    warn: false
  display.title: {merge: [temp.main_title, {from: temp.part, joined_by: ". "}, {from: temp.subtitle, joined_by: " : "}], when: temp.main_title}
  display.unititle:
    - {for_each: DescriptiveDetail/TitleDetail, where: {TitleType: "03"}, all_of: [{<<: *title, for_each: TitleElement, where: *product_level}]}
    - {<<: *title, for_each: Title, where: {TitleType: "03"}}
    - TranslationOfTitle
  display.creator: {<<: *name, for_each: *contributors, where: *author}
  display.contributor: {<<: *name, for_each: *contributors, where: {not: *author}}
  display.responsibility: [DescriptiveDetail/ContributorStatement, ContributorStatement]
  display.edition:
    first_of:
      - [DescriptiveDetail/EditionStatement, EditionStatement]
      - {from: [DescriptiveDetail/EditionNumber, EditionNumber], then: [{keep: {at_least: 1}}, {prefix: "Edition "}]}
  display.publisher: {merge: [{from: addata.cop, take: first}, addata.pub], join: " : ", when: addata.pub}
  # List 163: the date of publication, else that of first publication, else the year of copyright.
  display.creationdate:
    first_of:
      - {for_each: PublishingDetail/PublishingDate, where: {PublishingDateRole: "01"}, from: Date, then: [*real_year]}
      - {from: PublicationDate, then: [*real_year]}
      - {for_each: PublishingDetail/PublishingDate, where: {PublishingDateRole: "11"}, from: Date, then: [*real_year]}
      - {from: [PublishingDetail/CopyrightStatement/CopyrightYear, CopyrightStatement/CopyrightYear, CopyrightYear], then: [*real_year]}
      - {for_each: ProductSupply/MarketPublishingDetail/MarketDate, where: {MarketDateRole: "01"}, from: Date, then: [*real_year]}
    then: [*date]
    take: first
  display.format:
    - {merge: [dedup.extent, {from: [DescriptiveDetail/IllustrationsNote, IllustrationsNote], joined_by: " : "}]}
    - first_of:
        - [DescriptiveDetail/ProductFormDescription, ProductFormDescription]
        - {from: temp.form, then: [{lookup: {BB: Hardback, BC: Paperback, BE: Spiral bound, BH: Board book, AC: Audio CD, VI: DVD, VO: Blu-ray}}], warn: false}
  # List 26: 01 and 02 are Dewey, 03 LC's classes, 04 its headings, 10 BISAC, 12 BIC, 20 keywords, 93 Thema.
  display.subject:
    for_each: *subjects
    where: {SubjectSchemeIdentifier: &no_heading {not: ["01", "02", "03", "20", B2]}, MainSubjectSchemeIdentifier: *no_heading}
    from: SubjectHeadingText
  display.lcsh: {for_each: *subjects, where: {any: {SubjectSchemeIdentifier: "04", MainSubjectSchemeIdentifier: "04"}}, from: SubjectHeadingText}
  display.keyword: {for_each: *subjects, where: {SubjectSchemeIdentifier: "20"}, from: SubjectHeadingText, then: [{split: ";"}]}
  display.classification:
    - for_each: *subjects
      where: SubjectCode
      parts:
        C: {from: [SubjectSchemeIdentifier, MainSubjectSchemeIdentifier], then: [{lookup: {"01": Dewey, "02": Dewey, "03": LC, "09": UDC, "10": BISAC, "12": BIC, "26": WGS, "93": Thema}}]}
        V: SubjectCode
      warn: false
    - {from: BASICMainSubject, then: [{label: BISAC}]}
    - {from: BICMainSubject, then: [{label: BIC}]}
  # Lists 153 and 33. The long description, else the short one; and the contents. Praise is left out.
  display.description:
    all_of:
      - first_of:
          - {for_each: *texts, where: {any: {TextType: "03", TextTypeCode: ["01", "03"]}}, from: Text, take: first}
          - MainDescription
          - {for_each: *texts, where: {any: {TextType: "02", TextTypeCode: "02"}}, from: Text, take: first}
          - Annotation
      - {for_each: *texts, where: {any: {TextType: "04", TextTypeCode: "04"}}, from: Text}
    then: [remove_html]
  display.note:
    - {for_each: *contributors, from: BiographicalNote, then: [remove_html, {label: Biography}]}
    - {from: [DescriptiveDetail/AudienceDescription, AudienceDescription], then: [{label: Audience}]}
  display.relation:
    all_of:
      - for_each: [DescriptiveDetail/Collection, Series, Set]
        merge:
          - {first_of: [{<<: *title, for_each: TitleDetail/TitleElement, where: *collection_level}, TitleOfSeries, TitleOfSet, {<<: *title, for_each: Title}], take: first}
          - {first_of: [TitleDetail/TitleElement/PartNumber, CollectionSequence/CollectionSequenceNumber, NumberWithinSeries, ItemNumberWithinSet], take: first}
        join: " ; "
      - {for_each: DescriptiveDetail/TitleDetail/TitleElement, where: *collection_level, merge: [*title, PartNumber], join: " ; "}
    when: addata.seriestitle
    then: [{label: Series}]

  # Lists 158 and 38: the front cover. List 73: 29 is a page with the whole content.
  links.thumbnail:
    parts:
      U:
        all_of:
          - {for_each: CollateralDetail/SupportingResource, where: {ResourceContentType: "01"}, from: ResourceVersion/ResourceLink}
          - {for_each: MediaFile, where: {MediaFileTypeCode: ["04", "06", "07"]}, from: MediaFileLink}
          - CoverImageLink
        then: [*web]
        take: first
  temp.links:
    parts:
      U: {for_each: [PublishingDetail/Publisher/Website, ProductSupply/SupplyDetail/Supplier/Website, ProductWebsite], where: {WebsiteRole: "29"}, from: [WebsiteLink, ProductWebsiteLink], then: [*web]}

  search.addtitle: addata.seriestitle
  search.alttitle: display.unititle

  delivery.delcategory:
    from: temp.form
    then:
      - drop: "00"
      - lookup:
          table: {E: Online Resource, DG: Online Resource, DH: Online Resource, AJ: Online Resource, AN: Online Resource, AO: Online Resource, M: Microform}
          by_start: true
          default: Physical Item

  enrichment.classificationddc: {for_each: *subjects, where: {any: {SubjectSchemeIdentifier: ["01", "02"], MainSubjectSchemeIdentifier: ["01", "02"]}}, from: SubjectCode, take: first}
  enrichment.classificationlcc: {for_each: *subjects, where: {any: {SubjectSchemeIdentifier: "03", MainSubjectSchemeIdentifier: "03"}}, from: SubjectCode, take: first}

  # A title page names the imprint, so that comes first.
  addata.pub:
    - [PublishingDetail/Imprint/ImprintName, Imprint/ImprintName, ImprintName]
    - {for_each: [PublishingDetail/Publisher, Publisher], where: {any: [{PublishingRole: ["01", "02"]}, {not: PublishingRole}]}, from: PublisherName}
    - PublisherName
  addata.cop: [PublishingDetail/CityOfPublication, CityOfPublication]
  addata.seriestitle:
    - {<<: *title, for_each: [DescriptiveDetail/Collection/TitleDetail/TitleElement, DescriptiveDetail/TitleDetail/TitleElement], where: *collection_level}
    - {for_each: [Series, Set], first_of: [TitleOfSeries, TitleOfSet, {<<: *title, for_each: Title}]}
  # List 5. A barcode (03) is an ISBN only in the book trade's range. A related product's is not read.
  addata.isbn:
    all_of:
      - {for_each: ProductIdentifier, where: {ProductIDType: ["15", "02"]}, from: IDValue}
      - {for_each: ProductIdentifier, where: {ProductIDType: "03"}, from: IDValue, then: [&bookland {keep: {matches: '^97(8|9[1-9])'}}]}
      - ISBN
      - {from: EAN13, then: [*bookland]}
    then: [isbn13]
  addata.doi: {all_of: [{for_each: ProductIdentifier, where: {ProductIDType: "06"}, from: IDValue}, DOI], then: [doi]}
  addata.lccn: {for_each: ProductIdentifier, where: {ProductIDType: "13"}, from: IDValue, then: [lccn]}
  addata.oclcid: dedup.oclc

  dedup.main_title: temp.main_title
  dedup.part: temp.part
  dedup.responsibility: display.responsibility
  dedup.author: {<<: *person, for_each: *contributors, where: *author, take: first}
  dedup.contributor: {<<: *person, for_each: *contributors, take: 6}
  dedup.corporate_author: {for_each: *contributors, where: *author, from: CorporateName, take: first}
  dedup.organization: {for_each: *contributors, from: CorporateName, take: 3}
  dedup.place: addata.cop
  dedup.extent: {from: temp.pages, then: [{suffix: " pages"}]}
  dedup.series: addata.seriestitle
  dedup.series_number:
    - DescriptiveDetail/Collection/TitleDetail/TitleElement/PartNumber
    - {for_each: DescriptiveDetail/TitleDetail/TitleElement, where: *collection_level, from: PartNumber}
    - [Series/NumberWithinSeries, Set/ItemNumberWithinSet]
  dedup.lccn: addata.lccn
  dedup.oclc: {for_each: ProductIdentifier, where: {ProductIDType: "23"}, from: IDValue, then: [{extract: '\d+'}, {prefix: (OCoLC)}, oclc], warn: false}
  dedup.medium:
    first_of:
      - {from: [DescriptiveDetail/EditionType, EditionTypeCode], then: [{lookup: {LTE: large print, ULP: large print, BRL: braille}}]}
      - {from: temp.form, then: [{lookup: {AB: cassette, AC: CD, VI: DVD, VJ: VHS, VO: Blu-ray}}]}
    take: first
    warn: false
  frbr.uniform_title: display.unititle
  # What the book trade records is mostly books read aloud, which belong to the book's work.
  frbr.class: {from: display.type, then: [{lookup: {table: {score: music, video: film, map: map, realia: object}, default: text}}]}

add_to:
  search.subject: display.keyword
  dedup.type: {value: speech, when: {display.type: audio}}

tests:
  - name: a book in ONIX 3
    record: |
      <Product>
        <RecordReference>heron.7</RecordReference><NotificationType>03</NotificationType>
        <ProductIdentifier><ProductIDType>03</ProductIDType><IDValue>9780306406157</IDValue></ProductIdentifier>
        <DescriptiveDetail>
          <ProductForm>BC</ProductForm>
          <Collection><TitleDetail><TitleType>01</TitleType>
            <TitleElement><TitleElementLevel>02</TitleElementLevel><PartNumber>4</PartNumber><TitleText>Waters</TitleText></TitleElement>
          </TitleDetail></Collection>
          <TitleDetail><TitleType>10</TitleType><TitleElement><TitleText>RIVER ATLAS PB</TitleText></TitleElement></TitleDetail>
          <TitleDetail><TitleType>01</TitleType><TitleElement>
            <TitleElementLevel>01</TitleElementLevel>
            <TitlePrefix>The</TitlePrefix><TitleWithoutPrefix>river atlas</TitleWithoutPrefix><Subtitle>maps</Subtitle>
          </TitleElement></TitleDetail>
          <Contributor><ContributorRole>A01</ContributorRole><NamesBeforeKey>Alma</NamesBeforeKey><KeyNames>Reed</KeyNames></Contributor>
          <Contributor><ContributorRole>B06</ContributorRole><PersonNameInverted>Lind, Per</PersonNameInverted></Contributor>
          <Language><LanguageRole>02</LanguageRole><LanguageCode>swe</LanguageCode></Language>
          <Language><LanguageRole>01</LanguageRole><LanguageCode>eng</LanguageCode></Language>
          <Extent><ExtentType>04</ExtentType><ExtentValue>16</ExtentValue><ExtentUnit>03</ExtentUnit></Extent>
          <Extent><ExtentType>00</ExtentType><ExtentValue>298</ExtentValue><ExtentUnit>03</ExtentUnit></Extent>
          <Subject><SubjectSchemeIdentifier>20</SubjectSchemeIdentifier><SubjectHeadingText>silt; deltas</SubjectHeadingText></Subject>
        </DescriptiveDetail>
        <CollateralDetail>
          <TextContent><TextType>06</TextType><Text>Gripping!</Text></TextContent>
          <TextContent><TextType>03</TextType><Text>&lt;p>All the rivers.&lt;/p></Text></TextContent>
        </CollateralDetail>
        <PublishingDetail>
          <Publisher><PublishingRole>01</PublishingRole><PublisherName>Heron Press</PublisherName></Publisher>
          <CityOfPublication>New York</CityOfPublication>
          <PublishingDate><PublishingDateRole>09</PublishingDateRole><Date>20181101</Date></PublishingDate>
          <PublishingDate><PublishingDateRole>01</PublishingDateRole><Date>20190301</Date></PublishingDate>
        </PublishingDetail>
        <RelatedMaterial><RelatedProduct>
          <ProductIdentifier><ProductIDType>15</ProductIDType><IDValue>9783642036811</IDValue></ProductIdentifier>
        </RelatedProduct></RelatedMaterial>
      </Product>
    expect:
      display.type: book
      display.title: "The river atlas : maps"
      sort.title: river atlas maps
      display.creator: Reed, Alma
      display.contributor: Lind, Per
      display.publisher: "New York : Heron Press"
      display.language: eng
      display.format: [298 pages, Paperback]
      display.keyword: [silt, deltas]
      display.description: All the rivers.
      display.relation: $$CSeries$$VWaters ; 4
      dedup.carrier: physical
      dedup.isbn: "9780306406157"
      dedup.year: "2019"
  - name: an e-book in ONIX 2.1, with short tags
    record: |
      <product>
        <a001>heron.8</a001><a002>03</a002><b004>0306406152</b004><b012>DG</b012>
        <series><b018>Waters</b018><b019>5</b019></series>
        <title><b202>01</b202><b030>L'</b030><b031>eau</b031></title>
        <contributor><b035>A01</b035><b047>Heron Society</b047></contributor>
        <b057>2</b057><b061>120</b061>
        <mainsubject><b191>04</b191><b070>Water</b070></mainsubject>
        <mediafile><f114>04</f114><f117>https://x.example/8.jpg</f117></mediafile>
        <b003>202003</b003>
      </product>
    expect:
      display.title: L'eau
      sort.title: eau
      display.edition: Edition 2
      display.lcsh: Water
      display.relation: $$CSeries$$VWaters ; 5
      links.thumbnail: $$Uhttps://x.example/8.jpg
      dedup.author: []
      dedup.corporate_author: Heron Society
      dedup.carrier: online
      dedup.extent: 120 pages
      dedup.isbn: "9780306406157"
      dedup.year: "2020"
  - name: an audiobook is the book's work, and its barcode is no ISBN
    record: |
      <Product>
        <ProductIdentifier><ProductIDType>03</ProductIDType><IDValue>4006381333931</IDValue></ProductIdentifier>
        <ProductForm>AC</ProductForm><Title><TitleText>Silt</TitleText></Title><CopyrightYear>0</CopyrightYear>
      </Product>
    expect: {display.type: audio, frbr.class: text, dedup.medium: CD, dedup.isbn: [], display.creationdate: []}
  - name: a volume that has only its collection's title keeps its number
    record: |
      <Product><DescriptiveDetail><TitleDetail><TitleType>01</TitleType>
        <TitleElement><TitleElementLevel>02</TitleElementLevel><TitleText>Collected maps</TitleText></TitleElement>
        <TitleElement><TitleElementLevel>01</TitleElementLevel><PartNumber>Volume 2</PartNumber></TitleElement>
      </TitleDetail></DescriptiveDetail></Product>
    expect: {display.title: Collected maps. Volume 2, dedup.part: Volume 2}
  - name: notification type 05 deletes
    record: <product><a001>heron.8</a001><a002>05</a002></product>
    deletes: true
  - name: an update of prices alone doesn't replace the description
    record: <Product><RecordReference>heron.7</RecordReference><NotificationType>04</NotificationType><ProductSupply/></Product>
    fails: whole_record
  - name: the main subject of ONIX 2.1 may be a class number
    record: |
      <Product>
        <RecordReference>heron.9</RecordReference><NotificationType>03</NotificationType><ProductForm>BB</ProductForm>
        <Title><TitleType>01</TitleType><TitleText>Silt</TitleText></Title>
        <MainSubject><MainSubjectSchemeIdentifier>01</MainSubjectSchemeIdentifier><SubjectCode>551.483</SubjectCode><SubjectHeadingText>551.483</SubjectHeadingText></MainSubject>
        <MainSubject><MainSubjectSchemeIdentifier>04</MainSubjectSchemeIdentifier><SubjectHeadingText>Rivers</SubjectHeadingText></MainSubject>
      </Product>
    expect:
      enrichment.classificationddc: "551.483"
      display.subject: Rivers
