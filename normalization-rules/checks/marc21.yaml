# yaml-language-server: $schema=../../schemas/checks.json
# What MARC 21 allows, for `bibpipe inspect` and a pipe's `checks`. # is a blank, and a-d is abcd.
# Fields and codes that were once valid are accepted, as old records rightly keep them.

# MARC 21 leaves these to local use, and OCLC and library systems fill them.
local_fields: [9XX, X9X, XX9]
local_indicators: "9"
# $9 is local too, and each update of MARC 21 allows the others in more fields.
subfields_anywhere: "01789"

bibliographic:
  required: ["008", "245"]
  at_most_one: [1XX]
  positions:
    LDR:
      # The capitals in 17 are OCLC's encoding levels.
      codes: {"05": acdnp, "06": a-km-prt, "07": a-dimps, "08": "#a", "09": "#a", "10-11": "2", "17": "#uz0-8EI-M", "18": "#acinpru", "19": "#abcr2", "20": "4", "21": "5", "22-23": "0"}
    "005": &changed
      length: 16
      codes: {"00-13": "0-9", "14": ".", "15": "0-9"}
    "006":
      length: 18
      codes: {"00": ac-gijkmoprst}
    "007":
      codes: {"00": acdfghkmoq-tvz}
    007 map:
      when: {"00": a}
      length: 8
      codes: {"01": "a-km-z|", "03": "abc|", "04": "a-gijlnp-z|", "05": "fnuz|", "06": "a-duz|", "07": "abmnu|"}
    007 electronic resource:
      when: {"00": c}
      length: [6, 14]
      codes: {"01": "a-fhjkmorsuz|", "03": "abcghmnuz|", "04": "aegijnouvz|", "05": "#au|", "09": "amu|", "10": "anpu|", "11": "a-dmnu|", "12": "abdmu|", "13": "anpru|"}
    007 globe:
      when: {"00": d}
      length: 6
      codes: {"01": "a-euz|", "03": "abc|", "04": "a-gilnpuvwz|", "05": "fnuz|"}
    007 tactile material:
      when: {"00": f}
      length: 10
      codes: {"01": "a-duz|", "03-04": "#a-emnuz|", "05": "abmnuz|", "06-08": "#a-lnuz|", "09": "abnuz|"}
    007 projected graphic:
      when: {"00": g}
      length: 9
      codes: {"01": "#cdfnostuz|", "03": "abchmnuz|", "04": "#dejkmnouz|", "05": "#abu|", "06": "#a-iuz|", "07": "a-gjks-z|", "08": "#cdehjkmuz|"}
    007 microform:
      when: {"00": h}
      length: 13
      codes: {"01": "a-hjuz|", "03": "abmu|", "04": "adfghlmopuz|", "05": "a-euv|", "09": "bcmuz|", "10": "abcmnuz|", "11": "abcmu|", "12": "a-dimnprtuz|"}
    007 nonprojected graphic:
      when: {"00": k}
      length: 6
      codes: {"01": "ac-ln-suvz|", "03": "abchmuz|", "04": "a-il-wz|", "05": "#a-il-wz|"}
    007 motion picture:
      when: {"00": m}
      length: [8, 23]
      codes: {"01": "cforuz|", "03": "bchmnuz|", "04": "a-fnuz|", "05": "#abu|", "06": "#a-iuz|", "07": "a-guz|", "08": "kmnqsuz|", "09": "a-hnz|", "10": "abnuz|", "11": "deoruz|", "12": "acdimnprtuz|", "13": "a-np-vz|", "14": "a-dnuz|", "15": "a-hklm|", "16": "cinu|"}
    007 kit:
      when: {"00": o}
      length: 2
      codes: {"01": "u|"}
    007 notated music:
      when: {"00": q}
      length: 2
      codes: {"01": "u|"}
    007 remote-sensing image:
      when: {"00": r}
      length: 11
      codes: {"01": "#u|", "03": "abcnuz|", "04": "abcnu|", "05": "nu0-9|", "06": "a-inuz|", "07": "abcmnuz|", "08": "abuz|"}
    007 sound recording:
      when: {"00": s}
      length: [13, 14]
      codes: {"01": "b-giq-uwz|", "03": "a-fhik-pruz|", "04": "afgjkmoqsuz|", "05": "mnsuz|", "06": "a-gjnosuz|", "07": "abcl-puz|", "08": "a-fnuz|", "09": "abdimnr-uz|", "10": "abcgilmnprsuwz|", "11": "hlnu|", "12": "a-hnuz|", "13": "abdeuz|"}
    007 text:
      when: {"00": t}
      length: 2
      codes: {"01": "a-duz|"}
    007 videorecording:
      when: {"00": v}
      length: 9
      codes: {"01": "#cdfnruz|", "03": "abcmnuz|", "04": "#a-km-qsuvz|", "05": "#abu|", "06": "#a-iuz|", "07": "am-ruz|", "08": "kmnqsuz|"}
    007 unspecified:
      when: {"00": z}
      length: 2
      codes: {"01": "muz|"}
    "008":
      length: 40
      codes: {"00-05": "0-9", "06": "b-eikmnp-u|", "07-14": "#u0-9|", "15-16": "a-z|", "17": "#a-z|", "38": "#dorsux|", "39": "#a-dlnoru|"}
      tables: {"35-37": languages}
    008 books:
      when: {LDR/06: at, LDR/07: acdm}
      in_006: at
      codes: {"18-21": "#a-mop|", "22": "#a-gjuv|", "23": "#a-df-ioqrsz|", "24-27": "#a-z2-6|", "28": "#acfil-osuz|", "29": "01|", "30": "01|", "31": "01|", "33": "#c-fhijmpsu01|", "34": "#a-d|"}
    008 continuing resources:
      when: {LDR/06: a, LDR/07: bis}
      in_006: s
      codes: {"18": "#a-kmqstuwz|", "19": "#nrux|", "21": "#adg-jlmnprstw|", "22": "#a-foqrs|", "23": "#a-df-ioqrsz|", "24": "#a-wyz2-6|", "25-27": "#a-wyz2-6|", "28": "#acfil-osuz|", "29": "01|", "33": "#a-luz|", "34": "012|"}
    008 computer files:
      when: {LDR/06: m}
      in_006: m
      codes: {"22": "#a-gj|", "23": "#oq|", "26": "a-jmuz|", "28": "#acfilmosuz|"}
    008 maps:
      when: {LDR/06: ef}
      in_006: ef
      codes: {"18-21": "#a-kmz|", "25": "a-guz|", "28": "#acfilmosuz|", "29": "#a-dfoqrs|", "31": "01|", "33-34": "#a-hj-rz|"}
    008 music:
      when: {LDR/06: cdij}
      in_006: cdij
      codes: {"18-19": "a-z|", "20": "a-eg-npuz|", "21": "#adefnu|", "22": "#a-gjuv|", "23": "#a-df-ioqrsxz|", "24-29": "#a-lnrsz|", "30-31": "#a-prstz|", "33": "#abcnu|"}
    008 visual materials:
      when: {LDR/06: gkor}
      in_006: gkor
      codes: {"18-20": "n0-9|-", "22": "#a-hjkmp-t|", "28": "#acfil-osuz|", "29": "#a-dfoqrs|", "33": "a-gik-tvwz|", "34": "#aclnuz|"}
    008 mixed materials:
      when: {LDR/06: p}
      in_006: p
      codes: {"23": "#a-df-jo-tz|"}
  fields:
    "001": {name: Control number, repeats: no}
    "003": {name: Control number identifier, repeats: no}
    "005": {name: Date and time of latest transaction, repeats: no}
    "006": {name: Additional material characteristics}
    "007": {name: Physical description}
    "008": {name: Fixed-length data elements, repeats: no}
    "010": {name: LC control number, repeats: no, ind1: "#", ind2: "#", once: a, many: bz, numbers: {a: lccn}}
    "011": {name: Linking LC control number (obsolete)}
    "012": {name: CONSER processing information}
    "013": {name: Patent control information, ind1: "#", ind2: "#", once: abc6, many: def}
    "015": {name: National bibliography number, ind1: "#", ind2: "#", once: "26", many: aqz}
    "016": {name: National bibliographic agency control number, ind1: "#7", ind2: "#", once: a2, many: z}
    "017": {name: Copyright or legal deposit number, ind1: "#", ind2: "#8", once: bdi26, many: az}
    "018": {name: Copyright article-fee code, repeats: no, ind1: "#", ind2: "#", once: a6}
    "020": {name: ISBN, ind1: "#", ind2: "#", once: ac6, many: bqz, numbers: {a: isbn}}
    "022": {name: ISSN, ind1: "#01", ind2: "#", once: al26, many: bcmyz, numbers: {a: issn, l: issn}}
    "023": {name: Cluster ISSN, ind1: "01", ind2: "#", once: a26, many: yz, numbers: {a: issn}}
    "024": {name: Other standard identifier, ind1: "0-478", ind2: "#01", once: acd26, many: bqz, numbers: {a: by_indicator}}
    "025": {name: Overseas acquisition number, ind1: "#", ind2: "#", many: a}
    "026": {name: Fingerprint identifier, ind1: "#", ind2: "#", once: abce26, many: d5}
    "027": {name: Standard technical report number, ind1: "#", ind2: "#", once: a6, many: qz}
    "028": {name: Publisher or distributor number, ind1: "0-6", ind2: "0-3", once: ab6, many: q}
    "030": {name: CODEN, ind1: "#", ind2: "#", once: a6, many: z}
    "031": {name: Musical incipits information, ind1: "#", ind2: "#", once: abcegm-pr26, many: dqstuyz}
    "032": {name: Postal registration number, ind1: "#", ind2: "#", once: ab6}
    "033": {name: Date/time and place of an event, ind1: "#012", ind2: "#012", once: "36", many: abcp2}
    "034": {name: Coded cartographic mathematical data, ind1: "#0-3", ind2: "#01", once: ad-gjkmnprxyz236, many: bchst}
    "035": {name: System control number, ind1: "#", ind2: "#", once: a6, many: z}
    "036": {name: Original study number for computer data files, ind1: "#", ind2: "#", once: ab6}
    "037": {name: Source of acquisition, ind1: "#23", ind2: "#", once: ab36, many: cfgn5}
    "038": {name: Record content licensor, repeats: no, ind1: "#", ind2: "#", once: a6}
    "040": {name: Cataloging source, repeats: no, ind1: "#", ind2: "#", once: abc6, many: de}
    "041": {name: Language code, ind1: "#01", ind2: "#7", once: "236", many: a-kmnpqrt}
    "042": {name: Authentication code, repeats: no, ind1: "#", ind2: "#", many: a}
    "043": {name: Geographic area code, ind1: "#", ind2: "#", once: "6", many: abc2}
    "044": {name: Country of publishing/producing entity code, repeats: no, ind1: "#", ind2: "#", once: "6", many: abc2}
    "045": {name: Time period of content, repeats: no, ind1: "#012", ind2: "#", once: "6", many: abc}
    "046": {name: Special coded dates, ind1: "#123", ind2: "#", once: a-ej-p236, many: xz}
    "047": {name: Form of musical composition code, ind1: "#", ind2: "#7", once: "2", many: a}
    "048": {name: Number of musical instruments or voices codes, ind1: "#", ind2: "#7", once: "2", many: ab}
    "050": {name: LC call number, ind1: "#01", ind2: "#0-4", once: b36, many: ad}
    "051": {name: "LC copy, issue or offprint statement", ind1: "#", ind2: "#0-3", once: abc}
    "052": {name: Geographic classification, ind1: "#017", ind2: "#", once: a26, many: bcd}
    "055": {name: Classification numbers assigned in Canada, ind1: "#01", ind2: "0-9", once: ab26}
    "060": {name: NLM call number, ind1: "#01", ind2: "#0-4", once: b, many: a}
    "061": {name: NLM copy statement, ind1: "#0-3", ind2: "#", once: bc, many: a}
    "066": {name: Character sets present, repeats: no, ind1: "#", ind2: "#", once: ab, many: c}
    "070": {name: NAL call number, ind1: "#01", ind2: "#0-3", once: b, many: a}
    "071": {name: NAL copy statement, ind1: "#0-3", ind2: "#", once: b, many: ac}
    "072": {name: Subject category code, ind1: "#", ind2: "#07", once: a26, many: x}
    "074": {name: GPO item number, ind1: "#", ind2: "#", once: a, many: z}
    "080": {name: UDC number, ind1: "#01", ind2: "#", once: ab26, many: x}
    "082": {name: Dewey number, ind1: "#0127", ind2: "#04", once: bmq26, many: a}
    "083": {name: Additional Dewey number, ind1: "017", ind2: "#", once: mq26, many: acyz}
    "084": {name: Other classification number, ind1: "#", ind2: "#", once: bq26, many: a}
    "085": {name: Synthesized classification number components, ind1: "#", ind2: "#", once: "6", many: abcfr-wyz}
    "086": {name: Government document classification number, ind1: "#01", ind2: "#0-5", once: a26, many: z}
    "088": {name: Report number, ind1: "#", ind2: "#", once: a6, many: z}
    "100": {name: "Main entry, personal name", repeats: no, ind1: "0-3", ind2: "#01", once: abdflqtu26, many: cegjknp4}
    "110": {name: "Main entry, corporate name", repeats: no, ind1: "012", ind2: "#01", once: afltu26, many: b-egknp4}
    "111": {name: "Main entry, meeting name", repeats: no, ind1: "012", ind2: "#01", once: aflqtu26, many: cdegjknp4}
    "130": {name: "Main entry, uniform title", repeats: no, ind1: "#0-9", ind2: "#01", once: afhlort26, many: dgkmnps}
    "210": {name: Abbreviated title, ind1: "#01", ind2: "#0", once: ab6, many: "2"}
    "211": {name: Acronym or shortened title (obsolete)}
    "212": {name: Variant access title (obsolete)}
    "214": {name: Augmented title (obsolete)}
    "222": {name: Key title, ind1: "#0-3", ind2: "#0-9", once: ab6}
    "240": {name: Uniform title, repeats: no, ind1: "0-3", ind2: "0-9", once: afhlor26, many: dgkmnps}
    "241": {name: Romanized title (obsolete)}
    "242": {name: Translation of title by cataloging agency, ind1: "01", ind2: "0-9", once: abchy6, many: degnp}
    "243": {name: Collective uniform title, repeats: no, ind1: "0-3", ind2: "0-9", once: afhlor6, many: dgkmnps}
    "245": {name: Title statement, repeats: no, ind1: "01", ind2: "0-9", once: abcfgh6, many: deknpsz}
    "246": {name: Varying form of title, ind1: "0-3", ind2: "#0-8", once: abfhi56, many: cdegnp}
    "247": {name: Former title, ind1: "01", ind2: "01", once: abfhx6, many: cdegnp}
    "250": {name: Edition statement, ind1: "#", ind2: "#", once: ab36}
    "251": {name: Version information, ind1: "#", ind2: "#", once: "236", many: a}
    "254": {name: Musical presentation statement, repeats: no, ind1: "#", ind2: "#", once: a6}
    "255": {name: Cartographic mathematical data, ind1: "#", ind2: "#", once: a-g6}
    "256": {name: Computer file characteristics, repeats: no, ind1: "#", ind2: "#", once: a6}
    "257": {name: Country of producing entity, ind1: "#", ind2: "#", once: "26", many: a}
    "258": {name: Philatelic issue data, ind1: "#", ind2: "#", once: ab6}
    "260": {name: Imprint, ind1: "#0-3", ind2: "#01", once: "36", many: a-gkl}
    "261": {name: Imprint statement for films (obsolete)}
    "262": {name: Imprint statement for sound recordings (obsolete)}
    "263": {name: Projected publication date, repeats: no, ind1: "#", ind2: "#", once: a6}
    "264": {name: "Production, publication, distribution or copyright", ind1: "#23", ind2: "0-4", once: "36", many: abc}
    "265": {name: Source for acquisition (obsolete)}
    "270": {name: Address, ind1: "#12", ind2: "#07", once: b-i6, many: aj-npqrz4}
    "300": {name: Physical description, ind1: "#", ind2: "#", once: be36, many: acdfgmn}
    "301": {name: Physical description for films (obsolete)}
    "302": {name: Page count (obsolete)}
    "303": {name: Unit count (obsolete)}
    "304": {name: Linear footage (obsolete)}
    "305": {name: Physical description for sound recordings (obsolete)}
    "306": {name: Playing time, repeats: no, ind1: "#", ind2: "#", once: "6", many: a}
    "307": {name: "Hours, etc", ind1: "#8", ind2: "#", once: ab6}
    "308": {name: Physical description for archival films (obsolete)}
    "310": {name: Current publication frequency, ind1: "#", ind2: "#", once: ab26}
    "315": {name: Frequency (obsolete)}
    "321": {name: Former publication frequency, ind1: "#", ind2: "#", once: ab26}
    "334": {name: Mode of issuance, ind1: "#", ind2: "#", once: ab26}
    "335": {name: Extension plan, ind1: "#", ind2: "#", once: ab236}
    "336": {name: Content type, ind1: "#", ind2: "#", once: "236", many: ab}
    "337": {name: Media type, ind1: "#", ind2: "#", once: "236", many: ab}
    "338": {name: Carrier type, ind1: "#", ind2: "#", once: "236", many: ab}
    "340": {name: Physical medium, ind1: "#", ind2: "#", once: "236", many: a-q}
    "341": {name: Accessibility content, ind1: "#01", ind2: "#", once: a236, many: b-e}
    "342": {name: Geospatial reference data, ind1: "01", ind2: "0-8", once: a-dg-w26, many: ef}
    "343": {name: Planar coordinate data, ind1: "#", ind2: "#", once: a-i6}
    "344": {name: Sound characteristics, ind1: "#", ind2: "#", once: "236", many: a-j}
    "345": {name: Moving image characteristics, ind1: "#", ind2: "#", once: "236", many: a-d}
    "346": {name: Video characteristics, ind1: "#", ind2: "#", once: "236", many: ab}
    "347": {name: Digital file characteristics, ind1: "#", ind2: "#", once: "236", many: a-f}
    "348": {name: Format of notated music, ind1: "#", ind2: "#", once: "236", many: a-d}
    "350": {name: Price (obsolete)}
    "351": {name: Organization and arrangement of materials, ind1: "#", ind2: "#", once: c36, many: ab}
    "352": {name: Digital graphic representation, ind1: "#", ind2: "#", once: ad-giq6, many: bc}
    "353": {name: Supplementary content characteristics, ind1: "#", ind2: "#", once: "236", many: ab}
    "355": {name: Security classification control, ind1: "0-58", ind2: "#", once: ad-h6, many: bcj}
    "357": {name: Originator dissemination control, repeats: no, ind1: "#", ind2: "#", once: a6, many: bcg}
    "361": {name: Structured ownership and custodial history, ind1: "#01", ind2: "#", once: aklsy356, many: fouxz}
    "362": {name: Dates of publication and/or sequential designation, ind1: "01", ind2: "#", once: az6}
    "363": {name: Normalized date and sequential designation, ind1: "#01", ind2: "#01", once: a-muv6, many: xz}
    "365": {name: Trade price, ind1: "#", ind2: "#", once: a-km26}
    "366": {name: Trade availability information, ind1: "#", ind2: "#", once: a-gjkm26}
    "370": {name: Associated place, ind1: "#", ind2: "#", once: st236, many: cfgiuv4}
    "377": {name: Associated language, ind1: "#", ind2: "#7", once: "236", many: al}
    "380": {name: Form of work, ind1: "#", ind2: "#", once: "236", many: a}
    "381": {name: Other characteristics of work or expression, ind1: "#", ind2: "#", once: "236", many: auv}
    "382": {name: Medium of performance, ind1: "#0-3", ind2: "#01", once: rst236, many: abdenpv}
    "383": {name: Numeric designation of musical work, ind1: "#", ind2: "#", once: de236, many: abc}
    "384": {name: Key, ind1: "#012", ind2: "#", once: a36}
    "385": {name: Audience characteristics, ind1: "#", ind2: "#", once: mn236, many: ab}
    "386": {name: Creator/contributor characteristics, ind1: "#", ind2: "#", once: mn236, many: abi4}
    "387": {name: Representative expression characteristics, ind1: "#", ind2: "#", once: "236", many: a-m}
    "388": {name: Time period of creation, ind1: "#12", ind2: "#", once: "236", many: a}
    "400": {name: "Series, personal name (obsolete)", ind1: "0-3", ind2: "01", once: abdfgltuvx6, many: ceknp4}
    "410": {name: "Series, corporate name (obsolete)", ind1: "012", ind2: "01", once: acfgltuvx6, many: bdeknp4}
    "411": {name: "Series, meeting name (obsolete)", ind1: "012", ind2: "019", once: acdfglqtuvx6, many: eknp4}
    "440": {name: Series statement and added entry (obsolete), ind1: "#", ind2: "0-9", once: avx6, many: hnpw, numbers: {x: issn}}
    "490": {name: Series statement, ind1: "01", ind2: "#", once: l36, many: avxyz, numbers: {x: issn}}
    "500": {name: General note, ind1: "#", ind2: "#", once: a356, many: lxz}
    "501": {name: With note, ind1: "#", ind2: "#", once: a56}
    "502": {name: Dissertation note, ind1: "#", ind2: "#", once: a-d6, many: go}
    "503": {name: Bibliographic history note (obsolete)}
    "504": {name: "Bibliography, etc note", ind1: "#", ind2: "#", once: ab6}
    "505": {name: Formatted contents note, ind1: "#0128", ind2: "#0", once: a6, many: grtu}
    "506": {name: Restrictions on access note, ind1: "#01", ind2: "#", once: aq2356, many: b-gu}
    "507": {name: Scale note for graphic material, ind1: "#", ind2: "#", once: ab6}
    "508": {name: Creation/production credits note, ind1: "#", ind2: "#", once: a6}
    "510": {name: Citation/references note, ind1: "#0-4", ind2: "#", once: abcx36, many: u}
    "511": {name: Participant or performer note, ind1: "#0-3", ind2: "#", once: a6}
    "512": {name: Earlier or later volumes note (obsolete)}
    "513": {name: Type of report and period covered note, ind1: "#", ind2: "#", once: ab6}
    "514": {name: Data quality note, ind1: "#", ind2: "#", once: adefim6, many: bcghjkuz}
    "515": {name: Numbering peculiarities note, ind1: "#", ind2: "#", once: a6, many: z}
    "516": {name: Type of computer file or data note, ind1: "#8", ind2: "#", once: a6}
    "517": {name: Categories of films note (obsolete)}
    "518": {name: Date/time and place of an event note, ind1: "#", ind2: "#", once: a36, many: dop2}
    "520": {name: "Summary, etc", ind1: "#0-48", ind2: "#", once: abc236, many: uz}
    "521": {name: Target audience note, ind1: "#0-48", ind2: "#", once: b36, many: a}
    "522": {name: Geographic coverage note, ind1: "#8", ind2: "#", once: a6}
    "523": {name: Time period of content note (obsolete)}
    "524": {name: Preferred citation of described materials note, ind1: "#8", ind2: "#", once: a236}
    "525": {name: Supplement note, ind1: "#", ind2: "#", once: a6, many: z}
    "526": {name: Study program information note, ind1: "08", ind2: "#", once: a-di56, many: xz}
    "527": {name: Censorship note (obsolete)}
    "530": {name: Additional physical form available note, ind1: "#", ind2: "#", once: a-d36, many: uz}
    "532": {name: Accessibility note, ind1: "0128", ind2: "#", once: a36, many: z}
    "533": {name: Reproduction note, ind1: "#", ind2: "#", once: ade3567, many: bcfmny}
    "534": {name: Original version note, ind1: "#", ind2: "#", once: abcelmpt36, many: fknoxz}
    "535": {name: Location of originals/duplicates note, ind1: "#0-3", ind2: "#", once: ag36, many: bcd}
    "536": {name: Funding information note, ind1: "#", ind2: "#", once: a6, many: b-h}
    "537": {name: Source of data note (obsolete)}
    "538": {name: System details note, ind1: "#", ind2: "#", once: ai36, many: u5}
    "540": {name: Terms governing use and reproduction note, ind1: "#", ind2: "#", once: a-dq2356, many: fgu}
    "541": {name: Immediate source of acquisition note, ind1: "#01", ind2: "#", once: a-fh356, many: "no"}
    "542": {name: Information relating to copyright status, ind1: "#01", ind2: "#", once: abcgijlmoqrs36, many: defhknpu}
    "543": {name: Solicitation information note (obsolete)}
    "544": {name: Location of other archival materials note, ind1: "#01", ind2: "#", once: "36", many: a-en}
    "545": {name: Biographical or historical data, ind1: "#01", ind2: "#", once: ab6, many: u}
    "546": {name: Language note, ind1: "#", ind2: "#", once: a36, many: bz}
    "547": {name: Former title complexity note, ind1: "#", ind2: "#", once: a6, many: z}
    "550": {name: Issuing body note, ind1: "#01", ind2: "#", once: a6, many: z}
    "552": {name: Entity and attribute information note, ind1: "#", ind2: "#", once: a-dg-n6, many: efopuz}
    "555": {name: Cumulative index/finding aids note, ind1: "#08", ind2: "#", once: acd36, many: bu}
    "556": {name: Information about documentation note, ind1: "#8", ind2: "#", once: a6, many: z}
    "561": {name: Ownership and custodial history, ind1: "#01", ind2: "#", once: a356, many: bu}
    "562": {name: Copy and version identification note, ind1: "#", ind2: "#", once: "356", many: a-e}
    "563": {name: Binding information, ind1: "#", ind2: "#", once: a356, many: u}
    "565": {name: Case file characteristics note, ind1: "#08", ind2: "#", once: a36, many: b-e}
    "567": {name: Methodology note, ind1: "#8", ind2: "#", once: a26, many: b}
    "570": {name: Editor note (obsolete)}
    "580": {name: Linking entry complexity note, ind1: "#", ind2: "#", once: a56, many: z}
    "581": {name: Publications about described materials note, ind1: "#8", ind2: "#", once: a36, many: z}
    "582": {name: Related computer files note (obsolete)}
    "583": {name: Action note, ind1: "#01", ind2: "#", once: a2356, many: b-fh-lnouxz}
    "584": {name: Accumulation and frequency of use note, ind1: "#", ind2: "#", once: "356", many: ab}
    "585": {name: Exhibitions note, ind1: "#", ind2: "#", once: a356}
    "586": {name: Awards note, ind1: "#8", ind2: "#", once: a36}
    "588": {name: Source of description note, ind1: "#01", ind2: "#", once: a356}
    "600": {name: "Subject, personal name", ind1: "0-3", ind2: "0-7", once: abdfhloqrtu236, many: cegjkmnpsvxyz4}
    "610": {name: "Subject, corporate name", ind1: "012", ind2: "0-7", once: afhlortu236, many: b-egkmnpsvxyz4}
    "611": {name: "Subject, meeting name", ind1: "012", ind2: "0-7", once: afhlqtu236, many: cdegjknpsvxyz4}
    "630": {name: "Subject, uniform title", ind1: "#0-9", ind2: "0-7", once: afhlort236, many: degkmnpsvxyz4}
    "647": {name: "Subject, named event", ind1: "#", ind2: "0-7", once: ad236, many: cegvxyz4}
    "648": {name: "Subject, chronological term", ind1: "#01", ind2: "0-7", once: a236, many: evxyz4}
    "650": {name: "Subject, topical term", ind1: "#012", ind2: "0-7", once: a-d236, many: egvxyz4}
    "651": {name: "Subject, geographic name", ind1: "#", ind2: "0-7", once: a236, many: begvxyz4}
    "652": {name: Reversed geographic subject (obsolete)}
    "653": {name: "Index term, uncontrolled", ind1: "#012", ind2: "#0-6", once: "56", many: a}
    "654": {name: "Subject, faceted topical terms", ind1: "#012", ind2: "#", once: "236", many: abcevyz4}
    "655": {name: "Index term, genre/form", ind1: "#0", ind2: "0-7", once: a2356, many: bcvxyz}
    "656": {name: "Index term, occupation", ind1: "#", ind2: "7", once: ak236, many: vxyz}
    "657": {name: "Index term, function", ind1: "#", ind2: "7", once: a236, many: vxyz}
    "658": {name: "Index term, curriculum objective", ind1: "#", ind2: "#", once: acd26, many: b}
    "662": {name: "Subject, hierarchical place name", ind1: "#", ind2: "#", once: bd26, many: ace-h4}
    "688": {name: "Subject, unspecified entity", ind1: "#", ind2: "#7", once: a236, many: eg4}
    "700": {name: "Added entry, personal name", ind1: "0-3", ind2: "#0-3", once: abdfhloqrtux2356, many: cegijkmnps4}
    "705": {name: Performer (obsolete)}
    "710": {name: "Added entry, corporate name", ind1: "012", ind2: "#0-3", once: afhlortux2356, many: b-egikmnps4}
    "711": {name: "Added entry, meeting name", ind1: "012", ind2: "#0-3", once: afhlqtux2356, many: cdegijknps4}
    "715": {name: Performing group (obsolete)}
    "720": {name: "Added entry, uncontrolled name", ind1: "#12", ind2: "#", once: a56, many: e4}
    "730": {name: "Added entry, uniform title", ind1: "#0-9", ind2: "#0-3", once: afhlortx2356, many: dgikmnps4}
    "740": {name: "Added entry, uncontrolled related/analytical title", ind1: "#0-9", ind2: "#0-3", once: ah56, many: np}
    "751": {name: "Added entry, geographic name", ind1: "#", ind2: "#", once: a236, many: eg4}
    "752": {name: "Added entry, hierarchical place name", ind1: "#", ind2: "#", once: bd26, many: ace-h4}
    "753": {name: System details access to computer files, ind1: "#", ind2: "#", once: abc26}
    "754": {name: "Added entry, taxonomic identification", ind1: "#", ind2: "#", once: "26", many: acdxz}
    "755": {name: Physical characteristics (obsolete)}
    "758": {name: Resource identifier, ind1: "#", ind2: "#", once: a2356, many: i4}
    "760": {name: Main series entry, ind1: "01", ind2: "#8", once: a-dhmstxy67, many: gilnow4, numbers: {x: issn}}
    "762": {name: Subseries entry, ind1: "01", ind2: "#8", once: a-dhmstxy67, many: gilnow4, numbers: {x: issn}}
    "765": {name: Original language entry, ind1: "01", ind2: "#8", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "767": {name: Translation entry, ind1: "01", ind2: "#8", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "770": {name: Supplement/special issue entry, ind1: "01", ind2: "#8", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "772": {name: Supplement parent entry, ind1: "01", ind2: "#018", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "773": {name: Host item entry, ind1: "01", ind2: "#8", once: abdhmpqstuxy3567, many: giklnorwz4, numbers: {x: issn}}
    "774": {name: Constituent unit entry, ind1: "01", ind2: "#08", once: a-dhmstuxy567, many: giklnorwz4, numbers: {x: issn}}
    "775": {name: Other edition entry, ind1: "01", ind2: "#0128", once: a-fhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "776": {name: Additional physical form entry, ind1: "01", ind2: "#8", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "777": {name: Issued with entry, ind1: "01", ind2: "#0128", once: a-dhmstxy67, many: giklnoruwz4, numbers: {x: issn}}
    "780": {name: Preceding entry, ind1: "01", ind2: "0-7", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "785": {name: Succeeding entry, ind1: "01", ind2: "0-8", once: a-dhmstuxy67, many: giklnorwz4, numbers: {x: issn}}
    "786": {name: Data source entry, ind1: "01", ind2: "#8", once: a-dhjmps-vxy67, many: giklnorwz4, numbers: {x: issn}}
    "787": {name: Other relationship entry, ind1: "01", ind2: "#8", once: a-dhmstuxy567, many: giklnorwz4, numbers: {x: issn}}
    "788": {name: Parallel description in another language of cataloging, ind1: "01", ind2: "#8", once: abdest56, many: ilnwx4}
    "800": {name: "Series added entry, personal name", ind1: "0-3", ind2: "#", once: abdfhloqrtuvx2367, many: cegijkmnpswy45, numbers: {x: issn}}
    "810": {name: "Series added entry, corporate name", ind1: "012", ind2: "#", once: afhlortuvx2367, many: b-egikmnpswy45, numbers: {x: issn}}
    "811": {name: "Series added entry, meeting name", ind1: "012", ind2: "#", once: afhlqtuvx2367, many: cdegijknpswy45, numbers: {x: issn}}
    "830": {name: "Series added entry, uniform title", ind1: "#", ind2: "0-9", once: afhlortvx2367, many: dgikmnpswy5, numbers: {x: issn}}
    "840": {name: Series title (obsolete)}
    "850": {name: Holding institution, ind1: "#01", ind2: "#", many: abde}
    "851": {name: Location (obsolete)}
    "856": {name: Electronic location and access, ind1: "#0-47", ind2: "#0-48", once: op2367, many: a-nq-z}
    "857": {name: Electronic archive location and access, ind1: "#147", ind2: "#0-48", once: bcdf2356, many: eghlmnq-uxyz}
    "870": {name: Variant personal name (obsolete)}
    "871": {name: Variant corporate name (obsolete)}
    "872": {name: Variant meeting name (obsolete)}
    "873": {name: Variant uniform title (obsolete)}
    "881": {name: Manifestation statements, ind1: "#", ind2: "#", once: "36", many: a-n}
    "882": {name: Replacement record information, repeats: no, ind1: "#", ind2: "#", once: "6", many: aiw}
    "883": {name: Metadata provenance, ind1: "#012", ind2: "#", once: acdqux, many: w}
    "884": {name: Description conversion information, ind1: "#", ind2: "#", once: agkq, many: u}
    "885": {name: Matching information, ind1: "#", ind2: "#", once: a-d25, many: wxz}
    "887": {name: Non-MARC information, ind1: "#", ind2: "#", once: a2}
    # An 880 is checked as the field that its $6 names.
    "880": {name: Alternate graphic representation, needs: "6"}
    "886": {name: Foreign MARC information, ind1: "012", ind2: "#"}
    # Holdings fields, which a bibliographic record may have too.
    "841": {name: Holdings coded data values}
    "842": {name: Textual physical form designator}
    "843": {name: Reproduction note}
    "844": {name: Name of unit}
    "845": {name: Terms governing use and reproduction}
    "852": {name: Location, ind1: "#0-8", ind2: "#012", once: ahjlnpqt236, many: b-gikmsuxz}
    "853": {name: Captions and pattern, ind1: "0-3", ind2: "#0-3"}
    "854": {name: Captions and pattern of supplements, ind1: "0-3", ind2: "#0-3"}
    "855": {name: Captions and pattern of indexes, ind1: "#", ind2: "#"}
    "863": {name: Enumeration and chronology, ind1: "#345", ind2: "#0-4"}
    "864": {name: Enumeration and chronology of supplements, ind1: "#345", ind2: "#0-4"}
    "865": {name: Enumeration and chronology of indexes, ind1: "#45", ind2: "#13"}
    "866": {name: Textual holdings, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "867": {name: Textual holdings of supplements, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "868": {name: Textual holdings of indexes, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "876": {name: Item}
    "877": {name: Item of a supplement}
    "878": {name: Item of an index}

authority:
  required: ["008", 1XX]
  at_most_one: [1XX]
  positions:
    LDR:
      codes: {"05": acdnosx, "09": "#a", "10-11": "2", "17": "no", "18": "#ciu", "20": "4", "21": "5", "22-23": "0"}
    "005": *changed
    "008":
      length: 40
      codes: {"00-05": "0-9", "06": "#din|", "07": "a-gn|", "08": "#bef|", "09": "a-g|", "10": "a-dnz|", "11": "a-dknrsvz|", "12": "abcnz|", "13": "abcn|", "14-16": "abc|", "17": "#a-en|", "28": "#acfilmosuz|", "29": "#abn|", "31": "ab|", "32": "abn|", "33": "a-dn|", "38": "#sx|", "39": "#a-duv|"}
  fields:
    "001": {name: Control number, repeats: no}
    "003": {name: Control number identifier, repeats: no}
    "005": {name: Date and time of latest transaction, repeats: no}
    "008": {name: Fixed-length data elements, repeats: no}
    "010": {name: LC control number, repeats: no, numbers: {a: lccn}}
    "014": {name: Link to bibliographic record}
    "016": {name: National bibliographic agency control number}
    "020": {name: ISBN, numbers: {a: isbn}}
    "022": {name: ISSN, numbers: {a: issn, l: issn}}
    "023": {name: Cluster ISSN, numbers: {a: issn}}
    "024": {name: Other standard identifier, numbers: {a: by_indicator}}
    "031": {name: Musical incipits}
    "034": {name: Coded cartographic mathematical data}
    "035": {name: System control number}
    "040": {name: Cataloging source, repeats: no}
    "042": {name: Authentication code, repeats: no}
    "043": {name: Geographic area code}
    "045": {name: Time period of heading, repeats: no}
    "046": {name: Special coded dates}
    "050": {name: LC call number}
    "052": {name: Geographic classification}
    "053": {name: LC classification number}
    "055": {name: Library and Archives Canada call number}
    "060": {name: NLM call number}
    "065": {name: Other classification number}
    "066": {name: Character sets present, repeats: no}
    "070": {name: NAL call number}
    "072": {name: Subject category code}
    "073": {name: Subdivision usage, repeats: no}
    "075": {name: Type of entity}
    "080": {name: UDC number}
    "082": {name: Dewey call number}
    "083": {name: Dewey classification number}
    "086": {name: Government document call number}
    "087": {name: Government document classification number}
    "100": {name: "Heading, personal name", repeats: no, ind1: "0-3", ind2: "#0-9", once: abdfhloqrt6, many: cegjkmnpsvxyz}
    "110": {name: "Heading, corporate name", repeats: no, ind1: "012", ind2: "#0-9", once: afhlort6, many: b-egkmnpsvxyz}
    "111": {name: "Heading, meeting name", repeats: no, ind1: "012", ind2: "#0-9", once: afhlqt6, many: b-egjknpsvxyz}
    "130": {name: "Heading, uniform title", repeats: no, ind1: "#", ind2: "0-9", once: afhlort6, many: dgkmnpsvxyz}
    "147": {name: "Heading, named event", repeats: no, ind1: "#", ind2: "#", once: ad6, many: cgvxyz}
    "148": {name: "Heading, chronological term", repeats: no, ind1: "#", ind2: "#", once: a6, many: vxyz}
    "150": {name: "Heading, topical term", repeats: no, ind1: "#", ind2: "#0-9", once: ab6, many: gvxyz}
    "151": {name: "Heading, geographic name", repeats: no, ind1: "#", ind2: "#0-9", once: ab6, many: gvxyz}
    "155": {name: "Heading, genre or form term", repeats: no, ind1: "#", ind2: "#", once: a6, many: vxyz}
    "162": {name: "Heading, medium of performance", repeats: no, ind1: "#", ind2: "#", once: a6}
    "180": {name: "Heading, general subdivision", repeats: no, ind1: "#", ind2: "#", once: "6", many: vxyz}
    "181": {name: "Heading, geographic subdivision", repeats: no, ind1: "#", ind2: "#", once: "6", many: vxyz}
    "182": {name: "Heading, chronological subdivision", repeats: no, ind1: "#", ind2: "#", once: "6", many: vxyz}
    "185": {name: "Heading, form subdivision", repeats: no, ind1: "#", ind2: "#", once: "6", many: vxyz}
    "260": {name: Complex see reference}
    "335": {name: Extension plan}
    "336": {name: Content type}
    "348": {name: Notated music characteristics}
    "360": {name: Complex see also reference}
    "361": {name: Structured ownership and custodial history}
    "368": {name: Other attributes of person or corporate body}
    "370": {name: Associated place}
    "371": {name: Address}
    "372": {name: Field of activity}
    "373": {name: Associated group}
    "374": {name: Occupation}
    "375": {name: Gender}
    "376": {name: Family information}
    "377": {name: Associated language}
    "378": {name: Fuller form of personal name, repeats: no}
    "380": {name: Form of work}
    "381": {name: Other characteristics of work or expression}
    "382": {name: Medium of performance}
    "383": {name: Numeric designation of musical work}
    "384": {name: Key}
    "385": {name: Audience characteristics}
    "386": {name: Creator or contributor characteristics}
    "387": {name: Representative expression characteristics}
    "388": {name: Time period of creation}
    "400": {name: "See from, personal name", ind1: "0-3", ind2: "#0-9", once: abdfhloqrtw6, many: cegijkmnpsvxyz45}
    "410": {name: "See from, corporate name", ind1: "012", ind2: "#0-9", once: afhlortw6, many: b-egikmnpsvxyz45}
    "411": {name: "See from, meeting name", ind1: "012", ind2: "#0-9", once: afhlqtw6, many: b-egijknpsvxyz45}
    "430": {name: "See from, uniform title", ind1: "#", ind2: "0-9", once: afhlortw6, many: dgikmnpsvxyz45}
    "447": {name: "See from, named event", ind1: "#", ind2: "#", once: adw6, many: cgivxyz45}
    "448": {name: "See from, chronological term", ind1: "#", ind2: "#", once: aw6, many: ivxyz45}
    "450": {name: "See from, topical term", ind1: "#", ind2: "#0-9", once: abw6, many: givxyz45}
    "451": {name: "See from, geographic name", ind1: "#", ind2: "#0-9", once: abw6, many: givxyz45}
    "455": {name: "See from, genre or form term", ind1: "#", ind2: "#", once: aw6, many: ivxyz45}
    "462": {name: "See from, medium of performance", ind1: "#", ind2: "#", once: aw6, many: i45}
    "480": {name: "See from, general subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "481": {name: "See from, geographic subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "482": {name: "See from, chronological subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "485": {name: "See from, form subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "500": {name: "See also from, personal name", ind1: "0-3", ind2: "#0-9", once: abdfhloqrtw6, many: cegijkmnpsvxyz45}
    "510": {name: "See also from, corporate name", ind1: "012", ind2: "#0-9", once: afhlortw6, many: b-egikmnpsvxyz45}
    "511": {name: "See also from, meeting name", ind1: "012", ind2: "#0-9", once: afhlqtw6, many: b-egijknpsvxyz45}
    "530": {name: "See also from, uniform title", ind1: "#", ind2: "0-9", once: afhlortw6, many: dgikmnpsvxyz45}
    "547": {name: "See also from, named event", ind1: "#", ind2: "#", once: adw6, many: cgivxyz45}
    "548": {name: "See also from, chronological term", ind1: "#", ind2: "#", once: aw6, many: ivxyz45}
    "550": {name: "See also from, topical term", ind1: "#", ind2: "#0-9", once: abw6, many: givxyz45}
    "551": {name: "See also from, geographic name", ind1: "#", ind2: "#0-9", once: abw6, many: givxyz45}
    "555": {name: "See also from, genre or form term", ind1: "#", ind2: "#", once: aw6, many: ivxyz45}
    "562": {name: "See also from, medium of performance", ind1: "#", ind2: "#", once: aw6, many: i45}
    "580": {name: "See also from, general subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "581": {name: "See also from, geographic subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "582": {name: "See also from, chronological subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "585": {name: "See also from, form subdivision", ind1: "#", ind2: "#", once: w6, many: ivxyz45}
    "640": {name: Series dates of publication}
    "641": {name: Series numbering peculiarities}
    "642": {name: Series numbering example}
    "643": {name: Series place and publisher}
    "644": {name: Series analysis practice}
    "645": {name: Series tracing practice}
    "646": {name: Series classification practice}
    "663": {name: Complex see also reference for a name, repeats: no}
    "664": {name: Complex see reference for a name, repeats: no}
    "665": {name: History reference, repeats: no}
    "666": {name: General explanatory reference, repeats: no}
    "667": {name: Nonpublic general note}
    "670": {name: Source data found}
    "672": {name: Title related to the entity}
    "673": {name: Title not related to the entity}
    "675": {name: Source data not found, repeats: no}
    "677": {name: Definition}
    "678": {name: Biographical or historical data}
    "680": {name: Public general note}
    "681": {name: Subject example tracing note}
    "682": {name: Deleted heading information, repeats: no}
    "688": {name: Application history note}
    "700": {name: "Linked heading, personal name", ind1: "0-3", ind2: "0-7", once: abdfhloqrtw26, many: cegijkmnpsvxyz45}
    "710": {name: "Linked heading, corporate name", ind1: "012", ind2: "0-7", once: afhlortw26, many: b-egikmnpsvxyz45}
    "711": {name: "Linked heading, meeting name", ind1: "012", ind2: "0-7", once: afhlqtw26, many: b-egijknpsvxyz45}
    "730": {name: "Linked heading, uniform title", ind1: "#", ind2: "0-7", once: afhlortw26, many: dgikmnpsvxyz45}
    "747": {name: "Linked heading, named event", ind1: "#", ind2: "0-7", once: adw26, many: cgivxyz45}
    "748": {name: "Linked heading, chronological term", ind1: "#", ind2: "0-7", once: aw26, many: ivxyz45}
    "750": {name: "Linked heading, topical term", ind1: "#", ind2: "0-7", once: abw26, many: givxyz45}
    "751": {name: "Linked heading, geographic name", ind1: "#", ind2: "0-7", once: abw26, many: givxyz45}
    "755": {name: "Linked heading, genre or form term", ind1: "#", ind2: "0-7", once: aw26, many: ivxyz45}
    "762": {name: "Linked heading, medium of performance", ind1: "#", ind2: "0-7", once: aw26, many: i45}
    "780": {name: "Linked heading, general subdivision", ind1: "#", ind2: "0-7", once: w26, many: ivxyz45}
    "781": {name: "Linked heading, geographic subdivision", ind1: "#", ind2: "0-7", once: w26, many: ivxyz45}
    "782": {name: "Linked heading, chronological subdivision", ind1: "#", ind2: "0-7", once: w26, many: ivxyz45}
    "785": {name: "Linked heading, form subdivision", ind1: "#", ind2: "0-7", once: w26, many: ivxyz45}
    "788": {name: Complex linking entry data}
    "856": {name: Electronic location and access}
    "857": {name: Electronic archive location and access}
    "880": {name: Alternate graphic representation, needs: "6"}
    "883": {name: Metadata provenance}
    "884": {name: Description conversion information}
    "885": {name: Matching information}

holdings:
  required: ["852"]
  positions:
    LDR:
      codes: {"05": cdn, "09": "#a", "10-11": "2", "17": "muz1-5", "18": "#in", "20": "4", "21": "5", "22-23": "0"}
    "005": *changed
    "008":
      length: 32
      codes: {"00-05": "0-9", "06": "0-6|", "07": "c-glmnpquz|", "12": "0-8|", "16": "0-4|", "20": "abclu|", "21": "abu|", "25": "01|"}
  fields:
    "001": {name: Control number, repeats: no}
    "003": {name: Control number identifier, repeats: no}
    "004": {name: Control number of the bibliographic record, repeats: no}
    "005": {name: Date and time of latest transaction, repeats: no}
    "007": {name: Physical description}
    "008": {name: Fixed-length data elements, repeats: no}
    "010": {name: LC control number, repeats: no, numbers: {a: lccn}}
    "014": {name: Linkage number}
    "016": {name: National bibliographic agency control number}
    "017": {name: Copyright or legal deposit number}
    "020": {name: ISBN, numbers: {a: isbn}}
    "022": {name: ISSN, numbers: {a: issn, l: issn}}
    "023": {name: Cluster ISSN, numbers: {a: issn}}
    "024": {name: Other standard identifier, numbers: {a: by_indicator}}
    "027": {name: Standard technical report number}
    "030": {name: CODEN}
    "035": {name: System control number}
    "040": {name: Record source, repeats: no}
    "066": {name: Character sets present, repeats: no}
    "337": {name: Media type}
    "338": {name: Carrier type}
    "347": {name: Digital file characteristics}
    "361": {name: Structured ownership and custodial history}
    "506": {name: Restrictions on access note}
    "538": {name: System details note}
    "541": {name: Immediate source of acquisition note}
    "561": {name: Ownership and custodial history}
    "562": {name: Copy and version identification note}
    "563": {name: Binding information}
    "583": {name: Action note}
    "841": {name: Holdings coded data values}
    "842": {name: Textual physical form designator}
    "843": {name: Reproduction note}
    "844": {name: Name of unit}
    "845": {name: Terms governing use and reproduction}
    "852": {name: Location, ind1: "#0-8", ind2: "#012", once: ahjlnpqt236, many: b-gikmsuxz}
    "853": {name: Captions and pattern, ind1: "0-3", ind2: "#0-3"}
    "854": {name: Captions and pattern of supplements, ind1: "0-3", ind2: "#0-3"}
    "855": {name: Captions and pattern of indexes, ind1: "#", ind2: "#"}
    "863": {name: Enumeration and chronology, ind1: "#345", ind2: "#0-4"}
    "864": {name: Enumeration and chronology of supplements, ind1: "#345", ind2: "#0-4"}
    "865": {name: Enumeration and chronology of indexes, ind1: "#45", ind2: "#13"}
    "866": {name: Textual holdings, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "867": {name: Textual holdings of supplements, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "868": {name: Textual holdings of indexes, ind1: "#345", ind2: "#0127", once: a26, many: xz}
    "876": {name: Item}
    "877": {name: Item of a supplement}
    "878": {name: Item of an index}
    "856": {name: Electronic location and access}
    "857": {name: Electronic archive location and access}
    "880": {name: Alternate graphic representation, needs: "6"}
    "883": {name: Metadata provenance}
    "884": {name: Description conversion information}
