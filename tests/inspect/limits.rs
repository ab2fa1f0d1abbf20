//! Counters that are full, and input that is damaged at random.

use std::collections::BTreeMap;

use super::*;

#[test]
fn common_values_survive_among_many_rare_ones_and_are_never_overcounted() {
    let (mut random, mut truth) = (fastrand::Rng::with_seed(19), BTreeMap::<String, u64>::new());
    let mut table = String::from("id,value\n");
    for row in 0..6000 {
        // One common value comes only after the counter is full.
        let value = match random.u8(..10) {
            0 => "early".to_owned(),
            1 | 2 if row > 4000 => "late".to_owned(),
            _ => format!("rare{}", random.u32(..3000)),
        };
        table += &format!("r{},{value}\n", row % 5990);
        *truth.entry(value).or_default() += 1;
    }
    let found = inspected("a.csv", table);
    let field = &found["fields"]["value"];
    assert_eq!((&field["records"], &field["distinct"]), (&json!(6000), &Value::Null));
    for (at, value) in ["early", "late"].into_iter().enumerate() {
        let count = field["values"][at]["records"].as_u64().unwrap();
        assert_eq!(field["values"][at]["value"], value);
        assert!((truth[value] - 30..=truth[value]).contains(&count), "{count} of {}", truth[value]);
    }
    assert_eq!(
        found["ids"],
        json!([{"path": "id", "missing": 0, "repeated": 10, "example": "r0"}])
    );
}

#[test]
fn endless_paths_and_problems_are_cut_off_and_it_says_so() {
    let keys = String::from_iter((0..21_000).map(|key| format!("\"k{key}\": 1,")));
    let found = inspected("a.json", format!("{{{keys} \"id\": 1}}"));
    assert_eq!(
        (found["fields"].as_object().unwrap().len(), &found["fields_left_out"]),
        (20_000, &json!(true))
    );

    let found = inspected("a.mrk", book("1", "Rivers", &"=245  10$aAgain.\n".repeat(5000)));
    assert_eq!(found["problems"][0]["count"], 1000);
    assert_eq!(found["fields"]["245"]["occurrences"], 5001);
}

#[test]
fn mutated_files_and_tables_never_cause_a_panic() {
    let (site, mut random) = (Site::new(), fastrand::Rng::with_seed(3));
    let mut mutated = |text: &str, changes: usize| {
        let mut letters = Vec::from_iter(text.chars());
        for _ in 0..changes {
            let at = random.usize(..letters.len());
            let other =
                random.choice("é河$\\0189-^/X \n<>,\"".chars().collect::<Vec<_>>()).unwrap();
            match random.u8(..3) {
                0 => _ = letters.remove(at),
                1 => letters.insert(at, other),
                _ => letters[at] = other,
            }
        }
        String::from_iter(letters)
    };
    let more = "=006  m\\\\\\\\\\o\\\\d\\\\\\\\\\\\\\\\\n=007  cr\\|n|\n=020  \\\\$a0306406152\n\
        =024  2\\$aM230671187\n=880  10$6245-01$a河\n";
    let records =
        String::from_iter((0..1500).map(|_| mutated(&book("1", "Rivers", more), 6) + "\n"));
    let found = inspected("a.mrk", book("0", "First", "") + &records);
    assert!(found["records"].as_u64() > Some(1000) && problems(&found).len() > 30);

    let table = "bibliographic:\n  required: [1XX]\n  positions:\n    008 books: {when: {LDR/06: a}, in_006: m, \
        length: [1, 40], codes: {15-19: a-z#}}\n  fields:\n    020: {ind1: 0-9, once: a, numbers: {a: isbn}}\n";
    let others = [
        "<a><b c='1'><d>x</d></b><b><d/></b></a>",
        "{\"a\": [{\"b\": 1}, {\"b\": [2]}]}",
        "a,b\n1,2\n",
    ];
    site.write("a.mrk", book("1", "Rivers", more));
    for round in 0..9 {
        site.write("normalization-rules/checks/marc21.yaml", mutated(table, 1));
        site.write("other", mutated(others[round % 3], 2));
        for file in ["a.mrk", "other"] {
            let output = site.bibpipe(&["inspect", file]);
            assert!(matches!(output.code, Some(0..=2)), "{output:?}");
        }
    }
}
