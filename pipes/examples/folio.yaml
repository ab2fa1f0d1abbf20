# In FOLIO's OAI-PMH settings, have suppressed records sent with their flag. If they are skipped,
# a record that is suppressed later is never withdrawn.
description: A FOLIO catalog, with holdings
harvest:
  method: oai
  server: https://edge.library.example/oai?apikey=${FOLIO_API_KEY}
  metadata_format: marc21_withholdings
  timeout: 15m
normalization: marc21
suppress_when: {999$t: ["1", "true"]}  # "Suppress from discovery"
schedule: "30 3 * * *"
