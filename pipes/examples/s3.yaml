description: A bucket of weekly full dumps, of which the newest replaces the source
type: delete_and_reload
harvest:
  method: s3
  bucket: consortium-exports
  directory: dumps
  region: eu-west-2
  # For a store other than Amazon's, add its address: server: https://s3.library.example
  username: ${S3_ACCESS_KEY}
  password: ${S3_SECRET_KEY}
  order: '(\d{4}-\d\d-\d\d)'
  newest_only: true
normalization: marc21
schedule: "0 2 * * sun"
