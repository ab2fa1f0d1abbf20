use super::*;
use crate::{
    model::yaml::Node,
    rules::steps::{Step, kinds},
};

#[track_caller]
fn check(steps: &str, value: &str, expected: &str) {
    gives(&format!("{{from: 500$a, then: [{steps}]}}"), &format!("500   $a{value}"), expected);
}

#[test]
fn a_period_that_belongs_to_a_word_stays() {
    for kept in [
        "Maps of the U.S.A.",
        "Reed, A.",
        "Heron Inc.",
        "2nd ed.",
        "And then...",
        "Reed, Ph.D.",
        "C++",
        "Орлова, В.",
    ] {
        check("trim_punctuation", &format!("{kept} /"), kept);
    }
    for (value, expected) in [
        ("Owl.", "Owl"),
        ("1961-1999.", "1961-1999"),
        ("Part 2.", "Part 2"),
        ("Heron.com.", "Heron.com"),
        ("maps ; +", "maps"),
        ("河.", "河"),
        (".", ""),
    ] {
        check("trim_punctuation", value, expected);
    }
}

#[test]
fn nonfiling_counts_are_read_with_care() {
    let skip =
        |field, expected| gives("{from: [245$a, 130$a], then: [skip_nonfiling]}", field, expected);
    skip("245 14$aThe river", "river");
    skip("130 2 $aL'eau", "eau");
    skip("245 14$aHē thalassa", "thalassa");
    skip("245 13$aHē thalassa", "thalassa");
    skip("245 11$aהנהר", "נהר");
    skip("245 10$a\u{98}Der \u{9C}Fluss", "Fluss");
    skip(
        "245 14$aRivers",
        "Rivers!display.a: skip_nonfiling: the indicator does not fit the title",
    );
}

#[test]
fn a_wrong_check_digit_is_rejected_not_repaired() {
    check("isbn13", "0306406153", "!display.a: isbn13: wrong check digit");
    gives(
        "{from: 020$a, then: [isbn13], warn: false}",
        "020   $a0306406153|020   $a0306406152",
        "9780306406157",
    );
}

#[test]
fn dates_are_not_guessed() {
    let doubt = "the order of day and month is ambiguous, so only the year is used";
    check("date", "03/04/1998", &format!("1998!display.a: date: {doubt}"));
    check("date", "1998-02-30T10:00", "199802");
    check("end_date", "1998-2000/02", "20000229");
    check("start_date", "1998-2000", "19980101");
    check("year", "9999", "!display.a: year: no year");
    check("year", "5759 [1999]", "1999");
}

#[test]
fn a_year_before_our_era_is_no_year() {
    for ancient in [
        "[1850 B.C.?]",
        "ca. 2100–2000 BCE",
        "[between 2000 and 1800 B.C.]",
        "1850 v. Chr.",
        "1850 av. J.-C.",
        "1850 a.C.",
        "B.C. 1850",
        "公元前1850年",
        "-0500",
    ] {
        for step in ["year", "years", "date", "publication_year", "{fill_year: '0'}"] {
            gives(
                &format!("{{from: 500$a, then: [{step}], warn: false}}"),
                &format!("500   $a{ancient}"),
                "",
            );
        }
    }
    for modern in ["Victoria, B.C. 1998", "-1998", "1998 BCG trial", "1200 B.C.-A.D. 1998"] {
        check("year", modern, "1998");
    }
}

#[test]
fn a_coded_year_yields_to_the_imprint() {
    for (value, expected) in [
        ("1881 = 2012.", "2012"),
        ("1999 = c1998, printed 1999", "1999"),
        ("1976 = 1976 [i.e. 1977]", "1977"),
        ("1977 = 1976 [i.e. 77]", "1977"),
        ("1973 = 9173.", "1973"),
        ("1982 = 1402 H.", "1982"),
        ("1402 = 1402 [1982]", "1982"),
        ("[between 1400 and 1499]", "1400"),
        ("1850 = 1850 B.C.", "!display.a: publication_year: no year"),
    ] {
        check("publication_year", value, expected);
    }
}

#[test]
fn a_replacement_keeps_its_dollars() {
    check(r"{replace: {pattern: '(\d+)', with: '$$U$1a\1 $x'}}", "7", "$$U7a7 $x");
}

#[test]
fn no_step_panics_on_odd_text() {
    let pieces = [
        "é", "河", ".", ",", " ", "1", "1998", "-", "<", "&", "$", "10.1000/", "\u{98}", "\u{301}",
        "u", "[", "ß", "İ",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for kind in kinds() {
        let written = format!("{{{}: {}}}", kind.name, kind.example);
        let node = Node::parse("steps.yaml", written.as_bytes()).unwrap();
        let steps = Step::read_all(&node, &Folder(&[("tables/languages.yaml", "é: e")])).unwrap();
        for _ in 0..300 {
            let value: String =
                (0..random.usize(1..8)).map(|_| random.choice(pieces).unwrap()).collect();
            let field = Field {
                tag: Tag::of(b"245"),
                indicators: Some([random.u8(b'0'..=b'9'); 2]),
                text: "",
            };
            steps[0].apply(&value, Some(field), &mut String::new());
        }
    }
}
