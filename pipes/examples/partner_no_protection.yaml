# A partner's nightly updates that may change the sharing status, and so come in smaller files.
description: Updates from a partner, which may change the sharing status
extends: partner_protection
source: partner
harvest:
  directory: drop/no_protection
  move_to: drop/no_protection/done
partner_reports: drop/no_protection/reports
schedule: "0 2 * * *"
priority: low  # after the protected folder, in `run --all` too
max_records_per_file: 4000
updates:
  protect:
    - {field: 876$h$x, where: {$j: [Charged, Not Available]}, reject: true}
    - {field: 876$x, gives_way_to: [Shared, Open, Private, Committed, Uncommittable]}
