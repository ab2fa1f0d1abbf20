# SRU reports no deletions, so each run takes the whole list and removes what it lacks.
description: A partner's maps, by SRU
type: delete_and_reload
harvest:
  method: sru
  server: https://catalog.partner.example/sru/biblios
  query: dc.subject=maps
  record_schema: marcxml
normalization: marc21
schedule: "0 3 * * 0"
