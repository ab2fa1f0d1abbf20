//! Finds the file of a rule set or an enrichment set.

use std::sync::Arc;

use crate::model::{Located, Mistake, SiteFile, SiteFiles, names};

/// The site's folder of rule sets.
pub const FOLDER: &str = "normalization-rules";

/// What follows the name of a built-in file in messages.
pub const BUILT_IN_MARK: &str = " (built in)";

/// A set's file. A site's file that extends its own name gets the built-in one.
pub fn find_set(
    folder: &str,
    what: &str,
    name: &Located<String>,
    open: &[Arc<str>],
    files: &dyn SiteFiles,
) -> Result<SiteFile, Mistake> {
    let stem = name.trim().trim_end_matches(".yaml").trim_end_matches(".yml");
    let known = files.yaml_names(folder);
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    let unknown = || {
        let mistake = Mistake::unknown(what, name, known.iter().copied()).at(&name.place);
        // Editors add an extension of their own, which Windows then hides.
        let is_misnamed = |file: &String| file.split('.').next() == Some(stem);
        match files.list(folder).into_iter().find(is_misnamed) {
            Some(file) => mistake.fix(format!("rename {folder}/{file} to {stem}.yaml")),
            None if names::closest(stem, &known).is_some() => mistake,
            None => mistake
                .fix(format!("write {folder}/{stem}.yaml, or choose from {}", known.join(", "))),
        }
    };
    let path = format!("{folder}/{}.yaml", names::find(stem, &known).ok_or_else(unknown)?);
    let mut file = files.read(&path)?.ok_or_else(unknown)?;
    if open.last() == Some(&file.name) {
        file = files.built_in(&path).unwrap_or(file);
    }
    if open.contains(&file.name) {
        return Err(name
            .place
            .mistake(format!("{stem} extends itself, by way of {}", open.join(", ")))
            .fix("remove one `extends`"));
    }
    Ok(file)
}
