# yaml-language-server: $schema=../schemas/enrichment.json
description: >
  Where copies are and whether one is in, from the holdings in a MARC record: Aleph's and
  Alma's AVA fields, or else 852 fields with their items in 876

define:
  - &status {lookup: {table: {available: available, unavailable: unavailable}, default: check_holdings}}

steps:
  - add:
      display.availlibrary:
        first_of:
          - for_each: AVA
            parts:
              I: {first_of: [pipe.owner, $a, pipe.source]}
              L: $b
              1: $c
              2: $d
              S: {first_of: [{from: $e, then: [*status]}, {value: check_holdings}]}
              3: $f
              4: $g
          - for_each: "852"
            where: {any: [$a, $b, $c, $h]}
            parts:
              I: {first_of: [pipe.owner, $a, pipe.source]}
              L: $b
              1: $c
              2: $k$h$i$j$m
              S: {value: check_holdings}
      facets.library: {first_of: [AVA$b, 852$b]}
      display.availpnx:
        when: {not: display.availpnx}
        first_of:
          - {value: available, when: {any: {AVA$e: available, 876$j: available}}}
          - {value: check_holdings, when: {AVA$e: check_holdings}}
          - {value: unavailable, when: {any: {AVA$e: unavailable, 876$j: [not available, unavailable, loaned, checked out]}}}
          - {value: check_holdings, when: display.availlibrary}
      facets.toplevel: {value: available, when: {display.availpnx: available}}
