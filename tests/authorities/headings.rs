//! What becomes of each kind of heading.

use super::*;

/// Each has an id, 008/11 and fields.
const AUTHORITIES: &str = r"
sh1 a
=010  \\$ash 85003553 $zsh 85000001
=150  \\$aNoncitizens
=450  \\$wnne$aIllegal aliens
=450  \\$aUndocumented immigrants
=550  \\$wg$aPersons

sh2 a
=150  \\$aChildren of noncitizens
=450  \\$aNoncitizens$xChildren

sh3 a
=150  \\$aCooking$xHistory
=450  \\$aCulinary history

sh4 a
=150  \\$aMercury (Planet)
=450  \\$aMercury
=450  \\$aCancer

sh5 a
=150  \\$aMercury (Element)
=450  \\$aMercury

sh6 a
=150  \\$aCancer
=450  \\$aNeoplasms

sh7 a
=010  \\$ash 85000007
=150  \\$aHistory

d1 c
=150  \\$aHeart Diseases
=450  \\$aCardiac Diseases

gf1 z
=040  \\$aDLC$flcgft
=155  \\$aIllustrated works
=455  \\$aPictorial works

fst00000012 z
=040  \\$aOCoLC$ffast
=100  1\$aFast, Only
=400  1\$aFast, O.

n1 a
=010  \\$an  79021164
=100  1\$aTwain, Mark,$d1835-1910
=400  1\$aClemens, Samuel Langhorne,$d1835-1910
=400  1\$aТвен, Марк,$d1835-1910

n2 a
=100  1\$aTwain, Mark,$d1835-1910.$tAdventures of Huckleberry Finn
=400  1\$aTwain, Mark,$d1835-1910.$tHuck Finn

n3 a
=130  \0$aQurʼan
=430  \0$aKoran

n4 a
=130  \0$aWaterways (Heron Press)
=430  \0$aHeron waterways
=410  2\$aHeron Press.$tWaterways

n5 a
=151  \\$aBelarus
=451  \\$aByelarus

n6 a
=010  \\$an  80000006
=110  2\$aDelta Institute
=410  2\$6880-01$aDI
=880  2\$6410-01$aДельта

n7 a
=111  2\$aRiver Congress
=411  2\$aCongress on Rivers

n8 a
=100  1\$aHolmes, Sherlock
=450  \\$aHolmes, Sherlock (Fictitious character)

77 a
=003  NORTH
=100  1\$aLind, Per,$d1901-1980

78 a
=100  1\$aLind, Per,$d1901-1980

g1 z
=035  \\$a(DE-588)4030481-4
=151  \\$aKiel
=451  \\$aKilia
";

/// Each is a bib's fields, then `becomes` and the result. Without that, the fields stay.
const CASES: &str = r"
=650  \0$aIllegal aliens$zUnited States$vStatistics.
becomes
=650  \0$aNoncitizens$zUnited States$vStatistics.

=650  \0$aILLEGAL ALIENS.
=650  \0$anoncitizens
becomes
=650  \0$aNoncitizens.
=650  \0$aNoncitizens

=650  \0$aIllegal aliens$xChildren$zTexas.
=650  \0$aCulinary history$xHistory$vSources.
becomes
=650  \0$aChildren of noncitizens$zTexas.
=650  \0$aCooking$xHistory$vSources.

=650  \0$aMercury$xResearch.
=650  \0$aCancer.
=650  \0$aPersons.
=650  \0$aIllegal aliens in literature.
=651  \0$aIllegal aliens.

=650  \2$aNeoplasms.
=650  \2$aNeoplasms.$0(DLC)sh 85003553
=650  \7$aIllegal aliens.$2fast
=650  \1$aIllegal aliens.
=650  \4$aIllegal aliens.
=650  \0$aCardiac Diseases.
=653  \\$aIllegal aliens
=655  \7$aPictorial works.$2rbgenr
=700  1\$aFast, O.

=650  \2$aCardiac Diseases$xtherapy.
=655  \7$aPictorial works.$2lcgft
=651  \7$aKilia$2gnd
=600  17$aFast, O.$2fast
becomes
=650  \2$aHeart Diseases$xtherapy.
=655  \7$aIllustrated works.$2lcgft
=651  \7$aKiel$2gnd
=600  17$aFast, Only.$2fast

