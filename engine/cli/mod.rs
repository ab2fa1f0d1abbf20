//! The command line. One file for each command.

mod audit;
mod backup;
mod check;
mod completions;
mod confirm;
mod evaluate;
mod explain;
mod export;
mod failed;
mod field_changes;
mod headings;
mod history;
mod init;
mod inspect;
mod log;
mod move_catalog;
mod output;
mod overlap;
mod overrule;
mod password;
mod preview;
mod progress;
mod publish;
mod query;
mod recover;
mod report;
mod resume;
mod retry;
mod review;
mod review_prompt;
mod run;
mod runs;
mod schema;
mod search;
mod serve;
mod share;
mod show;
mod status;
mod stop;
mod summary;
mod test;
mod transfer;
mod tune;
mod undo;
mod validate;

use std::{env, io, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use log::Log;
use serde::de::DeserializeOwned;
use tracing::Level;

use crate::{
    model::{Actor, Interface, Mistake, Mistakes, Place, yaml::Node},
    site::Site,
};

/// Builds a library's discovery catalog from many sources.
///
/// Each source has a pipe: a short YAML file in the site's `pipes` folder. Start with
/// `bibpipe init`, then `bibpipe run --all`.
#[derive(Parser)]
#[command(name = "bibpipe", version)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
struct Context {
    /// The site's folder
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    site: PathBuf,
    /// Report in JSON, one line for each result
    #[arg(long, global = true)]
    json: bool,
    /// Log each step to standard error: requests, files, pages and waits
    #[arg(long, short, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Create a site with two sample pipes
    Init(init::Args),
    /// Check the site's YAML; with --connect, also test each connection
    Validate(validate::Args),
    /// Run pipes
    Run(run::Args),
    /// Show the status of each pipe and source
    Status,
    /// List past runs
    Runs(runs::Args),
    /// Show one run, file by file
    Report(report::Args),
    /// Pause a run at its next checkpoint
    Suspend(stop::Args),
    /// Continue a suspended, interrupted or refused run
    Resume(resume::Args),
    /// Cancel a run permanently
    Terminate(stop::Args),
    /// Stop showing a run's error or warning in the status
    Dismiss(stop::Args),
    /// Take a run back: restore what it added, changed or deleted
    Undo(undo::Args),
    /// List a pipe's failed records, write them to a file for fixing, or dismiss them
    Failed(failed::Args),
    /// Retry a pipe's failed records with the current rules
    Retry(retry::Args),
    /// Show what a file, a delivery or a source holds, and what is wrong with it
    Inspect(inspect::Args),
    /// Show the PNX that the current rules would produce, without storing it
    Preview(preview::Args),
    /// Run the rule sets' own tests
    Test(test::Args),
    /// Find source records, stored or in a file, by any field, or count a field's values
    Query(query::Args),
    /// Write JSON Schemas of the YAML files into the site, for editors
    Schema,
    /// Show a record, a group of duplicates or a work
    Show(show::Args),
    /// List a record's versions, with what changed in each
    History(history::Args),
    /// Explain why two records are, or are not, duplicates or the same work
    Explain(explain::Args),
    /// Review doubtful merges and near misses, or draw a sample of merges to label
    Review(review::Args),
    /// Override matching: keep records together or apart, or list and withdraw such decisions
    Override(overrule::Args),
    /// Measure matching accuracy against known matches, or against your overrides
    Evaluate(evaluate::Args),
    /// Fit the matching profile's points to known matches, and write a new profile
    Tune(tune::Args),
    /// Search the merged catalog
    Search(search::Args),
    /// Count or list the titles that libraries hold alone, or share
    Overlap(overlap::Args),
    /// List a source's headings that match no authority record, or several
    Headings(headings::Args),
    /// Export the catalog
    Export(export::Args),
    /// Send the catalog's changes to the site's search engines
    Publish(publish::Args),
    /// Run the scheduler, the workers, the console, the API and the OAI-PMH provider
    Serve(serve::Args),
    /// Give this machine's pipes, rules and settings to the site's other machines
    Share(share::Args),
    /// Verify the stored records, totals and groups
    Check,
    /// Write a consistent copy of the catalog to a file
    Backup(backup::Args),
    /// After a restore, load the kept files that the catalog lacks
    Recover(recover::Args),
    /// Copy the catalog from SQLite to PostgreSQL, or back
    MoveCatalog(move_catalog::Args),
    /// List who ran, undid, edited or decided what
    Audit(audit::Args),
    /// Give a source's records and runs to the owner that its pipes now name
    Transfer(transfer::Args),
    /// Hash a console user's password, for bibpipe.yaml
    Password,
    /// Print completions for a shell, or the man page
    Completions(completions::Args),
}

/// The exit code. When a command does several things, the highest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// A run stopped, or a check failed.
    Stopped = 1,
    /// An error in the arguments or the YAML.
    Mistake = 2,
}

