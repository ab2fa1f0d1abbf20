# yaml-language-server: $schema=../schemas/rules.json
description: MARC 21 authority records, for the `authorities` of other pipes and for look-ups
reads: marc21
record_id: "001"
required: [display.title]

fields:
  control.sourceformat: {value: MARC21}
  display.type: {value: authority}
  display.title: {from: 1XX, join: {vxyz: " -- "}, then: [trim_punctuation]}
  search.title: display.title
  search.alttitle: {from: 4XX, except: $i$w, join: {vxyz: " -- "}, then: [trim_punctuation]}
  dedup.exclude: {value: authority}
  frbr.exclude: {value: authority}

tests:
  - name: a name and its variant
    record: |
      =LDR  00000nz\\a2200000n\\4500
      =001  n1
      =100  1\$aReed, Alma J.,$d1961-
      =400  1\$wnna$aRiedl, Alma,$d1961-
    expect:
      display.title: Reed, Alma J., 1961-
      search.alttitle: Riedl, Alma, 1961-
