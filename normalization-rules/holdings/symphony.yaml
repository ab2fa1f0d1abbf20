# yaml-language-server: $schema=../../schemas/holdings.json
description: SirsiDynix Symphony's items, in 999 or 949, and its MARC holdings
extends: marc21
suggest_when: {any: [[999$i, 999$l, 999$m], [949$i, 949$l, 949$m]]}
# A holdings record has no number of its own: its 001 is its bib's.
joins_bib: true
holdings_id: {merge: ["001", 852$b$c$h$i$t], join: " "}
bib_link: ["001"]

fields:
  "999":
    is: item
    where: {any: [$i, $l, $m]}
    suppress_when: &is_shadowed {any: {$l: &shadowed [SHADOW, DISCARD], $k: *shadowed}}
    library: $m
    location: $l
    # The volume is often typed at the end of the call number.
    call_number:
      from: $a
      then: [{replace: {pattern: '(?i) (?:v|vol|no|pt|bd|reel|disc|heft|suppl)[. ] ?\d.*', with: ""}}]
    volume:
      first_of: [$v, {from: $a, then: [{extract: '(?i) ((?:v|vol|no|pt|bd|reel|disc|heft|suppl)[. ] ?\d.*)'}], warn: false}]
    barcode: $i
    copy: $c
    type: $t
    # The current location says where an item is, and most are just shelves.
    status:
      first_of:
        - from: [$k, $l]
          warn: false
          then:
            - lookup:
                by_start: true
                table: {CHECKEDOUT: checked_out, ILL: checked_out, HOLDS: on_hold, ONHOLD: on_hold, INTRANSIT: in_transit, ON-ORDER: on_order, INPROCESS: in_process, BINDERY: in_process, MISSING: missing, LOST: lost, WITHDRAWN: withdrawn, ORD-CANCLD: unavailable}
        - {value: available}
    keep: $w
  "949":
    like: "999"
    # Beside a 999, one with no location is left from the loading of the same item.
    suppress_when: {any: [*is_shadowed, [{none: [$l, $m]}, 999$i]]}

tests:
  - name: volumes share a call number
    record: |
      =LDR  00000nam\a2200000\a\4500
      =999  \\$aTC555 .R44 v.1$wLC$i1$lSTACKS$mMAIN$tBOOK$o.STAFF. Damaged by A. Reed
      =999  \\$aTC555 .R44 v.2$wLC$i2$kCHECKEDOUT$lSTACKS$mMAIN$tBOOK
      =999  \\$aTC555 .R44 v.3$wLC$i3$lSHADOW$mMAIN$tBOOK
      =949  \\$aTC555 .R44 v.1$hmain,stks$i1
    expect:
      holding.call_number: TC555 .R44
      item.volume: [v.1, v.2]
      item.status: [available, checked_out]
