description: A vendor's monthly files, from the links on its download page
harvest:
  method: http
  url: https://vendor.example/marc/  # without `files`, the address of the file itself
  files: "*.mrc"
  username: north
  password: ${VENDOR_PASSWORD}
normalization: marc21
schedule: "0 6 * * *"
