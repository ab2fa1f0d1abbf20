harvest: {method: copy, directory: in/gifts, settle: 0s}
normalization: marc21
holdings: marc21
authorities: names
suppress_when: {942$n: "1"}
