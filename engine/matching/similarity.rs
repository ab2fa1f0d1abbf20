//! Measures the similarity of two folded texts. Spaces count only where words are compared.

use super::extraction::words;

pub(super) fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| c != ' ')
}

pub(super) fn one_is_prefix(a: &str, b: &str) -> bool {
    begins(a, b) || begins(b, a)
}

/// A number is never cut: "sheet 4" doesn't begin "sheet 404".
fn begins(start: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    letters(start).all(|letter| rest.find(|&c| c != ' ') == Some(letter))
        && !(start.ends_with(char::is_numeric) && rest.as_str().starts_with(char::is_numeric))
}

pub(super) fn one_contains_the_other(a: &str, b: &str) -> bool {
    let (a, b): (String, String) = (letters(a).collect(), letters(b).collect());
    a.contains(&b) || b.contains(&a)
}

/// Whether at least `percent` of the longer text needs no edit to become the other.
pub(super) fn are_similar(a: &str, b: &str, percent: usize) -> bool {
    // An edit changes the counts of letters by 2 at most, which rules out most pairs cheaply.
    let mut surplus = [0_i32; 64];
    let mut count = |text, sign| letters(text).map(|c| surplus[c as usize % 64] += sign).count();
    let longer = count(a, 1).max(count(b, -1));
    let edits = longer * 100_usize.saturating_sub(percent) / 100;
    if surplus.iter().map(|count| count.unsigned_abs() as usize).sum::<usize>() > 2 * edits {
        return false;
    }
    let (a, b): (Vec<char>, Vec<char>) = (letters(a).collect(), letters(b).collect());
    let (a, b) = differing_middles(&a, &b);
    strsim::generic_levenshtein(&a.to_vec(), &b.to_vec()) <= edits
}

fn differing_middles<'a, T: PartialEq>(a: &'a [T], b: &'a [T]) -> (&'a [T], &'a [T]) {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// None of them is empty.
fn word_list(text: &str) -> Vec<&[u8]> {
    let mut list = Vec::with_capacity(text.len() / 4 + 1);
    list.extend(words(text).map(str::as_bytes));
    list
}

/// What is left of `text` without the whole words that begin or end `other` too. Titles that are
/// compared are mostly alike, so this is little.
fn differing_words<'a>(text: &'a str, other: &str) -> &'a str {
    let (own, other) = (text.as_bytes(), other.as_bytes());
    let is_gap = |bytes: &[u8], at: usize| bytes.get(at).is_none_or(|&byte| byte == b' ');
    let same = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let start = (0..=same).rfind(|&at| is_gap(own, at) && is_gap(other, at)).unwrap_or(0);
    let ends = own[start..].iter().rev().zip(other.iter().rev());
    let same = ends.take_while(|(a, b)| a == b).count();
    let has_gap_before =
        |bytes: &[u8], end: usize| is_gap(bytes, (bytes.len() - end).wrapping_sub(1));
    let end = (0..=same).rfind(|&end| has_gap_before(own, end) && has_gap_before(other, end));
    &text[start..text.len() - end.unwrap_or(0)]
}

/// The percent of the words of `text` that agree with a word of `other`.
pub(super) fn percent_found(text: &str, other: &str) -> usize {
    let differing = differing_words(text, other);
    let others = if differing.is_empty() { Vec::new() } else { word_list(other) };
    let is_missing =
        |word: &&[u8]| !others.iter().any(|other| other[0] == word[0] && words_agree(word, other));
    let missing = words(differing).map(str::as_bytes).filter(is_missing).count();
    let all = words(text).count();
    (all - missing) * 100 / all.max(1)
}

/// How many words of `text` are not in `other`, even misspelled, inflected, romanized with other
/// vowels or divided differently. It counts up to `most`.
pub(super) fn words_added(text: &str, other: &str, most: usize) -> usize {
    let theirs = word_list(other);
    let is_made_of = |word: &[u8], [first, second]: [&[u8]; 2]| {
        word.len() == first.len() + second.len() && word.strip_prefix(first) == Some(second)
    };
    let is_joined = |halves| theirs.iter().any(|other| is_made_of(other, halves));
    let (mut ours, mut before, mut next, mut added) =
        (words(text).map(str::as_bytes).peekable(), None, 0, 0);
    while let Some(word) = ours.next().filter(|_| added < most) {
        let before = before.replace(word);
        // Words mostly come in the same order, so the search starts after the last that was found.
        let mut places = (next..theirs.len()).chain(0..next);
        let is_alike =
            |other: &[u8]| other[0] == word[0] && (other == word || words_agree(word, other));
        if let Some(at) = places.find(|&at| is_alike(theirs[at])) {
            next = at + 1;
            continue;
        }
        let is_found = theirs.iter().any(|other| are_variants(word, other))
            || theirs.array_windows().any(|&halves| is_made_of(word, halves))
            || before.is_some_and(|before| is_joined([before, word]))
            || ours.peek().is_some_and(|after| is_joined([word, after]));
        added += usize::from(!is_found);
    }
    added
}

