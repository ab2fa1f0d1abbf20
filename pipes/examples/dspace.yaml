# DSpace sends a withdrawn item as deleted, which withdraws it with no rule here.
description: A DSpace repository
harvest:
  method: oai
  server: https://repository.example/server/oai/request  # /oai/request before DSpace 7
  metadata_format: oai_dc
  overlap: 2d  # a change shows only once DSpace has updated its OAI index, often nightly
normalization: dublin_core
schedule: "0 5 * * *"
