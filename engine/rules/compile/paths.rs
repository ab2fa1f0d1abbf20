//! Parses a path, and records which tags, columns and fields it reads.

use strum::VariantNames;

use super::{Compiler, ReadableFields};
use crate::{
    model::{Mistake, Place, yaml::Node},
    rules::{
        files::BUILT_IN_MARK,
        paths::{
            Column, MarcPath, MarcPaths, Metadata, Part, Path, PicaPath, SECTIONS, Script, TreePath,
        },
        reads::Reads,
    },
};

const COMPARISON_HINT: &str = "a path looks like 245$a, and a condition like {LDR/06: a}";
const PLAIN_TEXT_HINT: &str = "a MARC path looks like 245$a; for a fixed text, write {value: …}; \
                     for a column, the rule set needs `reads: table`";

impl Compiler<'_> {
    /// MARC or PICA paths next to each other become one, which reads them in the record's order.
    pub(super) fn paths(
        &mut self,
        node: &Node,
        script: Option<Script>,
    ) -> Result<Vec<Path>, Mistake> {
        let mut paths = Vec::new();
        for item in node.items() {
            match (self.path(item.text()?, &item.place, script)?, paths.last_mut()) {
                (Path::Marc(next), Some(Path::Marc(last))) => {
                    next.paths.into_iter().for_each(|path| last.push(path))
                }
                (Path::Pica(next), Some(Path::Pica(last))) => last.extend(next),
                (path, _) => paths.push(path),
            }
        }
        Ok(paths)
    }

    pub(super) fn path(
        &mut self,
        text: &str,
        place: &Place,
        script: Option<Script>,
    ) -> Result<Path, Mistake> {
        let text = text.trim();
        let lower = text.to_lowercase();
        match lower.split_once('.') {
            Some(("pipe" | "record" | "header", _)) => {
                let unknown = |_| {
                    Mistake::unknown("path", text, Metadata::VARIANTS.iter().copied()).at(place)
                };
                return lower.parse().map(Path::Metadata).map_err(unknown);
            }
            Some((section, _)) if SECTIONS.contains(&section) => return self.field(lower, place),
            _ => {}
        }
        let wrong = |fix| place.mistake(format!("{text:?} is not a path")).fix(fix);
        match self.reads {
            _ if text.is_empty() => Err(wrong("name what the rule reads")),
            Reads::Marc21 | Reads::Unimarc => match Part::parse_alone(text) {
                Some(part) if self.within => part.map(Path::Within).map_err(wrong),
                Some(_) => Err(place
                    .mistake(format!("{text:?} needs a field to look at"))
                    .fix("use it in `where` or inside `for_each`, or start with a tag, as in 650$a or 650^2")),
                None => {
                    let path = MarcPath::parse(text).map_err(|fix| match lower.split_once('.') {
                        _ if text.contains('=') => wrong(COMPARISON_HINT),
                        Some((section, field)) if section.len() > 3 && !field.is_empty() => {
                            Mistake::unknown("section", section, SECTIONS).at(place)
                        }
                        _ if text.starts_with(char::is_alphabetic) => wrong(PLAIN_TEXT_HINT),
                        _ => wrong(fix),
                    })?;
                    let paths = MarcPaths { script, ..path.alone() };
                    paths.add_tags_to(&mut self.tags);
                    Ok(Path::Marc(paths))
                }
            },
            Reads::Pica => match PicaPath::parse_part(text) {
                Some(part) if self.within => part.map(Path::Within).map_err(wrong),
                Some(_) => Err(place
                    .mistake(format!("{text:?} needs a field to look at"))
                    .fix("use it in `where` or inside `for_each`, or start with a tag, as in 021A$a")),
                None => PicaPath::parse(text).map(|path| Path::Pica(vec![path])).map_err(wrong),
            },
            Reads::Xml | Reads::Json | Reads::Html => TreePath::parse(text).map(Path::Tree).map_err(wrong),
            Reads::Table => {
                let column = Column::parse(text).map_err(wrong)?;
                if let Column::Named(name) = &column {
                    if !self.columns.contains(name) {
                        self.columns.push(name.clone());
                    }
                    // A built-in set reads all that its standard allows, and few files have it all.
                    if !place.file.ends_with(BUILT_IN_MARK) {
                        self.expected_columns.push(name.clone());
                    }
                }
                Ok(Path::Column(column))
            }
        }
    }

    fn field(&mut self, name: String, place: &Place) -> Result<Path, Mistake> {
        let position = |known: &[String]| {
            let section = name.split('.').next();
            let similar =
                known.iter().map(String::as_str).filter(|known| known.split('.').next() == section);
            known
                .binary_search(&name)
                .map_err(|_| Mistake::unknown("field", &name, similar).at(place))
        };
        match self.fields {
            ReadableFields::None => Err(place
                .mistake(format!(
                    "{name} is not available here, because this runs before the fields are mapped"
                ))
                .fix("use a path into the source record")),
            ReadableFields::InProgress(known) => {
                let position = position(known)?;
                self.fields_read.push(position);
                Ok(Path::SetField(position))
            }
            ReadableFields::Finished(_) if name.starts_with("temp.") => Err(place
                .mistake(format!("{name} can be read only inside its rule set"))
                .fix("put the value in another section")),
            ReadableFields::Finished(known) => {
                known.map(position).transpose()?;
                Ok(Path::Pnx(name))
            }
        }
    }
}
