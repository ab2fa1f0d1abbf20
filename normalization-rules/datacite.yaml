# yaml-language-server: $schema=../schemas/rules.json
description: DataCite XML, versions 2 to 4
reads: xml
extends: described
record_path: resource
# Used only where there is no OAI-PMH header. A DOI is the same in any letter case.
record_id: {first_of: [{from: identifier, then: [doi, lowercase], warn: false}, identifier]}

define:
  - &web {keep: {starts_with: ["http://", "https://"]}}
  # DataCite's codes for a value that is unknown, such as (:unav).
  - &known {drop: {matches: '^\(?:(un[a-z]{2}|none|null|tba|etal)\)?( |$)'}}
  - &name
    first_of:
      - {merge: [familyName, givenName], join: ", ", when: [familyName, givenName]}
      - [creatorName, contributorName]
    then: [*known]
  - &body {"*/@nameType": Organizational}
  - &in_part {display.type: [article, book_chapter]}
  - &host {"@relationType": IsPublishedIn}
  - &words [{replace: {pattern: '([a-z])([A-Z])', with: $1 $2}}, lowercase, capitalize]
  - &dewey {"@subjectScheme": {starts_with: [ddc, dewey]}}

fields:
  temp.language: language
  temp.general_type:
    from: resourceType/@resourceTypeGeneral
    then:
      - lookup:
          table:
            Audiovisual: video
            Book: book
            BookChapter: book_chapter
            ComputationalNotebook: computer_file
            ConferencePaper: article
            ConferenceProceeding: conference_proceeding
            DataPaper: article
            Dataset: dataset
            Dissertation: dissertation
            Film: video
            Image: image
            InteractiveResource: website
            Journal: journal
            JournalArticle: article
            PhysicalObject: realia
            Preprint: article
            Report: report
            Software: computer_file
            Sound: audio
            Workflow: computer_file
    warn: false
  temp.main_title: {from: titles/title, where: {not: "@titleType"}, take: first}

  control.sourceformat: {value: DataCite}

  # Before version 4.4, articles and theses were all "Text", and only the free text says which.
  display.type:
    first_of:
      - temp.general_type
      - {from: resourceType, then: [{extract: '[^/]*$'}, fold, remove_spaces, {lookup: type_terms}, {drop: archival_material}]}
      - {value: text_resource, when: {resourceType/@resourceTypeGeneral: [Text, Standard, PeerReview, OutputManagementPlan]}}
      - {value: other}
    take: first
    warn: false
  display.title:
    first_of:
      - {merge: [temp.main_title, {from: "titles/title[@titleType=Subtitle]", take: first}], join: " : ", when: temp.main_title}
      - titles/title
    then: [remove_html, trim_punctuation]
    take: first
  display.creator: {<<: *name, for_each: creators/creator}
  display.contributor: {<<: *name, for_each: contributors/contributor, where: {"@contributorType": {not: Funder}}}
  display.publisher: {from: publisher, then: [*known]}
  display.creationdate: {first_of: [publicationYear, "dates/date[@dateType=Issued]"], then: [*known], take: first}
  display.edition: version
  display.format: [sizes/size, formats/format]
  display.genre: {first_of: [resourceType, {from: resourceType/@resourceTypeGeneral, then: *words}]}
  display.subject: {from: subjects/subject, then: [trim_punctuation]}
  display.classification: {for_each: subjects/subject, where: *dewey, first_of: ["@classificationCode", {from: ., then: [{extract: '^\d{3}(?:\.\d+)?'}]}], then: [{label: Dewey}], warn: false}
  display.description:
    from: descriptions/description
    where: {"@descriptionType": {not: [SeriesInformation, Methods, TechnicalInfo]}}
    then: [remove_html]
  display.coverage:
    - geoLocations/geoLocation/geoLocationPlace
    - {from: dates/date, where: {"@dateType": [Collected, Coverage]}, then: [{replace: {text: /, with: " to "}}]}
  display.rights: {for_each: [rightsList/rights, rights], first_of: [., "@rightsIdentifier", "@rightsURI"]}
  display.oa:
    value: free_for_read
    when: {rightsList/rights/@rightsURI: {contains: [/openAccess, /c_abf2, creativecommons.org/]}, not: {rightsList/rights/@rightsURI: {matches: '(?i)(closed|embargoed|restricted)Access'}}}
  display.note:
    - {from: titles/title, where: {"@titleType": [AlternativeTitle, TranslatedTitle, Other]}, then: [{label: Other title}]}
    - {from: "descriptions/description[@descriptionType=Methods]", then: [remove_html, {label: Methods}]}
    - {from: "descriptions/description[@descriptionType=TechnicalInfo]", then: [remove_html, {label: Technical details}]}
    - {for_each: fundingReferences/fundingReference, merge: [funderName, awardNumber, awardTitle], join: ", ", then: [{label: Funding}]}
    - {from: "contributors/contributor[@contributorType=Funder]/contributorName", then: [{label: Funding}]}
  display.ispartof:
    for_each: relatedItems/relatedItem
    where: *host
    merge:
      - {from: titles/title, take: first}
      - {from: volume, then: [{prefix: "vol. "}]}
      - {from: issue, then: [{prefix: "no. "}]}
      - {merge: [firstPage, lastPage], join: "-", then: [{prefix: "p. "}]}
    join: ", "
  display.relation:
    - {from: addata.seriestitle, then: [{label: Series}]}
    - for_each: relatedIdentifiers/relatedIdentifier
      where: .
      parts:
        C: {from: "@relationType", then: *words}
        # A bare number means nothing without its kind.
        V: {merge: [{from: "@relatedIdentifierType", when: {.: {matches: '^[\dXx -]+$'}}}, .]}
    - {for_each: relatedItems/relatedItem, where: [titles/title, {not: *host}], parts: {C: {from: "@relationType", then: *words}, V: titles/title}}

  links.linktorsrc:
    parts:
      U:
        first_of:
          - {from: addata.doi, then: [{replace: {text: "#", with: "%23"}}, {replace: {text: "?", with: "%3F"}}, {prefix: "https://doi.org/"}]}
          - {from: [identifier, alternateIdentifiers/alternateIdentifier], then: [*web], take: first}

  search.title: [display.title, {from: titles/title, then: [remove_html]}]
  search.creatorcontrib: [display.creator, display.contributor, creators/creator/creatorName, creators/creator/nameIdentifier]
  search.addtitle: [relatedItems/relatedItem/titles/title, addata.seriestitle]
  facets.genre: {from: resourceType/@resourceTypeGeneral, then: *words}

  delivery.delcategory: {first_of: [{value: Physical Item, when: {display.type: realia}}, {value: Online Resource}]}

  addata.doi: {from: identifier, where: {"@identifierType": {not: [Handle, URL, URN, ARK]}}, then: [doi]}
  addata.isbn: {from: "alternateIdentifiers/alternateIdentifier[@alternateIdentifierType=ISBN]", then: [isbn13]}
  addata.issn:
    from:
      - alternateIdentifiers/alternateIdentifier[@alternateIdentifierType=ISSN]
      - relatedItems/relatedItem[@relationType=IsPublishedIn]/relatedItemIdentifier[@relatedItemIdentifierType=ISSN]
    then: [issn]
  addata.seriestitle: descriptions/description[@descriptionType=SeriesInformation]
  addata.volume: relatedItems/relatedItem[@relationType=IsPublishedIn]/volume
  addata.issue: relatedItems/relatedItem[@relationType=IsPublishedIn]/issue
  addata.spage: relatedItems/relatedItem[@relationType=IsPublishedIn]/firstPage
  addata.epage: relatedItems/relatedItem[@relationType=IsPublishedIn]/lastPage

  dedup.main_title: {from: temp.main_title, then: [remove_html]}
  dedup.author: {<<: *name, for_each: creators/creator, where: {not: *body}, take: first}
  dedup.contributor: {<<: *name, for_each: creators/creator, where: {not: *body}, take: 6}
  dedup.corporate_author: {<<: *name, for_each: creators/creator, where: *body, take: first}
  dedup.organization: {<<: *name, for_each: creators/creator, where: *body, take: 3}
  dedup.series: addata.seriestitle
  dedup.issn: {from: addata.issn, when: {display.type: journal}}

