# The labels of UNIMARC fields, for the step `label_by_tag`.
210: Manufacture
214 _2: Distribution
214 _3: Manufacture
300: Note
301: Numbers
302: Language and coding
303: Description
304: Title
305: Edition and history
306: Publication
307: Physical description
308: Series
310: Binding and availability
311: Related titles
312: Other titles
313: Subject
314: Responsibility
315: Material
316: This copy
317: Provenance
320: Bibliography
321: Cited in
322: Credits
323: Cast
324: Original version
325: Reproduction
333: Audience
334: Awards
336: File type
337: System details
421: Supplement
422: Supplement to
423: Issued with
451: Other edition
452: Other format
453: Translated as
454: Translation of
464: Contains
488: Related work
510: Parallel title
512: Cover title
513: Added title page title
514: Caption title
515: Running title
516: Spine title
517: Other title
541: Translated title
675: UDC
676: Dewey
680: LC
686: Other
