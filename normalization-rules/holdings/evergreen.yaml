# yaml-language-server: $schema=../../schemas/holdings.json
description: Evergreen's items in 852, as `marc_export --items` writes them
extends: marc21
suggest_when: {852$p: {exists: true}, any: {852$x: [visible, hidden], 901$c: {exists: true}}}
fallback_id: 901$c
bib_number: [record.source_id, "001", 901$c]

fields:
  "852":
    is: item
    holding_id:
    suppress_when: {$x: hidden}
    call_number: {first_of: [{merge: [$k, $j, $m], when: $j}, $k$h$i$m]}
    type: $g
    status:
      from: $s
      then: [{lookup: {table: {reshelving: available, on holds shelf: on_hold, cataloging: in_process, bindery: in_process, discard/weed: withdrawn}, keep_others: true}}]

tests:
  - name: the owning library comes first, and a hidden copy stays out
    record: |
      =LDR  00000nam\a2200000\a\4500
      =852  4\$aCONS$bBR1$bBR2$cStacks$j627 REE$kREF$p1$gbook$sChecked out$xvisible
      =852  4\$aCONS$bBR3$bBR3$cStacks$j627 REE$p2$sAvailable$xhidden
    expect: {holding.library: BR1, holding.call_number: REF 627 REE, item.status: checked_out}
