# A vendor that sends the same titles again under new ids. A title with an identifier is stored once.
description: E-book records from a vendor
harvest:
  method: copy
  directory: drop/vendor
  move_to: drop/vendor/done
normalization: marc21
duplicates:
  match_on: [oclc, isbn, system_number]
  cancelled: true  # OCLC merges records, and then sends the old number in 019 or 035 $z
  action: update
updates:
  protect: [590, 856$z]  # local notes, and the note on a link
schedule: "0 6 * * *"
