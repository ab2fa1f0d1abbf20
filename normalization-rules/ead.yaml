# yaml-language-server: $schema=../schemas/rules.json
description: EAD 2002 and EAD3 finding aids, as a record for the collection and one for each component
reads: xml
extends: described
record_path: ead
components:
  inherit: [repository, origination, langmaterial, container, physloc, accessrestrict, userestrict]
# The collection's id, used only where there is no OAI-PMH header.
record_id:
  first_of: [eadheader/eadid, control/recordid, eadheader/eadid/@identifier, eadheader/eadid/@url, archdesc/did/unitid]

# A path that starts with * reads <archdesc> in a collection. In a component it reads the component's
# own element and <inherited>.
define:
  - &public {"@audience": {not: internal}}
  - &web {keep: {starts_with: ["http://", "https://"]}}
  - &levels ["*", "*/descgrp"]
  # A note's text, without its heading.
  - &text
    merge:
      - {from: [p, "*/p", list, chronlist, table, bibref, archref, legalstatus], where: *public, join: " "}
    join: " "
  # EAD3 writes a heading in parts.
  - &name {from: ., join: ", ", then: [{replace: {text: ",,", with: ","}}, trim_punctuation]}
  - &topic {from: ., join: " -- ", then: [{replace: {pattern: ' ?-- ?', with: " -- "}}, trim_punctuation]}
  - &names [persname, corpname, famname, name]
  - &terms ["*/controlaccess", "*/controlaccess/controlaccess", "*/controlaccess/controlaccess/controlaccess"]
  - &made_by {any: [{"@role": &maker {starts_with: [aut, cre, ctb, contrib, col, pht, photogr]}}, {"@relator": *maker}, {"@encodinganalog": {starts_with: "7"}}]}
  - &source_of_gift {any: [{"@label": source}, {"@localtype": source}]}
  - &subjects
    - {<<: *name, for_each: *names, where: [*public, {not: *made_by}]}
    - {<<: *topic, for_each: [subject, geogname, occupation, function, title], where: *public}
  - &bulk {any: [{"@type": bulk}, {"@unitdatetype": bulk}]}
  - &not_bulk {not: *bulk}
  - &point {first_of: [., "@standarddate"]}
  - &structured
    - {<<: *point, for_each: [datesingle, dateset/datesingle]}
    - for_each: [daterange, dateset/daterange]
      merge: [{<<: *point, for_each: fromdate}, {<<: *point, for_each: todate}]
      join: "-"
  # These read a <did>, or an <ancestor>.
  - &dates
    merge:
      first_of:
        - {for_each: [unitdate, unittitle/unitdate], where: *not_bulk, first_of: [., {from: "@normal", then: [{replace: {text: /, with: "-"}}]}]}
        - {for_each: unitdatestructured, where: *not_bulk, all_of: *structured}
        - unitdate
    join: ", "
    then: [{replace: {text: ",,", with: ","}}, trim_punctuation]
  - &coded_dates
    - {from: [unitdate/@normal, unittitle/unitdate/@normal], then: [{split: /}]}
    - [unitdatestructured//datesingle/@standarddate, unitdatestructured//fromdate/@standarddate, unitdatestructured//todate/@standarddate]
  - &number
    from: unitid
    where: [*public, {"@type": &internal_number {not: [aspace_uri, ark, ark-superseded, barcode]}, "@localtype": *internal_number}]
  # A file may have a date or a number in place of a title.
  - &title {first_of: [{from: unittitle, then: [trim_punctuation]}, *dates, *number], take: first}
  - &container
    merge: [{first_of: ["@type", "@localtype", "@label"], then: [capitalize]}, .]
    for_each: "*/did/container"
    where: [., *public]
  - &digital_objects ["*/dao", "*/did/dao", "*/did/daoset/dao", "*/daogrp/daoloc", "*/did/daogrp/daoloc", "*/scopecontent/dao"]
  - &thumbnail {any: [{"@role": &small {contains: thumb}}, {"@linkrole": *small}, {"@label": *small}, {"@localtype": *small}]}

fields:
  temp.language:
    for_each: "*/did/langmaterial//language"
    first_of: ["@langcode", {from: ., then: [trim_punctuation]}]
  temp.coded_years: {for_each: "*/did", all_of: *coded_dates, then: [{extract: '^\d{4}'}, {drop: ["0000", "9999"]}], warn: false}
  temp.year:
    first_of: [temp.coded_years, {from: display.creationdate, then: [year]}]
    take: first
    warn: false
  temp.ancestors: {<<: *title, for_each: ancestors/ancestor, take: 100}
  temp.guides:
    from: [eadheader/eadid/@url, control/recordid/@instanceurl, control/representation/@href]
    then: [*web]

  control.sourceformat: {value: EAD}
  control.collectionid: {merge: [pipe.source, {from: ancestors/ancestor/@id, take: first}], join: ., when: ancestors/ancestor/@id}
  control.parentid: {merge: [pipe.source, {from: ancestors/ancestor/@id, take: last}], join: ., when: ancestors/ancestor/@id}
  control.ancestorid: {for_each: ancestors/ancestor, merge: [pipe.source, "@id"], join: .}
  control.childid: {for_each: //child, merge: [pipe.source, "@id"], join: .}
  # Many public finding aids mark their header as internal.
  control.audience:
    value: internal
    when: {any: [{archdesc/@audience: internal}, {ancestors/ancestor/@audience: internal}, [ancestors/ancestor/@id, {"*/@audience": internal}]]}

  display.type: {value: archival_material}
  display.level: {first_of: ["*/@otherlevel", "*/@level"], then: [lowercase, {drop: otherlevel}]}
  display.title:
    first_of:
      - {<<: *title, for_each: "*/did"}
      - {from: [eadheader/filedesc/titlestmt/titleproper, control/filedesc/titlestmt/titleproper]}
      - {merge: [*container], join: ", "}
    take: first
  display.creator:
    for_each: "*/did/origination"
    where: [*public, {not: *source_of_gift}]
    first_of: [{<<: *name, for_each: *names}, *name]
  display.contributor: {for_each: *terms, where: *public, all_of: [{<<: *name, for_each: *names, where: [*public, *made_by]}]}
  display.creationdate: {<<: *dates, for_each: "*/did"}
  display.repository: {for_each: "*/did/repository", first_of: [{<<: *name, for_each: *names, join: ". "}, *name]}
  display.format:
    - for_each: "*/did/physdesc"
      where: *public
      first_of:
        # ArchivesSpace writes only these elements, in any order and without punctuation.
        - merge: [extent, {from: physfacet, joined_by: " : "}, {from: dimensions, joined_by: " ; "}]
          when: [extent, {"@altrender": [whole, part]}]
        - {from: ., join: " "}
    - for_each: "*/did//physdescstructured"
      where: *public
      merge: [quantity, unittype, {from: [physfacet, dimensions], joined_by: " ; "}]
  display.subject: {for_each: *terms, where: *public, all_of: *subjects}
  display.genre:
    - {for_each: *terms, where: *public, all_of: [{<<: *topic, for_each: genreform, where: *public}]}
    - {<<: *topic, for_each: "*/did/physdesc/genreform"}
  display.description:
    - {from: "*/did/abstract", where: *public}
    - {for_each: *levels, all_of: [{<<: *text, for_each: scopecontent, where: *public}]}
  display.rights: {for_each: *levels, all_of: [{<<: *text, for_each: [accessrestrict, userestrict], where: *public}]}
  display.ispartof: {merge: [{<<: *title, for_each: ancestors/ancestor, take: 100}], join: " > "}
  display.identifier: {for_each: "*/did", all_of: [*number], then: [{label: Reference code}]}
  display.note:
    - {merge: [*container], join: ", ", then: [{label: Container}]}
    - {from: "*/did/physloc", where: *public, then: [{label: Location}]}
    - {from: ["*/did/note", "*/did/didnote", "*/did/materialspec"], where: *public, join: " ", then: [{label: Note}]}
    - {for_each: "*/did/origination", where: [*public, *source_of_gift], all_of: [*name], then: [{label: Source}]}
    - for_each: *levels
      all_of:
        - {<<: *text, for_each: bioghist, where: *public, then: [{label: Biography or history}]}
        - {<<: *text, for_each: arrangement, where: *public, then: [{label: Arrangement}]}
        - {<<: *text, for_each: [custodhist, acqinfo], where: *public, then: [{label: Provenance}]}
        - {<<: *text, for_each: accruals, where: *public, then: [{label: Accruals}]}
        - {<<: *text, for_each: appraisal, where: *public, then: [{label: Appraisal}]}
        - {<<: *text, for_each: phystech, where: *public, then: [{label: Physical condition}]}
        - {<<: *text, for_each: altformavail, where: *public, then: [{label: Other formats}]}
        - {<<: *text, for_each: originalsloc, where: *public, then: [{label: Originals}]}
        - {<<: *text, for_each: otherfindaid, where: *public, then: [{label: Other finding aids}]}
        - {<<: *text, for_each: bibliography, where: *public, then: [{label: Bibliography}]}
        - {<<: *text, for_each: prefercite, where: *public, then: [{label: Cite as}]}
        - {<<: *text, for_each: processinfo, where: *public, then: [{label: Processing}]}
        - {<<: *text, for_each: [odd, note], where: *public, then: [{label: Note}]}
  display.relation:
    for_each: *levels
    all_of:
      - {<<: *text, for_each: relatedmaterial, where: *public, then: [{label: Related material}]}
      - {<<: *text, for_each: separatedmaterial, where: *public, then: [{label: Separated material}]}

  temp.links:
    for_each: *digital_objects
    where: [*public, {not: *thumbnail}]
    parts: {U: {from: "@href", then: [*web]}, D: {first_of: ["@title", "@linktitle", daodesc, descriptivenote]}}
  temp.related_links: {parts: {U: temp.guides, D: {value: Finding aid}}}

  search.title: [display.title, {from: "*/did/unittitle", then: [trim_punctuation]}]
  search.addtitle: temp.ancestors
  search.callnumber: {for_each: "*/did", all_of: [*number]}
  search.general: [display.repository, "*/index//indexentry"]
  search.enddate:
    first_of: [temp.coded_years, {from: display.creationdate, then: [years]}]
    take: last
    warn: false
  facets.genre: {from: display.genre, then: [{before: " -- "}, capitalize]}
  facets.topic: {from: display.subject, then: [{before: " -- "}]}
  facets.collection: {first_of: [temp.ancestors, display.title], take: first}
  facets.level: display.level
  facets.repository: display.repository

  delivery.delcategory: {first_of: [{value: Online Resource, when: links.linktorsrc}, {value: Physical Item}]}

  # Many files are called "Correspondence", and none is a copy or an edition of another. Only whole
  # collections merge, where they have the address of one guide.
  dedup.exclude: {value: component, when: ancestors/ancestor/@id}
  frbr.exclude: {value: archive}
  dedup.type: {value: archive}
  dedup.carrier: {value: physical}
  dedup.link: {from: temp.guides, then: [{extract: '(?i)https?://(?:www\.)?(.+)'}], take: 3}
  dedup.report_number: {from: search.callnumber, take: first}

add_to:
  links.thumbnail: {for_each: *digital_objects, where: [*public, *thumbnail], parts: {U: {from: "@href", then: [*web]}}}

tests:
  - name: a collection in EAD 2002
    record: |
      <ead xmlns="urn:isbn:1-931666-22-9">
        <eadheader audience="internal"><eadid url="https://archives.example/ms7">ms7</eadid></eadheader>
        <archdesc level="collection">
          <did>
            <unittitle>Alma Reed papers,</unittitle><unitid>MS 7</unitid>
            <unitdate type="bulk">1930-1940</unitdate><unitdate normal="1921/1958">circa 1921-1958</unitdate>
            <origination label="creator"><persname>Reed, Alma</persname></origination>
            <origination label="source"><persname>Lind, Per</persname></origination>
            <repository><corpname>Heron Archives</corpname><address><addressline>Leeds</addressline></address></repository>
            <physdesc><extent>2 linear feet</extent><extent>(4 boxes)</extent></physdesc>
            <langmaterial>Mostly in <language langcode="swe">Swedish</language></langmaterial>
          </did>
          <scopecontent><head>Scope</head><p>Letters and<lb/>maps.</p><p audience="internal">Box 2 is damp.</p></scopecontent>
          <descgrp><accessrestrict><p>Open.</p></accessrestrict></descgrp>
          <acqinfo audience="internal"><p>Bought for 900 pounds.</p></acqinfo>
          <controlaccess>
            <controlaccess><subject>Rivers--Ohio.</subject><genreform>diaries</genreform></controlaccess>
            <persname role="pht">Moss, Ida</persname>
          </controlaccess>
        </archdesc>
      </ead>
    expect:
      display.title: Alma Reed papers
      display.level: collection
      display.creator: Reed, Alma
      display.contributor: Moss, Ida
      display.creationdate: circa 1921-1958
      display.repository: Heron Archives
      display.format: 2 linear feet (4 boxes)
      display.language: swe
      display.description: Letters and maps.
      display.rights: Open.
      display.note: $$CSource$$VLind, Per
      display.subject: Rivers -- Ohio
      facets.genre: Diaries
      facets.creationdate: "1921"
      search.enddate: "1958"
      links.linktofa: $$Uhttps://archives.example/ms7$$DFinding aid
      delivery.delcategory: Physical Item
      control.parentid: []
      control.audience: []
      dedup.link: archives.example/ms7
      dedup.exclude: []
  - name: a component inherits from its nearest ancestor what it lacks itself
    record: |
      <ead>
        <eadheader><eadid>ms7</eadid></eadheader>
        <archdesc level="collection">
          <did>
            <unittitle>Alma Reed papers</unittitle>
            <origination><persname>Reed, Alma</persname></origination>
            <langmaterial><language langcode="swe"/></langmaterial>
          </did>
          <accessrestrict><p>Open.</p></accessrestrict>
          <scopecontent><p>Letters and maps.</p></scopecontent>
          <dsc>
            <c01 id="s1" level="series" audience="internal">
              <did><unittitle>Letters</unittitle></did>
              <accessrestrict><p>Closed until 2040.</p></accessrestrict>
              <c02 level="file">
                <did>
                  <unitdate>May 1931</unitdate>
                  <container type="box">2</container><container type="folder">9</container>
                  <langmaterial><language>French</language></langmaterial>
                  <dao xlink:href="https://archives.example/9.pdf" xlink:title="Scans"/>
                </did>
              </c02>
            </c01>
          </dsc>
        </archdesc>
      </ead>
    expect:
      display.title: May 1931
      display.level: file
      display.ispartof: Alma Reed papers > Letters
      display.creator: Reed, Alma
      display.language: fre
      display.rights: Closed until 2040.
      display.description: []
      display.note: $$CContainer$$VBox 2, Folder 9
      facets.collection: Alma Reed papers
      control.collectionid: test.ms7
      control.parentid: test.ms7_s1
      control.ancestorid: [test.ms7, test.ms7_s1]
      control.audience: internal
      links.linktorsrc: $$Uhttps://archives.example/9.pdf$$DScans
      dedup.exclude: component
  - name: EAD3 gives names, dates and extents in parts
    record: |
      <ead xmlns="http://ead3.archivists.org/schema/">
        <control><recordid>ms8</recordid></control>
        <archdesc level="otherlevel" otherlevel="Accession">
          <did>
            <unittitle>Survey maps</unittitle>
            <origination><persname><part>Lind</part><part>Per</part><part>1880-1951</part></persname></origination>
            <unitdatestructured>
              <daterange><fromdate standarddate="1901-03">March 1901</fromdate><todate standarddate="1912"/></daterange>
            </unitdatestructured>
            <physdescstructured><quantity>40</quantity><unittype>maps</unittype></physdescstructured>
            <langmaterial><languageset><language langcode="ger"/><script scriptcode="Latn"/></languageset></langmaterial>
          </did>
          <controlaccess><subject><part>Rivers</part><part>Maps</part></subject></controlaccess>
        </archdesc>
      </ead>
    expect:
      display.level: accession
      display.creator: Lind, Per, 1880-1951
      display.creationdate: March 1901-1912
      search.enddate: "1912"
      display.format: 40 maps
      display.language: ger
      display.subject: Rivers -- Maps
  - name: an extent from ArchivesSpace comes first, and one in prose stays as it is
    record: |
      <ead>
        <eadheader><eadid>ms9</eadid></eadheader>
        <archdesc level="collection"><did>
          <unittitle>Views</unittitle>
          <physdesc altrender="part"><dimensions>9 x 12 cm</dimensions><physfacet>glass</physfacet><extent>8 negatives</extent><extent>(1 box)</extent></physdesc>
          <physdesc><extent>2</extent> albums of <dimensions>30 cm</dimensions></physdesc>
        </did></archdesc>
      </ead>
    expect:
      display.format: ["8 negatives (1 box) : glass ; 9 x 12 cm", 2 albums of 30 cm]
