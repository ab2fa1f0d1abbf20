//! Test connection in the console, and `validate --connect`, which must agree.

use super::{
    Pipe, SECRET, library_systems, many, reveals_secret,
    servers::{
        ftp::{Act, Ftp},
        repository::{self, error, list, page, records, repository},
        sources,
        web::{Answer, Web},
    },
};
use crate::console::{Page, Server};

/// The form for `harvest` settings, each on a line. `${SECRET}` is typed as a password would be.
fn submit(server: &Server, harvest: &str, more: &[(&str, &str)]) -> Page {
    let settings = harvest.lines().filter_map(|line| line.split_once(": "));
    let typed = |value: &str| value.replace("${SECRET}", SECRET);
    let settings = Vec::from_iter(settings.map(|(key, it)| (format!("harvest.{key}"), typed(it))));
    let mut fields = vec![("name", "typed"), ("normalization", "marc21")];
    fields.extend(settings.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    fields.retain(|(name, _)| more.iter().all(|(other, _)| other != name));
    let page = server.visitor().post("/define", &[&fields, more].concat());
    assert!(!reveals_secret(page.body.as_bytes()), "{}", page.body);
    page
}

/// The settings test well and show `title`. With `key` changed to `wrong`, that field is marked.
#[track_caller]
pub fn is_tested(pipe: &Pipe, harvest: &str, title: &str, (key, wrong): (&str, &str)) {
    let (server, field) = (Server::start(pipe), format!("harvest.{key}"));
    submit(&server, harvest, &[]).is(200).says("The connection works").says(title);
    let failed = submit(&server, harvest, &[(&field, wrong)]).is(422).omits("connection works");
    assert!(failed.marked().contains(&field), "{}", failed.body);
    submit(&server, harvest, &[("action", "save")]).is(303);
    pipe.call(&["validate", "typed", "--connect"])
        .exits(0)
        .says(&format!("would be live: {title}"));
}

fn ftp(pipe: &Pipe) -> (Ftp, String) {
    let ftp = Ftp::start(pipe.path("ftp"), |_, _| Act::AsUsual);
    pipe.deliver("ftp/out/a.mrc", 4, many("a", 30));
    let login = "username: ann\npassword: ${SECRET}";
    let harvest = format!("method: ftp\nserver: 127.0.0.1:{}\ndirectory: /out\n{login}", ftp.port);
    (ftp, harvest)
}

#[test]
fn copy_is_tested_and_nothing_is_removed() {
    let pipe = Pipe::new("");
    pipe.deliver("in/a.mrc", 2, many("a", 3));
    let harvest = "method: copy\ndirectory: in\ndelete_after_copy: true";
    is_tested(&pipe, harvest, "Atlas a0", ("directory", "nowhere"));
    pipe.set(harvest, "");
    pipe.reads(3);
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("no file is waiting");
}

#[test]
fn ftp_is_tested_and_fails_when_no_file_matches() {
    let pipe = Pipe::new("");
    let (_ftp, harvest) = ftp(&pipe);
    is_tested(&pipe, &harvest, "Atlas a0", ("password", "guess"));
    let server = Server::start(&pipe);
    let marked = |field, value| submit(&server, &harvest, &[("name", "other"), (field, value)]);
    assert_eq!(marked("harvest.directory", "/gone").is(422).marked(), ["harvest.directory"]);
    assert_eq!(marked("harvest.files", "*.xml").is(422).says("a.mrc").marked(), ["harvest.files"]);
    pipe.set(&format!("{harvest}\nfiles: '*.xml'"), "");
    pipe.call(&["validate", "p", "--connect"]).exits(1).says("p: not ok").says("no file matches");
}

#[test]
fn of_a_large_file_only_the_start_is_fetched() {
    let pipe = Pipe::new("");
    // Its end is no MARC, and would be found damaged.
    pipe.deliver("in/full.mrc", 2, [many("a", 100), vec![b'x'; 20 << 20]].concat());
    pipe.set("method: copy\ndirectory: in", "");
    let test = pipe.call(&["validate", "p", "--connect", "--json"]).exits(0).json();
    assert_eq!(test["first_records"][4]["title"], "Atlas a4");
    pipe.deliver("in/full.mrc", 2, vec![b'x'; 20 << 20]);
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("first 8 MB");
    pipe.deliver("in/full.mrc", 2, "Dear all, the export is late.");
    pipe.call(&["validate", "p", "--connect"]).exits(1).says("full.mrc: holds no records");
}

#[test]
fn s3_is_tested() {
    let web = Web::start(|asked| match asked.path() {
        "/bucket/" => Answer::ok(format!(
            "<ListBucketResult xmlns='http://s3.amazonaws.com/doc/2006-03-01/'>\
             <IsTruncated>false</IsTruncated><Contents><Key>a.mrc</Key>\
             <LastModified>2020-01-31T10:00:00.000Z</LastModified><Size>{}</Size></Contents>\
             </ListBucketResult>",
            many("a", 2).len()
        )),
        "/bucket/a.mrc" => Answer::ok(many("a", 2)),
        _ => Answer::new(404, "<Error><Code>NoSuchBucket</Code></Error>"),
    });
    let login = "username: AKIA1\npassword: ${SECRET}";
    let harvest = format!("method: s3\nserver: {}\nbucket: bucket\n{login}", web.url);
    is_tested(&Pipe::new(""), &harvest, "Atlas a0", ("bucket", "other"));
}

#[test]
fn sierra_is_tested() {
    let web = library_systems::sierra(|_| vec![library_systems::bib(1, "Salt roads")]);
    let harvest = library_systems::sierra_settings(&web).replace("[z]", "z");
    is_tested(&Pipe::new(""), &harvest, "Salt roads", ("password", "guess"));
}

#[test]
fn polaris_is_tested() {
    let web = library_systems::polaris(|call, asked| match (call, &*asked.argument("lastid")) {
        ("maxid", _) => library_systems::polaris_ids(&[1]),
        (_, "0") => library_systems::polaris_bibs(&[(1, true, "Salt roads")]),
        _ => library_systems::polaris_bibs(&[]),
    });
    let harvest = library_systems::polaris_settings(&web);
    is_tested(&Pipe::new(""), &harvest, "Salt roads", ("password", "guess"));
}

#[test]
fn oai_offers_its_formats_and_sets_and_tries_the_rules() {
    let web = repository(|asked| {
        match (&*asked.argument("metadataPrefix"), &*asked.argument("set")) {
            ("oai_dc", _) => list(
                "<record><header><identifier>d1</identifier><datestamp>2026-03-01</datestamp></header>\
             <metadata><dc xmlns='http://www.openarchives.org/OAI/2.0/oai_dc/'>\
             <title xmlns='http://purl.org/dc/elements/1.1/'>Tides</title></dc></metadata></record>",
                "",
            ),
            ("mods", _) => error("cannotDisseminateFormat"),
            (_, "" | "books") => page(asked),
            (_, "unlisted") => list(&records(1..=1), ""),
            _ => error("noRecordsMatch"),
        }
    });
    let (pipe, harvest) = (Pipe::new(""), repository::settings(&web, ""));
    is_tested(&pipe, &harvest, "Atlas 1", ("metadata_format", "mods"));
    let server = Server::start(&pipe);
    let test = |more: &[_]| submit(&server, &harvest, &[&[("name", "other")], more].concat());

    let wrong_set = test(&[("harvest.set", "books"), ("harvest.set", "maps:olde")])
        .is(422)
        .says("did you mean &quot;maps:old&quot;")
        .says(r#"name="harvest.set" value="books" checked"#)
        .says(r#"name="harvest.set" value="maps:old">"#)
        .says("<option selected>marc21</option>");
    assert_eq!(wrong_set.marked(), ["harvest.set"]);
    test(&[("harvest.set", "unlisted")]).is(200);
    test(&[("harvest.set", "maps:old")]).is(422).says("found no records");

    let defaults = test(&[("harvest.metadata_format", "")]).is(422).says("tried fails");
    assert_eq!(defaults.marked(), ["harvest.metadata_format", "normalization"]);
    test(&[("harvest.metadata_format", ""), ("action", "save")]).is(409).says("will fail");
    test(&[("harvest.metadata_format", ""), ("normalization", "dublin_core")])
        .is(200)
        .says("Tides");

    pipe.set(&format!("{harvest}set: [books, boks]"), "");
    let failed = pipe.call(&["validate", "p", "--connect"]).exits(1).says("no set \"boks\"");
    failed.says("choices for set: books, maps:old");
    pipe.set(&harvest.replace("metadata_format: marc21\n", ""), "");
    pipe.call(&["validate", "p"]).exits(0).says("every record will fail");
    pipe.call(&["validate", "p", "--connect"]).exits(1).says("every record that was tried fails");
}

#[test]
fn http_is_tested_and_fails_when_no_link_matches() {
    let web = Web::start(|asked| match (asked.path(), asked.header("authorization")) {
        (_, given) if given != format!("Bearer {SECRET}") => Answer::new(401, ""),
        ("/out/a.mrc", _) => sources::file(asked, &many("a", 2)),
        _ => {
            Answer::ok("<html><a href='a.mrc'>March</a></html>").header("Content-Type", "text/html")
        }
    });
    let harvest = format!("method: http\nurl: {}/out/\nfiles: *.mrc\ntoken: ${{SECRET}}", web.url);
    let pipe = Pipe::new("");
    is_tested(&pipe, &harvest, "Atlas a0", ("token", "guess"));
    let server = Server::start(&pipe);
    let page = submit(&server, &harvest, &[("name", "other"), ("harvest.files", "*.xml")]);
    assert!(page.is(422).marked().contains(&"harvest.files".to_owned()));
    let with_login = web.url.replace("//", "//ann:guess@");
    let fields = [("name", "other"), ("harvest.url", &with_login), ("action", "save")];
    assert_eq!(
        submit(&server, &harvest, &fields).is(409).says("in clear").marked(),
        ["harvest.url"]
    );
}

#[test]
fn sru_is_tested() {
    let web = Web::start(|asked| match &*asked.argument("query") {
        "atlas" => sources::sru_page(asked, 5),
        _ => sources::sru_response(0, ""),
    });
    let harvest = format!("method: sru\nserver: {}/db\nquery: atlas", web.url);
    is_tested(&Pipe::new(""), &harvest, "Atlas", ("query", "nothing"));
}

#[test]
fn json_api_is_tested() {
    let web = Web::start(|asked| match asked.path() {
        "/list" => sources::json_reply(sources::json_records(0..3)),
        _ => Answer::new(404, "no such list"),
    });
    let harvest = format!("method: json_api\nurl: {}/list", web.url);
    is_tested(&Pipe::new(""), &harvest, "Atlas", ("url", &format!("{}/other", web.url)));
}
