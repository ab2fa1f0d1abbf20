# A partner's new items. Only this pipe creates records; the other two extend it.
# To use an example, copy it into pipes/ and make its folder. docs/shared-collections.md explains them.
description: New items of a partner in a shared collection
source: partner
harvest:
  method: copy
  directory: drop/accession
  files: ["*.xml", "*.gz"]  # MARCXML or SCSBXML, detected from the content
  move_to: drop/accession/done
normalization: marc21
error_threshold: 100%  # a partner's bad records don't hold up its good ones
partner_reports: drop/accession/reports
schedule: "0 0 * * *"
priority: high  # new items go in before the updates to them
updates:
  require: [245, 876]
  items: {key: 876$p, ids: $a$0, holdings: [852, 866], create: true}
  protect:
    - {field: 876$x, unless: NA}
