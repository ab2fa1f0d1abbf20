# yaml-language-server: $schema=../schemas/rules.json
description: >
  PNX records from Primo, kept as they are. Only the matching fields are made anew, since Primo's
  own hold text that is already cut and folded
reads: xml
record_id: {first_of: [control/recordid, control/sourcerecordid]}
copy_sections: [control, display, links, search, sort, facets, delivery, ranking, enrichment, addata, browse]
expected: [display.title]

fields:
  temp.serial: {value: serial, when: {any: {dedup/t: "2", display/type: [journal, newspaper]}}}

  control.sourceformat: {value: PNX}
  control.addsrcrecordid: [control/addsrcrecordid, control/recordid]
  search.recordid: [record.id, search/recordid]
  search.sourceid: pipe.source
  # Primo's groups are not carried over.
  facets.frbrgroupid:
  facets.frbrtype:

  dedup.title: [display/title, display/vertitle]
  dedup.author: {from: addata/au, take: first}
  dedup.contributor: {from: addata/addau, take: 6}
  dedup.organization: {from: addata/aucorp, take: 3}
  dedup.edition: display/edition
  dedup.year: {from: [addata/date, display/creationdate], then: [year], take: first, warn: false}
  dedup.publisher: addata/pub
  dedup.place: addata/cop
  dedup.language: {from: facets/language, take: first, then: [{drop: [und, zxx, mul]}]}
  dedup.extent: {from: display/format, take: first, then: [{before: [" :", " ;"]}]}
  dedup.series: addata/seriestitle
  dedup.isbn: {from: addata/isbn, then: [isbn13], warn: false}
  dedup.issn: {from: addata/issn, when: temp.serial, then: [issn], warn: false}
  dedup.lccn: {from: addata/lccn, then: [lccn], warn: false}
  dedup.oclc: {from: addata/oclcid, then: [{extract: '\d+'}, {prefix: (OCoLC)}, oclc], warn: false}
  dedup.standard_number: addata/doi
  dedup.level: {first_of: [temp.serial, {from: display/type, then: [{lookup: {book: monograph, article: part}}]}], warn: false}
  dedup.type:
    from: display/type
    then: [{lookup: {book: text, journal: text, article: text, score: score, map: map, video: film, image: image}}]
    warn: false
  dedup.carrier:
    from: delivery/delcategory
    then:
      - extract: 'Online|SFX|Microform|Physical'
      - lookup: {Online: online, SFX: online, Microform: microform, Physical: physical}
    take: first
  dedup.exclude: {value: excluded in Primo, when: {dedup/t: "99"}}
  frbr.exclude: {value: excluded in Primo, when: {frbr/t: "99"}}
  frbr.class:
    first_of:
      - {from: display/type, then: [{lookup: {audio: music, score: music, video: film, map: map, image: image}}]}
      - {value: text}
    warn: false
  frbr.uniform_title: {from: display/unititle, when: addata/au}

tests:
  - name: fields are kept, local ones too, and the matching fields are new
    record: |
      <record>
        <control><recordid>old_ils7</recordid><sourceid>old_ils</sourceid><ilsapiid>X7</ilsapiid></control>
        <display><type>book</type><title>The river atlas</title><lds01>Gift</lds01><lds01>Signed</lds01></display>
        <facets><frbrgroupid>81</frbrgroupid></facets>
        <dedup><t>1</t><f7>river atlas</f7></dedup>
        <delivery><delcategory>Physical Item</delcategory></delivery>
        <addata><au>Reed, Alma</au><isbn>0306406152</isbn></addata>
      </record>
    expect:
      control.sourcerecordid: old_ils7
      control.ilsapiid: X7
      display.lds01: [Gift, Signed]
      facets.frbrgroupid: []
      dedup.f7: []
      dedup.title: The river atlas
      dedup.isbn: "9780306406157"
      dedup.carrier: physical
