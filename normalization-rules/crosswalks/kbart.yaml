# yaml-language-server: $schema=../../schemas/crosswalk.json
description: MARC 21 from a KBART title list
extends: default

fields:
  # The coverage is that of one platform, and stands in its link's 856 $z.
  "500": {subfields: {a: display.description}}
  "506": {when: display.oa, indicators: "0#", subfields: {f: {value: Unrestricted online access}, 2: {value: star}}}
  "520":
