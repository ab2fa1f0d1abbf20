# The letters of the Library of Congress Classification to short captions, after its outline.
A: General works
AC: General works -- Collections
AE: General works -- Encyclopedias
AG: General works -- Reference works
AI: General works -- Indexes
AM: General works -- Museums
AN: General works -- Newspapers
AP: General works -- Periodicals
AS: General works -- Learned societies
AY: General works -- Yearbooks
AZ: General works -- History of scholarship
B: Philosophy, psychology and religion
BC: Philosophy, psychology and religion -- Logic
BD: Philosophy, psychology and religion -- Speculative philosophy
BF: Philosophy, psychology and religion -- Psychology
BH: Philosophy, psychology and religion -- Aesthetics
BJ: Philosophy, psychology and religion -- Ethics
BL: Philosophy, psychology and religion -- Religions and mythology
BM: Philosophy, psychology and religion -- Judaism
BP: Philosophy, psychology and religion -- Islam and other faiths
BQ: Philosophy, psychology and religion -- Buddhism
BR: Philosophy, psychology and religion -- Christianity
BS: Philosophy, psychology and religion -- The Bible
BT: Philosophy, psychology and religion -- Doctrinal theology
BV: Philosophy, psychology and religion -- Practical theology
BX: Philosophy, psychology and religion -- Christian denominations
C: Auxiliary sciences of history
CB: Auxiliary sciences of history -- History of civilization
CC: Auxiliary sciences of history -- Archaeology
CD: Auxiliary sciences of history -- Archives and diplomatics
CE: Auxiliary sciences of history -- Chronology
CJ: Auxiliary sciences of history -- Numismatics
CN: Auxiliary sciences of history -- Inscriptions
CR: Auxiliary sciences of history -- Heraldry
CS: Auxiliary sciences of history -- Genealogy
CT: Auxiliary sciences of history -- Biography
D: World history
DA: World history -- Great Britain
DAW: World history -- Central Europe
DB: World history -- Austria, Hungary and Czechoslovakia
DC: World history -- France
DD: World history -- Germany
DE: World history -- The Greco-Roman world
DF: World history -- Greece
DG: World history -- Italy
DH: World history -- Low Countries
DJ: World history -- Netherlands
DJK: World history -- Eastern Europe
DK: World history -- Russia and Poland
DL: World history -- Northern Europe
DP: World history -- Spain and Portugal
DQ: World history -- Switzerland
DR: World history -- Balkan Peninsula
DS: World history -- Asia
DT: World history -- Africa
DU: World history -- Oceania
DX: World history -- Romanies
E: History of the Americas
F: History of the Americas
G: Geography, anthropology and recreation
GA: Geography, anthropology and recreation -- Cartography
GB: Geography, anthropology and recreation -- Physical geography
GC: Geography, anthropology and recreation -- Oceanography
GE: Geography, anthropology and recreation -- Environmental sciences
GF: Geography, anthropology and recreation -- Human ecology
GN: Geography, anthropology and recreation -- Anthropology
GR: Geography, anthropology and recreation -- Folklore
GT: Geography, anthropology and recreation -- Manners and customs
GV: Geography, anthropology and recreation -- Recreation
H: Social sciences
HA: Social sciences -- Statistics
HB: Social sciences -- Economic theory and demography
HC: Social sciences -- Economic history
HD: Social sciences -- Industries, land use and labor
HE: Social sciences -- Transportation and communications
HF: Social sciences -- Commerce
HG: Social sciences -- Finance
HJ: Social sciences -- Public finance
HM: Social sciences -- Sociology
HN: Social sciences -- Social history
HQ: Social sciences -- Family, marriage and gender
HS: Social sciences -- Societies
HT: Social sciences -- Communities and classes
HV: Social sciences -- Social welfare and criminology
HX: Social sciences -- Socialism and anarchism
J: Political science
JA: Political science -- General
JC: Political science -- Political theory
JF: Political science -- Political institutions
JK: Political science -- United States
JL: Political science -- Canada and Latin America
JN: Political science -- Europe
JQ: Political science -- Asia, Africa and the Pacific
JS: Political science -- Local government
JV: Political science -- Colonies and migration
JX: Political science -- International law
JZ: Political science -- International relations
K: Law
KB: Law -- Religious law
KD: Law -- United Kingdom and Ireland
KDZ: Law -- North America
KE: Law -- Canada
KF: Law -- United States
KG: Law -- Latin America
KH: Law -- South America
KJ: Law -- Europe
KK: Law -- Europe
KZ: Law -- Law of nations
L: Education
LA: Education -- History of education
LB: Education -- Theory and practice
LC: Education -- Special aspects
LD: Education -- Institutions in the United States
LT: Education -- Textbooks
M: Music
ML: Music -- Literature on music
MT: Music -- Instruction and study
N: Fine arts
NA: Fine arts -- Architecture
NB: Fine arts -- Sculpture
NC: Fine arts -- Drawing and design
ND: Fine arts -- Painting
NE: Fine arts -- Print media
NK: Fine arts -- Decorative arts
NX: Fine arts -- Arts in general
P: Language and literature
PA: Language and literature -- Greek and Latin
PB: Language and literature -- Modern and Celtic languages
PC: Language and literature -- Romance languages
PD: Language and literature -- Germanic languages
PE: Language and literature -- English language
PF: Language and literature -- West Germanic languages
PG: Language and literature -- Slavic and Baltic
PH: Language and literature -- Uralic and Basque
PJ: Language and literature -- Semitic and Near Eastern
PK: Language and literature -- Indo-Iranian
PL: Language and literature -- East Asian, African and Oceanic
PM: Language and literature -- Indigenous American and artificial languages
PN: Language and literature -- General literature
PQ: Language and literature -- Romance literatures
PR: Language and literature -- English literature
PS: Language and literature -- American literature
PT: Language and literature -- Germanic literatures
PZ: Language and literature -- Fiction and children's literature
Q: Science
QA: Science -- Mathematics
QB: Science -- Astronomy
QC: Science -- Physics
QD: Science -- Chemistry
QE: Science -- Geology
QH: Science -- Natural history and biology
QK: Science -- Botany
QL: Science -- Zoology
QM: Science -- Human anatomy
QP: Science -- Physiology
QR: Science -- Microbiology
R: Medicine
RA: Medicine -- Public health
RB: Medicine -- Pathology
RC: Medicine -- Internal medicine
RD: Medicine -- Surgery
RE: Medicine -- Ophthalmology
RF: Medicine -- Otorhinolaryngology
RG: Medicine -- Gynecology and obstetrics
RJ: Medicine -- Pediatrics
RK: Medicine -- Dentistry
RL: Medicine -- Dermatology
RM: Medicine -- Therapeutics and pharmacology
RS: Medicine -- Pharmacy
RT: Medicine -- Nursing
RX: Medicine -- Homeopathy
RZ: Medicine -- Other systems of medicine
S: Agriculture
SB: Agriculture -- Plant culture
SD: Agriculture -- Forestry
SF: Agriculture -- Animal culture
SH: Agriculture -- Aquaculture and fisheries
SK: Agriculture -- Hunting
T: Technology
TA: Technology -- Civil engineering
TC: Technology -- Hydraulic engineering
TD: Technology -- Environmental technology
TE: Technology -- Roads
TF: Technology -- Railroads
TG: Technology -- Bridges
TH: Technology -- Building construction
TJ: Technology -- Mechanical engineering
TK: Technology -- Electrical engineering
TL: Technology -- Motor vehicles and aeronautics
TN: Technology -- Mining and metallurgy
TP: Technology -- Chemical technology
TR: Technology -- Photography
TS: Technology -- Manufactures
TT: Technology -- Handicrafts
TX: Technology -- Home economics
U: Military science
UA: Military science -- Armies
UB: Military science -- Military administration
UC: Military science -- Maintenance and transportation
UD: Military science -- Infantry
UE: Military science -- Cavalry and armor
UF: Military science -- Artillery
UG: Military science -- Military engineering and air forces
UH: Military science -- Other services
V: Naval science
VA: Naval science -- Navies
VB: Naval science -- Naval administration
VC: Naval science -- Naval maintenance
VE: Naval science -- Marines
VK: Naval science -- Navigation
VM: Naval science -- Shipbuilding
Z: Bibliography and library science
ZA: Bibliography and library science -- Information resources
