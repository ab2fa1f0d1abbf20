description: A vendor's monthly records and lists of withdrawn titles, over FTPS
harvest:
  method: ftp
  server: ftp.vendor.example
  tls: explicit
  username: library
  password: ${VENDOR_PASSWORD}
  directory: /marc
  files: "*.mrc"
  order: '_(\d{6})'  # the month in new_202604.mrc and withdrawn_202604.txt
normalization: marc21
deletions:
  files: "withdrawn_*.txt"
schedule: "0 6 * * mon"  # weekly, as the files come on no set day
