# Put in your own prefix, and an address at which Crossref can reach you.
description: A publisher's works, from Crossref's REST API
harvest:
  method: json_api
  url: https://api.crossref.org/works?filter=prefix:10.5555,from-index-date:{since:%Y-%m-%d}&rows=500&mailto=systems@library.example&cursor=*
  next: message.next-cursor
  cursor_parameter: cursor
  total: message.total-results
  overlap: 1d  # a work may show some hours after its date of indexing
normalization: crossref
schedule: "0 4 * * *"
