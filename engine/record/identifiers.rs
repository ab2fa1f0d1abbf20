//! Standard numbers in their normal form, or the reason why a text holds none.
//!
//! A wrong check digit is rejected and never repaired: the typo may be in any digit.

pub type Identifier = Result<String, &'static str>;

const WRONG_CHECK_DIGIT: &str = "wrong check digit";

/// `0-306-40615-2 (pbk.)` gives `9780306406157`.
pub fn isbn13(text: &str) -> Identifier {
    let mut isbn = isbn(text)?;
    if isbn.len() == 10 {
        isbn.truncate(9);
        isbn.insert_str(0, "978");
        isbn.push(check_modulo_10(&isbn));
    }
    Ok(isbn)
}

/// `978-0-306-40615-7` gives `0306406152`.
pub fn isbn10(text: &str) -> Identifier {
    let isbn = isbn(text)?;
    if isbn.len() == 10 {
        return Ok(isbn);
    }
    let body = isbn[..12].strip_prefix("978").ok_or("a 979 ISBN has no ten-digit form")?;
    Ok(format!("{body}{}", check_modulo_11(body)))
}

/// `ISSN 03178471` gives `0317-8471`.
pub fn issn(text: &str) -> Identifier {
    let issn = first_number(text, &[8], |number| {
        number.ends_with(check_modulo_11(&number[..7])) && number != "00000000"
    });
    issn.unwrap_or(Err("an ISSN has 8 digits")).map(|n| format!("{}-{}", &n[..4], &n[4..]))
}

/// `n 78-890351 //r85` gives `n78890351`, by the Library of Congress's rules for `info:lccn`.
pub fn lccn(text: &str) -> Identifier {
    let text = text.trim_start().trim_start_matches("(DLC)");
    let before_suffix = text.split('/').next().unwrap_or(text);
    let mut lccn: String = before_suffix.split_whitespace().collect();
    lccn.make_ascii_lowercase();
    if let Some((year, serial)) = lccn.split_once('-').filter(|(_, serial)| !serial.is_empty()) {
        lccn = format!("{year}{serial:0>6}");
    }
    let digits = lccn.trim_start_matches(|c: char| c.is_ascii_lowercase());
    match (lccn.len() - digits.len(), digits.len()) {
        (0..=3, 8) | (0..=2, 10) if digits.bytes().all(|b| b.is_ascii_digit()) => Ok(lccn),
        _ => Err("an LCCN has up to 3 letters, then 8 or 10 digits"),
    }
}

/// `(OCoLC)ocm00012345` gives `12345`. A bare number could be any system's, so it is rejected.
pub fn oclc(text: &str) -> Identifier {
    let text = text.trim().trim_end_matches('.');
    let labelled = without_prefix(text, "(OCoLC)").map(str::trim_start);
    let rest = labelled.unwrap_or(text);
    let prefixed = ["ocm", "ocn", "on", "ocl7"].iter().find_map(|p| without_prefix(rest, p));
    let digits = prefixed.or(labelled).ok_or("not marked as an OCLC number")?;
    let digits = digits.trim_start().trim_start_matches('0');
    if (1..=12).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit()) {
        return Ok(digits.to_owned());
    }
    Err("an OCLC number has only digits")
}

/// A UPC, an ISMN and an EAN are one series: `M230671187` gives `9790230671187`.
pub fn ean(number: &str) -> Identifier {
    let number = number.trim_start_matches("ISMN");
    let ean = match number.strip_prefix('M') {
        Some(digits) => format!("9790{digits}"),
        None if number.len() == 12 => format!("0{number}"),
        None => number.to_owned(),
    };
    if ean.len() != 13 || !ean.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("a UPC has 12 digits, and an EAN or an ISMN 13");
    }
    if ean.ends_with(check_modulo_10(&ean[..12])) { Ok(ean) } else { Err(WRONG_CHECK_DIGIT) }
}

fn without_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The ISBN in the length that it was written in.
fn isbn(text: &str) -> Identifier {
    let is_valid = |number: &str| match number.len() {
        13 => {
            let is_book = number.starts_with("978") || number.starts_with("979");
            // 979-0 is printed music's ISMN.
            is_book
                && !number.starts_with("9790")
                && number.ends_with(check_modulo_10(&number[..12]))
        }
        length => {
            let body = &number[..length - 1];
            number.ends_with(check_modulo_11(body)) && body.bytes().any(|b| b != b'0')
        }
    };
    // Nine digits are a Standard Book Number, which a leading zero makes an ISBN.
    let found = first_number(text, &[13, 10, 9], is_valid);
    found.unwrap_or(Err("an ISBN has 10 or 13 digits")).map(|number| format!("{number:0>10}"))
}

