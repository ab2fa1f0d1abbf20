//! Builds a MARC record. Every MARC format uses it, so all get the same repairs.

use super::{nfc, outcome::excerpt};
use crate::{
    model::{Reason, Warnings},
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag, is_blank},
};

pub struct Builder<'a> {
    record: MarcRecord,
    has_leader: bool,
    /// False when the whole record is known to be in NFC.
    may_compose: bool,
    scratch: String,
    pub warnings: &'a mut Warnings,
}

impl<'a> Builder<'a> {
    pub fn new(fields: usize, bytes: usize, warnings: &'a mut Warnings) -> Self {
        let record = MarcRecord::with_capacity(b"", fields, bytes);
        Self { record, has_leader: false, may_compose: true, scratch: String::new(), warnings }
    }

    /// Checks once whether the text needs NFC, so that the fields cut from it need no check each.
    pub fn check_nfc_once(&mut self, text: &str) {
        self.may_compose = nfc::may_change(text);
    }

    pub fn leader(&mut self, given: &[u8]) {
        if given.len() < 24 || given.trim_ascii_end().len() > 24 {
            self.warnings.add("the leader is not 24 characters long", excerpt(given));
        }
        // Where the length was blank, trimming has moved the status to the front.
        let is_trimmed =
            given.len() < 24 && given.get(5..7) == Some(b"22") && given[0].is_ascii_lowercase();
        let lost = if is_trimmed { 5 } else { 0 };
        let mut leader: [u8; 24] = std::array::from_fn(|at| {
            at.checked_sub(lost).and_then(|at| given.get(at)).map_or(b' ', blank)
        });
        if leader[9] == b' ' {
            // Whatever it was, the text is Unicode now.
            leader[9] = b'a';
        }
        self.record.set_leader(&leader);
        self.has_leader = true;
    }

    pub fn control(&mut self, tag: Tag, text: &str) {
        if tag == Tag::of(b"LDR") {
            // Aleph's XML has the leader twice.
            if !self.has_leader {
                self.leader(text.as_bytes());
            }
        } else if matches!(&tag.bytes(), b"006" | b"007" | b"008") && text.contains(['#', '^']) {
            self.push(Field { tag, indicators: None, text: &text.replace(['#', '^'], " ") });
        } else {
            self.push(Field { tag, indicators: None, text });
        }
    }

    /// `text` is the subfields, each opened by [`SUBFIELD_MARK`].
    pub fn data(&mut self, tag: Tag, indicators: [u8; 2], text: &str) {
        let indicators = indicators.map(|indicator| {
            if !matches!(indicator, b' '..=b'~') {
                self.warnings.add("an indicator is not a valid character", tag.as_str());
                return b' ';
            }
            blank(&indicator)
        });
        self.push(Field { tag, indicators: Some(indicators), text });
    }

    /// A field as ISO 2709 has it: a control field's value, or indicators and subfields.
    pub fn field(&mut self, tag: Tag, text: &str) {
        if let [first @ b' '..=b'~', second @ b' '..=b'~', 0x1F, ..] = *text.as_bytes() {
            return self.data(tag, [first, second], &text[2..]);
        }
        let first_mark = text.find(SUBFIELD_MARK);
        // Leader/10 gives the number of indicators, which is not two in every MARC.
        let count = self.record.leader().as_bytes()[10];
        let is_control = tag.is_control() && (count, first_mark) != (b'3', Some(3));
        if is_control || (is_local(tag) && first_mark.is_none()) {
            return self.control(tag, text);
        }
        let (head, subfields) = text.split_at(first_mark.unwrap_or(text.len()));
        let head = head.trim_end_matches(|c: char| !c.is_ascii() && is_blank(c));
        let example = || format!("{tag} {}", excerpt(text.as_bytes()));
        let is_indicator = |byte: &u8| matches!(byte, b'0'..=b'9' | b' ' | b'#' | b'\\');
        let (indicators, loose) = match *head.as_bytes() {
            _ if count == b'0' && first_mark.is_none() => (*b"  ", head),
            [first, second] if head.is_ascii() => ([first, second], ""),
            [first, second, _] if head.is_ascii() && first_mark.is_some() => {
                if count != b'3' {
                    self.warnings.add("a third indicator was left out", example());
                }
                ([first, second], "")
            }
            [first, second, ..] if [first, second].iter().all(is_indicator) => {
                ([first, second], &head[2..])
            }
            _ if head.chars().count() > 2 => (*b"  ", head),
            _ => {
                self.warnings.add("a field lacks an indicator", example());
                let mut given = head.chars().map(|c| if c.is_ascii() { c as u8 } else { b' ' });
                ([(); 2].map(|()| given.next().unwrap_or(b' ')), "")
            }
        };
        if loose.trim().is_empty() {
            return self.data(tag, indicators, subfields);
        }
        if count != b'0' {
            self.warnings.add("text outside any subfield was read as $a", example());
        }
        self.data(tag, indicators, &format!("{SUBFIELD_MARK}a{loose}{subfields}"));
    }

