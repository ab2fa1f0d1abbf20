# yaml-language-server: $schema=../../schemas/holdings.json
description: FOLIO's holdings and items in 952, as its OAI-PMH format marc21_withholdings gives them
extends: marc21
suggest_when: {952^1: f}
suppress_when: {999$t: &hidden ["1", "true"]}

fields:
  # A holding without items has a 952 too.
  "952":
    is: item
    suppress_when: {$t: *hidden}
    library: $c
    location: {first_of: [$s, $d]}
    location_name: $d
    call_number: {merge: [$f, $e, $g]}
    barcode: $m
    volume: {merge: [$j, $k, $l]}
    copy: $n
    type: $i
    keep: $a$b$h$p
  "856": {suppress_when: {$t: *hidden}}

tests:
  - name: a suppressed item stays out
    record: |
      =LDR  00000nam\a2200000\a\4500
      =952  ff$cMain Library$dStacks$t0$eTC555$fOversize$ibook$m1$jv.1
      =952  ff$cMain Library$dStaff$t1$eTC555$ibook$m2
      =952  ff$cEast Library$dAnnex$t0$eTC555
    expect:
      holding.location: [Stacks, Annex]
      holding.call_number: [Oversize TC555, TC555]
      holding.items: ["1", "0"]
