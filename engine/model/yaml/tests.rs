use serde::Deserialize;

use super::Node;
use crate::model::Located;

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Frbr,
    FrbrWithoutDedup,
}

#[derive(Debug, Deserialize)]
struct Settings {
    #[serde(default)]
    tags: Vec<String>,
    last_stage: Option<Located<Stage>>,
    enabled: Option<bool>,
    rule: Option<Node>,
}

fn read(text: &str) -> Result<Settings, String> {
    let node = Node::parse("a.yaml", text.as_bytes());
    node.and_then(|node| node.read()).map_err(|mistake| mistake.to_string())
}

#[test]
fn values_are_taken_as_people_type_them() {
    let text = "\u{FEFF}tags: [020, no, 1.10]\r\nLast Stage: FRBR WITHOUT DEDUP\r\nenabled: No\r\nrule: {a: b}";
    let settings = read(text).unwrap();
    assert_eq!(settings.tags, ["020", "no", "1.10"]);
    let stage = settings.last_stage.unwrap();
    assert_eq!((stage.value, stage.place.line), (Stage::FrbrWithoutDedup, 2));
    assert_eq!(settings.enabled, Some(false));
    assert_eq!(settings.rule.unwrap().get("a").unwrap().text().unwrap(), "b");
    assert_eq!(read("tags: ['“A”', “B” or “C”]").unwrap().tags, ["“A”", "“B” or “C”"]);
    assert!(read("{tags: a, rule: , enabled: ~}").is_ok());
    assert_eq!(read("tags: 245").unwrap().tags, ["245"]);
}

#[test]
fn mistakes_give_the_place_and_a_fix() {
    let cases = [
        ("\ntgas: a", "a.yaml:2:1: unknown key \"tgas\"; did you mean \"tags\"?"),
        ("last_stage: frrb", "a.yaml:1:13: unknown value \"frrb\"; did you mean \"frbr\"?"),
        ("tags: a\ntags: b", "a.yaml:2:1: \"tags\" is already set on line 1"),
        ("tags: *.gz", "in quotes, as in \"*.gz\""),
        ("tags: Atlas : maps", "contains a colon in quotes"),
        ("```yaml\ntags: a\n```", "remove the lines of ```"),
        ("enabled:\u{A0}no\ntags: a", "no-break space"),
        ("tags: !a b", "put it in quotes"),
        ("rule:\n\ta: b", "spaces, not tabs"),
        ("rule: {ind1: #}\ntags: a", "# starts a comment"),
        ("rule: {prefix: Donor: }", "contains a colon in quotes"),
        ("rule: {name: Reed, Alma}", "a.yaml:1:20: a comma ends the value"),
        ("tags: “Gift of ”", "curly quotes"),
        ("rule:\nfrom: 245", "if it belongs to `rule`, indent it"),
        ("- tags: a", "remove the dash"),
        ("tags: a\n---\ntags: b", "a second document"),
    ];
    for (text, expected) in cases {
        let message = read(text).unwrap_err();
        assert!(message.contains(expected), "{text:?} gave {message}");
    }
}

#[test]
fn unfolding_and_nesting_are_limited() {
    let mut laughs = String::from("a0: &a0 [x, x]\n");
    let mut chain = laughs.clone();
    for n in 1..100 {
        laughs += &format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
        chain += &format!("a{n}: &a{n} [*a{}]\n", n - 1);
    }
    assert!(read(&laughs).unwrap_err().contains("holds over"));
    assert!(read(&chain).unwrap_err().contains("nested over"));
    assert!(read(&"- ".repeat(500)).unwrap_err().contains("nested over"));
}

#[test]
fn random_text_gives_settings_or_a_placed_mistake() {
    let pieces =
        ["tags", ": ", "\n", "  ", "- ", "[", "]", "{", "}", "&a ", "*a", "\"", "é", "<<", "? "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String = (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
        if let Err(message) = read(&text) {
            assert!(message.starts_with("a.yaml:"), "{text:?} gave {message}");
        }
    }
}
