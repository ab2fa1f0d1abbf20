description: The nightly export of a campus catalog, over SFTP
harvest:
  method: sftp
  server: exports.north.example
  username: discovery
  private_key: ~/.ssh/id_ed25519  # or password: ${NORTH_PASSWORD}
  # Unless the server is in ~/.ssh/known_hosts, the first run shows the `host_key` to add here.
  directory: /outgoing
  file_format: tar.gz
  delete_after_copy: true
normalization: marc21
schedule: "30 4 * * *"
