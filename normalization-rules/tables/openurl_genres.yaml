# display.type to the genre of an OpenURL (Z39.88).
article: article
book: book
book_chapter: bookitem
conference_proceeding: conference
dissertation: book
journal: journal
manuscript: document
newspaper: journal
report: report
text_resource: document
