description: A Sierra catalog, through its REST API
harvest:
  method: sierra
  server: https://catalog.library.example/iii/sierra-api/v6
  username: ${SIERRA_KEY}  # an API key that may read bibs
  password: ${SIERRA_SECRET}
  suppress_codes: [n, d]  # each library chooses its own values of Bib Code 3
normalization: marc21
schedule: every 30m
