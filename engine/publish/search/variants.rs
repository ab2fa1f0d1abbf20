//! Characters that are written in several ways and searched as one.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Persian, Urdu and Arabic keyboards give different characters for these letters.
const ARABIC: &str = "ي\u{6CC}\u{649} ك\u{6A9} ه\u{629}\u{6C1}\u{6D5} ا\u{671}";
const DIGITS: &str = "0٠۰ 1١۱ 2٢۲ 3٣۳ 4٤۴ 5٥۵ 6٦۶ 7٧۷ 8٨۸ 9٩۹";

static STANDARD: LazyLock<HashMap<char, char>> = LazyLock::new(|| character_variants().collect());

/// Each variant, with the character that it is searched as.
pub fn character_variants() -> impl Iterator<Item = (char, char)> {
    let han = include_str!("han_variants.txt").lines().filter(|line| !line.starts_with('#'));
    han.chain([ARABIC, DIGITS]).flat_map(str::split_whitespace).flat_map(|group| {
        let standard = group.chars().next();
        group.chars().skip(1).filter_map(move |variant| Some((variant, standard?)))
    })
}

pub fn standard_form(c: char) -> char {
    if c < '\u{600}' { c } else { STANDARD.get(&c).copied().unwrap_or(c) }
}
