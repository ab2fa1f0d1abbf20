use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line},
};
use crate::catalog::check;

pub fn check(context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let checked = check::check(&*site.matching()?, &mut site.store()?)?;
    let records = counted(checked.records, "record");
    match checked.waiting {
        _ if context.json => output::json(&checked)?,
        _ if !checked.ok => {
            checked.faults.iter().try_for_each(|fault| print_line(format!("problem: {fault}")))?
        }
        0 if !checked.groups_compared => print_line(format!(
            "No problems found in {records}. Groups were not checked: run a pipe first, to apply deletions or changed matching settings."
        ))?,
        0 => print_line(format!(
            "No problems found in {records}, grouped as a rebuild would group them."
        ))?,
        waiting => print_line(format!(
            "No problems found in {records}, of which {} wait to be grouped.",
            output::number(waiting)
        ))?,
    }
    Ok(if checked.ok { Exit::Done } else { Exit::Stopped })
}
