//! Mnemonic text, Aleph sequential, JSON and web archives.

use super::*;

const PAGE: &str = "<!doctype html><html lang=fr><title>Rivi&egrave;re\n atlas</title>\
                    <meta name=author content='A. Reed'><script>a<b</script><p>One<p>t<b>w</b>o<br>three";

fn json_book(id: &str) -> String {
    let title =
        r#"{"245":{"ind1":"1","ind2":"0","subfields":[{"a":"Rivière atlas /"},{"c":"A. Reed."}]}}"#;
    format!(r#"{{"leader":"00000nam a2200000 a 4500","fields":[{{"001":"{id}"}},{title}]}}"#)
}

fn response(headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 200 OK\r\nContent-Type: text/html{headers}\r\n\r\n").as_bytes(), body]
        .concat()
}

#[test]
fn every_form_of_marc_gives_the_same_fields() {
    let mrk = |id: &str, title: &str| {
        format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=245  10$a{title} /$cA. Reed.\n")
    };
    let aleph = |id: &str| {
        format!(
            "{id} LDR   L 00000nam^a2200000^a^4500\n{id} 24510 L $$aRivière\n{id} 24510 L $$9^^$$aatlas /\n{id} 24510 L $$9^$$cA. Reed.\n"
        )
    };
    let (a, b) = ("000000001", "000000002");
    let expected = load([book(a), book(b)].concat()).fields();
    for file in [
        format!("{}\n{}", mrk(a, "Rivi{grave}ere atlas"), mrk(b, "Rivi{egrave}re\natlas")),
        (mrk(a, "Rivière atlas") + &mrk(b, "Rivi{U+00E8}re atlas")).replace('\n', "\r\n"),
        aleph(a) + &aleph(b),
        format!("[\n{},\n{}\n]", json_book(a), json_book(b)),
        format!("{}\n{}\n", json_book(a), json_book(b)),
    ] {
        assert_eq!(load(&file).clean().fields(), expected, "{file}");
    }
}

#[test]
fn a_bad_line_costs_one_record() {
    for file in [
        "=001  a\n\n=001  m\n=24  10$aX\n\n=001  z\n".into(),
        "000000001 001   L a\n000000002 001   L m\nstray\n000000003 001   L z\n".into(),
        format!("{}\n{}\n{}", json_book("a"), &json_book("m")[..47], json_book("z")),
        format!("[{},{},{}]", json_book("a"), json_book("m").replace(':', "="), json_book("z")),
    ] {
        let loaded = load(&file);
        assert_eq!(
            (loaded.ids(), loaded.failures.len(), &loaded.damage),
            (vec!["a", "z"], 1, &None),
            "{file}"
        );
    }
}

#[test]
fn aleph_marks_a_deletion_with_a_field() {
    assert!(
        load("000000001 LDR   L 00000nam^a2200000^a^4500\n000000001 DEL   L $$aY\n").marc()[0]
            .is_deleted()
    );
}

#[test]
fn json_records_are_found_by_their_path() {
    let file = r#"{"total":2,"note":"} \" ]","data":{"items":[{"id":1,"tags":["a",["b"]],"gone":null},{"id":2}]}}"#;
    for path in ["data.items", "/data/items", "$.data.items[*]"] {
        let loaded = load_with(file, &at_path(path)).clean();
        let children: Vec<_> = loaded
            .tree(0)
            .children()
            .map(|child| format!("{}={}", child.name, text(child)))
            .collect();
        assert_eq!((children.join(" ").as_str(), loaded.records.len()), ("id=1 tags=a tags=b", 2));
    }
    load_with(file, &at_path("items")).is_damaged("`record_path`");
    for length in 1..file.len() {
        assert!(load_with(&file[..length], &at_path("data.items")).damage.is_some(), "{length}");
    }
    assert!(load("[]").clean().records.is_empty());
}

#[test]
fn a_page_is_read_however_it_was_sent() {
    let packed = gzip(PAGE.as_bytes());
    let chunked =
        [format!("{:x}\r\n", packed.len()).as_bytes(), &packed, b"\r\n0\r\n\r\n"].concat();
    let labels = "\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip";
    let latin = encoding_rs::WINDOWS_1252.encode(&PAGE.replace("&egrave;", "è")).0.into_owned();
    for block in [
        response(labels, &chunked),
        response(labels, PAGE.as_bytes()),
        response("; charset=ISO-8859-1", &latin),
    ] {
        let loaded = load(warc("response", "http://maps.example/", block)).clean();
        let page = loaded.tree(0);
        let parts: Vec<_> = page
            .children()
            .map(|part| text(part).split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        assert_eq!(parts, ["Rivière atlas", "One two three"]);
        assert_eq!(
            (page.attribute("url"), page.attribute("lang")),
            (Some("http://maps.example/"), Some("fr"))
        );
        assert_eq!(
            loaded.raws[0].envelope.as_ref().unwrap().identifier.as_deref(),
            page.attribute("url")
        );
    }
}

#[test]
fn only_whole_successful_pages_are_records() {
    let page = warc("response", "http://maps.example/", response("", PAGE.as_bytes()));
    let file = [
        warc("request", "http://maps.example/", "GET / HTTP/1.1\r\n\r\n"),
        warc(
            "response",
            "http://maps.example/a",
            "HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\nWARC/1.1",
        ),
        warc(
            "response",
            "http://maps.example/b",
            "HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\nPNG",
        ),
        [&page[..page.len() - 4], b"!\r\n\r\n"].concat(),
        page,
    ];
    let loaded = load(file.iter().flat_map(|record| gzip(record)).collect::<Vec<_>>()).clean();
    assert_eq!(loaded.records.len(), 2);
    assert!(
        loaded.warns("error page")
            && loaded.warns("not an HTML page")
            && loaded.warns("length is wrong")
    );
    let whole = file.concat();
    load(&whole[..whole.len() - 10]).is_damaged("cut short");
}
