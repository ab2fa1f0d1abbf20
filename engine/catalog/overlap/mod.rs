//! Which libraries hold the same titles or works.

mod list;
mod question;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

pub use self::{
    list::Listed,
    question::{Filter, Holder, Question, Unit},
};
use super::status::chosen_sources;
use crate::{
    model::{DedupId, Mistake, RecordKey, WorkId, names},
    publish::CatalogRecord,
    site::Site,
    store::{RecordState, Store, StoredRecord},
};

/// "A few" libraries are more than one, and at most this many.
pub const FEW: usize = 3;

/// A title or a work. A record that is not in a work yet counts as its title.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UnitId {
    Work(WorkId),
    Group(DedupId),
    Lone(RecordKey),
}

/// Says that a library holds a title or work, by one of its records.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Held {
    unit: UnitId,
    /// A position in `Overlap::libraries`.
    library: usize,
    record: RecordKey,
}

pub struct Overlap {
    by: Holder,
    of: Unit,
    /// Sorted.
    libraries: Vec<String>,
    /// Sorted, so that the entries of a title or work stand together.
    held: Vec<Held>,
}

#[derive(Serialize)]
pub struct Summary {
    pub by: Holder,
    pub of: Unit,
    pub total: u64,
    pub libraries: Vec<LibraryCounts>,
    /// Only the pairs that share anything.
    pub pairs: Vec<PairCount>,
}

#[derive(Default, Serialize)]
pub struct LibraryCounts {
    pub library: String,
    pub held: u64,
    /// Held by no other library.
    pub unique: u64,
    /// Held by one or two others.
    pub few: u64,
    pub many: u64,
}

#[derive(Serialize)]
pub struct PairCount {
    pub a: String,
    pub b: String,
    pub shared: u64,
}

/// The entries of one title or work.
#[derive(Clone, Copy)]
pub struct Chosen<'a>(&'a [Held]);

impl Holder {
    fn names(self, record: &CatalogRecord) -> Vec<String> {
        let source = &record.source;
        let named = match self {
            Self::Source => Vec::new(),
            Self::Owner => Vec::from_iter(record.pnx.first("delivery.institution").map(Into::into)),
            // Many a source has a library called Main.
            Self::Library => Vec::from_iter(record.holdings.iter().map(|holding| {
                holding.library_label().map_or(source.clone(), |name| format!("{source}/{name}"))
            })),
        };
        if named.is_empty() { vec![source.clone()] } else { named }
    }

    /// The live records of a page, each with the libraries that hold it.
    fn of_page(
        self,
        page: &[StoredRecord],
        store: &mut Store,
    ) -> Result<Vec<(RecordKey, Vec<String>)>> {
        Ok(match self {
            // This needs no PNX, which would be most of the work.
            Self::Source => page
                .iter()
                .filter(|record| record.state == RecordState::Live)
                .map(|record| (record.key, vec![record.id.source().to_owned()]))
                .collect(),
            _ => {
                let records = CatalogRecord::load(page, store)?;
                records.iter().map(|record| (record.key, self.names(record))).collect()
            }
        })
    }
}

impl Overlap {
    /// Call it, and `describe`, within one `Store::read`.
    pub fn read(question: &Question, site: &Site, store: &mut Store) -> Result<Self> {
        let &Question { by, of, ref sources, .. } = question;
        let (mut numbers, mut held) = (BTreeMap::<String, usize>::new(), Vec::new());
        for source in chosen_sources(sources, site, store)? {
            store.each_page(&source, |store, page| {
                let holders = by.of_page(&page, store)?;
                let placements =
                    store.placements(&Vec::from_iter(holders.iter().map(|it| it.0)))?;
                for (record, names) in holders {
                    let placement = placements.get(&record).copied().unwrap_or_default();
                    let work = placement.work.filter(|_| of == Unit::Works).map(UnitId::Work);
                    let unit =
                        work.or(placement.dedup.map(UnitId::Group)).unwrap_or(UnitId::Lone(record));
                    for name in names {
                        let next = numbers.len();
                        held.push(Held {
                            unit,
                            library: *numbers.entry(name).or_insert(next),
                            record,
                        });
                    }
                }
                Ok(())
            })?;
        }
        let mut positions = vec![0; numbers.len()];
        numbers.values().enumerate().for_each(|(position, number)| positions[*number] = position);
        held.iter_mut().for_each(|held| held.library = positions[held.library]);
        held.sort_unstable();
        held.dedup();
        Ok(Self { by, of, libraries: numbers.into_keys().collect(), held })
    }

    fn units(&self) -> impl Iterator<Item = Chosen<'_>> {
        self.held.chunk_by(|a, b| a.unit == b.unit).map(Chosen)
    }

    pub fn summary(&self) -> Summary {
        let named = |name: &String| LibraryCounts { library: name.clone(), ..Default::default() };
        let mut libraries = Vec::from_iter(self.libraries.iter().map(named));
        let (mut total, mut shared) = (0, HashMap::<(usize, usize), u64>::default());
        for unit in self.units() {
            let holders = Vec::from_iter(unit.libraries());
            total += 1;
            for (at, &library) in holders.iter().enumerate() {
                let counts = &mut libraries[library];
                counts.held += 1;
                match holders.len() {
                    1 => counts.unique += 1,
                    2..=FEW => counts.few += 1,
                    _ => counts.many += 1,
                }
                for &other in &holders[at + 1..] {
                    *shared.entry((library, other)).or_default() += 1;
                }
            }
        }
        let pairs = BTreeMap::from_iter(shared).into_iter().map(|((a, b), shared)| PairCount {
            a: self.libraries[a].clone(),
            b: self.libraries[b].clone(),
            shared,
        });
        Summary { by: self.by, of: self.of, total, libraries, pairs: pairs.collect() }
    }

    pub fn choose(&self, filter: &Filter) -> Result<Vec<Chosen<'_>>, Mistake> {
        let position = |name: &String| {
            let known = || self.libraries.iter().map(String::as_str);
            let found = known().position(|own| own == name);
            found
                .or_else(|| known().position(|own| names::same(own, name)))
                .ok_or_else(|| Mistake::unknown(&self.by.to_string(), name, known()))
        };
        let wanted: Vec<usize> = filter.held_by.iter().map(position).collect::<Result<_, _>>()?;
        let allowed = filter.at_least.unwrap_or(0)..=filter.at_most.unwrap_or(usize::MAX);
        let fits = |unit: &Chosen| {
            allowed.contains(&unit.libraries().count())
                && wanted.iter().all(|wanted| unit.libraries().any(|own| own == *wanted))
        };
        Ok(self.units().filter(fits).collect())
    }
}

impl Chosen<'_> {
    fn libraries(self) -> impl Iterator<Item = usize> {
        self.0.chunk_by(|a, b| a.library == b.library).map(|same| same[0].library)
    }

    fn records(self) -> BTreeSet<RecordKey> {
        self.0.iter().map(|held| held.record).collect()
    }
}
