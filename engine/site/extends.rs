//! Merges a pipe's settings with those of the pipe that it extends.

use crate::model::{
    Mistake, SiteFiles, names,
    yaml::{Entry, Node, Value},
};

/// The blocks whose keys are overridden one by one. Any other setting is replaced whole.
const BLOCKS: [&str; 4] = ["harvest", "deletions", "duplicates", "updates"];

/// A pipe's YAML with all that it inherits. `chain` holds the pipes that led here.
pub fn inherit(own: Node, files: &dyn SiteFiles, chain: &mut Vec<String>) -> Result<Node, Mistake> {
    let Some(extends) = own.get("extends") else {
        return Ok(own);
    };
    let name = extends.text()?;
    if own.get("source").is_none() {
        return Err(extends.place.mistake("a pipe that extends another must state its `source`").fix(
            "give the other pipe's source to work on the same records, or a new code for records of its own",
        ));
    }
    let repeats = chain.iter().any(|earlier| earlier == name);
    chain.push(name.to_owned());
    if repeats {
        let circle = format!("these pipes extend each other in a circle: {}", chain.join(", "));
        return Err(extends.place.mistake(circle));
    }
    let Some(file) = files.read(&format!("pipes/{name}.yaml"))? else {
        let known = files.yaml_names("pipes");
        return Err(
            Mistake::unknown("pipe", name, known.iter().map(String::as_str)).at(&extends.place)
        );
    };
    overlay(&inherit(file.yaml()?, files, chain)?, &own)
}

fn overlay(base: &Node, own: &Node) -> Result<Node, Mistake> {
    let mut entries: Vec<Entry> = base.entries()?.to_vec();
    entries.retain(|(key, _)| own.get(key).is_none() && !names::same(key, "schedule"));
    for (key, value) in own.entries()? {
        let block = base.get(key).filter(|inherited| {
            names::find(key, &BLOCKS).is_some() && !changes_method(inherited, value)
        });
        let value =
            block.map_or_else(|| Ok(value.clone()), |inherited| overlay(inherited, value))?;
        entries.push((key.clone(), value));
    }
    Ok(Node { place: own.place.clone(), value: Value::Map(entries.into()) })
}

/// One method's keys mean nothing to another.
fn changes_method(inherited: &Node, own: &Node) -> bool {
    let [before, after] = [inherited, own].map(|block| block.get("method")?.text().ok());
    before.zip(after).is_some_and(|(before, after)| !names::same(before, after))
}
