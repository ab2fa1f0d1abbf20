# yaml-language-server: $schema=../../schemas/holdings.json
description: >
  PICA's libraries (level 1) and copies (level 2), as K10plus, the GBV and the ZDB write them. A pipe
  whose rules read PICA uses this set unless it names another

define:
  # 209A repeats for a copy's further shelf marks. The one in use has $x00.
  - &current {any: [{$x: "00"}, {not: $x}]}

level_1:
  library: 101@$a
  library_name: {from: 101@$d, then: [trim, {trim_start: ", "}]}

level_2:
  # The ZDB names the library in each copy, by its ISIL.
  library: 247C$T
  library_name: 247C$a
  location: {from: 209A$f, where: *current}
  call_number: {first_of: [{from: 209A$a, where: *current}, {from: 209A$g, where: *current}, 209A$a]}
  item_id: 203@$0
  barcode: 209G$a
  # The loan code. Where it is missing, each library has its own default.
  status:
    first_of:
      - from: 209A$d
        then:
          - lookup: {u: available, b: available, c: available, d: available, s: available, i: library_use_only, f: library_use_only, g: unavailable, a: on_order, e: missing, z: withdrawn, o: check_holdings}
      # The former SWB's.
      - from: 209A$D
        then: [{lookup: {e: on_order, l: library_use_only, p: library_use_only, n: library_use_only, s: unavailable, v: unavailable, u: check_holdings}}]
  summary: [231B$a, {from: 209B$a, where: {$x: "32"}}]
  # 220B is for staff.
  notes: 237A$a
  links: {from: [209R$a, 209R$u, 209S$u], then: [{keep: {starts_with: ["http://", "https://"]}}]}

tests:
  - name: each copy stays with its library, and staff notes stay out
    record: |
      003@ $01
      101@ $a20$dHeron College Library
      203@/01 $0901
      209A/01 $fLS$aGO 607$du$x00
      209A/01 $a2899-7920$x09
      209G/01 $a84$$0289
      220B/01 $aBought from a patron
      203@/02 $0902
      209A/02 $fLS$aGO 607$di$x00
      237A/02 $aWith maps
      101@ $a22
      203@/01 $0903
      209A/01 $aA 2010/9$Dp$x00
      101@ $a24
    expect:
      holding.library: ["20", "22", "24"]
      holding.library_name: Heron College Library
      holding.location: LS
      holding.call_number: [GO 607, A 2010/9]
      holding.items: ["2", "1", "0"]
      item.id: ["901", "902", "903"]
      item.barcode: 84$0289
      item.status: [available, library_use_only, library_use_only]
      item.notes: With maps
  - name: the ZDB gives a run of volumes, and copies may share an occurrence
    record: |
      003@ $01
      101@ $a2
      203@/01 $0901
      209B/01 $a6.2008 -$x32
      247C/01 $TDE-X1$aEstuary Institute
      203@/01 $0902
      247C/01 $TDE-X2$aDelta Archive
    expect:
      holding.library: [DE-X1, DE-X2]
      holding.library_name: [Estuary Institute, Delta Archive]
      holding.summary: 6.2008 -
