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

/// The percent of the words of `text` that agree with a word of `other`.
pub(super) fn percent_found(text: &str, other: &str) -> usize {
    let others = word_list(other);
    let (mut all, mut found) = (0, 0);
    for word in words(text).map(str::as_bytes) {
        all += 1;
        found +=
            usize::from(others.iter().any(|other| other[0] == word[0] && words_agree(word, other)));
    }
    found * 100 / all.max(1)
}

/// How many words of `text` are not in `other`, even misspelled, inflected, romanized with other
/// vowels or divided differently.
pub(super) fn words_added(text: &str, other: &str) -> usize {
    let [ours, theirs] = [text, other].map(word_list);
    let is_made_of = |word: &[u8], halves: &[&[u8]]| {
        word.len() == halves[0].len() + halves[1].len()
            && word.strip_prefix(halves[0]) == Some(halves[1])
    };
    let is_found = |at: usize| {
        let word = ours[at];
        let with_neighbours = &ours[at.saturating_sub(1)..ours.len().min(at + 2)];
        let alike = || theirs.iter().filter(|other| other[0] == word[0]);
        alike().any(|other| words_agree(word, other))
            || alike().any(|other| are_variants(word, other))
            || theirs.windows(2).any(|halves| is_made_of(word, halves))
            || with_neighbours
                .windows(2)
                .any(|halves| theirs.iter().any(|other| is_made_of(other, halves)))
    };
    (0..ours.len()).filter(|&at| !is_found(at)).count()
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
    fn a_slip_is_no_added_word_but_another_name_or_number_is() {
        for (a, b, added) in [
            ("hand book economic history", "handbook economy histroy", 0),
            ("muahadat dawliyah", "muahadat duwaliyyah", 0),
            ("rock art northern zone", "rock art southern zone", 1),
            ("organic chemistry iran 1813", "inorganic chemistry iraq 1817", 3),
        ] {
            assert_eq!([words_added(a, b), words_added(b, a)], [added; 2], "{a}");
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