impl Context {
    fn site(&self) -> Result<Site, Mistake> {
        let name = ["SUDO_USER", "USER", "LOGNAME"].iter().find_map(|name| env::var(name).ok());
        let actor = Actor { name, via: Interface::CommandLine, owner: None };
        Ok(self.up_to_date(Site::open(&self.site)?)?.acting_as(actor))
    }

    fn site_if_any(&self) -> Result<Site, Mistake> {
        self.up_to_date(Site::open_if_any(&self.site)?)
    }

    /// With what other machines have saved. A command that only reads can do without, and one that
    /// writes checks for itself.
    fn up_to_date(&self, site: Site) -> Result<Site, Mistake> {
        if !site.has_bucket() || site.check_database().is_err() {
            return Ok(site);
        }
        if let Err(error) = site.store().and_then(|mut store| site.sync_files(&mut store)) {
            output::note(format!("warning: this machine's files may be out of date: {error:#}"));
        }
        Site::open(&self.site)
    }

    fn log_for(&self, command: &Command) -> Log {
        match command {
            _ if self.verbose => Log::Lines { level: Level::DEBUG, is_json: self.json },
            Command::Serve(_) => Log::Lines { level: Level::INFO, is_json: self.json },
            _ => Log::WaitsOnly,
        }
    }
}

impl Command {
    fn execute(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Init(args) => init::init(args, context),
            Self::Validate(args) => validate::validate(args, context),
            Self::Run(args) => run::run(args, context),
            Self::Status => status::status(context),
            Self::Runs(args) => runs::runs(args, context),
            Self::Report(args) => report::report(args, context),
            Self::Suspend(args) => stop::suspend(args, context),
            Self::Resume(args) => resume::resume(args, context),
            Self::Terminate(args) => stop::terminate(args, context),
            Self::Dismiss(args) => stop::dismiss(args, context),
            Self::Undo(args) => undo::undo(args, context),
            Self::History(args) => history::history(args, context),
            Self::Recover(args) => recover::recover(args, context),
            Self::Failed(args) => failed::failed(args, context),
            Self::Retry(args) => retry::retry(args, context),
            Self::Inspect(args) => inspect::inspect(args, context),
            Self::Preview(args) => preview::preview(args, context),
            Self::Test(args) => test::test(args, context),
            Self::Query(args) => query::query(args, context),
            Self::Schema => schema::schema(context),
            Self::Show(args) => show::show(args, context),
            Self::Explain(args) => explain::explain(args, context),
            Self::Review(args) => review::review(args, context),
            Self::Override(args) => overrule::overrule(args, context),
            Self::Evaluate(args) => evaluate::evaluate(args, context),
            Self::Tune(args) => tune::tune(args, context),
            Self::Search(args) => search::search(args, context),
            Self::Headings(args) => headings::headings(args, context),
            Self::Overlap(args) => overlap::overlap(args, context),
            Self::Publish(args) => publish::publish(args, context),
            Self::Export(args) => export::export(args, context),
            Self::Serve(args) => serve::serve(args, context),
            Self::Share(args) => share::share(args, context),
            Self::Check => check::check(context),
            Self::Backup(args) => backup::backup(args, context),
            Self::MoveCatalog(args) => move_catalog::move_catalog(args, context),
            Self::Audit(args) => audit::audit(args, context),
            Self::Transfer(args) => transfer::transfer(args, context),
            Self::Password => password::password(),
            Self::Completions(args) => completions::completions(args),
        }
    }
}

/// Reads an argument's named value as the YAML would: `FRBR WITHOUT DEDUP`, `no-harvest`.
fn named<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let read = Node::from_text(text, Place::whole("")).read();
    read.map_err(|mistake| Mistake { place: None, ..mistake }.to_string())
}

/// Prints an error, and returns its exit code.
fn report_error(error: &anyhow::Error) -> Exit {
    // The reader closed the pipe, as with `| head`.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return Exit::Done;
    }
    for line in format!("{error:#}").lines() {
        output::note(format!("error: {line}"));
    }
    if error.is::<Mistake>() || error.is::<Mistakes>() { Exit::Mistake } else { Exit::Stopped }
}

/// Runs the command that the process was called with.
pub fn main() -> ExitCode {
    let Cli { context, command } = Cli::parse();
    context.log_for(&command).install();
    let exit = command.execute(&context).unwrap_or_else(|error| report_error(&error));
    ExitCode::from(exit as u8)
}
