harvest: {method: copy, directory: in/gifts}
normalization: marc21
suppress_when: {942$n: "1"}
