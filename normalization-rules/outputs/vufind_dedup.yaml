description: For VuFind with deduplication on, which shows each library's own record and holdings
extends: vufind
layout: members

define:
  - &no_slash [{replace_characters: {characters: /, with: " "}}, trim]
  - &library {first_of: [$v, $b], take: first, then: *no_slash}
  - &location {first_of: [$w, $c], take: first, then: *no_slash}
  - &has_library {any: [$v, $b]}
  - &has_location {any: [$w, $c]}

fields:
  # The source comes first: of a merged record, VuFind shows the member that the chosen top level names.
  building:
    all_of:
      - {from: search.sourceid, then: [{prefix: 0/}]}
      - for_each: "852"
        all_of:
          - {merge: [{value: "1"}, $5, *library], join: /, when: *has_library}
          - {merge: [{value: "2"}, $5, *library, *location], join: /, when: [*has_library, *has_location]}
          - {merge: [{value: "1"}, $5, *location], join: /, when: [{not: *has_library}, *has_location]}
    then: [{suffix: /}]
