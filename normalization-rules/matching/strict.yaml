# For a library that would rather see a duplicate than lose an edition or a printing.
extends: default

dedup:
  threshold: 41
  floor: 26