/// The first run of digits with one of the lengths. Hyphens never end a run; a space may.
fn first_number(
    text: &str,
    lengths: &[usize],
    is_valid: impl Fn(&str) -> bool,
) -> Option<Identifier> {
    let is_hyphen = |c: char| matches!(c, '-' | '\u{2010}'..='\u{2015}');
    let mut rejected = None;
    for run in text.split(|c: char| !(matches!(c, '0'..='9' | 'x' | 'X' | ' ') || is_hyphen(c))) {
        let mut number = String::new();
        let mut found = None;
        for piece in run.trim_start_matches(['x', 'X']).split(' ') {
            number.extend(piece.chars().filter(|&c| !is_hyphen(c)).map(|c| c.to_ascii_uppercase()));
            if lengths.contains(&number.len()) && !number[..number.len() - 1].contains('X') {
                if is_valid(&number) {
                    found = Some(number.clone());
                }
                rejected = Some(Err(WRONG_CHECK_DIGIT));
            }
            // A price or a volume's number may follow a whole ISBN.
            if number.len() > 13
                || found.as_ref().is_some_and(|n| n.len() != 9 && !n.starts_with("97"))
            {
                break;
            }
        }
        if let Some(found) = found {
            return Some(Ok(found));
        }
    }
    rejected
}

fn digits(number: &str) -> impl DoubleEndedIterator<Item = u32> {
    number.bytes().map(|digit| u32::from(digit - b'0'))
}

fn check_modulo_11(body: &str) -> char {
    let sum: u32 = digits(body).rev().zip(2..).map(|(digit, weight)| digit * weight).sum();
    char::from_digit((11 - sum % 11) % 11, 10).unwrap_or('X')
}

fn check_modulo_10(body: &str) -> char {
    let sum: u32 = digits(body).zip([1, 3].iter().cycle()).map(|(digit, w)| digit * w).sum();
    char::from_digit((10 - sum % 10) % 10, 10).unwrap_or('0')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(read: fn(&str) -> Identifier, cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            assert_eq!(read(text).unwrap_or_else(str::to_owned), *expected, "{text:?}");
        }
    }

    #[test]
    fn isbns_are_read_as_typed() {
        check(
            isbn13,
            &[
                ("0-306-40615-2 (pbk.) : $12.95", "9780306406157"),
                ("ISBN-13: 978 0 306 40615 7", "9780306406157"),
                ("0306406152 25.00", "9780306406157"),
                ("urn:isbn:080442957x", "9780804429573"),
                ("306406152", "9780306406157"),
                ("0306406153", "wrong check digit"),
                ("03064061", "an ISBN has 10 or 13 digits"),
            ],
        );
        check(
            isbn10,
            &[
                ("9780804429573", "080442957X"),
                ("9791090636071", "a 979 ISBN has no ten-digit form"),
            ],
        );
    }

    #[test]
    fn other_numbers_are_read_as_typed() {
        check(issn, &[("ISSN 2434561x ;", "2434-561X"), ("0317-8472", "wrong check digit")]);
        check(lccn, &[("n 78-890351 ", "n78890351"), ("85-2 //r86", "85000002")]);
        check(lccn, &[("  2001-1114", "2001001114")]);
        check(oclc, &[("(OCoLC)ocm00012345", "12345"), ("on1234567890", "1234567890")]);
        check(oclc, &[("(OCoLC) 77", "77"), ("12345", "not marked as an OCLC number")]);
    }

    #[test]
    fn any_text_is_safe_and_a_normal_form_stays() {
        let mut random = fastrand::Rng::with_seed(4);
        let letters: Vec<char> = "00112345677899xX- é‐".chars().collect();
        for _ in 0..20_000 {
            let length = random.usize(..16);
            let text: String =
                (0..length).map(|_| letters[random.usize(..letters.len())]).collect();
            for read in [isbn13, isbn10, issn, lccn] {
                if let Ok(number) = read(&text) {
                    assert_eq!(read(&number), Ok(number), "{text:?}");
                }
            }
        }
    }
}
