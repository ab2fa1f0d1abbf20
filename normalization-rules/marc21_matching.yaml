description: The dedup and frbr fields of the marc21 set, which are all that matching reads
reads: marc21

fields:
  dedup.title: {from: 245$a$b$n$p, then: [fold]}
  dedup.isbn: {from: 020$a, then: [isbn13], warn: false}
  frbr.title: {from: 245$a$n$p, then: [skip_nonfiling, fold], warn: false}
