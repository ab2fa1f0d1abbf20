# yaml-language-server: $schema=../../schemas/holdings.json
description: Aleph's items in Z30 or LOC, and its availability in AVA
extends: marc21
suggest_when: {any: [Z30, LOC]}
suppress_when: {STA$a: [SUPPRESSED, DELETED]}
bib_link: {first_of: [LKR$b, "004"]}

fields:
  Z30: {is: item, library: $1, location: $2, call_number: $3, barcode: $5, volume: $h, type: $m, keep: $f}
  # $n is the loan policy, and doesn't say whether the item is in.
  LOC: {is: item, library: $a, location: $b, call_number: $d, barcode: $5, volume: $g, type: $m, keep: $n}
  AVA: {is: holding, library: $b, location: $j, location_name: $c, call_number: $d, status: $e, keep: $a$f$g}

tests:
  - name: both kinds of item
    record: |
      =LDR  00000nam\a2200000\a\4500
      =Z30  \\$1MAIN$2GEN$3TC555$51$mBOOK
      =LOC  \\$aEAST$b30$d40p8$52$g11.1997$mISSBD
    expect: {holding.library: [MAIN, EAST], item.barcode: ["1", "2"], item.volume: "11.1997"}
