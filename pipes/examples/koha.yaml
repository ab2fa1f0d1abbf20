# In Koha, turn on the OAI-PMH system preference.
description: A Koha catalog
harvest:
  method: oai
  server: https://opac.library.example/cgi-bin/koha/oai.pl
  metadata_format: marcxml
normalization: marc21
suppress_when: {942$n: "1"}  # "Suppress in OPAC"
schedule: every 1h
