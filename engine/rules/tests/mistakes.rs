use super::*;

#[test]
fn a_mistake_gives_its_place_cause_and_fix() {
    for (rule, expected) in [
        (
            "{from: 020$a, then: [isbn31]}",
            "set.yaml:2:35: unknown step \"isbn31\"; did you mean \"isbn13\"?",
        ),
        ("{from: 650, jion: x}", "unknown key \"jion\"; did you mean \"join\"?"),
        ("245a", "as in 245$a$b"),
        ("20$a", "a tag of three characters"),
        ("Gift of the author", "write {value: …}"),
        ("Accession No.", "needs `reads: table`"),
        ("{from: 245, when: LDR/06 = a}", "a condition like {LDR/06: a}"),
        ("{from: 245, prefix: x}", "it is a step, so write `then: [{prefix:"),
        ("{from: 245, lowercase: yes}", "write `then: [lowercase]`"),
        ("\n  from: 245", "if it belongs to `display.a`, indent it"),
        ("245\n  Display.A: 246", "display.a is already set on line 2"),
        ("245/03", "positions belong to a control field"),
        ("$a", "needs a field to look at"),
        ("display.b", "unknown field \"display.b\""),
        ("dispaly.a", "did you mean \"display\"?"),
        ("display.a", "a field reads itself"),
        ("pipe.ownr", "did you mean \"pipe.owner\"?"),
        ("{from: 245, value: x}", "both `from` and `value`"),
        ("{value: x, where: {ind1: 0}}", "use `when`"),
        ("{first_of: [245], except: $c}", "`except` has no effect"),
        ("{from: 650, when: {ind2: 0}}", "use it in `where`"),
        ("\n    from: 650\n    where:\n      ind2: #", "in quotes"),
        ("{from: 650, where: {$a: {contanis: x}}}", "did you mean \"contains\"?"),
        ("{from: 650, then: [{extract: '('}]}", "unclosed group"),
        ("{from: 650, then: [prefix]}", "write it as in {prefix:"),
        ("{from: 650, then: [{lookup: places}]}", "there is no table \"places\""),
        ("{from: 650, then: [{replace: {pattern: a, with: $1}}]}", "no group 1"),
    ] {
        let message =
            load(&[("set.yaml", &format!("fields:\n  display.a: {rule}"))]).err().expect(rule);
        assert!(
            message.starts_with("set.yaml:") && message.contains(expected),
            "{rule}: {message}"
        );
    }
}

#[test]
fn sets_and_edits_are_checked() {
    for (set, expected) in [
        ("extends: set", "extends itself"),
        ("", "this rule set is empty"),
        ("fields: {display.a: {from: 001, then: {lookup: {a: ~}}}}", "gives no values"),
        ("extends: sett", "did you mean \"set\"?"),
        ("extends: local", "write normalization-rules/local.yaml, or choose from set"),
        ("fields: {control.recordid: 001}", "can't be given a rule"),
        ("required: [display.title]", "unknown field"),
        ("edits: [{copy: 028$a}]", "needs a value for `to`"),
        ("edits: [{remove: 9XX, with: x}]", "`with` has no effect beside `remove`"),
        ("edits: [{set: 245, value: x}]", "in one subfield"),
        ("reads: xml\nedits: [{remove: 9XX}]", "edits change MARC records"),
        ("tests: [{name: a, record: b}]", "checks nothing"),
        (
            "tests: [{name: a, record: b, expect: {control.sourcid: []}}]",
            "did you mean \"control.sourceid\"?",
        ),
    ] {
        let message = load(&[("set.yaml", set)]).err().expect(set);
        assert!(message.contains(expected), "{set}: {message}");
    }
}

#[test]
fn all_the_faulty_fields_are_named_at_once() {
    let message =
        load(&[("set.yaml", "fields:\n  display.a: 24\n  display.b: {form: 245}")]).err().unwrap();
    assert_eq!(message.lines().count(), 2, "{message}");
}

#[test]
fn an_unclosed_quote_in_a_table_is_found() {
    let set = ("set.yaml", "fields: {display.a: {from: 852$b, then: [{lookup: t}]}}");
    let message = load(&[set, ("tables/t.csv", "a,b\nc,\"d\ne,f\n")]).err().unwrap();
    assert!(message.starts_with("tables/t.csv:2:1: a quote opens"), "{message}");
}

#[test]
fn an_unquoted_comma_in_a_table_is_found() {
    let set = ("set.yaml", "fields: {display.a: {from: 852$b, then: [{lookup: t}]}}");
    let with = |table| load(&[set, ("tables/t.csv", table)]).err();
    let message = with("a,Annex\nb,Music, east\nc,Law\n").unwrap();
    assert!(message.starts_with("tables/t.csv:2:1: this row has more cells"), "{message}");
    assert_eq!(with("Places\nCode,Name,Note\na,Annex\nb,Music,east\nc,Law\nd,Art\n"), None);
    assert_eq!(with("Places, 2026\na,Annex,1\nb,Music,2\n"), None);
}

#[test]
fn a_set_with_an_editors_ending_is_pointed_out() {
    let message = load(&[("set.yaml.txt", "extends: marc21")]).err().unwrap();
    assert!(message.ends_with("rename normalization-rules/set.yaml.txt to set.yaml"), "{message}");
}
