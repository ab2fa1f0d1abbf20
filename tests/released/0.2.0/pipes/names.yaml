harvest: {method: copy, directory: in/names, settle: 0s}
normalization: marc21_authority
