# RDA content types (336), by code and by their English, German and French terms, to display.type.
txt: text
text: text
texte: text
tct: text
tactile text: text
cod: dataset
computer dataset: dataset
Computerdaten: dataset
données informatiques: dataset
cop: computer_file
computer program: computer_file
Computerprogramm: computer_file
programme informatique: computer_file
cri: map
cartographic image: map
kartografisches Bild: map
image cartographique: map
crd: map
cartographic dataset: map
kartografischer Datensatz: map
ntm: score
notated music: score
Noten: score
musique notée: score
prm: audio
performed music: audio
aufgeführte Musik: audio
musique exécutée: audio
spw: audio
spoken word: audio
gesprochenes Wort: audio
parole énoncée: audio
snd: audio
sounds: audio
Geräusche: audio
sons: audio
sti: image
still image: image
unbewegtes Bild: image
image fixe: image
tdi: video
two-dimensional moving image: video
zweidimensionales bewegtes Bild: video
image animée bidimensionnelle: video
tdm: video
three-dimensional moving image: video
