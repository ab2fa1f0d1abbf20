//! Splits an EAD finding aid into a record for the collection and one for each component.
//!
//! A record is parsed again from its own bytes alone, so each component gets a copy of what it
//! needs from its ancestors. `docs/formats.md` shows the result.

mod ids;
mod outline;

use std::{collections::BTreeMap, iter::successors};

use outline::{Unit, outline};
use quick_xml::escape::escape;

use super::{scan::Markup, tree::parse_tree};
use crate::{
    formats::{
        FindingAidSettings, emitter::Emitter, encoding::text_of, limits, outcome::ReadResult,
    },
    model::{Reason, Warnings},
    record::{ComponentId, RawRecord, SourceRecord},
};

/// What a component is told of each ancestor.
const ANCESTOR_PARTS: [&str; 4] = ["unitid", "unittitle", "unitdate", "unitdatestructured"];
const ANCESTOR_ATTRIBUTES: [&str; 3] = ["level", "otherlevel", "audience"];

/// A finding aid whose structure can't be trusted fails whole, and so replaces no component.
pub fn emit(
    whole: RawRecord,
    offset: u64,
    settings: &FindingAidSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    let mut warnings = Warnings::default();
    let xml = match text_of(&whole, &mut warnings) {
        Ok(xml) => xml,
        Err(reason) => return emitter.broken(whole.clone(), offset, reason),
    };
    let finding_aid = match FindingAid::read(&xml, &whole, settings) {
        Ok(finding_aid) => finding_aid,
        Err(reason) => return emitter.broken(whole.clone(), offset, reason),
    };
    warnings.limit_each_kind(0, limits::WARNINGS);
    warnings.0.into_iter().try_for_each(|warning| emitter.pass_on(warning))?;
    emitter.record(finding_aid.collection(), offset)?;
    (1..finding_aid.units.len())
        .try_for_each(|number| emitter.record(finding_aid.component(number), offset))
}

struct FindingAid<'a> {
    xml: &'a str,
    whole: &'a RawRecord,
    inherit: &'a [String],
    units: Vec<Unit<'a>>,
    /// For each unit. Empty until the collection's is known.
    ids: Vec<String>,
    /// For each unit that has components, its `<ancestor>`.
    summaries: Vec<String>,
    /// The declarations of `<ead>` and `<archdesc>`.
    namespaces: String,
}

impl<'a> FindingAid<'a> {
    fn read(
        xml: &'a str,
        whole: &'a RawRecord,
        settings: &'a FindingAidSettings,
    ) -> Result<Self, Reason> {
        let mut names = [&ANCESTOR_PARTS[..], &ids::NAMING_PARTS.concat()].concat();
        names.extend(settings.inherit.iter().map(String::as_str));
        let units = outline(xml, &names)?;
        let namespaces = namespaces(Markup::next_tag(xml.as_bytes(), 0), units[0].tag);
        let (inherit, ids, summaries) = (settings.inherit.as_slice(), Vec::new(), Vec::new());
        let mut this = Self { xml, whole, inherit, units, ids, summaries, namespaces };

        let collection = this.collection();
        let parsed = SourceRecord::Tree(parse_tree(&collection, &mut Warnings::default())?);
        let id = (settings.collection_id)(&parsed, &collection).ok_or(
            "the finding aid has no id; fill in its <eadid> or <recordid>, or name another \
             element in the pipe's `record_id`",
        )?;
        this.ids = ids::assign(&this.units, id.trim())?;
        this.summaries = this.units.iter().zip(&this.ids).map(summary).collect();
        limits::check_repeated_bytes(this.repeated_bytes(), xml.len())?;
        Ok(this)
    }

