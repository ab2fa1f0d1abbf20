harvest: {method: copy, directory: in/south, settle: 0s}
normalization: marc21
enrichment: standard
