# yaml-language-server: $schema=../../schemas/holdings.json
description: Polaris's items in 852, from an export or from the API
extends: marc21
suggest_when: [852$o, 852$r, 852$w]
# The API's items name their bibs by record number, which the 001 need not be.
bib_number: {first_of: [header.identifier, [record.source_id, "001"]]}

fields:
  "852":
    is: item
    holding_id:
    library: {first_of: [$o, $a]}
    library_name: $a
    location: {merge: [$b, $d], join: ", "}
    call_number: $k$h$i$m
    volume: $v
    type: $w
    links:
    status:
      from: $r
      then:
        - lookup:
            keep_others: true
            table: {in: available, shelving: available, out: checked_out, out-ill: checked_out, held: on_hold, transferred: in_transit, bindery: in_process, in-repair: in_process, claim returned: missing, non-circulating: library_use_only}
    keep:

tests:
  - name: an item on the shelf and one on its way
    record: |
      =LDR  00000nam\a2200000\a\4500
      =852  \\$aMain Library$o3$bAdult$dNew books$h627$iREE$p1$rIn$wBook
      =852  \\$aMain Library$o3$bAdult$dNew books$h627$iREE$p2$rIn-Transit$wBook
    expect:
      holding.library_name: Main Library
      holding.location: ["Adult, New books"]
      item.status: [available, in_transit]
