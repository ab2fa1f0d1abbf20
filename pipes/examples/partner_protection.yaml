# A partner's nightly updates, which leave each item's sharing status (876 $x) as it is.
description: Updates from a partner, with the sharing status protected
extends: partner_accession
source: partner
harvest:
  directory: drop/protection
  move_to: drop/protection/done
partner_reports: drop/protection/reports
schedule: "0 1 * * *"
priority: medium
updates:
  create: false
  items:
    key: 876$p  # the barcode
    ids: $a$0   # the item's id, and that of its holdings
    holdings: [852, 866]
    withdrawn: {$j: [Withdrawn, Deaccessioned]}
    placeholder: {001: {starts_with: d}}
  protect:
    # The terms of use of an item that is out can't change.
    - {field: 876$h$x, where: {$j: [Charged, Not Available]}, reject: true}
    # A missing or unknown status counts as not supplied.
    - {field: 876$x, gives_way_to: [Shared, Open, Private, Committed, Uncommittable]}
    - {field: 876$x, unless: NA}