=650  \0$aForeigners$zOhio.$0http://id.loc.gov/authorities/subjects/sh85003553
=650  \0$aStrangers.$0(DLC)sh 85000001
=650  \0$aMercury.$0sh4
=650  \0$aIllegal aliens.$0(DLC)sh 99999999
=651  \7$aKieler Stadt$0https://d-nb.info/gnd/4030481-4$2gnd
=600  17$aQuick, O.$2fast$0http://id.worldcat.org/fast/12
becomes
=650  \0$aNoncitizens$zOhio.$0http://id.loc.gov/authorities/subjects/sh85003553
=650  \0$aNoncitizens.$0(DLC)sh 85000001
=650  \0$aMercury (Planet)$0sh4
=650  \0$aNoncitizens.$0(DLC)sh 99999999
=651  \7$aKiel$0https://d-nb.info/gnd/4030481-4$2gnd
=600  17$aFast, Only.$2fast$0http://id.worldcat.org/fast/12

=650  \0$aArt$xHistory.$0(DLC)sh 85000007
=710  2\$aDelta Institute.$bLibrary.$0(DLC)n  80000006
=700  1\$aOkafor, Ben.$077
=700  1\$aOkafor, Ben.$0(SOUTH)77
=700  1\$aOkafor, Ben.$0(DLC)sh 85003553

=650  \0$aNoncitizens$xChildren.$0(DLC)sh 85003553
becomes
=650  \0$aChildren of noncitizens.

=100  1\$aLind, Per,$d1901-$eauthor.$4aut$0(NORTH)77
=700  1\$aTwain, M.$tSketches.$0n79021164
becomes
=100  1\$aLind, Per,$d1901-1980,$eauthor.$4aut$0(NORTH)77
=700  1\$aTwain, Mark,$d1835-1910.$tSketches.$0n79021164

=100  1\$aClemens, Samuel Langhorne,$d1835-1910,$eauthor.
=240  10$aHuck Finn.$lGerman
=600  10$aClemens, Samuel Langhorne,$d1835-1910$xHomes and haunts.
=700  12$iContainer of:$aClemens, Samuel Langhorne,$d1835-1910.$tHuck Finn.
becomes
=100  1\$aTwain, Mark,$d1835-1910,$eauthor.
=240  10$aAdventures of Huckleberry Finn.$lGerman
=600  10$aTwain, Mark,$d1835-1910$xHomes and haunts.
=700  12$iContainer of:$aTwain, Mark,$d1835-1910.$tAdventures of Huckleberry Finn.

=130  4\$aThe Koran.$lEnglish.
=490  1\$aHeron waterways ;$v4
=830  \0$aHeron waterways ;$v4.$x0317-8471
=810  2\$aHeron Press.$tWaterways ;$v5.
=711  2\$aCongress on Rivers$n(2nd :$d1999 :$cBern),$jauthor.
=710  1\$aByelarus.$tTreaties, etc.
=710  2\$aДельта.
becomes
=130  0\$aQurʼan.$lEnglish.
=490  1\$aHeron waterways ;$v4
=830  \0$aWaterways (Heron Press) ;$v4.$x0317-8471
=830  \0$aWaterways (Heron Press) ;$v5.
=711  2\$aRiver Congress$n(2nd :$d1999 :$cBern),$jauthor.
=710  1\$aBelarus.$tTreaties, etc.
=710  2\$aDelta Institute.

