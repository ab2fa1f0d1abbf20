# In Alma, define an OAI integration profile, and a general publishing profile with this set spec.
# Alma publishes a suppressed record as deleted (leader/05 d), which withdraws it with no rule here.
description: An Alma catalog
harvest:
  method: oai
  server: https://library.alma.example/view/oai/01LIBRARY_INST/request
  metadata_format: marc21
  set: discovery
normalization: marc21
schedule: "15 */6 * * *"  # Alma publishes a few times a day
