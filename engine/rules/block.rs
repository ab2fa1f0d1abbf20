//! A compiled rule.

use super::{
    condition::Test,
    paths::{Codes, Part, Path, TagFilter, code_bit},
    steps::Step,
};
use crate::model::{Place, yaml::Node};

#[repr(C)]
pub struct Block {
    /// First in memory: for most records, most rules are skipped after reading only this.
    pub tag_filter: TagFilter,
    pub place: Place,
    pub when: Option<Box<Test>>,
    pub for_each: Option<Box<Selection>>,
    pub body: Body,
    pub steps: Vec<Step>,
    pub take: Option<Take>,
    pub joined_by: Option<String>,
    pub warns: bool,
    /// For traces.
    pub written: Option<Box<Node>>,
}

pub enum Body {
    Read(Selection, Box<JoinOptions>),
    Value(String),
    AllOf(Vec<Block>),
    FirstOf(Vec<Block>),
    Merge(Vec<Block>, String),
    Parts(Vec<(char, Block)>),
}

/// The occurrences that a rule reads.
pub struct Selection {
    pub paths: Vec<Path>,
    pub filter: Option<Box<Test>>,
}

/// How the subfields of one occurrence become values.
#[derive(Default)]
pub struct JoinOptions {
    pub except: Codes,
    pub start_at: Codes,
    pub stop_at: Codes,
    pub separately: Option<bool>,
    pub each: Vec<Step>,
    pub join: Option<String>,
    pub by_code: Vec<(Codes, String)>,
    pub punctuate: Vec<(Codes, String)>,
    pub punctuation_of: Codes,
}

impl JoinOptions {
    pub fn between(&self) -> &str {
        self.join.as_deref().unwrap_or(" ")
    }

    /// The subfields that are read of those that a path names.
    pub fn codes(&self, part: Part) -> Codes {
        part.codes() & !self.except | self.punctuation_of
    }

    /// Appends a subfield to those before it.
    pub fn append(&self, joined: &mut String, code: u8, value: &str) {
        const MARKS: &[char] =
            &['.', ',', ':', ';', '=', '/', '-', '?', '!', '،', '؛', '，', '：', '；', '。'];
        let is_for = |(codes, _): &&(Codes, String)| codes & code_bit(code) != 0;
        if self.punctuation_of & code_bit(code) != 0 {
            if !joined.is_empty() && !joined.ends_with([':', ';', '=', '/']) {
                joined.push_str(
                    &value[value.trim_end_matches([' ', '.', ',', ':', ';', '=', '/']).len()..],
                );
            }
            return;
        }
        if !joined.is_empty() {
            let is_bare = |_: &_| {
                !joined.ends_with(MARKS) && !value.starts_with(MARKS) && !value.starts_with('(')
            };
            let own = self
                .punctuate
                .iter()
                .find(is_for)
                .filter(is_bare)
                .or(self.by_code.iter().find(is_for));
            let usual =
                if value.starts_with(", ") && self.join.is_none() { "" } else { self.between() };
            joined.push_str(own.map_or(usual, |(_, text)| text));
        }
        joined.push_str(value);
    }

    /// A path to one subfield gives a value for each repeat, unless the rule joins them.
    pub fn is_separate(&self, codes: Codes) -> bool {
        let joins = self.join.is_some() || !self.by_code.is_empty() || !self.punctuate.is_empty();
        self.separately.unwrap_or(codes.is_power_of_two() && !joins)
    }
}

#[derive(Clone, Copy)]
pub enum Take {
    First(usize),
    Last,
}

impl Selection {
    pub fn tag_filter(&self) -> TagFilter {
        let of = |path: &Path| {
            if let Path::Marc(paths) = path {
                TagFilter::of_paths(paths)
            } else {
                TagFilter::ALWAYS
            }
        };
        self.paths.iter().map(of).fold(TagFilter::default(), TagFilter::with)
    }
}

impl Body {
    pub fn tag_filter(&self) -> TagFilter {
        match self {
            Self::Read(selection, _) => selection.tag_filter(),
            Self::Value(_) => TagFilter::ALWAYS,
            Self::AllOf(blocks) | Self::FirstOf(blocks) | Self::Merge(blocks, _) => blocks
                .iter()
                .map(|block| block.tag_filter)
                .fold(TagFilter::default(), TagFilter::with),
            Self::Parts(parts) => {
                parts.first().map(|(_, first)| first.tag_filter).unwrap_or_default()
            }
        }
    }
}

impl Block {
    pub fn new(place: &Place, body: Body) -> Self {
        Self {
            tag_filter: body.tag_filter(),
            place: place.clone(),
            when: None,
            for_each: None,
            body,
            steps: Vec::new(),
            take: None,
            joined_by: None,
            warns: true,
            written: None,
        }
    }
}