add_to:
  addata.jtitle: {from: "relatedItems/relatedItem[@relationType=IsPublishedIn]/titles/title", when: {display.type: article}, take: first}
  # A study's data and its software often have the title and the authors of its article.
  dedup.type: {value: data, when: {display.type: [dataset, computer_file]}}
  search.general: [{from: creators/creator/affiliation}, display.coverage]

tests:
  - name: a dataset
    record: |
      <resource xmlns="http://datacite.org/schema/kernel-4">
        <identifier identifierType="DOI">10.5555/SILT.7</identifier>
        <creators>
          <creator><creatorName>Alma Reed</creatorName><givenName>Alma</givenName><familyName>Reed</familyName></creator>
          <creator><creatorName nameType="Organizational">Heron Society</creatorName></creator>
        </creators>
        <titles>
          <title titleType="TranslatedTitle">Schlick</title><title>Silt</title><title titleType="Subtitle">core samples</title>
        </titles>
        <publisher>(:unav)</publisher>
        <publicationYear>2019</publicationYear>
        <resourceType resourceTypeGeneral="Dataset"/>
        <dates><date dateType="Collected">2016/2018</date></dates>
        <language>en-GB</language>
        <version>2.1</version>
        <relatedIdentifiers><relatedIdentifier relationType="IsSupplementTo">10.5555/silt.1</relatedIdentifier></relatedIdentifiers>
        <rightsList><rights rightsURI="https://creativecommons.org/licenses/by/4.0/"/></rightsList>
        <descriptions><description descriptionType="Abstract">&lt;p&gt;Mud.&lt;/p&gt;</description></descriptions>
      </resource>
    expect:
      control.sourcerecordid: 10.5555/silt.7
      display.type: dataset
      display.title: "Silt : core samples"
      display.creator: ["Reed, Alma", Heron Society]
      display.publisher: []
      display.language: eng
      display.edition: "2.1"
      display.coverage: 2016 to 2018
      display.description: Mud.
      display.note: $$COther title$$VSchlick
      display.relation: $$CIs supplement to$$V10.5555/silt.1
      display.rights: https://creativecommons.org/licenses/by/4.0/
      display.oa: free_for_read
      links.linktorsrc: $$Uhttps://doi.org/10.5555/SILT.7
      dedup.standard_number: 10.5555/SILT.7
      dedup.author: Reed, Alma
      dedup.corporate_author: Heron Society
      dedup.type: data
  - name: an article is cited with its journal, whose ISSN is not its own
    record: |
      <resource>
        <identifier identifierType="DOI">10.5555/silt.1</identifier>
        <titles><title>Silt</title></titles>
        <resourceType resourceTypeGeneral="Text">Journal article</resourceType>
        <relatedItems><relatedItem relationType="IsPublishedIn">
          <relatedItemIdentifier relatedItemIdentifierType="ISSN">0317-8471</relatedItemIdentifier>
          <titles><title>Estuary notes</title></titles><volume>4</volume><firstPage>9</firstPage><lastPage>21</lastPage>
        </relatedItem></relatedItems>
      </resource>
    expect:
      display.type: article
      display.title: Silt
      display.ispartof: Estuary notes, vol. 4, p. 9-21
      addata.jtitle: Estuary notes
      addata.issn: 0317-8471
      dedup.issn: []
  - name: data under embargo is not free, whatever its licence
    record: |
      <resource>
        <identifier identifierType="DOI">10.5555/silt.8</identifier>
        <titles><title>Tide tables</title></titles>
        <rightsList>
          <rights rightsURI="https://creativecommons.org/licenses/by/4.0/">CC BY</rights>
          <rights rightsURI="info:eu-repo/semantics/embargoedAccess">Embargoed</rights>
        </rightsList>
      </resource>
    expect: {display.type: other, display.oa: [], display.rights: [CC BY, Embargoed]}
  - name: a related number says what kind it is
    record: |
      <resource>
        <identifier identifierType="DOI">10.5072/silt</identifier>
        <titles><title>Silt</title></titles>
        <relatedIdentifiers>
          <relatedIdentifier relatedIdentifierType="PMID" relationType="IsCitedBy">1234567</relatedIdentifier>
          <relatedIdentifier relatedIdentifierType="DOI" relationType="HasPart">10.5072/silt.1</relatedIdentifier>
        </relatedIdentifiers>
      </resource>
    expect:
      display.relation: [$$CIs cited by$$VPMID 1234567, $$CHas part$$V10.5072/silt.1]