/// Two words with one stem and short endings, or with the same three or more consonants.
fn are_variants(a: &[u8], b: &[u8]) -> bool {
    fn consonants(word: &[u8]) -> impl Iterator<Item = u8> {
        let letters = word.chunk_by(|a, b| a == b).map(|doubled| doubled[0]);
        letters.filter(|letter| !b"aeiouy".contains(letter))
    }
    if a.first() != b.first() || a.iter().chain(b).any(u8::is_ascii_digit) {
        return false;
    }
    let stem = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    (stem >= 5 && a.len().max(b.len()) <= stem + 2)
        || (consonants(a).eq(consonants(b)) && consonants(a).count() >= 3)
}

/// Words agree when one abbreviates the other, or when a long word has one typo. Numbers must be
/// equal.
fn words_agree(a: &[u8], b: &[u8]) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let has_no_digits = || !long.iter().any(u8::is_ascii_digit);
    if short.first() != long.first() {
        return false;
    }
    if short.iter().zip(long).all(|(a, b)| a == b) {
        return short.len() == long.len() || (short.len() >= 3 && has_no_digits());
    }
    if short.len() < 5 || long.len() > short.len() + 1 {
        return false;
    }
    match differing_middles(short, long) {
        ([] | [_], [_]) => has_no_digits(),
        ([a, b], [c, d]) => a == d && b == c && has_no_digits(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_survive_abbreviation_and_typos_but_numbers_do_not() {
        assert_eq!(percent_found("univ colour recieve", "receive color university"), 100);
        assert_eq!(percent_found("sheet 12345", "sheet 12346"), 50);
        assert_eq!(percent_found("sheet 123", "sheet 1234"), 50);
    }

    #[test]
    fn passing_over_common_ends_changes_no_percent() {
        let mut random = fastrand::Rng::with_seed(1);
        let all = ["a", "ab", "b", "ba", "é", "ê", "éa", "aé"];
        let mut text = || Vec::from_iter((0..random.usize(..5)).map(|_| all[random.usize(..8)]));
        for _ in 0..20_000 {
            let (ours, theirs) = (text(), text());
            let is_found =
                |word: &&&str| theirs.iter().any(|it| words_agree(word.as_bytes(), it.as_bytes()));
            let expected = ours.iter().filter(is_found).count() * 100 / ours.len().max(1);
            assert_eq!(
                percent_found(&ours.join(" "), &theirs.join(" ")),
                expected,
                "{ours:?} {theirs:?}"
            );
        }
    }

    #[test]
    fn a_slip_is_no_added_word_but_another_name_or_number_is() {
        for (a, b, added) in [
            ("hand book economic history", "handbook economy histroy", 0),
            ("muahadat dawliyah", "muahadat duwaliyyah", 0),
            ("rock art northern zone", "rock art southern zone", 1),
            ("organic chemistry iran 1813", "inorganic chemistry iraq 1817", 3),
        ] {
            assert_eq!([words_added(a, b, 9), words_added(b, a, 9)], [added; 2], "{a}");
        }
    }

    #[test]
    fn a_beginning_may_cut_a_word_but_not_a_number() {
        assert!(one_is_prefix("river at", "riveratlas of vermont"));
        assert!(one_is_prefix("sheet 4 1990", "sheet 4"));
        assert!(!one_is_prefix("sheet 4", "sheet 404"));
        assert!(!one_is_prefix("sheet 404", "sheet 4"));
    }

    #[test]
    fn the_shortcuts_agree_with_the_plain_edit_distance() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut text =
            || -> String { (0..random.usize(1..12)).map(|_| random.char('а'..='в')).collect() };
        for _ in 0..2000 {
            let (a, b) = (text(), text());
            let edits = a.chars().count().max(b.chars().count()) * 30 / 100;
            assert_eq!(are_similar(&a, &b, 70), strsim::levenshtein(&a, &b) <= edits, "{a} {b}");
        }
    }
}
