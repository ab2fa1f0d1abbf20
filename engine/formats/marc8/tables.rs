//! The character sets of `tables.txt`, each read when it is first needed.

use std::sync::OnceLock;

use foldhash::HashMap;

#[derive(Clone, Copy)]
pub enum Character {
    Spacing(char),
    Combining(char),
    /// The second half of a ligature or double tilde. In Unicode the first half spans both letters.
    SecondHalf,
}

pub struct CharacterSet {
    name: u8,
    characters: OnceLock<HashMap<u32, Character>>,
}

static SETS: [CharacterSet; 13] = {
    const fn set(name: u8) -> CharacterSet {
        CharacterSet { name, characters: OnceLock::new() }
    }
    [
        set(b'B'),
        set(b'E'),
        set(b'P'),
        set(b'g'),
        set(b'b'),
        set(b'p'),
        set(b'1'),
        set(b'2'),
        set(b'3'),
        set(b'4'),
        set(b'N'),
        set(b'Q'),
        set(b'S'),
    ]
};

pub static ASCII: &CharacterSet = &SETS[0];
pub static ANSEL: &CharacterSet = &SETS[1];
pub static ISO_5426: &CharacterSet = &SETS[2];

impl CharacterSet {
    /// The set that an escape names by this byte.
    pub fn named(name: u8) -> Option<&'static Self> {
        SETS.iter().find(|set| set.name == name)
    }

    pub fn is_ascii(&self) -> bool {
        self.name == b'B'
    }

    /// Bytes to a character.
    pub fn width(&self) -> usize {
        if self.name == b'1' { 3 } else { 1 }
    }

    /// Ignores high bits, so that a set works as G0 and as G1.
    pub fn get(&self, bytes: &[u8]) -> Option<Character> {
        let code = bytes.iter().fold(0, |code, byte| code << 8 | u32::from(byte & 0x7F));
        self.characters.get_or_init(|| self.read()).get(&code).copied()
    }

    fn read(&self) -> HashMap<u32, Character> {
        let heading = format!("set {} ", char::from(self.name));
        let lines = include_str!("tables.txt").lines();
        let lines = lines.skip_while(|line| !line.starts_with(&heading)).skip(1);
        lines
            .map_while(|line| {
                let (first, points) = line.split_once(": ")?;
                Some((u32::from_str_radix(first, 16).ok()?..).zip(points.split(' ')))
            })
            .flatten()
            .filter_map(|(code, point)| Some((code, Character::read(point)?)))
            .collect()
    }
}

impl Character {
    fn read(point: &str) -> Option<Self> {
        let character = char::from_u32(u32::from_str_radix(point, 16).ok()?)?;
        Some(match character {
            '\0' => Self::SecondHalf,
            _ if point.starts_with('+') => Self::Combining(character),
            _ => Self::Spacing(character),
        })
    }
}