    /// At most this much is copied into components.
    fn repeated_bytes(&self) -> usize {
        let (mut handed_down, mut total) = (Vec::<usize>::new(), 0);
        for (unit, summary) in self.units.iter().zip(&self.summaries) {
            let taken = unit.parent.map_or(self.namespaces.len(), |parent| handed_down[parent]);
            let own: usize = unit.parts.iter().map(|part| part.xml.len()).sum();
            handed_down.push(taken + own + summary.len());
            total += taken;
        }
        total
    }

    fn collection(&self) -> RawRecord {
        let mut xml = String::new();
        self.write_own(&self.units[0], &mut xml);
        self.record(xml)
    }

    fn component(&self, number: usize) -> RawRecord {
        let unit = &self.units[number];
        let ancestors = Vec::from_iter(successors(unit.parent, |at| self.units[*at].parent));
        let mut xml = format!("<component{}>\n<ancestors>\n", self.namespaces);
        xml.extend(ancestors.iter().rev().map(|at| self.summaries[*at].as_str()));
        xml.push_str("</ancestors>\n");
        self.write_inherited(unit, &ancestors, &mut xml);
        self.write_own(unit, &mut xml);
        xml.push_str("\n</component>");
        let mut record = self.record(xml);
        let id = ComponentId { own: self.ids[number].clone(), collection: self.ids[0].clone() };
        record.envelope.get_or_insert_default().component = Some(id);
        record
    }

    /// `ancestors` has the nearest first.
    fn write_inherited(&self, unit: &Unit<'_>, ancestors: &[usize], xml: &mut String) {
        let (mut did, mut notes) = (String::new(), String::new());
        for name in self.inherit {
            let has_it = |unit: &Unit<'_>| unit.parts_named(name).next().is_some();
            let nearest = ancestors.iter().map(|at| &self.units[*at]).find(|it| has_it(it));
            for part in nearest.iter().filter(|_| !has_it(unit)).flat_map(|it| it.parts_named(name))
            {
                if part.is_in_did { &mut did } else { &mut notes }.push_str(part.xml);
            }
        }
        xml.extend(["<inherited><did>", &did, "</did>", &notes, "</inherited>\n"]);
    }

    /// The unit as it was written, with a `<child>` in place of each of its components.
    fn write_own(&self, unit: &Unit<'_>, xml: &mut String) {
        let mut from = unit.range.start;
        for &child in &unit.children {
            let range = &self.units[child].range;
            xml.push_str(&self.xml[from..range.start]);
            xml.extend(self.ids.get(child).map(|id| format!("<child id=\"{}\"/>", escape(id))));
            from = range.end;
        }
        xml.push_str(&self.xml[from..unit.range.end]);
    }

    fn record(&self, xml: String) -> RawRecord {
        let RawRecord { format, envelope, .. } = self.whole;
        RawRecord { format: *format, encoding: None, envelope: envelope.clone(), bytes: xml.into() }
    }
}

fn summary((unit, id): (&Unit<'_>, &String)) -> String {
    if unit.children.is_empty() {
        return String::new();
    }
    let mut xml = format!("<ancestor id=\"{}\"", escape(id));
    let attributes = unit.tag.attributes().into_iter();
    xml.extend(
        attributes.filter(|(name, _)| ANCESTOR_ATTRIBUTES.contains(&&**name)).map(attribute),
    );
    xml.push('>');
    let parts = unit.parts.iter().filter(|part| ANCESTOR_PARTS.contains(&part.name));
    xml.extend(parts.map(|part| part.xml));
    xml + "</ancestor>\n"
}

fn namespaces(root: Option<Markup<'_>>, archdesc: Markup<'_>) -> String {
    let attributes = root.iter().flat_map(Markup::attributes).chain(archdesc.attributes());
    let declared = attributes.filter(|(name, _)| name.split(':').next() == Some("xmlns"));
    BTreeMap::from_iter(declared).into_iter().map(attribute).collect()
}

/// The value is still escaped, but may have stood between single quotes.
fn attribute((name, value): (String, String)) -> String {
    format!(" {name}=\"{}\"", value.replace('"', "&quot;"))
}
