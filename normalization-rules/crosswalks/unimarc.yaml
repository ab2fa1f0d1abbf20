# yaml-language-server: $schema=../../schemas/crosswalk.json
description: MARC 21 from UNIMARC. What is not named here comes from the record's PNX
extends: default

define:
  - &trimmed [trim_punctuation]
  - &person
    indicators: "0#"
    ind1: {value: "1", when: {any: [70X$b, 600$b]}}
    subfields:
      a: {from: [70X$a$b, 600$a$b], each: *trimmed, join: ", "}
      b: [70X$d, 600$d]
      c: {from: [70X$c, 600$c], then: *trimmed}
      q: [70X$g, 600$g]
      d: {from: [70X$f, 600$f], then: *trimmed}
      4: {from: 70X$4, then: [{lookup: unimarc_relators}]}
  - &body {indicators: "2#", copy: {a: a, b: b, c: g, d: n, f: d, e: c}}
  - &meeting {indicators: "2#", copy: {a: a, b: e, c: g, d: n, f: d, e: c}}
  - &is_meeting {any: {71X^1: "1", 601^1: "1"}}
  # UNIMARC has places in $y and periods in $z, and MARC 21 the other way round.
  - &subdivisions {j: v, x: x, y: z, z: y, 2: 2}
  - &subject {indicators: "#4", ind2: &vocabulary {value: "7", when: 60X$2}, copy: {<<: *subdivisions, a: a}}
  - &linked {indicators: "0#", copy: {a: a, t: t, v: g, x: x, y: z}}

positions:
  LDR/06: {from: LDR/06, then: [{lookup: {table: {b: t, l: m, m: o}, keep_others: true}}]}
  LDR/07: {from: LDR/07, then: [{keep: [a, c, i, m, s]}]}
  LDR/17-18: {value: uc}
  008/00-05: {first_of: [{from: 100$a/02-07, then: [{keep: {matches: '^\d{6}$'}}]}, {value: "000000"}]}

fields:
  "020": {for_each: "010", copy: {a: a, b: q, d: c, z: z}}
  "022": {for_each: "011", copy: {a: a, f: l, y: z, z: y}}
  "028": {for_each: "071", indicators: "52", copy: {a: a, b: b}}
  "035": {for_each: "035", copy: {a: a, z: z}}
  "040": {subfields: {a: {from: 801$b, take: first}}}
  "041": {for_each: "101", ind1: {value: "1", when: 101$c}, copy: {a: a, b: k, c: h, d: b}}
  "044": {for_each: "102", subfields: {c: {from: 102$a, take: first, then: [lowercase]}}}
  "050": {for_each: "680", indicators: "#4", copy: {a: a, b: b}}
  "080": {for_each: "675", copy: {a: a}}
  "082": {for_each: "676", indicators: "04", copy: {a: a, v: 2}}
  "100":
    - {<<: *person, for_each: "700"}
    - {for_each: "720", indicators: "3#", copy: {a: a, f: d}}
  "110": {<<: *body, for_each: "710", when: {not: *is_meeting}}
  "111": {<<: *meeting, for_each: "710", when: *is_meeting}
  "222": {for_each: "530", indicators: "#0", copy: {a: a, b: b}}
  "245":
    indicators: "00"
    ind1: {value: "1", when: {any: ["700", "710", "720"]}}
    ind2:
      merge:
        - {from: display.language, take: first}
        - {from: display.title, then: [{extract: '^([Ll][''’]|\pL+ )'}, trim]}
      join: " "
      then: [{lookup: articles}]
    subfields:
      a: {from: "200[0]$a", join: " ; ", separately: false, then: *trimmed}
      b: {from: "200[0]$c$d$e", each: [{trim_start: "= "}], punctuate: {c: ". ", d: " = ", e: " : "}, then: *trimmed}
      n: {from: "200[0]$h", then: *trimmed}
      p: {from: "200[0]$i", then: *trimmed}
      c: {from: "200[0]$f$g", each: *trimmed, join: " ; "}
  "246":
    - {for_each: "510", indicators: "31", copy: &variant {a: a, e: b, h: n, i: p}}
    - {for_each: ["512", "513", "514", "515", "516", "517", "518", "532", "540", "541"], indicators: "3#", copy: *variant}
  "250": {for_each: "205", copy: {a: a, f: b}}
  "255": {for_each: "206", copy: {a: a}}
  "264":
    - {for_each: "210", indicators: "#1", copy: &imprint {a: a, c: b, d: c}}
    - {for_each: "214", indicators: "#1", ind2: {from: 214^2, then: [{lookup: {1: 0, 2: 2, 3: 3, 4: 4}}]}, copy: *imprint}
  "300": {for_each: "215", copy: {a: a, c: b, d: c, e: e}}
  "310": {for_each: "326", copy: {a: a, b: b}}
  "362": {for_each: "207", indicators: "1#", copy: {a: a}}
  "490":
    - {for_each: "225", indicators: "0#", subfields: {a: {from: 225$a$h$i, punctuate: {hi: ". "}, then: *trimmed}}, copy: {x: x, v: v}}
    - {when: {not: "225"}, indicators: "0#", subfields: {a: addata.seriestitle}}
  "500": {for_each: ["300", "304", "305", "306", "307", "308", "311", "312", "314"], copy: {a: a}}
  "502": {for_each: "328", copy: {a: a, b: b, e: c, d: d}}
  "504": {for_each: "320", copy: {a: a}}
  "505": {indicators: "0#", subfields: {a: {from: 327$a, join: " -- ", separately: false}}}
  "520": {for_each: "330", copy: {a: a}}
  "521": {for_each: "333", copy: {a: a}}
  "538": {for_each: "337", copy: {a: a}}
  "600":
    - {<<: *person, for_each: "600", indicators: "04", ind2: *vocabulary, copy: *subdivisions}
    - {<<: *subject, for_each: "602", indicators: "34"}
  "610": {<<: *subject, for_each: "601", when: {not: *is_meeting}, indicators: "24", copy: {<<: *subdivisions, a: a, b: b, c: g}}
  "611": {<<: *subject, for_each: "601", when: *is_meeting, indicators: "24", copy: {<<: *subdivisions, a: a, d: n, f: d, e: c}}
  "630": {<<: *subject, for_each: "605", indicators: "04"}
  "650": {<<: *subject, for_each: "606"}
  "651": {<<: *subject, for_each: "607"}
  "653": {subfields: {a: 610$a}}
  "655": {<<: *subject, for_each: "608"}
  "700": {<<: *person, for_each: ["701", "702"]}
  "710": {<<: *body, for_each: ["711", "712"], when: {not: *is_meeting}}
  "711": {<<: *meeting, for_each: ["711", "712"], when: *is_meeting}
  "730": {for_each: "500", indicators: "0#", copy: {a: a, h: n, i: p, k: f, m: l}}
  "765": {<<: *linked, for_each: "454", when: 454$t}
  "773": {<<: *linked, for_each: ["461", "463"], when: 46X$t}
  "776": {<<: *linked, for_each: "452", when: 452$t}
  "780": {<<: *linked, for_each: "430", when: 430$t, indicators: "00"}
  "785": {<<: *linked, for_each: "440", when: 440$t, indicators: "00"}
  "852": {for_each: "852", copy: {a: a, b: b, j: h, m: p, y: z}}
