# A search gives at most 10,000 records, and no deleted ones: reload now and then.
# Harvest a larger repository by OAI-PMH.
description: An InvenioRDM repository, through its REST API
harvest:
  method: json_api
  url: https://data.library.example/api/records?q=updated:[{since:%Y-%m-%d} TO *]&sort=oldest&size=25
  headers: {Accept: application/vnd.inveniordm.v1+json}
  next: links.next
  total: hits.total
normalization: inveniordm
schedule: "0 4 * * *"
