//! Walks the elements around records, and cuts each record out whole.

use super::{
    context::{Role, XmlContext},
    scan::{CHILD_LOOK_AHEAD, EndFinder, Markup, MarkupKind, Nesting, RecordEnd, local},
};
use crate::formats::{
    ReadSettings,
    emitter::Emitter,
    input::Input,
    outcome::{ReadResult, ReadStop, damaged, excerpt},
};

/// How many bytes may be searched for end tags that never come. It keeps the time linear.
const MAX_UNCLOSED_SEARCH_BYTES: usize = 1 << 30;

struct Splitter<'a> {
    context: XmlContext<'a>,
    finder: EndFinder,
    /// A record was left open, so from then on its name never nests.
    is_flat: bool,
    unclosed_search_bytes: usize,
}

pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let context = XmlContext::new(settings);
    let mut splitter = Splitter {
        context,
        finder: EndFinder::new(b"record"),
        is_flat: false,
        unclosed_search_bytes: 0,
    };
    loop {
        if splitter.context.parent().is_none()
            && input.skip_padding()?.is_some_and(|byte| byte != b'<')
        {
            emitter.warn("text outside the XML was left out", excerpt(input.peek(60)?))?;
        }
        if input.skip(|byte| byte != b'<')?.is_none() {
            return splitter.context.finish(emitter.count());
        }
        splitter.step(input, emitter)?;
    }
}

impl Splitter<'_> {
    /// Deals with the markup that the input starts with.
    fn step(&mut self, input: &mut Input<'_>, emitter: &mut Emitter<'_>) -> ReadResult {
        if let Some(end) = input.measure(|window, _| Some(Markup::next(window, 0)?.end()))? {
            input.peek(end + CHILD_LOOK_AHEAD)?;
        }
        let markup = Markup::next(input.window(), 0);
        let Some(markup) = markup else {
            return damaged(format!("cut short: it ends inside a tag, at byte {}", input.offset()));
        };
        let length = markup.end();
        match markup.kind {
            MarkupKind::Other => self.context.declare(markup)?,
            MarkupKind::End => self.context.leave(markup),
            MarkupKind::Start | MarkupKind::Empty => {
                match self.context.role(markup, input.window()) {
                    Role::Container => {
                        self.context.enter(markup, input.window(), emitter.count())?
                    }
                    role => {
                        self.set_name(markup.name(), role);
                        let ending = match markup.kind {
                            MarkupKind::Empty => RecordEnd::Closed(length),
                            _ => self.ending(input, length, role)?,
                        };
                        return self.emit(input, ending, role, emitter);
                    }
                }
            }
        }
        input.advance(length);
        Ok(())
    }

    fn set_name(&mut self, name: &[u8], role: Role) {
        if role == Role::StrayField {
            let prefix = &name[..name.len() - local(name).len()];
            self.finder.set_name(&[prefix, b"record"].concat());
        } else {
            self.finder.set_name(name);
        }
    }

    fn ending(&mut self, input: &mut Input<'_>, from: usize, role: Role) -> ReadResult<RecordEnd> {
        let nesting = match role {
            Role::Record(nesting) if !self.is_flat => nesting,
            Role::Envelope => Nesting::UnlessHeader,
            _ => Nesting::Forbidden,
        };
        let found = input.measure(|window, _| self.finder.find(window, from, nesting));
        if let Ok(Some(ending)) = found {
            return Ok(ending);
        }
        // If the next record starts or the parent ends, only this record is broken.
        let window = input.window();
        self.unclosed_search_bytes += window.len();
        if self.unclosed_search_bytes > MAX_UNCLOSED_SEARCH_BYTES {
            return damaged("bad XML: too many records are never closed");
        }
        self.finder.searches_comments = true;
        if let Some(ending) = self.finder.find(window, from, nesting) {
            return Ok(ending);
        }
        self.finder.searches_comments = false;
        if nesting == Nesting::Allowed
            && let Some(ending) = self.finder.find(window, from, Nesting::Forbidden)
        {
            self.is_flat = true;
            return Ok(ending);
        }
        found?;
        let parent_end = self
            .context
            .parent()
            .and_then(|parent| memchr::memmem::find(&window[from..], &[b"</", parent].concat()));
        parent_end.map(|at| RecordEnd::Unclosed(from + at)).ok_or_else(|| {
            ReadStop::Damaged(format!(
                "cut short: it ends inside the record at byte {}",
                input.offset()
            ))
        })
    }

    fn emit(
        &self,
        input: &mut Input<'_>,
        ending: RecordEnd,
        role: Role,
        emitter: &mut Emitter<'_>,
    ) -> ReadResult {
        let offset = input.offset();
        let (RecordEnd::Closed(length) | RecordEnd::Unclosed(length)) = ending;
        let bytes = input.window()[..length].trim_ascii_end();
        let (raw, error) = match role {
            Role::Envelope => self.context.unwrap(bytes),
            Role::StrayField => (
                self.context.raw(bytes, None, &[]),
                Some("bad XML: <record> is never opened".into()),
            ),
            _ => (self.context.raw(bytes, None, &[]), None),
        };
        let error = error.or_else(|| {
            let is_open = matches!(ending, RecordEnd::Unclosed(_)) && role != Role::Envelope;
            is_open.then(|| format!("bad XML: <{}> is never closed", excerpt(self.finder.name())))
        });
        input.advance(length);
        match error {
            Some(reason) => emitter.broken(raw, offset, reason),
            None => emitter.record(raw, offset),
        }
    }
}
