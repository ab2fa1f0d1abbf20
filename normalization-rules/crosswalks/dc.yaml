# yaml-language-server: $schema=../../schemas/crosswalk.json
description: MARC 21 from Dublin Core
extends: default

fields:
  "042": {subfields: {a: {value: dc}}}
  # A media type such as application/pdf is no physical description.
  "300": {subfields: {a: {from: display.format, then: [{drop: &media_type {matches: '^[a-z]+/[\w.+-]+$'}}]}}}
  "347": {subfields: {b: {from: display.format, then: [{keep: *media_type}]}}}
  "787": {indicators: "0#", subfields: {n: display.relation}}
