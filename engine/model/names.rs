//! Reads named values as people type them: `FRBR WITHOUT DEDUP` is `frbr_without_dedup`.

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether two names differ only in letter case, spaces and punctuation.
pub fn same(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// The known name that `given` spells.
pub fn find<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let exact = known.iter().find(|name| **name == given);
    exact.or_else(|| known.iter().find(|name| same(name, given))).copied()
}

/// The known name that `given` is most likely a slip for.
pub fn closest<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let given: String = letters(given).take(100).collect();
    known
        .iter()
        .map(|name| {
            let plain: String = letters(name).collect();
            let similarity = strsim::normalized_damerau_levenshtein(&given, &plain);
            let is_part = given.len() >= 3 && (plain.contains(&given) || given.contains(&plain));
            (if is_part { similarity.max(0.6) } else { similarity }, *name)
        })
        .filter(|(similarity, _)| *similarity >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| name)
}
