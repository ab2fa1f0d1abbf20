//! Turns a call number into a key that sorts, byte by byte, in shelf order.

/// Told by the number's shape, as items seldom say. The numbers are those of MARC's 852.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// The National Library of Medicine's numbers have the same shape.
    LibraryOfCongress = 0,
    Dewey = 1,
    SuDoc = 3,
    Other = 8,
}

/// The key starts with the scheme's number, so that each scheme has a run of its own.
pub fn shelf_key(call_number: &str) -> (Scheme, String) {
    let (text, mut key) = (call_number.trim(), String::with_capacity(call_number.len() + 12));
    let scheme = write_classed(text, &mut key).unwrap_or_else(|| {
        // A prefix, as in `REF QA76.9` or `J 599.75`, makes a shelf of its own.
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        write_words(first, Scheme::Other, &mut key);
        if write_classed(rest.trim_start(), &mut key).is_none() {
            write_words(rest, Scheme::Other, &mut key);
        }
        Scheme::Other
    });
    (scheme, format!("{}{}", scheme as u8, key.trim_start()))
}

fn split_while(text: &str, fits: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !fits(c)).unwrap_or(text.len()))
}

fn digits(text: &str) -> (&str, &str) {
    split_while(text, |c| c.is_ascii_digit())
}

/// Writes nothing unless the text is of a known scheme.
fn write_classed(text: &str, key: &mut String) -> Option<Scheme> {
    let (letters, rest) = split_while(text, |c| c.is_ascii_alphabetic());
    let (whole, rest) = digits(rest.trim_start());
    let scheme = match (letters.len(), whole.len()) {
        (1..=4, 1..=3) if is_sudoc_stem(rest) => {
            write_words(text, Scheme::SuDoc, key);
            return Some(Scheme::SuDoc);
        }
        (0, 3) => Scheme::Dewey,
        (1..=3, 1..=4) if is_lc_class(letters, rest) => Scheme::LibraryOfCongress,
        _ => return None,
    };
    // Slashes and primes mark where a Dewey number may be cut short.
    let is_mark = |c| scheme == Scheme::Dewey && matches!(c, '/' | '\'');
    let (fraction, rest) = match rest.trim_start_matches(is_mark).strip_prefix('.') {
        Some(after) => split_while(after, |c| c.is_ascii_digit() || is_mark(c)),
        None => ("", rest),
    };
    key.push(' ');
    if scheme == Scheme::LibraryOfCongress {
        key.extend([&letters.to_ascii_lowercase(), " ", &"0000"[whole.len()..]]);
    } else {
        // With its length, as other numbers have: `DVD 120` must follow `DVD 99`.
        key.push('3');
    }
    key.push_str(whole);
    if fraction.contains(|c: char| c.is_ascii_digit()) {
        key.push('.');
        key.extend(fraction.chars().filter(char::is_ascii_digit));
    }
    write_words(rest, scheme, key);
    Some(scheme)
}

/// A stem ends at a colon. That of `QA76 .A1 v.1:2` has a cutter or a caption before it.
fn is_sudoc_stem(after_agency: &str) -> bool {
    let Some((stem, _)) = after_agency.split_once(':') else { return false };
    let has_cutter =
        stem.as_bytes().windows(2).any(|it| it[0].is_ascii_alphabetic() && it[1].is_ascii_digit());
    !has_cutter && !stem.split(' ').skip(1).any(|word| word.starts_with(char::is_lowercase))
}

/// Not `DVD 120`, nor `J 599.75` with no cutter of LC's kind.
fn is_lc_class(letters: &str, rest: &str) -> bool {
    match letters.to_ascii_uppercase().as_bytes() {
        [b'I' | b'O' | b'X' | b'Y', ..] => false,
        [b'K', _, _] | b"DAW" | b"DJK" => true,
        [_, _, _] => false,
        [b'J'] => rest
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_alphabetic() && it[1].is_ascii_digit()),
        _ => true,
    }
}

/// A cutter's digits are a decimal fraction, and any other number is a whole one.
fn write_words(mut text: &str, scheme: Scheme, key: &mut String) {
    while let Some(first) = text.chars().next() {
        if first.is_ascii_digit() {
            let (number, rest) = digits(text);
            let number = number.trim_start_matches('0');
            // On a SuDoc shelf, letters come before numbers.
            key.push_str(if scheme == Scheme::SuDoc { " ~" } else { " " });
            // The number of digits goes first, so that 9 comes before 10.
            key.extend(std::iter::repeat_n('9', number.len() / 9));
            key.push(char::from(b'0' + (number.len() % 9) as u8));
            key.push_str(number);
            text = rest;
        } else if first.is_alphanumeric() {
            let (word, rest) = split_while(text, |c| c.is_alphanumeric() && !c.is_ascii_digit());
            let is_cutter = matches!(scheme, Scheme::LibraryOfCongress | Scheme::Dewey)
                && !matches!(word, "v" | "c" | "t" | "no" | "pt" | "vol" | "Bd");
            let (fraction, rest) = if is_cutter { digits(rest) } else { ("", rest) };
            key.extend([" ", &word.to_lowercase(), fraction]);
            text = rest;
        } else {
            if first == ':' && scheme == Scheme::SuDoc {
                key.push_str(" !");
            }
            text = &text[first.len_utf8()..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_as_the_shelves_do() {
        let shelves = [
            (
                Scheme::LibraryOfCongress,
                "B72 .A1|BF21 .A1|KFN5001 .A2|Q1 .N2|QA9 .B3|QA76|QA76 1990|QA76 .A1 v.1:2|\
                 QA76 .A1 v.2|QA76 .A1 v10|QA76.A12|QA76 .A12 1990|QA76 .A12 1990b|QA76 .A12 B3|\
                 QA76 .A123|qa 76 .a2|QA76.5 .A1|QA76.73.C15 S5|QA76.9 .D3|QA761 .A1|WB 100 H322",
            ),
            (
                Scheme::Dewey,
                "004|025.04 Ree|599 B12|599.7 A1|599/.74/4 B2|599.75 Sh15|599.75 Sh2|599.8|600",
            ),
            (
                Scheme::SuDoc,
                "A 1.2:C 35|A 1.2:C 271|A 1.2:45|A 1.2/2:A|A 1.10:9|A 1.10:10|A 13.2:T 73|\
                 Y 4.AG 8/1:99-2|Y 4.AG 8/1:100-1",
            ),
            (
                Scheme::Other,
                "DVD 9|DVD 120|DVD 999999999|DVD 1000000000|FIC Reed|J 599.75 Ree|J 599.8 Abe|\
                 REF QA9 .B3|REF QA76.73 .C15|REF QA76.9 .D3",
            ),
        ];
        let mut last = String::new();
        for (scheme, shelf) in shelves {
            for number in shelf.split('|') {
                let (found, key) = shelf_key(number);
                assert_eq!(found, scheme, "{number}");
                assert!(key > last, "{number}: {key:?} after {last:?}");
                last = key;
            }
        }
    }

    #[test]
    fn any_text_has_a_key_that_spaces_around_it_do_not_change() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["QA", "J", "76", "599", ".", " ", ":", "/", "é", "٣", "v", "0", "$"];
        for _ in 0..5000 {
            let text = String::from_iter((0..6).filter_map(|_| random.choice(pieces)));
            assert_eq!(shelf_key(&text), shelf_key(&format!(" {text} ")), "{text:?}");
            assert!(!shelf_key(&text).1.contains('$'), "{text:?}");
        }
    }
}
