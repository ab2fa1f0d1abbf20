//! `server_locale`: the names of the months in an FTP server's listings.

use crate::model::{Located, Mistake};

/// The start of each month's name, as servers shorten it. `/` separates spellings.
const MONTHS: [(&str, &str, &str); 16] = [
    ("en", "english", "jan feb mar apr may jun jul aug sep oct nov dec"),
    ("cs", "czech", "led úno bře dub kvě čen/čer čec srp zář říj lis pro"),
    ("da", "danish", "jan feb mar apr maj jun jul aug sep okt nov dec"),
    ("de", "german", "jan/jän feb mär/mrz apr mai jun jul aug sep okt nov dez"),
    ("es", "spanish", "ene feb mar abr may jun jul ago sep oct nov dic"),
    ("fi", "finnish", "tam hel maa huh tou kes hei elo syy lok mar jou"),
    ("fr", "french", "jan fév mar avr mai juin/jun juil/jui aoû sep oct nov déc"),
    ("hu", "hungarian", "jan feb már ápr máj jún júl aug sze okt nov dec"),
    ("it", "italian", "gen feb mar apr mag giu lug ago set ott nov dic"),
    ("nb", "norwegian", "jan feb mar apr mai jun jul aug sep okt nov des"),
    ("nl", "dutch", "jan feb mrt/maa apr mei jun jul aug sep okt nov dec"),
    ("pl", "polish", "sty lut mar kwi maj cze lip sie wrz paź lis gru"),
    ("pt", "portuguese", "jan fev mar abr mai jun jul ago set out nov dez"),
    ("ru", "russian", "янв фев мар апр май/мая июн июл авг сен окт ноя дек"),
    ("sv", "swedish", "jan feb mar apr maj jun jul aug sep okt nov dec"),
    ("tr", "turkish", "oca şub mar nis may haz tem ağu eyl eki kas ara"),
];

/// These write a month as its number, with or without a character after it.
const NUMBERED_MONTHS: [(&str, &str); 3] =
    [("ja", "japanese"), ("ko", "korean"), ("zh", "chinese")];

/// A server's names for the months.
#[derive(Clone, Copy, Debug)]
pub struct Locale(&'static str);

impl Locale {
    pub fn new(written: Option<&Located<String>>) -> Result<Self, Mistake> {
        let Some(written) = written else { return Ok(Self(MONTHS[0].2)) };
        let lowercase = written.trim().to_lowercase();
        let language = match lowercase.split(['_', '-', '.', ' ']).next().unwrap_or_default() {
            "no" | "nn" => "nb",
            "c" | "posix" => "en",
            language => language,
        };
        let known = MONTHS.into_iter().chain(NUMBERED_MONTHS.map(|(code, name)| (code, name, "")));
        let found = known.clone().find(|(code, name, _)| [*code, *name].contains(&language));
        found.map(|(_, _, months)| Self(months)).ok_or_else(|| {
            let codes: Vec<&str> = known.map(|(code, ..)| code).collect();
            let mistake = written.place.mistake(format!("unknown locale {:?}", written.value));
            mistake.fix(format!("choose from {}, or leave it out", codes.join(", ")))
        })
    }

    pub fn month(self, word: &str) -> Option<i8> {
        let word = word.to_lowercase();
        let find = |months: &str| {
            let is_it = |spellings: &str| spellings.split('/').any(|start| word.starts_with(start));
            (1..).zip(months.split_whitespace()).find(|(_, it)| is_it(it)).map(|(month, _)| month)
        };
        let numbered = || word.trim_end_matches(['月', '월']).parse().ok();
        find(self.0).or_else(|| find(MONTHS[0].2)).or_else(numbered)
    }
}
