# yaml-language-server: $schema=../../schemas/holdings.json
description: UNIMARC's locations in 852, and items in 995 as Koha and other French systems write them
extends: koha
suggest_when: {"200": {exists: true}, any: ["995", "852"]}
suppress_when:

fields:
  "952":
  "852":
    library: $a
    location: {from: $b, join: " "}
    call_number: $g$j$k$l
    barcode: $m
    notes: $y
    keep: $c$d$e$p$2

tests:
  - name: an 852 and a 995
    record: |
      =LDR  00000nam0\2200000\\\450\
      =200  1\$aLes fleuves
      =852  \\$aBM$bMagasin$j627 REE$m77
      =995  \\$bCENTRE$eETAGE$k627 FLE$f78$rLIV$o1
    expect:
      holding.library: [BM, CENTRE]
      holding.call_number: [627 REE, 627 FLE]
      item.barcode: ["77", "78"]
      item.status: library_use_only
