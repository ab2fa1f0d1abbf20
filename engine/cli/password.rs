use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::{model::Mistake, site::HashedPassword};

pub fn password() -> Result<Exit> {
    let password = if io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        let ask = |prompt| terminal.write_str(prompt).and_then(|()| terminal.read_secure_line());
        let first = ask("Password: ")?;
        ensure!(first == ask("Repeat the password: ")?, Mistake::new("the two passwords differ"));
        first
    } else {
        io::stdin().lines().next().transpose()?.unwrap_or_default()
    };
    output::print_line(HashedPassword::of(&password)?.as_str())?;
    output::note(
        "Put this line, in quotes, as the `password` of a user under `users` in bibpipe.yaml.",
    );
    Ok(Exit::Done)
}
