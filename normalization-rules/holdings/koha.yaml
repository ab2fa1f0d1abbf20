# yaml-language-server: $schema=../../schemas/holdings.json
description: Koha's items, in 952 for MARC 21 and in 995 for UNIMARC
extends: marc21
suggest_when: {952$a: {exists: true}, 952$y: {exists: true}, not: {952^1: f}}
suppress_when: {942$n: "1"}
fallback_id: 999$c

define:
  - &set {matches: '^-?[1-9]'}

fields:
  "952":
    is: item
    library: {first_of: [$a, $b]}
    location: $c
    call_number: $o
    item_id: $9
    barcode: $p
    volume: $h
    copy: $t
    type: $y
    notes: $z
    links: {from: $u, then: [{keep: {starts_with: ["http://", "https://"]}}]}
    status:
      first_of:
        - {value: withdrawn, when: {$0: *set}}
        - {value: lost, when: {$1: *set}}
        - {value: checked_out, when: $q}
        - {value: damaged, when: {$4: *set}}
        - {value: on_order, when: {$7: "-1"}}
        - {value: library_use_only, when: {$7: *set}}
        - {value: available}
    keep: $0$1$2$4$7$8
  "995":
    is: item
    where: {not: "245"}
    library: {first_of: [$b, $c, $a]}
    location: $e
    call_number: $k
    item_id: $9
    barcode: $f
    volume: $v
    type: $r
    status:
      first_of:
        - {value: withdrawn, when: {$0: *set}}
        - {value: lost, when: {$2: *set}}
        - {value: checked_out, when: $n}
        - {value: library_use_only, when: {$o: *set}}
        - {value: available}
    keep: $0$2$o

tests:
  - name: items on one shelf make one holding
    record: |
      =LDR  00000nam\a2200000\a\4500
      =952  \\$00$10$aMAIN$bEAST$cGEN$o627 REE$p1$yBK$xLent to A. Reed
      =952  \\$00$11$aEAST$cGEN$o627 REE$p2$yBK
      =952  \\$00$10$aMAIN$cGEN$o627 REE$p3$q2026-01-05$yBK
    expect:
      holding.library: [MAIN, EAST]
      item.barcode: ["1", "3", "2"]
      item.status: [available, checked_out, lost]
      item.notes: []
  - name: a record that is hidden in the OPAC has nothing to show
    record: |
      =LDR  00000nam\a2200000\a\4500
      =942  \\$n1
      =952  \\$aMAIN$p1$yBK
    expect: {item.barcode: []}
