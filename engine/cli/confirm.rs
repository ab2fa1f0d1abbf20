//! Asks before a command that changes many records, or removes something for good.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::output::note;
use crate::model::Mistake;

/// Fails unless a person at the terminal types `answer`.
pub fn confirm(what: &str, answer: &str) -> Result<()> {
    ensure!(
        io::stdin().is_terminal(),
        Mistake::new(what).fix("add --yes if that is what you want")
    );
    note(format!("Warning: {what}. Type {answer} to continue:"));
    let mut typed = String::new();
    io::stdin().read_line(&mut typed)?;
    ensure!(typed.trim() == answer, "nothing was changed");
    Ok(())
}
