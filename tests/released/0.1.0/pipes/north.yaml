description: The North campus catalog, as a MarcEdit file
harvest:
  method: copy
  directory: samples/north
normalization: marc21
enrichment: standard
