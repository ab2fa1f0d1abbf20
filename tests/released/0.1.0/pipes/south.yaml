description: The South campus catalog, as MARCXML
harvest:
  method: copy
  directory: samples/south
normalization: marc21
enrichment: standard
