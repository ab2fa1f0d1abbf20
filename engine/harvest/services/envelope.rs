//! Wraps a library system's records as an OAI-PMH page, so that one reader serves every service.

use quick_xml::escape::escape;

use super::{paged::PageOutcome, pending_page::Page};

#[derive(Default)]
pub struct OaiPageBuilder {
    records: Vec<u8>,
    count: usize,
}

impl OaiPageBuilder {
    pub fn delete(&mut self, id: &str) {
        self.record(id, " status=\"deleted\"", None, &[]);
    }

    /// A record without `marcxml` will fail, and so leave the stored one alone.
    pub fn add(&mut self, id: &str, changed: Option<&str>, is_suppressed: bool, marcxml: &[u8]) {
        self.record(
            id,
            if is_suppressed { " status=\"suppressed\"" } else { "" },
            changed,
            marcxml,
        );
    }

    fn record(&mut self, id: &str, status: &str, changed: Option<&str>, marcxml: &[u8]) {
        let id = escape(id);
        let changed = changed.map(|time| format!("<datestamp>{}</datestamp>", escape(time)));
        let changed = changed.unwrap_or_default();
        let header = format!("<header{status}><identifier>{id}</identifier>{changed}</header>");
        let metadata: &[&[u8]] =
            if marcxml.is_empty() { &[] } else { &[b"<metadata>", marcxml, b"</metadata>"] };
        self.records.extend([b"<record>", header.as_bytes()].concat());
        self.records.extend(metadata.concat());
        self.records.extend(b"</record>\n");
        self.count += 1;
    }

    /// `list` names the page's kind in reports.
    pub fn close(self, list: &str) -> PageOutcome {
        if self.count == 0 {
            return PageOutcome::Empty;
        }
        let start = "<OAI-PMH xmlns=\"http://www.openarchives.org/OAI/2.0/\"><ListRecords>\n";
        let bytes = [start.as_bytes(), &self.records, b"</ListRecords></OAI-PMH>\n"].concat();
        PageOutcome::Page(Page { list: list.into(), bytes, records: self.count })
    }
}
