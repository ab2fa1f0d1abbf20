# The usual MARC relator codes ($4) to their terms.
act: actor
adp: adapter
ann: annotator
arr: arranger
art: artist
aui: author of introduction
aus: screenwriter
aut: author
bnd: binder
bsl: bookseller
chr: choreographer
cmm: commentator
cmp: composer
cnd: conductor
cng: cinematographer
col: collector
com: compiler
ctb: contributor
ctg: cartographer
dgg: degree granting institution
dgs: degree supervisor
dnc: dancer
dnr: donor
drt: director
dst: distributor
dte: dedicatee
edt: editor
egr: engraver
fmd: film director
fmo: former owner
fmp: film producer
his: host institution
hnr: honoree
ill: illustrator
isb: issuing body
itr: instrumentalist
ive: interviewee
ivr: interviewer
lbt: librettist
ltg: lithographer
lyr: lyricist
mus: musician
nrt: narrator
orm: organizer
pbl: publisher
pht: photographer
prf: performer
prn: production company
pro: producer
prt: printer
rcp: addressee
scr: scribe
sng: singer
spk: speaker
spn: sponsor
ths: thesis advisor
trl: translator
voc: vocalist
win: writer of introduction
