# yaml-language-server: $schema=../../schemas/holdings.json
description: >
  MARC 21 holdings (MFHD), in the bibliographic record or in records of their own, as from Voyager:
  852, with its statements in 853-868 and its items in 876-878
suggest_when: {any: ["852", "866", "876"]}

define:
  # A short $8 links captions and numbers. Alma puts the holding's long id there.
  - &id [$0, {from: $8, then: [{keep: {matches: '^\d{10,}$'}}]}]

fields:
  "852":
    is: holding
    holding_id: *id
    library: {first_of: [$b, $a]}
    location: {from: $c, join: " "}
    call_number: $k$h$i$j$l$m
    notes: $z
    links: &url {from: $u, then: [{keep: {starts_with: ["http://", "https://", "ftp://"]}}]}
    barcode: $p
    copy: $t
    keep: $e$f$g$n$q$2$3$6
  "853": {is: captions, holding_id: *id, keep: $a-p$t-w$y$z$2$3$6$8}
  "854": {like: "853"}
  "855": {like: "853"}
  "863": {is: detail, holding_id: *id, captions: "853", notes: $z, keep: $a-q$t$v$w$6$8}
  "864": {like: "863", captions: "854", label: Supplements}
  "865": {like: "863", captions: "855", label: Indexes}
  "866": {is: detail, holding_id: *id, summary: $a, notes: $z, keep: $2$6}
  "867": {like: "866", label: Supplements}
  "868": {like: "866", label: Indexes}
  "856": {is: link, holding_id: $0, links: *url, keep: $a-w$y$z$2$3$6$7$8}
  "876":
    is: item
    holding_id: *id
    item_id: $a
    barcode: $p
    volume: $3
    copy: $t
    notes: $z
    status:
      from: $j
      then: [{lookup: {table: {not available: unavailable, loaned: checked_out, charged: checked_out, not charged: available}, keep_others: true}}]
    keep: $h$l
  "877": {like: "876"}
  "878": {like: "876"}

tests:
  - name: each statement and item stays with its own 852
    record: |
      =LDR  00000nas\a2200000\a\4500
      =852  0\$bMAIN$cstacks$hTC555$i.R44$zAsk at the desk$xBought from a patron
      =866  \0$80$av.1-v.9
      =876  \\$p31234$3v.1$jAvailable
      =852  0\$bEAST$cannex$hTC555$i.R45
      =868  \0$80$av.1/9
      =876  \\$p31235$jChecked out
      =876  \\$p31236
    expect:
      holding.library: [MAIN, EAST]
      holding.call_number: [TC555 .R44, TC555 .R45]
      holding.summary: [v.1-v.9, "Indexes: v.1/9"]
      holding.notes: Ask at the desk
      holding.items: ["1", "2"]
      item.status: [available, checked_out]
  - name: fields in the order of their tags are linked by id
    record: |
      =LDR  00000nas\a2200000\a\4500
      =852  0\$0h1$bMAIN
      =852  0\$0h2$bEAST
      =876  \\$0h1$p1
      =876  \\$0h1$p2
      =876  \\$81.1$p4
      =876  \\$0h3$p3
    expect: {holding.id: [h1, h2, h3], holding.items: ["2", "1", "1"]}
  - name: captions and numbers become statements, in the order of their sequence numbers
    record: |
      =LDR  00000nas\a2200000\a\4500
      =852  \\$bMAIN
      =853  20$81$av.$i(year)
      =853  20$82$av.$bno.$i(year)$j(month)$k(day)
      =853  20$83$a(year)$b(season)
      =854  20$81$aHeft
      =863  40$81.1$a1-27$i1948-2007
      =863  41$82.10$a30$b1-4$i2010$j01-11/12
      =863  41$82.9$a29$b2$i2009$j01$k09
      =863  41$83.1$a2011-$b22-
      =864  41$81.1$a3
    expect:
      holding.summary:
        - v.1 (1948)-v.27 (2007)
        - v.29:no.2 (2009:Jan. 09)
        - v.30:no.1 (2010:Jan.)-v.30:no.4 (2010:Nov./Dec.)
        - 2011:Summer-
        - "Supplements: Heft 3"
