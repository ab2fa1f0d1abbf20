//! The rule of `docs/architecture.md`: a folder imports only from the rows below its own.

use std::{
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;

/// From the top. `record` builds on `model`, so that last row is two here.
const ROWS: [&[&str]; 13] = [
    &["cli"],
    &["web"],
    &["service"],
    &["catalog"],
    &["run", "publish"],
    &["site"],
    &["store", "harvest"],
    &["net"],
    &["disk"],
    &["authority", "checks", "enrich", "holdings", "matching", "intake"],
    &["rules", "formats"],
    &["record"],
    &["model"],
];

/// Tests may reach anywhere for their fixtures.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.file_name().unwrap().to_string_lossy().contains("test"));
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The folders that follow `crate::`, alone or at the top level of a list in braces.
fn imports(code: &str) -> Vec<String> {
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut top_level) = (0, String::new());
        for c in rest.chars() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            top_level.extend((depth <= 1).then_some(c));
            if depth <= 0 && !c.is_alphanumeric() {
                break;
            }
        }
        let names =
            top_level.split(',').map(|item| item.trim_start_matches(|c: char| !c.is_alphabetic()));
        found.extend(
            names.filter_map(|name| {
                name.split(|c: char| !c.is_alphabetic()).next().map(str::to_owned)
            }),
        );
    }
    found
}

#[test]
fn imports_go_only_downward() {
    assert_eq!(imports("use crate::{\n a::{B, c},\n d,\n}; crate::e::F"), ["a", "d", "", "e"]);
    let test_module = Regex::new(r"(?s)#\[cfg\(test\)\]\s*mod \w+ \{.*").unwrap();
    let mut faults = Vec::new();
    for (row, folders) in ROWS.iter().enumerate() {
        for folder in *folders {
            for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("engine").join(folder))
            {
                let code = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
                let is_upward = |name: &String| {
                    name != folder && ROWS[..=row].concat().contains(&name.as_str())
                };
                let upward = imports(&test_module.replace(&code, "")).into_iter().filter(is_upward);
                faults.extend(upward.map(|name| format!("{} imports {name}", path.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
