description: Exports that another program writes to a folder of this machine
harvest:
  method: copy
  directory: /srv/exports/main
  files: "*.mrc"
  move_to: /srv/exports/loaded
normalization: marc21
schedule: every 15m
