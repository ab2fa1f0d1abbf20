# yaml-language-server: $schema=../schemas/enrichment.json
description: All the built-in enrichment that needs no look-up

extends: [standard, captions, availability]

steps:
  - remove_repeats: [display.creator, display.contributor]
  - remove_repeats: display.subject
  - remove_repeats: facets.topic
  - remove_repeats: facets.genre
