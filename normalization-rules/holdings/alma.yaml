# yaml-language-server: $schema=../../schemas/holdings.json
description: >
  Alma's inventory: AVA and AVE from its API and SRU, and from a publishing profile either 852 with
  876, or HLD with ITM
extends: marc21
suggest_when: {any: [AVA, AVE, ITM, HLD, {852$8: {matches: '^22\d{10,}$'}}]}

fields:
  "852": {holding_id: [$8, $0], barcode: ~}
  HLD: {like: "852"}
  "866": {holding_id: &id [$0, $8]}
  "867": {holding_id: *id}
  "868": {holding_id: *id}
  "876":
    holding_id: *id
    status: {from: $j, then: [{lookup: &in_place {table: {"1": available, "0": unavailable}, keep_others: true}}]}
  ITM:
    is: item
    holding_id: $r
    library: {first_of: [$f, $d]}
    location: {first_of: [$e, $g]}
    call_number: $i
    item_id: $8
    barcode: $9
    volume: $c
    type: $t
    status:
      first_of:
        - from: $u
          warn: false
          then:
            - lookup:
                by_start: true
                table: {LOAN: checked_out, ILL: checked_out, LOST: lost, MISSING: missing, CLAIM_RETURNED: missing, TECHNICAL: in_process, WORK_ORDER: in_process, ACQ: on_order, TRANSIT: in_transit, HOLDSHELF: on_hold}
        - {from: $b, then: [{lookup: *in_place}]}
  AVA:
    is: holding
    holding_id: $8
    library: $b
    library_name: $q
    location: $j
    location_name: $c
    call_number: $d
    summary: [$t, $v]
    status: $e
    keep: $a$f$g
  AVE:
    is: holding
    holding_id: $8
    library: {first_of: [$l, $a]}
    location: $m
    summary: $s
    notes: $n
    links: {from: $u, then: [{keep: {starts_with: ["http://", "https://"]}}]}
    status: {from: $e, then: [{lookup: {table: {not available: unavailable}, keep_others: true}}]}

tests:
  - name: items find their holding by its id, wherever they stand
    record: |
      =LDR  00000nas\a2200000\a\4500
      =ITM  \\$r222$b0$uLOST_LOAN$91$fEAST$eannex
      =HLD  0\$bMAIN$cstacks$hTC555$8221
      =HLD  0\$bEAST$cannex$hTC555$8222
      =866  \0$av.1-$8221
    expect: {holding.items: ["0", "1"], holding.summary: v.1-, item.status: lost}
  - name: an 852 and an AVA with one id are one holding
    record: |
      =LDR  00000nam\a2200000\a\4500
      =852  0\$bMAIN$cstacks$hTC555$8221
      =AVA  \\$8221$bMAIN$qMain Library$jstacks$cStacks$dTC555$eunavailable
    expect: {holding.library_name: Main Library, holding.location_name: Stacks, holding.status: unavailable}
