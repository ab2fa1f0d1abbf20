use anyhow::Result;

use super::{Context, Exit, output};
use crate::catalog::schemas;

pub fn schema(context: &Context) -> Result<Exit> {
    for file in schemas::write(&context.site()?.root)? {
        if context.json { output::json(&file) } else { output::print_line(file.display()) }?;
    }
    Ok(Exit::Done)
}
