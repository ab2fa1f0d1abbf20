//! Walks the elements around records, and cuts each record out whole.

use super::{
    scan::{EndFinder, Ending, Kind, Markup, NEAR, Nesting, local},
    surroundings::{Role, Surroundings},
};
use crate::formats::{
    ReadSettings,
    input::Input,
    outlet::Outlet,
    piece::{Halt, Reading, damaged, excerpt},
};

/// How many bytes may be searched for end tags that never come. It keeps the time linear.
const PATIENCE: usize = 1 << 30;

struct Splitter<'a> {
    around: Surroundings<'a>,
    finder: EndFinder,
    /// A record was left open, so from then on its name never nests.
    is_flat: bool,
    searched_in_vain: usize,
}

pub fn split(input: &mut Input<'_>, settings: &ReadSettings, outlet: &mut Outlet<'_>) -> Reading {
    let around = Surroundings::new(settings);
    let mut splitter =
        Splitter { around, finder: EndFinder::new(b"record"), is_flat: false, searched_in_vain: 0 };
    loop {
        if splitter.around.parent().is_none()
            && input.skip_padding()?.is_some_and(|byte| byte != b'<')
        {
            outlet.warn("text outside the XML was left out", excerpt(input.peek(60)?))?;
        }
        if input.skip(|byte| byte != b'<')?.is_none() {
            return splitter.around.finish(outlet.count());
        }
        splitter.step(input, outlet)?;
    }
}

impl Splitter<'_> {
    /// Deals with the markup that the input starts with.
    fn step(&mut self, input: &mut Input<'_>, outlet: &mut Outlet<'_>) -> Reading {
        if let Some(end) = input.measure(|window, _| Some(Markup::next(window, 0)?.end()))? {
            input.peek(end + NEAR)?;
        }
        let markup = Markup::next(input.window(), 0);
        let Some(markup) = markup else {
            return damaged(format!("cut short: it ends inside a tag, at byte {}", input.offset()));
        };
        let length = markup.end();
        match markup.kind {
            Kind::Other => self.around.declare(markup)?,
            Kind::End => self.around.leave(markup),
            Kind::Start | Kind::Empty => match self.around.role(markup, input.window()) {
                Role::Surrounding => self.around.enter(markup, input.window(), outlet.count())?,
                role => {
                    self.aim_at(markup.name(), role);
                    let ending = match markup.kind {
                        Kind::Empty => Ending::Closed(length),
                        _ => self.ending(input, length, role)?,
                    };
                    return self.give(input, ending, role, outlet);
                }
            },
        }
        input.advance(length);
        Ok(())
    }

    fn aim_at(&mut self, name: &[u8], role: Role) {
        if role == Role::Stray {
            let prefix = &name[..name.len() - local(name).len()];
            self.finder.aim_at(&[prefix, b"record"].concat());
        } else {
            self.finder.aim_at(name);
        }
    }

    fn ending(&mut self, input: &mut Input<'_>, from: usize, role: Role) -> Reading<Ending> {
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
        self.searched_in_vain += window.len();
        if self.searched_in_vain > PATIENCE {
            return damaged("bad XML: too many records are never closed");
        }
        self.finder.is_blind = true;
        if let Some(ending) = self.finder.find(window, from, nesting) {
            return Ok(ending);
        }
        self.finder.is_blind = false;
        if nesting == Nesting::Allowed
            && let Some(ending) = self.finder.find(window, from, Nesting::Forbidden)
        {
            self.is_flat = true;
            return Ok(ending);
        }
        found?;
        let parent_end = self
            .around
            .parent()
            .and_then(|parent| memchr::memmem::find(&window[from..], &[b"</", parent].concat()));
        parent_end.map(|at| Ending::Unclosed(from + at)).ok_or_else(|| {
            Halt::Damaged(format!(
                "cut short: it ends inside the record at byte {}",
                input.offset()
            ))
        })
    }

    fn give(
        &self,
        input: &mut Input<'_>,
        ending: Ending,
        role: Role,
        outlet: &mut Outlet<'_>,
    ) -> Reading {
        let offset = input.offset();
        let (Ending::Closed(length) | Ending::Unclosed(length)) = ending;
        let bytes = input.window()[..length].trim_ascii_end();
        let (raw, fault) = match role {
            Role::Envelope => self.around.unwrap(bytes),
            Role::Stray => (
                self.around.raw(bytes, None, &[]),
                Some("bad XML: <record> is never opened".into()),
            ),
            _ => (self.around.raw(bytes, None, &[]), None),
        };
        let fault = fault.or_else(|| {
            let is_open = matches!(ending, Ending::Unclosed(_)) && role != Role::Envelope;
            is_open.then(|| format!("bad XML: <{}> is never closed", excerpt(self.finder.name())))
        });
        input.advance(length);
        match fault {
            Some(reason) => outlet.broken(raw, offset, reason),
            None => outlet.record(raw, offset),
        }
    }
}
