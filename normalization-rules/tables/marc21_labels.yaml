# The labels of MARC 21 fields, for the step `label_by_tag`. "561 0_" is a 561 with first indicator 0,
# and counts before "561". A field without a label is not shown.

# display.classification
"050": LC
"055": Canadian
"060": NLM
"080": UDC
"082": Dewey
"090": Local LC
"092": Local Dewey
"096": Local NLM
"099": Local

# display.note
242: Translated title
246: Other title
246 2_: ""
246 3_: ""
246 _1: Parallel title
246 _4: Cover title
246 _5: Added title page title
246 _6: Caption title
246 _7: Running title
246 _8: Spine title
247: Former title
247 _1: ""
257: Country of production
260: Manufacture
264 _2: Distribution
264 _3: Manufacture
321: Former frequency
340: Material
344: Sound
345: Projection
346: Video
347: Digital file
351: Arrangement
361: Provenance
361 0_: ""
382: Medium of performance
383: Work number
384: Key
385: Audience
500: Note
501: With
504: Bibliography
507: Scale
508: Credits
510: Cited in
510 0_: Indexed in
510 1_: Indexed in
510 2_: Indexed in
511: Performers
511 1_: Cast
513: Report and period
514: Data quality
515: Numbering
516: File type
518: Event
521: Audience
521 0_: Reading grade
521 1_: Interest age
521 2_: Interest grade
522: Geographic coverage
524: Cite as
525: Supplements
526: Study program
530: Other formats
532: Accessibility
533: Reproduction
534: Original version
535: Location of originals
535 2_: Location of duplicates
536: Funding
538: System details
# These three may hold prices, addresses or staff's remarks, so they are shown only if marked public.
541 1_: Acquisition
542 1_: Copyright
583 1_: Action
544: Related material
546: Language
547: Former titles
550: Issuing body
552: Attributes
555: Indexes and finding aids
556: Documentation
561: Provenance
561 0_: ""
562: Copy and version
563: Binding
565: Case files
567: Methodology
580: Related titles
581: Publications
584: Accruals
585: Exhibitions
586: Awards
588: Source of description
590: Local note
590 0_: ""

# display.relation
700: Related work
700 _2: Contains
710: Related work
710 _2: Contains
711: Related work
711 _2: Contains
730: Related work
730 _2: Contains
740: Related title
740 _2: Contains
765: Translation of
767: Translated as
770: Supplement
772: Supplement to
774: Contains
775: Other edition
776: Other format
777: Issued with
780: Earlier title
785: Later title
786: Data source
787: Related title
