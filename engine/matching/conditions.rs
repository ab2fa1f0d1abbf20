//! The conditions of a comparison's line, such as `title similar 93% and not year different`.

use super::{
    extraction::{Extractors, words},
    families::Families,
    keys::KeyRules,
    similarity::{self, letters},
    values::{Item, ValueId, Values},
};
use crate::{model::Mistake, record::fold::fold};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    Equal,
    Different,
    Conflicting,
    OnOneSide,
    OnBothSides,
    Missing,
    Is(String),
    Within(usize),
    Over(usize),
    UnderLetters(usize),
    UnderWords(usize),
    Prefix,
    Contained,
    Similar(usize),
    Words(usize),
    WordsBothWays(usize),
    Adds(usize),
    AddsBothWays(usize),
}

type WithNumber = fn(usize) -> Test;

/// How each test is written, with N for its number.
const TESTS: [(&str, WithNumber); 17] = [
    ("equal", |_| Test::Equal),
    ("different", |_| Test::Different),
    ("conflicting", |_| Test::Conflicting),
    ("on one side", |_| Test::OnOneSide),
    ("on both sides", |_| Test::OnBothSides),
    ("missing", |_| Test::Missing),
    ("within N", Test::Within),
    ("over N", Test::Over),
    ("under N letters", Test::UnderLetters),
    ("under N words", Test::UnderWords),
    ("prefix", |_| Test::Prefix),
    ("contained", |_| Test::Contained),
    ("similar N%", Test::Similar),
    ("words N%", Test::Words),
    ("words N% both ways", Test::WordsBothWays),
    ("adds N words", Test::Adds),
    ("adds N words both ways", Test::AddsBothWays),
];

#[derive(Clone, Debug)]
pub(super) struct Condition {
    subject: Subject,
    is_negated: bool,
}

#[derive(Clone, Debug)]
enum Subject {
    Values(ValueTest),
    /// Either record is in this family.
    Family(Families),
}

/// One record's `value` is compared with the other's `against`, in both directions.
#[derive(Clone, Debug)]
struct ValueTest {
    value: ValueId,
    against: ValueId,
    test: Test,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    PercentFound,
    /// Counted up to this many.
    Added(usize),
}

/// The last measure of two values' words, with its result in each direction once that is known.
type Measured = Option<((Measure, ValueId, ValueId), [Option<usize>; 2])>;

/// Caches the last word overlaps computed for a pair, since the next line often needs them too.
#[derive(Default)]
pub(super) struct WordOverlapCache {
    percent_found: Measured,
    added: Measured,
}

impl Condition {
    pub fn parse_all(
        line: &str,
        reader: &Extractors,
        keys: &KeyRules,
    ) -> Result<Vec<Self>, Mistake> {
        let line = line.to_lowercase().replace(" %", "%");
        let words: Vec<&str> = line.split_whitespace().collect();
        words.split(|word| *word == "and").map(|words| Self::parse(words, reader, keys)).collect()
    }

    fn parse(words: &[&str], reader: &Extractors, keys: &KeyRules) -> Result<Self, Mistake> {
        let is_negated = words.first() == Some(&"not");
        let subject = match &words[usize::from(is_negated)..] {
            [] => {
                return Err(
                    Mistake::new("a condition is missing").fix("write one like `year equal`")
                );
            }
            ["in", "family", name @ ..] => {
                Subject::Family(Families::at([keys.family(&name.join(" "))?]))
            }
            [names, test @ ..] => {
                let (value, against) = names.split_once('/').unwrap_or((names, names));
                let (value, against) = (reader.id(value)?, reader.id(against)?);
                let test = match test {
                    ["is", text @ ..] if !text.is_empty() => Test::Is(fold(&text.join(" "))),
                    _ => {
                        let plural =
                            test.iter().map(|&word| if word == "word" { "words" } else { word });
                        Test::parse(&Vec::from_iter(plural).join(" "))?
                    }
                };
                Subject::Values(ValueTest { value, against, test })
            }
        };
        Ok(Self { subject, is_negated })
    }

    /// The value that is tested, and the one that it is compared with.
    pub fn values(&self) -> Option<[ValueId; 2]> {
        match &self.subject {
            Subject::Values(test) => Some([test.value, test.against]),
            Subject::Family(_) => None,
        }
    }

    /// A value that both records have whenever the condition holds.
    pub fn needs_of_both(&self) -> Option<ValueId> {
        use Test::*;
        let Subject::Values(ValueTest { value, against, test }) = &self.subject else {
            return None;
        };
        let compares = match test {
            Equal | Different | Conflicting | OnBothSides | Within(_) | Over(_) | Prefix => true,
            Contained | Similar(_) | Words(_) | WordsBothWays(_) => true,
            Adds(count) | AddsBothWays(count) => *count > 0,
            OnOneSide | Missing | Is(_) | UnderLetters(_) | UnderWords(_) => false,
        };
        (compares && !self.is_negated && value == against).then_some(*value)
    }

