use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, say},
};
use crate::catalog::check;

pub fn check(context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let checked = check::check(&site.matching()?, &mut site.store()?)?;
    let records = counted(checked.records, "record");
    match checked.waiting {
        _ if context.json => output::json(&checked)?,
        _ if !checked.ok => {
            checked.faults.iter().try_for_each(|fault| say(format!("fault: {fault}")))?
        }
        0 if !checked.groups_compared => say(format!(
            "The catalog is sound: {records}. Their groups wait for a run, after deletions or changed matching settings."
        ))?,
        0 => {
            say(format!("The catalog is sound: {records}, grouped as a rebuild would group them."))?
        }
        waiting => say(format!(
            "The catalog is sound: {records}, of which {} wait to be grouped.",
            output::number(waiting)
        ))?,
    }
    Ok(if checked.ok { Exit::Done } else { Exit::Stopped })
}
