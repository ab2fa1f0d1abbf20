# RDA carrier types (338), by code and by their English, German and French terms, to their kind.
cr: online
online resource: online
Online-Ressource: online
ressource en ligne: online
ha: microform
aperture card: microform
hb: microform
microfilm cartridge: microform
hc: microform
microfilm cassette: microform
hd: microform
microfilm reel: microform
Mikrofilmspule: microform
bobine de microfilm: microform
he: microform
microfiche: microform
Mikrofiche: microform
hf: microform
microfiche cassette: microform
hg: microform
microopaque: microform
hh: microform
microfilm slip: microform
hj: microform
microfilm roll: microform
Mikrofilmrolle: microform
hz: microform
sd: audio
audio disc: audio
Audiodisk: audio
disque audio: audio
ss: audio
audiocassette: audio
Audiokassette: audio
cassette audio: audio
st: audio
audiotape reel: audio
vd: video
videodisc: video
Videodisk: video
vidéodisque: video
vf: video
videocassette: video
Videokassette: video
vidéocassette: video
mr: video
film reel: video
