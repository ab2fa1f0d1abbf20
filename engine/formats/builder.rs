//! Assembles a MARC record, so that every format gets the same repairs and the same form.

use super::{nfc, piece::excerpt};
use crate::{
    model::Warnings,
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag},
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

    /// Saves a look at each field, where they all come unchanged from one text.
    pub fn all_from(&mut self, text: &str) {
        self.may_compose = nfc::may_change(text);
    }

    pub fn leader(&mut self, given: &[u8]) {
        if given.len() != 24 {
            self.warnings.add("the leader is not 24 characters long", excerpt(given));
        }
        let mut leader: [u8; 24] = std::array::from_fn(|at| given.get(at).map_or(b' ', blank));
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
        let is_local = !tag.bytes().iter().all(u8::is_ascii_digit);
        if tag.is_control() || (is_local && first_mark.is_none()) {
            return self.control(tag, text);
        }
        let (head, subfields) = text.split_at(first_mark.unwrap_or(text.len()));
        let mut head = head.chars();
        let given = [head.next(), head.next()];
        let indicators = given.map(|c| c.filter(char::is_ascii).map_or(b' ', |c| c as u8));
        let example = || format!("{tag} {}", excerpt(text.as_bytes()));
        if head.as_str().trim().is_empty() {
            if given.iter().any(|c| !c.is_some_and(|c| c.is_ascii())) {
                self.warnings.add("a field lacks an indicator", example());
            }
            self.data(tag, indicators, subfields);
        } else {
            self.warnings.add("text outside any subfield was read as $a", example());
            self.data(tag, indicators, &format!("{SUBFIELD_MARK}a{}{subfields}", head.as_str()));
        }
    }

    /// A tag as XML or JSON gives it, where a spreadsheet may have dropped its leading zeros.
    pub fn tag(&mut self, given: &str) -> Result<Tag, String> {
        if matches!(given.len(), 1 | 2) && given.bytes().all(|byte| byte.is_ascii_digit()) {
            self.warnings.add("a tag lacks its leading zeros", given);
            return self.tag(&format!("{given:0>3}"));
        }
        Tag::parse(given.as_bytes()).ok_or_else(|| match given {
            "" => "a field has no tag".into(),
            _ => format!("the tag {:?} is not three characters", excerpt(given.as_bytes())),
        })
    }

    /// An indicator as XML or JSON gives it.
    pub fn indicator(&mut self, tag: Tag, given: Option<&str>) -> u8 {
        match given.map(str::as_bytes) {
            Some([indicator]) => *indicator,
            Some([]) => b' ',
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
    ) -> Result<(), String> {
        let Some(first) = code.chars().next() else {
            return match value.trim() {
                "" => Ok(()),
                _ => {
                    Err(format!("a subfield of {tag} has no code: {:?}", excerpt(value.as_bytes())))
                }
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

    pub fn finish(self) -> Result<MarcRecord, String> {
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
