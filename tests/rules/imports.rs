//! The files of `engine/rules` don't import each other in a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// Each module's code, by its path from the crate's root, such as `rules::steps::text`.
type Modules = BTreeMap<String, String>;

fn read_modules(folder: &Path, module: &str, modules: &mut Modules) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = match path.file_stem().unwrap().to_str().unwrap() {
            "tests" => continue,
            "mod" => module.to_owned(),
            stem => format!("{module}::{stem}"),
        };
        if path.is_dir() {
            read_modules(&path, &name, modules);
        } else {
            modules.insert(name, fs::read_to_string(&path).unwrap());
        }
    }
}

/// Every path with `::` in the code, with lists in braces spelled out.
fn paths(code: &str) -> Vec<String> {
    let innermost_list = Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap();
    let mut code = code.to_owned();
    while innermost_list.is_match(&code) {
        let spelled_out = innermost_list.replace_all(&code, |list: &regex::Captures| {
            Vec::from_iter(
                list[2]
                    .split(',')
                    .map(str::trim)
                    .filter(|item| !item.is_empty())
                    .map(|item| format!("{}{item}", &list[1])),
            )
            .join(",")
        });
        code = spelled_out.into_owned();
    }
    let path = Regex::new(r"\w+(::\w+)+").unwrap();
    path.find_iter(&code).map(|path| path.as_str().to_owned()).collect()
}

/// A module's code in two parts: its `pub use` lines, and the rest.
fn split_reexports(code: &str) -> (String, String) {
    let reexport = Regex::new(r"(?m)^\s*pub use [^;]*;").unwrap();
    (
        reexport.find_iter(code).map(|line| line.as_str()).collect(),
        reexport.replace_all(code, "").into_owned(),
    )
}

/// The module that defines what a path names, through any re-export.
fn resolve(path: &str, from: &str, modules: &Modules) -> String {
    let mut module = from.to_owned();
    for name in path.split("::") {
        let child = if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") };
        match name {
            "crate" => module.clear(),
            "super" => module.truncate(module.rfind("::").unwrap_or(0)),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ => {
                let is_named = |path: &&String| path.ends_with(&format!("::{name}"));
                let reexports = modules
                    .get(&module)
                    .filter(|_| module != from)
                    .map(|code| paths(&split_reexports(code).0));
                return match reexports.iter().flatten().find(is_named) {
                    Some(path) => resolve(path, &module, modules),
                    None => module,
                };
            }
        }
    }
    module
}

/// The modules that are in a circle, or that import one which is.
fn in_circles(modules: &Modules) -> BTreeMap<&String, BTreeSet<String>> {
    let mut left = BTreeMap::from_iter(modules.iter().map(|(name, code)| {
        let paths = paths(&split_reexports(code).1);
        let imports = paths
            .iter()
            .filter(|path| path.starts_with(char::is_lowercase))
            .map(|path| resolve(path, name, modules));
        (name, imports.filter(|other| other != name).collect::<BTreeSet<_>>())
    }));
    while let Some((&leaf, _)) =
        left.iter().find(|(_, imports)| imports.iter().all(|other| !left.contains_key(other)))
    {
        left.remove(leaf);
    }
    left
}

#[test]
fn a_circle_is_found_through_a_reexport() {
    let modules = |b: &str| {
        let files = [("r", "pub use a::A;"), ("r::a", "use crate::r::{b::{B, C}};"), ("r::b", b)];
        Modules::from(files.map(|(name, code)| (name.to_owned(), code.to_owned())))
    };
    assert_eq!(in_circles(&modules("use super::A;")).len(), 2);
    assert!(in_circles(&modules("")).is_empty());
}

#[test]
fn the_files_of_rules_have_no_import_circles() {
    let mut modules = Modules::new();
    read_modules(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("engine/rules"),
        "rules",
        &mut modules,
    );
    assert!(modules.contains_key("rules::steps::text"));
    let left = in_circles(&modules);
    assert!(left.is_empty(), "{left:#?}");
}
