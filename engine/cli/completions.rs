use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Exit};

#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "man")]
    shell: Option<Shell>,
    /// Print the man page instead
    #[arg(long, conflicts_with = "shell")]
    man: bool,
}

pub fn completions(args: Args) -> Result<Exit> {
    let mut call = Cli::command().disable_help_subcommand(true);
    let mut text = Vec::new();
    match args.shell {
        Some(shell) => clap_complete::generate(shell, &mut call, "bibpipe", &mut text),
        None => {
            Man::new(call.clone()).render(&mut text)?;
            for command in
                call.get_subcommands().filter(|command| command.get_arguments().next().is_some())
            {
                let mut options = Vec::new();
                // The options for every command are listed once, but a command may refer to them.
                let common = call.get_arguments().map(|option| option.clone().hide(true));
                Man::new(command.clone().args(common)).render_options_section(&mut options)?;
                let heading = format!(".SH \"BIBPIPE {}\"", command.get_name().to_uppercase());
                text.extend(String::from_utf8(options)?.replace(".SH OPTIONS", &heading).bytes());
            }
        }
    }
    io::stdout().write_all(&text)?;
    Ok(Exit::Done)
}
