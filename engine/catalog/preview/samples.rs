//! Finds the records to try: in a file, in the store, or else at the pipe's source.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};

use super::{FirstFile, Sample, first_file, read};
use crate::{
    formats::{self, ReadItem},
    model::{Mistake, PipeName, Warnings},
    record::SourceRecord,
    site::{Mapping, Pipe, Site},
    store::{Store, StoredRecord},
};

const CHUNK: usize = 2000;
/// The most of a file's own warnings that are shown with one record.
const WARNINGS: usize = 20;

pub struct Selection {
    pub file: Option<PathBuf>,
    /// Record ids, with or without the source prefix. Empty means any record.
    pub ids: Vec<String>,
    pub limit: usize,
}

type Sink<'a> = dyn FnMut(&Mapping, Vec<Sample>, &mut Store) -> Result<()> + 'a;

pub fn gather(
    site: &Site,
    pipe: &Pipe,
    wanted: &Selection,
    store: &mut Store,
    sink: &mut Sink,
) -> Result<()> {
    let source = pipe.source()?;
    let ids: Vec<&str> =
        wanted.ids.iter().map(|id| id.strip_prefix(&format!("{source}.")).unwrap_or(id)).collect();
    if let Some(file) = &wanted.file {
        if !file.is_file() {
            return Err(Mistake::new(format!("{} is not a file", file.display()))
                .fix("for a stored record, use --id")
                .into());
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        return from_file(file, &name, pipe.mapping()?, &ids, wanted.limit, store, sink);
    }
    let mut stored = StoredSamples { site, pipe, pipes: BTreeMap::new() };
    if !ids.is_empty() {
        let found = store.records_by_id(source, &ids)?;
        if let Some(id) = ids.iter().find(|id| {
            !found.iter().any(|record| record.id.source_id() == **id && record.state.is_present())
        }) {
            bail!("the source {source} has no record {id:?}");
        }
        return stored.send(found, store, sink);
    }
    let (mut after, mut left) = (String::new(), wanted.limit);
    while left > 0 {
        let mut page = store.records_after(source, &after, CHUNK as i64)?;
        let Some(last) = page.last() else { break };
        after = last.id.source_id().to_owned();
        page.retain(|record| record.state.is_present());
        page.truncate(left);
        left -= page.len();
        stored.send(page, store, sink)?;
    }
    if left < wanted.limit {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let FirstFile::Whole { path, name } = first_file(pipe, folder.path(), u64::MAX)? else {
        bail!(
            "the pipe {0} has no stored records, and none to harvest; name a file, as in `bibpipe preview {0} records.mrc`",
            pipe.name
        );
    };
    from_file(&path, &name, pipe.mapping()?, &[], wanted.limit, store, sink)
}

struct StoredSamples<'a> {
    site: &'a Site,
    pipe: &'a Pipe,
    /// The source's other pipes, as a record is renormalized under the one that delivered it.
    pipes: BTreeMap<PipeName, Option<Pipe>>,
}

impl StoredSamples<'_> {
    fn send(
        &mut self,
        records: Vec<StoredRecord>,
        store: &mut Store,
        sink: &mut Sink,
    ) -> Result<()> {
        let sources = store.sources(&Vec::from_iter(records.iter().map(|record| record.key)))?;
        let unpacker = store.unpacker()?;
        let mut by_pipe: BTreeMap<PipeName, Vec<Sample>> = BTreeMap::new();
        for record in records {
            let Some(source) = sources.get(&record.key) else { continue };
            let protected =
                source.protected.as_ref().map(|packed| unpacker.unpack(packed)).transpose()?;
            by_pipe.entry(record.pipe).or_default().push(Sample {
                raw: source.raw(&unpacker)?,
                position: None,
                id: Some(record.id.source_id().to_owned()),
                record: protected.map(|marc| Ok(SourceRecord::Marc(formats::unpack_marc(&marc)?))),
                warnings: Warnings::default(),
            });
        }
        for (name, samples) in by_pipe {
            let is_sibling =
                |other: &Pipe| other.source == self.pipe.source && other.mapping.is_some();
            let sibling = self
                .pipes
                .entry(name)
                .or_insert_with_key(|name| self.site.pipe(name).ok().filter(is_sibling));
            sink(sibling.as_ref().unwrap_or(self.pipe).mapping()?, samples, store)?;
        }
        Ok(())
    }
}

pub fn from_file(
    file: &Path,
    name: &str,
    mapping: &Mapping,
    ids: &[&str],
    limit: usize,
    store: &mut Store,
    sink: &mut Sink,
) -> Result<()> {
    let id_of = |raw: &crate::record::RawRecord| {
        let mut sample = Sample {
            raw: raw.clone(),
            position: None,
            id: None,
            record: None,
            warnings: Warnings::default(),
        };
        read(mapping, &mut sample, &mut Warnings::default()).ok().and(sample.id)
    };
    // A title's rows may be anywhere in its list, so such a file is read whole.
    let combines = mapping.rules.combines_rows();
    let mut first_rows = foldhash::HashMap::default();
    let (mut samples, mut taken, mut outcome) = (Vec::<Sample>::new(), 0, Ok(()));
    let mut warnings = Warnings::default();
    let damage = formats::read_file(file, &mapping.read, &mut |piece| {
        let (raw, position, broken) = match piece {
            ReadItem::Record { raw, position, .. } => (raw, position, None),
            ReadItem::Broken { raw, position, reason } => (raw, position, Some(Err(reason.into()))),
            ReadItem::Warning(warning) => {
                warnings.0.extend((warnings.0.len() < WARNINGS).then_some(warning));
                return ControlFlow::Continue(());
            }
        };
        let id = (combines || !ids.is_empty()).then(|| id_of(&raw)).flatten();
        let first = id
            .as_ref()
            .and_then(|id| first_rows.get(id))
            .and_then(|first: &usize| samples.get_mut(*first));
        let is_joined = first.is_some_and(|first| formats::join_rows(&mut first.raw, &raw));
        if !is_joined
            && taken < limit
            && (ids.is_empty() || id.as_deref().is_some_and(|id| ids.contains(&id)))
        {
            first_rows.extend(id.filter(|_| combines).map(|id| (id, samples.len())));
            samples.push(Sample {
                raw,
                position: Some(position.to_string()),
                id: None,
                record: broken,
                warnings: std::mem::take(&mut warnings),
            });
            taken += 1;
        }
        if !combines && samples.len() == CHUNK {
            outcome = sink(mapping, std::mem::take(&mut samples), store);
        }
        if outcome.is_err() || (taken == limit && !combines) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    outcome?;
    damage.map_err(|damage| anyhow!("{name}: {damage}"))?;
    if taken == 0 {
        bail!("{name} holds no {}", if ids.is_empty() { "records" } else { "record with that id" });
    }
    sink(mapping, samples, store)
}
