//! Walks the elements around records, and cuts each record out whole.

use super::{
    context::{Role, XmlContext},
    finding_aid,
    scan::{
        CHILD_LOOK_AHEAD, EndFinder, Markup, MarkupKind, Nesting, RecordEnd, count_starts, local,
    },
};
use crate::formats::{
    FindingAidSettings, ReadSettings,
    emitter::Emitter,
    input::Input,
    outcome::{ReadResult, ReadStop, damaged, excerpt},
};

/// How many bytes may be searched for end tags that never come. It keeps the time linear.
const MAX_UNCLOSED_SEARCH_BYTES: usize = 1 << 30;

struct Splitter<'a> {
    context: XmlContext<'a>,
    finding_aids: Option<&'a FindingAidSettings>,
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
        finding_aids: settings.finding_aids.as_ref(),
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
        if error.is_none() && self.context.has_paths() {
            warn_of_further_records(&raw.bytes, bytes, offset, emitter)?;
        }
        input.advance(length);
        match (error, self.finding_aids) {
            (Some(reason), _) => emitter.broken(raw, offset, reason),
            (None, Some(settings)) if !raw.envelope.as_ref().is_some_and(|it| it.deleted) => {
                finding_aid::emit(raw, offset, settings, emitter)
            }
            (None, _) => emitter.record(raw, offset),
        }
    }
}

/// Warns of elements with the record's name that are inside it, or beside it in its envelope.
fn warn_of_further_records(
    record: &[u8],
    enveloped: &[u8],
    offset: u64,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let Some(name) = Markup::next_tag(record, 0).map(|root| root.name()) else { return Ok(()) };
    let example = |count: usize| format!("{count} more <{}> at byte {offset}", excerpt(name));
    let own = count_starts(record, name);
    if own > 1 {
        let kind = "nested elements with the record's name were read as part of it, not as \
                    records; for a finding aid's components, use `normalization: ead`";
        emitter.warn(kind, example(own - 1))?;
    }
    if enveloped.len() > record.len() && local(name) != b"record" {
        let beside = count_starts(enveloped, name).saturating_sub(own);
        if beside > 0 {
            let kind = "an OAI-PMH record holds several records, and only the first was read";
            emitter.warn(kind, example(beside))?;
        }
    }
    Ok(())
}
