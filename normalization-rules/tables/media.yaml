# Folded words of a physical description, to the medium that dedup tells apart.
blu ray: Blu-ray
bluray: Blu-ray
dvd: DVD
vhs: VHS
videocassette: VHS
videokassette: VHS
cd: CD
compact dis: CD
audiocassette: cassette
sound cassette: cassette
tonkassette: cassette
schallplatte: LP
lp: LP
vocal score: vocal score
klavierauszug: vocal score
score: score
partitur: score
partition: score
parts: parts
stimme: parts
