//! The manual's tutorial runs as it is written, and its links and lists are whole.

use std::{fs, path::Path};

use regex::Regex;

use super::*;

#[test]
fn the_tutorial_runs() {
    let site = Site::new();
    for block in include_str!("../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", lines) => {
                lines.lines().for_each(|line| drop(site.line(&line["bibpipe".len()..]).exits(0)))
            }
            (_, file) => {
                let (name, text) = file.split_once('\n').unwrap();
                site.write(name.trim_start_matches("# "), text.trim_start());
            }
        }
    }
    site.line("show gifts.g1").says("lds01").says("Gift of the Friends");
    site.line("failed gifts").says("it has no id");
}

#[test]
fn every_command_is_listed() {
    let help = Site::new().line("--help").exits(0).stdout;
    let commands = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let manual = include_str!("../../docs/commands.md");
    let names = commands.lines().filter_map(|line| line.split_whitespace().next());
    let missing = Vec::from_iter(
        names.filter(|name| *name != "help" && !manual.contains(&format!("`{name}"))),
    );
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn links_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    let mut broken = Vec::new();
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension() == Some("md".as_ref()))
    {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
