extends: marc21
fields:
  display.lds01: "001"
