use serde_json::json;

use super::*;

fn text(yaml: &str) -> PipeText {
    PipeText::of(&SiteFile { name: "p.yaml".into(), bytes: yaml.into() }).unwrap()
}

#[track_caller]
fn check(before: &str, path: &str, value: Json, after: &str) {
    let (block, key) = path.split_once('.').map_or((None, path), |(block, key)| (Some(block), key));
    let mut pipe = text(before);
    pipe.set(block, key, &value).unwrap();
    assert_eq!(pipe.text(), after);
}

#[test]
fn only_the_setting_changes() {
    check(
        "# Top\nOwner: a   # who\n\n# Next\nb: c",
        "owner",
        json!("x: y"),
        "# Top\nOwner: \"x: y\"   # who\n\n# Next\nb: c\n",
    );
    check("\u{feff}a: 'x # y' # z\r\n", "a", json!("${PIN}"), "a: ${PIN} # z\r\n");
    check("a: b\rc: d\r", "c", json!("e"), "a: b\nc: e\n");
    check("a: b # why\nc: d\n", "a", Json::Null, "# why\nc: d\n");
    check(
        "a:\n  - x # first\n  # between\n  - y\nc: d\n",
        "a",
        json!(["*.gz"]),
        "a:\n  # between\n  - \"*.gz\" # first\nc: d\n",
    );
    check("a: >\n  one # two\n  three\n", "a", json!("four"), "a: four\n");
    check("# Only this\n", "h.method", json!("oai"), "# Only this\nh:\n  method: oai\n");
    check(
        "h:\n    a: b\n# Rules\nn: m\n",
        "h.c",
        json!("d"),
        "h:\n    a: b\n    c: d\n# Rules\nn: m\n",
    );
    check(
        "h: {a: b, c: [d]} # from\nn: m\n",
        "h.a",
        json!("e"),
        "h: {a: e, c: [d]} # from\nn: m\n",
    );
    check("h:\n  a: b\nn: m\n", "h.a", Json::Null, "n: m\n");
}

#[test]
fn braces_are_kept() {
    let line = "h: {a: 'it''s, }', é: [x, \"]\"], c: o'k} # from\n";
    check(line, "h.a", json!("x, y"), "h: {a: \"x, y\", é: [x, \"]\"], c: o'k} # from\n");
    check(line, "h.é", Json::Null, "h: {a: 'it''s, }', c: o'k} # from\n");
    check(line, "h.c", Json::Null, "h: {a: 'it''s, }', é: [x, \"]\"]} # from\n");
    check("h: { a: b }\n", "h.c", json!("${PIN}"), "h: { a: b, c: \"${PIN}\" }\n");
    check(
        "h: {a: b, # one\n  c: d # two\n }\n",
        "h.c",
        json!("e"),
        "h: {a: b, # one\n  c: e # two\n }\n",
    );
    check("{h: {a: b}, c: d}", "h.a", json!("x"), "{h: {a: x}, c: d}\n");
}

#[test]
fn a_list_item_keeps_its_comments() {
    let list = "a: # all\n- 'x' # first\n# about y\n- y # second\nc: d\n";
    let reordered = "a: # all\n# about y\n- y # second\n- z\n- 'x' # first\nc: d\n";
    check(list, "a", json!(["y", "z", "x"]), reordered);
    check(list, "a", json!("y"), "a: # all\n# first\n# about y\n- y # second\nc: d\n");
    let in_brackets = "a: [\n  x, # first\n  y, # second\n  ]\n";
    check(in_brackets, "a", json!(["x", "y", "z"]), "a:\n  - x # first\n  - y # second\n  - z\n");
}

#[test]
fn document_markers_are_kept() {
    for end in ["---", "...", "--- # end"] {
        check(&format!("---\na: b\n{end}\n"), "a", json!("x"), &format!("---\na: x\n{end}\n"));
        let block = format!("---\nh:\n  a: b\n{end}\n");
        check(&block, "h.c", json!("d"), &format!("---\nh:\n  a: b\n  c: d\n{end}\n"));
    }
}

#[test]
fn an_edit_that_would_change_more_is_refused() {
    for yaml in ["a: &same b\nc: *same\n", "{a: &same b, c: *same}"] {
        let mut pipe = text(yaml);
        let mistake = pipe.set(None, "a", &json!("x")).unwrap_err();
        assert!(mistake.cause.contains("laid out like this"), "{mistake}");
        assert_eq!(pipe.text().trim_end(), yaml.trim_end());
    }
}

#[test]
fn any_text_is_read_back_as_typed_and_no_comment_is_lost() {
    let mut random = fastrand::Rng::with_seed(1);
    let characters: Vec<char> = "ab #:-'\"\\{}[],*&!|>%@~\n\té".chars().collect();
    let mut pipe =
        text("# one\na: x # two\nh: # three\n  # four\n  b: y # five\nc: z\nf: {k: v} # six\n");
    for _ in 0..300 {
        let (block, key) = [
            (None, "a"),
            (None, "c"),
            (Some("h"), "b"),
            (Some("h"), "d"),
            (Some("f"), "b"),
            (Some("f"), "d"),
        ][random.usize(..6)];
        let typed: String =
            (0..random.usize(..6)).map(|_| characters[random.usize(..characters.len())]).collect();
        let value = if typed.is_empty() { Json::Null } else { typed.into() };
        pipe.set(block, key, &value).unwrap();
        let read = pipe.file().yaml().unwrap().to_json();
        assert_eq!(block.map_or(&read, |block| &read[block])[key], value);
    }
    assert!(pipe.text().contains("f: {k: v"), "{}", pipe.text());
    for comment in ["one", "two", "three", "four", "five", "six"] {
        assert!(pipe.text().contains(&format!("# {comment}")), "{}", pipe.text());
    }
}
