//! Whatever comes from records, files and settings stays text.

use super::*;

const MARKUP: &str = "\"'><marquee onstart=alert(1)>";
const ESCAPED: &str = "&quot;'&gt;&lt;marquee onstart=alert(1)&gt;";

#[test]
fn markup_is_shown_as_text_on_every_page() {
    let site = Site::new();
    let more = format!("=650  \\0$a{MARKUP}\n=856  40$ujavascript:alert(1)$y{MARKUP}\n");
    for pipe in ["north", "south"] {
        site.pipe(pipe, &format!("description: {MARKUP:?}"));
        site.write(
            &format!("in/{pipe}/{MARKUP}.mrk"),
            book(MARKUP, &format!("River atlas {MARKUP}"), &more) + &nameless(MARKUP),
        );
        site.run(pipe);
    }
    site.write(&format!("pipes/{MARKUP}.yaml"), "");
    let server = Server::start(&site);
    let client = server.visitor();
    let id = String::from_iter(url::form_urlencoded::byte_serialize(MARKUP.as_bytes()));
    client.wait_until("/catalog", "2 records merged");
    let pages = format!(
        "/ /pipes/north /pipes/north/edit /pipes/north/failed /runs/1 /sources/north /catalog /catalog?q={id}&topic={id}
         /record?id=north.{id} /record?id=dedupmrg1 /record?id=1 /explain?a=north.{id}&b=south.{id} /explain?a={id}&b=x
         /rules?pipe=north&id={id} /overrule?level=dedup&ruling=out&a=north.{id} /review?since={id} /review/decisions?record={id}"
    );
    for path in pages.split_whitespace() {
        let page = client.get(path).says(ESCAPED).omits("<marquee").omits("=\"javascript");
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"), "{path}");
        assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    }
    client.get("/pipes/north/yaml").omits("<marquee");
    client
        .post("/rules", &[("pipe", "north"), ("record", &book("9", "</textarea><marquee>", ""))])
        .is(200)
        .omits("<marquee");

    let file = client.get("/runs/1/files/0").is(200).says(MARKUP);
    assert_eq!(
        (file.header("content-type"), file.header("x-content-type-options")),
        ("application/octet-stream", "nosniff")
    );
    assert!(
        file.header("content-disposition")
            .starts_with("attachment; filename*=UTF-8''%22%27%3E%3Cmarquee")
    );
}
