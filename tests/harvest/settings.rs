//! Mistakes under `harvest:`, and the example pipes.

use std::{fs, path::Path};

use super::{Pipe, marcxml};

#[test]
fn mistakes_give_their_line_and_a_fix() {
    let sftp = "method: sftp\nserver: 127.0.0.1\nusername: ann";
    for (harvest, line, message) in [
        ("method: copy", 2, "the copy method needs `directory`"),
        ("method: stfp", 2, "did you mean \"sftp\"?"),
        (sftp, 2, "needs `password` or `private_key`"),
        ("method: ftp\nserver: 127.0.0.1\nset: books", 4, "it is for oai"),
        ("method: ftp\nserver: 127.0.0.1\nserver_locale: xx", 4, "unknown locale"),
        ("method: ftp\nserver: 127.0.0.1\ntimeout: long", 4, "write it as 30s"),
        ("method: ftp\nserver: 127.0.0.1/out", 3, "give the path as `directory`"),
        ("method: ftp\nserver: sftp://127.0.0.1", 3, "but the method is ftp"),
        ("method: oai\nserver: http://127.0.0.1/oai?set=books", 3, "base URL alone"),
        ("method: copy\ndirectory: in\nfrom: 03/04/2026", 4, "write 2026-04-03 or 2026-03-04"),
        ("method: copy\ndirectory: in\nfiles: '[a'", 4, "not a file pattern"),
        ("method: copy\ndirectory: in\nfiles: sub/*.mrc", 4, "recursive: true"),
        ("method: copy\ndirectory: in\norder: newest", 4, "write time, name, or a regex"),
        ("method: copy\ndirectory: in\norder: '(\\d'", 4, "not a valid regex"),
        ("method: copy\ndirectory: in\nmove_to: ./in/", 4, "is the harvested directory"),
        ("method: copy\ndirectory: in\nmove_to: x\ndelete_after_copy: yes", 4, "keep either"),
        (
            "method: oai\nserver: a.example\nmetadata_fromat: x",
            4,
            "did you mean \"metadata_format\"?",
        ),
        ("method: http", 2, "the http method needs `url`"),
        ("method: http\nurl: ftp://a.example/a.mrc", 3, "`url` is not a web address"),
        ("method: http\nurl: htp:/a.example/a.mrc", 3, "`url` is not a web address"),
        ("method: http\nurl: a.example/{YYYYMMDD}.mrc", 3, "write {date} or {since}"),
        ("method: http\nurl: a.example/{date:yyyyMMdd}.mrc", 3, "write {date:%Y%m%d}"),
        ("method: http\nurl: a.example\nmove_to: done", 4, "it is for copy, ftp, sftp, s3"),
        ("method: http\nurl: a.example\ntoken_url: a.example", 2, "`token_url` needs `client_id`"),
        ("method: http\nurl: a.example\nusername: a\ntoken: b", 5, "two ways to log in"),
        ("method: sru\nserver: a.example", 2, "the sru method needs `query`"),
        ("method: sru\nserver: a.example/db?query=a\nquery: a", 3, "base URL alone"),
        ("method: sru\nserver: a.example\nquery: a\nversion: 3", 5, "write 1.1, 1.2 or 2.0"),
        ("method: sru\nserver: a.example\nquery: a\nfrom: 2026-01-31", 5, "has no {since}"),
        ("method: JSON API\nurl: [a.example, b.example]", 3, "takes one `url`"),
        ("method: json_api\nurl: a.example\ncursor_parameter: c", 4, "needs `next`"),
        ("method: json_api\nurl: a.example\nnext: n\npage_parameter: p", 5, "in one way only"),
    ] {
        let output = Pipe::new(harvest).call(&["validate"]);
        output.exits(2).says(&format!("p.yaml:{line}:")).says(message);
    }
}

#[test]
fn a_variable_is_needed_only_for_connecting() {
    let pipe = Pipe::new("method: ftp\nserver: 127.0.0.1:${NO_SUCH_PORT}");
    pipe.call(&["validate"]).exits(0);
    pipe.call(&["run", "p"]).exits(2).says("NO_SUCH_PORT is not set");
}

pub fn example(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("pipes/examples").join(name))
        .unwrap()
}

#[test]
fn the_examples_are_valid() {
    let pipe = Pipe::new("method: copy\ndirectory: in");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("pipes/examples");
    let names =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names.collect();
    for name in &names {
        assert!(example(name).contains("\nschedule: "), "{name}");
        pipe.write(&format!("pipes/{name}"), example(name));
    }
    let output = pipe.call(&["validate"]).exits(0);
    assert!(names.len() >= 11 && !output.stderr.contains("warning"), "{output:?}");
}

#[test]
fn the_examples_suppress_what_their_systems_hide() {
    for (name, tag, indicators, code, hidden, shown) in [
        ("koha.yaml", "942", "  ", 'n', "1", "0"),
        ("folio.yaml", "999", "ff", 't', "1", "0"),
        ("folio.yaml", "999", "ff", 't', "true", "false"),
    ] {
        let example = example(name);
        let pipe = Pipe::new("");
        pipe.set(
            "method: copy\ndirectory: in",
            &example[example.find("normalization:").unwrap()..],
        );
        let record = |id: &str, flag: &str| {
            let (first, second) = indicators.split_at(1);
            let field = format!("<datafield tag='{tag}' ind1='{first}' ind2='{second}'>");
            let end =
                format!("{field}<subfield code='{code}'>{flag}</subfield></datafield></record>");
            marcxml(id, "Atlas").replace("</record>", &end)
        };
        let records = [record("1", hidden), record("2", shown), marcxml("3", "Atlas")].concat();
        pipe.deliver("in/a.xml", 3, format!("<collection>{records}</collection>"));
        pipe.reads(3);
        assert_eq!(pipe.catalog(), ["2 Atlas", "3 Atlas"], "{name}");
    }
}
