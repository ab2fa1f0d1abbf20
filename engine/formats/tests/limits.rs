use std::io::{self, Read, Seek, SeekFrom};

use super::{super::limits::RECORD_BYTES, *};

/// A file that begins as given and goes on for ever, so that only a limit can end the reading.
struct Endless<'a> {
    start: &'a [u8],
    at: usize,
}

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        assert!(self.at < 2 * RECORD_BYTES, "read far past the limit");
        buffer.fill(b'x');
        let start = self.start.get(self.at..).unwrap_or_default();
        buffer.iter_mut().zip(start).for_each(|(byte, given)| *byte = *given);
        self.at += buffer.len();
        Ok(buffer.len())
    }
}

impl Seek for Endless<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        self.at = 0;
        Ok(0)
    }
}

#[test]
fn a_record_with_no_end_meets_the_limit() {
    let marc = book("a");
    for start in [
        &marc[..60],
        b"<collection><record><leader>",
        b"=LDR  ",
        b"000000001 LDR   L ",
        b"[{\"id\":\"",
        b"id,title\n1,",
        b"WARC/1.1\r\n",
    ] {
        let file = Endless { start, at: 0 };
        let result = archive::walk(file, &columns(&["id"]), detect::split, &mut |_| {
            ControlFlow::Continue(())
        });
        assert!(result.unwrap_err().cause.contains("limit of 32 MB"));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, close: &str, depth: usize| open.repeat(depth) + &close.repeat(depth);
    load(nested("<a>", "</a>", 50_000)).is_damaged("limit of 100 levels");
    load(nested("[", "]", 50_000)).is_damaged("limit of 100 levels");
    let record = |depth: usize| load(format!("<record>{}</record>", nested("<a>", "</a>", depth)));
    assert_eq!(record(99).clean().records.len(), 1);
    assert!(record(100).failures[0].contains("limit of 100 levels"));
    for depth in [110, 50_000] {
        assert!(
            load(format!("{{\"a\":{}}}", nested("[", "]", depth))).failures[0].contains("limit")
        );
    }
    let page =
        format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{}deep", "<div>".repeat(5_000));
    assert_eq!(text(load(warc("response", "http://maps.example/", page)).tree(0)).trim(), "deep");
}

#[test]
fn too_many_layers_are_refused() {
    let packed = |layers: usize| (0..layers).fold(book("a"), |inner, _| gzip(&inner));
    assert_eq!(load(packed(6)).clean().ids(), ["a"]);
    load(packed(7)).is_damaged("limit of 6 layers");
}

#[test]
fn a_small_file_that_unpacks_without_end_is_refused() {
    // The filler is an image in a web archive, which no other limit applies to.
    let head = b"WARC/1.1\r\nWARC-Type: resource\r\nContent-Type: image/png\r\nContent-Length: 9000000000\r\n\r\n";
    load([gzip(head), gzip(&vec![0; 1 << 20]).repeat(2_000)].concat())
        .is_damaged("400 times its size");
}
