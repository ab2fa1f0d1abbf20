# yaml-language-server: $schema=../../schemas/holdings.json
description: Sierra's and Millennium's items, in 945 from an export or from the API
extends: marc21
suggest_when: {945$l: {exists: true}, any: {945$y: {starts_with: .i}, 907$a: {starts_with: .b}}, none: [ITM, HLD, AVA]}
# BCODE3 is in $e or $f, as the export table has it.
suppress_when: {any: {998$e: &hidden [n, s, d], 998$f: *hidden}}
fallback_id: 907$a
# The API's items name their bibs by record number, which the 001 is not.
bib_number: {first_of: [header.identifier, [record.source_id, "001"]]}

fields:
  "945":
    is: item
    suppress_when: {$o: *hidden}
    # Sierra has no code for a library. Most sites can take it from the start of the location's.
    library: {first_of: [pipe.owner, pipe.source]}
    location: $l
    # Only the API gives it.
    location_name: $9
    call_number: {first_of: [$a$b, "099[0]", "092[0]$a$b", "090[0]$a$b"]}
    item_id: $y
    barcode: $i
    volume: $c
    copy: $g
    type: $t
    status:
      first_of:
        - {value: checked_out, when: {$h: {matches: '[1-9]'}}}
        - from: $s
          then:
            - lookup:
                keep_others: true
                table: {"-": available, o: library_use_only, m: missing, t: in_transit, "!": on_hold, $: lost, n: lost, z: missing, w: withdrawn, p: in_process}

tests:
  - name: padded codes, a loan and a suppressed item
    record: |
      =LDR  00000nam\a2200000\a\4500
      =092  \\$a627$bREE
      =945  \\$i1$lmst  $o-$s-  $t3$y.i11
      =945  \\$i2$lmst  $o-$s-  $h01-05-26$y.i12
      =945  \\$i3$lmst  $on$s-  $y.i13
    expect:
      holding.location: mst
      holding.call_number: 627 REE
      item.barcode: ["1", "2"]
      item.status: [available, checked_out]
