//! Pasted records, and what a trace shows.

use super::*;

#[test]
fn a_paste_is_not_read_in_the_encoding_or_format_of_the_pipe_s_files() {
    let site = Site::new();
    site.pipe("north", "encoding: latin-1\nformat: marc");
    let server = Server::start(&site);
    let client = server.visitor();
    let paste = |record: &str| client.post("/rules", &[("pipe", "north"), ("record", record)]);
    let xml = "<?xml version='1.0' encoding='ISO-8859-1'?><record><leader>00000nam a2200000 a 4500\
               </leader><controlfield tag='001'>1</controlfield><datafield tag='245' ind1='0' \
               ind2='0'><subfield code='a'>Müller</subfield></datafield></record>";
    for record in [&book("1", "Müller", ""), xml] {
        paste(record).is(200).says("<bdi>Müller</bdi>").omits("Ã");
    }
    for bad in ["245 10 $a Müller", "<dc><title>Tides</title></dc>", "<record><leader>", "{"] {
        paste(bad).is(422).says("paste MarcEdit text").says("MARCXML").omits("format: csv");
    }
}

#[test]
fn a_trace_shows_the_rule_its_conditions_and_the_field_beside_the_record() {
    let site = Site::new();
    site.pipe("north", "");
    let rules = "extends: marc21\nfields:\n  display.lds01:\n    when: {LDR/06: a}\n    first_of:\n      \
                 - {value: Map, when: {LDR/07: s}}\n      \
                 - {from: 590$a, where: {ind1: '1'}, then: [trim_punctuation]}\n";
    site.write("normalization-rules/marc21.yaml", rules);
    let record = book("1", "Tides", "=590  \\\\$aSkipped.\n=590  1\\$aTaken.$bMore\n");
    site.write("1.mrk", &record);
    let trace = site.line("preview north 1.mrk --trace --field lds01 --json").exits(0).json();
    let lines = trace["trace"].as_array().unwrap().iter().map(|line| {
        serde_json::json!([
            line["text"],
            line["conditions"][1],
            line["action"],
            line["source_field"]
        ])
    });
    let (text, filter) = ("from: 590$a, then: [trim_punctuation]", "where: {ind1: 1}");
    let expected = serde_json::json!([
        ["value: Map", "when: {LDR/07: s}", "when", null],
        [text, filter, "where", "590  \\\\$aSkipped."],
        [text, filter, "read", "590  1\\$aTaken.$bMore"],
        [text, filter, "trim_punctuation", null],
    ]);
    assert_eq!(serde_json::Value::from_iter(lines), expected);

    let server = Server::start(&site);
    let page = server.visitor().post("/rules", &[("pipe", "north"), ("record", &record)]).is(200);
    page.says(&format!("<code>{text}</code><code>when: {{LDR/06: a}}</code><code>{filter}</code>"))
        .says("590  1\\$aTaken.$bMore</bdi>")
        .says("<h2>Source record</h2><dl class=\"card marc\">");
}
