harvest: {method: copy, directory: in/north, settle: 0s}
normalization: marc21
enrichment: standard
