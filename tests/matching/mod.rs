//! Duplicates and works.

mod accuracy;
mod cases;
mod commands;
mod default_profile;
mod first_release;
mod history;
mod look_alikes;
pub mod review;
mod settings;
pub mod tuning;

use std::collections::BTreeMap;

use crate::support::Site;

/// A record in MarcEdit's notation, from its leader/06-07 and its fields, as in `245 10$aTitle`.
/// The 008 takes its year from the imprint.
fn record(id: &str, kind: &str, fields: &[&str]) -> String {
    let imprint = fields.iter().find(|field| field.starts_with("260"));
    let year = imprint.and_then(|field| field.rsplit_once("$c")).map_or("uuuu", |(_, year)| year);
    let mut text = format!("=LDR  00000n{kind}\\a2200000\\a\\4500\n=001  {id}\n");
    text += &format!("=008  200101s{year}\\\\\\\\xx\\\\\\\\\\\\\\\\\\\\\\\\000\\0\\und\\d\n");
    for (tag, rest) in fields.iter().map(|field| field.split_at(3)) {
        text += &format!("={tag}  {}\n", rest[1..3].replace('_', "\\") + &rest[3..]);
    }
    text + "\n"
}

/// The river atlas, with each of `changes` in place of its field of that tag. A bare tag removes one.
fn atlas(id: &str, changes: &[&str]) -> String {
    let usual = [
        "100 1_$aReed, Alma.",
        "245 14$aThe river atlas :$bmaps of inland waters",
        "260 __$aBoston :$bHeron Press,$c2019",
        "300 __$axi, 298 p. ;$c28 cm.",
    ];
    let kept = usual.into_iter().filter(|field| changes.iter().all(|new| new[..3] != field[..3]));
    let mut fields =
        Vec::from_iter(kept.chain(changes.iter().copied().filter(|new| new.len() > 3)));
    fields.sort_by_key(|field| &field[..3]);
    record(id, "am", &fields)
}

/// Delivers records to a source, in a file of their own, and runs its pipe.
#[track_caller]
fn load(site: &Site, source: &str, records: &[String]) -> crate::support::Output {
    if !site.path(&format!("pipes/{source}.yaml")).exists() {
        site.pipe(source, "");
    }
    let number = site.path(&format!("in/{source}")).read_dir().unwrap().count();
    site.write(&format!("in/{source}/{number}.mrk"), records.concat());
    site.bibpipe(&["run", source]).exits(0)
}

/// Each `dedup_id` or `work_id`, with its records' own ids.
fn groups_by_id(site: &Site, key: &str) -> BTreeMap<String, String> {
    let mut groups = BTreeMap::<String, Vec<String>>::new();
    for record in site.export() {
        if let Some(group) = record[key].as_str() {
            let id = record["source_id"].as_str().unwrap().to_owned();
            groups.entry(group.to_owned()).or_default().push(id);
        }
    }
    groups.values_mut().for_each(|members| members.sort());
    groups.into_iter().map(|(id, members)| (id, members.join(" "))).collect()
}

/// The groups of more than one record, as in `["a b", "c d"]`.
fn groups(site: &Site, key: &str) -> Vec<String> {
    let groups = groups_by_id(site, key).into_values();
    let mut groups = Vec::from_iter(groups.filter(|members| members.contains(' ')));
    groups.sort();
    groups
}

fn duplicates(site: &Site) -> Vec<String> {
    groups(site, "dedup_id")
}

fn works(site: &Site) -> Vec<String> {
    groups(site, "work_id")
}
