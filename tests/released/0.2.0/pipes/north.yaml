harvest: {method: copy, directory: in/north, settle: 0s}
normalization: local
enrichment: standard