    /// A tag as XML or JSON gives it, where a spreadsheet may have dropped its leading zeros.
    pub fn tag(&mut self, given: &str) -> Result<Tag, Reason> {
        if matches!(given.len(), 1 | 2) && given.bytes().all(|byte| byte.is_ascii_digit()) {
            self.warnings.add("a tag lacks its leading zeros", given);
            return self.tag(&format!("{given:0>3}"));
        }
        if given.len() > 3 && given.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            // Alma publishes `INST`.
            self.warnings.add("a tag was cut to three letters", excerpt(given.as_bytes()));
            return self.tag(&given[..3]);
        }
        if let Some(tag) = given.strip_prefix("HLD").filter(|tag| tag.len() == 3) {
            // An Alma publishing profile may mark a holding's own fields so, as in `HLD866`.
            return self.tag(tag);
        }
        Tag::parse(given.as_bytes()).ok_or_else(|| match given {
            "" => "a field has no tag".into(),
            _ => format!("the tag {:?} is not three characters", excerpt(given.as_bytes())).into(),
        })
    }

    /// An indicator as XML or JSON gives it.
    pub fn indicator(&mut self, tag: Tag, given: Option<&str>) -> u8 {
        match given.map(str::as_bytes) {
            Some([indicator]) => *indicator,
            Some([]) => b' ',
            None if is_local(tag) => b' ',
            Some(_) => 0,
            None => {
                self.warnings.add("a field lacks an indicator", tag.as_str());
                b' '
            }
        }
    }

    /// Appends a subfield as XML or JSON gives it.
    pub fn subfield(
        &mut self,
        tag: Tag,
        code: &str,
        value: &str,
        text: &mut String,
    ) -> Result<(), Reason> {
        let Some(first) = code.chars().next() else {
            return match value.trim() {
                "" => Ok(()),
                _ => Err(Reason::new(
                    format!("a subfield of {tag} has no code"),
                    format!("{:?}", excerpt(value.as_bytes())),
                )),
            };
        };
        if code.len() > first.len_utf8() {
            let example = format!("{tag} ${}", excerpt(code.as_bytes()));
            self.warnings.add("a subfield code was cut to one character", example);
        }
        text.extend([SUBFIELD_MARK, first]);
        text.push_str(value);
        Ok(())
    }

    pub fn finish(self) -> Result<MarcRecord, Reason> {
        if self.record.fields().len() == 0 {
            return Err("the record has no fields".into());
        }
        Ok(self.finish_part())
    }

    /// For a record that may be empty, since it is only part of another.
    pub fn finish_part(mut self) -> MarcRecord {
        if !self.has_leader {
            self.leader(&[b' '; 24]);
        }
        self.record
    }

    fn push(&mut self, field: Field<'_>) {
        if !self.may_compose || !nfc::may_change(field.text) {
            return self.record.push(field);
        }
        self.scratch.clear();
        for (index, part) in field.text.split(SUBFIELD_MARK).enumerate() {
            let mut value = part.chars();
            if index > 0 {
                // An accent at the start of a value must not join the subfield's code.
                self.scratch.push(SUBFIELD_MARK);
                self.scratch.extend(value.next());
            }
            nfc::push(&mut self.scratch, value.as_str());
        }
        self.record.push(Field { text: &self.scratch, ..field });
    }
}

/// Systems and manuals show a blank in several ways.
fn blank(byte: &u8) -> u8 {
    if matches!(byte, b'#' | b'^' | b'\\') { b' ' } else { *byte }
}

/// Whether a tag has letters, as in `FMT`. Such a field may be of either kind.
pub fn is_local(tag: Tag) -> bool {
    !tag.bytes().iter().all(u8::is_ascii_digit)
}
