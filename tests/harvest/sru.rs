//! SRU, against a test server and against Zebra.

use std::{
    process::Command,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};

use super::{
    Pipe, many, marcxml,
    servers::{
        installed::{Running, free_port, run},
        sources::{diagnostic, sru_page, sru_records, sru_response, start_record},
        web::{Answer, Asked, Web},
    },
};

fn pipe(web: &Web, more: &str) -> Pipe {
    Pipe::new(&format!("method: sru\nserver: {}/db\nretry_wait: 0.01\n{more}", web.url))
}

fn refusal(total: usize, number: u16, message: &str) -> Answer {
    sru_response(total, &format!("<s:diagnostics>{}</s:diagnostics>", diagnostic(number, message)))
}

fn records(ids: &[&str]) -> String {
    sru_records(ids.iter().map(|id| marcxml(id, "Atlas")))
}

#[test]
fn capped_pages_are_followed_and_later_runs_ask_for_changes() {
    let web =
        Web::start(|asked| sru_page(asked, 5).header("Date", "Tue, 31 Mar 2020 10:00:00 GMT"));
    let pipe = pipe(&web, "version: 2.0\nquery: changed >= \"{since:%Y-%m-%d}\"");
    pipe.reads(5);
    assert_eq!(
        web.log.count(
            "recordXMLEscaping=xml&maximumRecords=100&query=changed%20%3E%3D%20%221970-01-01"
        ),
        3
    );
    pipe.reads(5);
    assert_eq!(web.log.count("2020-03-31"), 3);
}

#[test]
fn a_diagnostic_under_200_is_an_error_that_names_the_setting() {
    for (answer, cause) in [
        (refusal(0, 16, "Unsupported index"), "diagnostic 16: Unsupported index; check `query`"),
        (refusal(5, 66, "Unknown schema"), "check `record_schema`"),
        (refusal(0, 2, "Unavailable"), "after 4 tries: the server reported diagnostic 2"),
        (Answer::ok("<html>Sign in</html>"), "the response is not SRU"),
        (Answer::ok(&sru_response(2, &records(&["1", "2"])).body[..400]), "the page was cut off"),
    ] {
        pipe(&Web::start(move |_| answer.clone()), "query: atlas").fails(cause);
    }
    pipe(&Web::start(|_| refusal(0, 61, "Out of range")), "query: atlas").warns("found no records");
}

#[test]
fn a_list_that_ends_short_lets_no_reload_remove_records() {
    let last_pages: [fn(&Asked) -> Answer; 6] = [
        |_| refusal(6, 61, "First record position out of range"),
        |_| sru_response(6, ""),
        |_| sru_response(6, &records(&["3", "4"])),
        |_| sru_response(6, &records(&["4", "6"])),
        |_| sru_response(6, &sru_records([marcxml("5", "Atlas"), diagnostic(64, "Unavailable")])),
        // A record has gone from an earlier page, which moves another out of sight.
        |_| sru_response(5, &records(&["6"])),
    ];
    for last_page in last_pages {
        let is_first_run = AtomicBool::new(true);
        let web = Web::start(move |asked| match start_record(asked) {
            ..5 => sru_page(asked, 6),
            _ if is_first_run.swap(false, SeqCst) => sru_page(asked, 6),
            _ => last_page(asked),
        });
        let pipe = pipe(&web, "query: atlas");
        pipe.reads(6);
        pipe.warns("of 6 records arrived");
        pipe.holds_deletions();
        assert_eq!(pipe.catalog().len(), 6);
    }
}

#[test]
fn records_are_read_as_strings_and_in_any_encoding_and_a_bad_one_costs_itself() {
    let escaped = marcxml("1", "Mud &amp; sand").replace('&', "&amp;").replace('<', "&lt;");
    let bad = marcxml("2", "Atlas").replace("</subfield>", "<!-- ");
    let response = sru_response(3, &sru_records([escaped, bad, marcxml("3", "Métro")])).body;
    let response =
        String::from_utf8(response).unwrap().replace("'1.0'", "'1.0' encoding='ISO-8859-1'");
    let web = Web::start(move |_| Answer::ok(Vec::from_iter(response.chars().map(|c| c as u8))));
    let pipe = pipe(&web, "query: atlas");
    assert_eq!(pipe.counts(&[])["failed"], 1);
    assert_eq!(pipe.catalog(), ["1 Mud & sand", "3 Métro"]);
}

#[test]
#[ignore = "needs Zebra"]
fn zebra_is_harvested_by_each_version() {
    let (pipe, port) = (Pipe::new(""), free_port());
    pipe.write("zebra/records/a.mrc", many("a", 25));
    pipe.write(
        "zebra/zebra.cfg",
        "profilePath: .:/usr/share/idzebra-2.0/tab\nattset: bib1.att\nrecordType: grs.marcxml.marc21\n",
    );
    pipe.write(
        "zebra/server.xml",
        format!(
            "<yazgfs><listen id='l'>tcp:127.0.0.1:{port}</listen><server listenref='l'>\
             <config>zebra.cfg</config><cql2rpn>cql.properties</cql2rpn><retrievalinfo>\
             <retrieval syntax='xml' name='marcxml'><backend syntax='xml' name='F'/></retrieval>\
             </retrievalinfo></server></yazgfs>"
        ),
    );
    pipe.write(
        "zebra/cql.properties",
        "set.dc = info:srw/cql-context-set/1/dc-v1.1\nindex.dc.title = 1=4\nrelation.eq = 2=3\n\
         position.any = 3=3\nstructure.* = 4=1\n",
    );
    let folder = pipe.path("zebra");
    run(&folder, "zebraidx update records");
    let mut server = Command::new("zebrasrv");
    server.args(["-S", "-f", "server.xml"]).current_dir(&folder);
    let _server = Running::start(&mut server, port, &pipe.path("zebra/log"));
    let set = |more: &str| {
        pipe.set(
            &format!("method: sru\nserver: http://127.0.0.1:{port}/Default\npage_size: 10\n{more}"),
            "",
        );
    };
    for version in ["1.1", "1.2", "2.0"] {
        set(&format!("version: {version}\nquery: dc.title=atlas"));
        pipe.reads(25);
        set(&format!("version: {version}\nquery: dc.shelf=atlas"));
        pipe.fails("Unsupported index");
        set(&format!("version: {version}\nquery: dc.title=atlas\nrecord_schema: mods"));
        pipe.fails("check `record_schema`");
    }
    assert_eq!(pipe.catalog().len(), 25);
    set("query: dc.title=nothing");
    pipe.warns("found no records");
}
