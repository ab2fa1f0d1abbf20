# Withdrawn DOIs are listed, and so deleted, only with the repository's `username` and `password`.
description: A repository's DOIs, from DataCite's REST API
harvest:
  method: json_api
  url: https://api.datacite.org/dois?client-id=north.data&query=updated:[{since} TO *]&page[size]=500&page[cursor]=1
  next: links.next
  total: meta.total
  overlap: 1h
normalization: datacite_json
schedule: "0 4 * * *"
