//! `review --interactive`: one pair at a time, and one key for each.

use std::io::{self, IsTerminal};

use anyhow::Result;
use console::{Alignment, Term, pad_str};

use super::{
    output::{self, counted, number, print_line},
    overrule::show_groups,
};
use crate::{
    catalog::review::{
        comparison::{self, Phrase},
        decisions::{self, Action, Request},
        queue::{self, BorderlinePair, Kind},
    },
    model::{Level, Mistakes},
    site::Site,
    store::{QueueFilter, Store},
};

const LABEL_WIDTH: usize = 18;

enum Answer {
    Decide(Action),
    Skip,
    Quit,
}

pub fn work_through(filter: &QueueFilter, site: &Site, store: &mut Store) -> Result<()> {
    let (mut decided, mut skipped) = (0, 0);
    loop {
        // The overrides are read again, so that a pair that anyone has decided is not asked about.
        let found = queue::queue(filter, skipped, 1, &*site.matching()?, store)?;
        let Some(pair) = found.queue.first() else {
            print_line("\nNo more pairs to review.")?;
            break;
        };
        let (is_merged, left) = (pair.kind == Kind::Merged, found.total - skipped as u64);
        let now = if is_merged { "Merged" } else { "Not merged" };
        print_line(format!(
            "\n{now}, with {} points where {} are needed. {} left.\n",
            pair.points,
            found.threshold,
            counted(left, "pair")
        ))?;
        show_pair(pair, store)?;
        let ids = vec![pair.a.id.to_string(), pair.b.id.to_string()];
        let request =
            |action| Request { level: Level::Dedup, action, ids: ids.clone(), note: None };
        if pair.records > 2 && found.is_current {
            let (action, word) = if is_merged {
                (Action::Apart, "different")
            } else {
                (Action::Together, "the same")
            };
            if let Ok(proposal) = decisions::propose(&request(action), site, store) {
                print_line(format!("\nIf they are {word}:"))?;
                show_groups(&proposal.groups, Level::Dedup)?;
            }
        }
        match ask()? {
            Answer::Quit => break,
            Answer::Skip => skipped += 1,
            Answer::Decide(action) => match decisions::decide(&request(action), site, store) {
                Ok(_) => decided += 1,
                Err(contradiction) if contradiction.is::<Mistakes>() => {
                    output::note(format!("Not saved: {contradiction}"));
                    skipped += 1;
                }
                Err(error) => return Err(error),
            },
        }
    }
    let applied = if decided > 0 { " The next run that reaches dedup applies them." } else { "" };
    let (decided, skipped) = (counted(decided, "decision"), number(skipped as u64));
    print_line(format!("Saved {decided}, and skipped {skipped}.{applied}"))
}

/// Away from a terminal, each answer is a line.
fn ask() -> Result<Answer> {
    let terminal = Term::stderr();
    loop {
        output::note("\n[s] same  [d] different  [k] skip  [q] quit");
        let mut typed = String::new();
        if io::stdin().is_terminal() && terminal.is_term() {
            typed.push(terminal.read_char()?);
        } else if io::stdin().read_line(&mut typed)? == 0 {
            return Ok(Answer::Quit);
        }
        match typed.trim().to_lowercase().as_str() {
            "s" | "same" => return Ok(Answer::Decide(Action::Together)),
            "d" | "different" => return Ok(Answer::Decide(Action::Apart)),
            "k" | "skip" => return Ok(Answer::Skip),
            "q" | "quit" => return Ok(Answer::Quit),
            _ => {}
        }
    }
}

fn show_pair(pair: &BorderlinePair, store: &mut Store) -> Result<()> {
    let screen = Term::stdout().size_checked().map_or(100, |(_, columns)| usize::from(columns));
    let width = (screen.clamp(60, 160) - LABEL_WIDTH - 3) / 2;
    let print = |label: &str, a: &str, b: &str| {
        let a = pad_str(a, width, Alignment::Left, None);
        print_line(format!("{label:LABEL_WIDTH$}{a}  {b}").trim_end())
    };
    print("", pair.a.id.as_str(), pair.b.id.as_str())?;
    for row in comparison::side_by_side([&pair.a, &pair.b], store)? {
        let label = format!("{} {}", if row.differs() { '*' } else { ' ' }, row.label);
        let [a, b] = row.sides.map(|side| wrapped(&side, width));
        for at in 0..a.len().max(b.len()) {
            let [a, b] = [&a, &b].map(|lines| lines.get(at).map_or("", String::as_str));
            print(if at == 0 { &label } else { "" }, a, b)?;
        }
    }
    Ok(())
}

/// Square brackets are a cataloguer's own, so a difference goes between « and ».
fn wrapped(phrases: &[Phrase], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for Phrase { text, differs } in phrases {
        let text = if *differs { format!("«{text}»") } else { text.clone() };
        for word in text.split(' ') {
            let has_room = |line: &&mut String| {
                console::measure_text_width(line) + console::measure_text_width(word) < width
            };
            match lines.last_mut().filter(has_room) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.to_owned()),
            }
        }
    }
    lines
}
