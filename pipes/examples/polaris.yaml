description: A Polaris catalog, through PAPI. Bibs not displayed in the PAC are suppressed
harvest:
  method: polaris
  server: https://catalog.library.example
  access_id: discovery
  access_key: ${POLARIS_ACCESS_KEY}
  domain: LIBRARY
  username: discovery
  password: ${POLARIS_PASSWORD}
  time_zone: America/Chicago
normalization: marc21
schedule: every 30m