=100  1\$6880-01$aClemens, Samuel Langhorne,$d1835-1910.
=650  \0$6880-02$aHolmes, Sherlock (Fictitious character)$vFiction.
=880  1\$6100-01/(N$aТвен, Марк,$d1835-1910.
=880  \0$6650-02/(N$aХолмс, Шерлок
=880  2\$6710-00/(N$aДельта.
becomes
=100  1\$6880-01$aTwain, Mark,$d1835-1910.
=600  10$6880-02$aHolmes, Sherlock$vFiction.
=880  1\$6100-01/(N$aТвен, Марк,$d1835-1910.
=880  \0$6600-02/(N$aХолмс, Шерлок
=880  2\$6710-00/(N$aДельта.

=650  \0$0(DLC)sh 85003553
=650  \0$a...$x
=100  1\$eauthor.
=240  10$aHuck Finn.
=880  1\$6100$aТвен
";

fn authorities() -> String {
    let record = |text: &str| {
        let (head, fields) = text.split_once('\n').unwrap();
        let (id, thesaurus) = head.split_once(' ').unwrap();
        authority(id, thesaurus.parse().unwrap(), fields)
    };
    AUTHORITIES.trim().split("\n\n").map(record).collect()
}

#[test]
fn each_heading_gets_its_authorized_form_or_is_left_alone() {
    let cases = CASES.trim().split("\n\n");
    let cases = Vec::from_iter(cases.map(|it| it.split_once("\nbecomes\n").unwrap_or((it, it))));
    let bibs = cases.iter().enumerate().map(|(at, (fields, _))| bib(&format!("{at:02}"), fields));
    let site = loaded(&authorities(), &String::from_iter(bibs));
    let previews =
        site.line("preview north in/north/1.mrk --json --limit 99").exits(0).json_lines();
    assert_eq!(previews.len(), cases.len());
    for ((before, after), preview) in cases.into_iter().zip(previews) {
        let edited =
            preview["edited"].as_str().map(|marc| Vec::from_iter(marc.trim().lines().skip(3)));
        assert_eq!(
            edited.map(|lines| lines.join("\n")).as_deref(),
            (before != after).then_some(after)
        );
    }
    site.line("preview north --diff").exits(0).says("0 of");
}

#[test]
fn the_authorized_form_is_shown_and_every_form_finds_it() {
    let bibs = bib("1", "=650  \\0$aIllegal aliens$zUnited States.")
        + &bib("2", "=100  1\\$aTwain, Mark,$d1835-1910.\n=650  \\0$aNoncitizens.")
        + &bib("3", "=730  0\\$aKoran.\n=880  2\\$6710-00/(N$aДельта.");
    let site = loaded(&authorities(), &bibs);
    let records = site.export();
    assert_eq!(records.len(), 3, "authority records are no titles");
    for field in ["display.subject", "facets.topic"] {
        assert_eq!(values(&records[0], field), ["Noncitizens -- United States"]);
    }
    for (query, ids) in [
        ("subject:\"illegal aliens united states\"", &["north.1"][..]),
        ("undocumented immigrants", &["north.1", "north.2"]),
        ("author:clemens", &["north.2"]),
        ("Твен", &["north.2"]),
        ("koran", &["north.3"]),
        ("delta institute", &["north.3"]),
        ("belarus", &[]),
    ] {
        assert_eq!(found(&site, query), ids, "{query}");
    }
    site.line("export --format marcxml").exits(0).says(">Noncitizens<");
    site.line("show north.1").exits(0).says("$aIllegal aliens$zUnited States.");
}

#[test]
fn an_earlier_source_prevails_over_a_later_one() {
    let site =
        loaded(&authorities(), &bib("1", "=650  \\0$aIllegal aliens.\n=650  \\0$aNeoplasms."));
    // The first release's way of keeping authority records out of the catalog still serves.
    authority_pipe(&site, "ours", "suppress_when: LDR");
    site.pipe("north", "authorities: [ours, lc]");
    let own = "=150  \\\\$aUndocumented immigrants\n=450  \\\\$aNoncitizens";
    site.write("in/ours/1.mrk", authority("1", 'a', own));
    site.line("run north --type no_harvest").exits(0);
    site.line("run ours").exits(0).says("1 of north");
    assert_eq!(values(&site.export()[0], "facets.topic"), ["Undocumented immigrants", "Cancer"]);
}

#[test]
fn the_report_lists_what_needs_a_cataloguer_by_frequency() {
    let site = with_findings();
    let csv = site.line("headings north --csv").exits(0).stdout;
    assert_eq!(
        Vec::from_iter(csv.lines().skip(1)),
        [
            "2,unmatched,subject,lcsh,'=Silt <b>,,,north.2 | north.3",
            "1,ambiguous,name,,\"Reed, A.\",\"Reed, Alma, 1901- | Reed, Anton\",lc.n1 | lc.n2,north.1",
        ]
    );
    let totals = "6 headings: 0 authorized, 3 changed, 1 ambiguous, 2 unmatched";
    site.line("headings north --limit 1").exits(0).says(totals).says("There are 2 in all");
    let changed = site.line("headings north --status changed --json").exits(0).json();
    assert_eq!(changed["headings"][0]["heading"], "Illegal aliens");
    assert_eq!(changed["headings"][0]["authorities"][0]["heading"], "Noncitizens");
    site.line("headings north --kind name").exits(0).says("1 heading: ");
    site.line("headings north --vocabulary LCSH").exits(0).says("5 headings: ");
    site.line("headings lc").exits(2).says("has `authorities`");
    site.line("headings nort").exits(2).says("north");
    let preview = site.line("preview north --id 1 --trace").exits(0).says("authority control");
    preview.says("Illegal aliens: changed to Noncitizens").says("Reed, A.: ambiguous, between");
}
