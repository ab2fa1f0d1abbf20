description: Two sets of an OAI-PMH repository
harvest:
  method: oai
  server: https://repository.example/oai
  metadata_format: oai_dc
  set: [theses, maps]
normalization: dublin_core
schedule: "0 5 * * *"
