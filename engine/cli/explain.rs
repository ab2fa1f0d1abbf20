use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line, shortened},
};
use crate::{
    catalog::explain::{self, Explanation, KeyDetail, Verdict},
    matching::Outcome,
};

const VALUE_WIDTH: usize = 36;

#[derive(clap::Args)]
pub struct Args {
    /// A record, such as north.123, or a group, which stands for its preferred record
    a: String,
    /// The record to compare it with
    b: String,
}

pub fn explain(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let found = explain::explain(&args.a, &args.b, &*site.matching()?, &mut site.store()?)?;
    if context.json {
        return output::json(&found).map(|()| Exit::Done);
    }
    for (letter, record) in [("A", &found.a), ("B", &found.b)] {
        print_line(
            format!("{letter}  {}  {}  {}", record.id, record.title, record.date).trim_end(),
        )?;
    }
    found.notes.iter().try_for_each(|note| print_line(format!("Note: {note}.")))?;

    let merged = found.a.dedup_id.map(|group| format!("Merged as {group}"));
    show_verdict(&found.dedup, merged, "Not merged")?;
    show_comparisons(&found)?;
    let joined = found.a.work_id.map(|work| format!("One work, {work}"));
    show_verdict(&found.frbr, joined, "Different works")?;
    Ok(Exit::Done)
}

fn show_verdict(verdict: &Verdict, together: Option<String>, apart: &str) -> Result<()> {
    let heading = together.as_deref().filter(|_| verdict.together).unwrap_or(apart);
    print_line(format!("\n{heading}: {}.", verdict.because))?;
    let show = |whose: &str, keys: &[KeyDetail]| {
        // A record with two names or scripts has many keys of a kind, and one shows it.
        keys.chunk_by(|a, b| a.name == b.name).map(|kind| &kind[0]).try_for_each(|key| {
            let common = if key.too_common { ", too common" } else { "" };
            // A key is counted only once a run has met it.
            let records = match key.records {
                0 => "not counted yet".to_owned(),
                count => counted(count as u64, "record"),
            };
            print_line(format!(
                "  {whose} key, {}: {} ({records}{common})",
                key.name,
                shortened(&key.text, 100)
            ))
        })
    };
    show("shared", &verdict.shared_keys)?;
    if verdict.shared_keys.is_empty() {
        show("A's", &verdict.own_keys[0])?;
        show("B's", &verdict.own_keys[1])?;
    }
    Ok(())
}

/// Leaves out the comparisons that gave no points.
fn show_comparisons(found: &Explanation) -> Result<()> {
    let mut rows = Vec::new();
    for finding in found.comparisons.iter().filter(|finding| finding.outcome != Outcome::Points(0))
    {
        let value = finding.values.iter().find(|v| !v.a.is_empty() || !v.b.is_empty());
        let texts = value.map(|value| [value.a.join("; "), value.b.join("; ")]);
        let [a, b] = from_difference(texts.unwrap_or_default());
        let because = finding.because.clone().unwrap_or_default();
        rows.push([finding.comparison.clone(), a, b, finding.outcome.to_string(), because]);
    }
    let needed = format!("{} needed by the profile {}", found.threshold, found.profile);
    rows.push([
        "total".into(),
        String::new(),
        String::new(),
        Outcome::Points(found.points).to_string(),
        needed,
    ]);
    print_line("")?;
    output::table(["COMPARISON", "A", "B", "POINTS", "BECAUSE"], rows)
}

/// Long texts that begin alike are shown from just before they differ.
fn from_difference(texts: [String; 2]) -> [String; 2] {
    let alike = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let is_hidden = texts[0] != texts[1] && alike > VALUE_WIDTH - 12;
    texts.map(|text| match text {
        _ if text.is_empty() => "-".to_owned(),
        _ if is_hidden => shortened(
            &String::from_iter("…".chars().chain(text.chars().skip(alike - 12))),
            VALUE_WIDTH,
        ),
        _ => shortened(&text, VALUE_WIDTH),
    })
}