    /// Whether the test scans whole texts, and so should run after the cheap ones.
    pub fn is_costly(&self) -> bool {
        use Test::{Adds, AddsBothWays, Contained, Similar, Words, WordsBothWays};
        let Subject::Values(ValueTest { test, .. }) = &self.subject else { return false };
        matches!(
            test,
            Contained | Similar(_) | Words(_) | WordsBothWays(_) | Adds(_) | AddsBothWays(_)
        )
    }

    pub fn holds(&self, a: &Values, b: &Values, overlap: &mut WordOverlapCache) -> bool {
        let holds = match &self.subject {
            Subject::Values(test) => test.holds(a, b, overlap),
            Subject::Family(family) => {
                [a, b].iter().any(|record| record.families.first_shared(*family).is_some())
            }
        };
        holds != self.is_negated
    }
}

impl ValueTest {
    fn holds(&self, a: &Values, b: &Values, last: &mut WordOverlapCache) -> bool {
        let (measure, least, last) = match self.test {
            Test::Words(percent) | Test::WordsBothWays(percent) => {
                (Measure::PercentFound, percent, &mut last.percent_found)
            }
            Test::Adds(count) | Test::AddsBothWays(count) => {
                (Measure::Added(count), count, &mut last.added)
            }
            _ => return self.one_way(a, b) || (self.value != self.against && self.one_way(b, a)),
        };
        let asked = (measure, self.value, self.against);
        let known = last.filter(|(known, _)| *known == asked);
        let (_, known) = last.insert(known.unwrap_or((asked, [None; 2])));
        let mut ways = [(a, b), (b, a)].into_iter().zip(known).map(|((a, b), known)| {
            *known.get_or_insert_with(|| self.measure(a, b, measure)) >= least
        });
        match self.test {
            Test::WordsBothWays(_) | Test::AddsBothWays(_) => ways.all(|holds| holds),
            _ => ways.any(|holds| holds),
        }
    }

    /// Measures one record's words against the other's, by the two texts that agree best.
    fn measure(&self, a: &Values, b: &Values, measure: Measure) -> usize {
        let pairs = a.texts(self.value).flat_map(|x| b.texts(self.against).map(move |y| (x, y)));
        let best = match measure {
            Measure::PercentFound => pairs.map(|(x, y)| similarity::percent_found(x, y)).max(),
            Measure::Added(most) => pairs.map(|(x, y)| similarity::words_added(x, y, most)).min(),
        };
        best.unwrap_or(0)
    }

    fn one_way(&self, a: &Values, b: &Values) -> bool {
        let (ours, theirs) = (a.items(self.value), b.items(self.against));
        let is_in = |items: &[Item], item: &Item| items.iter().any(|other| other.hash == item.hash);
        let both = !ours.is_empty() && !theirs.is_empty();
        let either = |test: &dyn Fn(&str) -> bool| {
            a.texts(self.value).any(test) || b.texts(self.against).any(test)
        };
        let any_pair = |test: &dyn Fn(&str, &str) -> bool| {
            a.texts(self.value).any(|x| b.texts(self.against).any(|y| test(x, y)))
        };
        let numbers = |x: &str, y: &str| x.parse::<usize>().ok().zip(y.parse::<usize>().ok());
        match &self.test {
            Test::Equal => ours.iter().any(|item| is_in(theirs, item)),
            Test::Different => both && !ours.iter().any(|item| is_in(theirs, item)),
            Test::Conflicting => {
                ours.iter().any(|item| !is_in(theirs, item))
                    && theirs.iter().any(|item| !is_in(ours, item))
            }
            Test::OnOneSide => ours.is_empty() != theirs.is_empty(),
            Test::OnBothSides => both,
            Test::Missing => ours.is_empty() && theirs.is_empty(),
            Test::Is(text) => either(&|x| x == text),
            Test::Within(n) => {
                any_pair(&|x, y| numbers(x, y).is_some_and(|(x, y)| x.abs_diff(y) <= *n))
            }
            Test::Over(n) => any_pair(&|x, y| numbers(x, y).is_some_and(|(x, y)| x.min(y) > *n)),
            Test::UnderLetters(n) => either(&|x| letters(x).take(*n).count() < *n),
            Test::UnderWords(n) => either(&|x| words(x).take(*n).count() < *n),
            Test::Prefix => any_pair(&similarity::one_is_prefix),
            Test::Contained => any_pair(&similarity::one_contains_the_other),
            Test::Similar(percent) => any_pair(&|x, y| similarity::are_similar(x, y, *percent)),
            Test::Words(_) | Test::WordsBothWays(_) | Test::Adds(_) | Test::AddsBothWays(_) => {
                false
            }
        }
    }
}

impl Test {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        let shape =
            if digits.is_empty() { text.to_owned() } else { text.replacen(&digits, "N", 1) };
        let Some((_, test)) = TESTS.iter().find(|(known, _)| *known == shape) else {
            let known = TESTS.iter().map(|(known, _)| *known).chain(["is TEXT"]);
            return Err(Mistake::unknown("test", text, known));
        };
        match digits.parse().unwrap_or(if digits.is_empty() { 0 } else { usize::MAX }) {
            0 | 101.. if shape.contains('%') => Err(Mistake::new("a percent is from 1 to 100")),
            number => Ok(test(number)),
        }
    }
}
