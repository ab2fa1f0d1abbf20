//! Builds the merged record from the update, its accepted items, and the stored items.

use foldhash::{HashMap, HashSet};

use super::Items;
use crate::record::{Field, MarcRecord};

/// An item of the update, as it is to be stored.
pub struct AcceptedItem {
    pub position: usize,
    pub text: String,
    /// The position of its stored copy.
    pub replaces: Option<usize>,
}

impl Items {
    pub(super) fn assemble(
        &self,
        sent: &MarcRecord,
        taken: &[AcceptedItem],
        stored: Option<&MarcRecord>,
    ) -> MarcRecord {
        let mut items: HashMap<usize, Field> = HashMap::default();
        for AcceptedItem { position, text, .. } in taken {
            items.extend(sent.field(*position).map(|item| (*position, Field { text, ..item })));
        }
        let replacements: HashMap<usize, usize> =
            taken.iter().filter_map(|item| Some((item.replaces?, item.position))).collect();
        let mut holdings = self.holdings_to_take(sent, &items);
        let is_item = |field: &Field| field.tag == self.tag;
        let is_copy = |field: &Field| self.is_copy(*field);
        let is_taken =
            |field: Field| self.holdings_id(field).is_some_and(|id| holdings.contains_key(&id));
        let copies = stored.iter().flat_map(|stored| stored.fields().enumerate());
        let copies =
            Vec::from_iter(copies.filter(|(_, field)| is_copy(field)).map(|(at, field)| {
                let stays = if is_item(&field) {
                    !replacements.contains_key(&at)
                } else {
                    !is_taken(field)
                };
                (at, field, stays)
            }));

        let mut merged = MarcRecord::new(sent.leader().as_bytes());
        if !copies.iter().any(|(.., stays)| *stays) {
            for (position, field) in sent.fields().enumerate() {
                match items.get(&position) {
                    Some(item) => merged.push(*item),
                    None if !is_copy(&field) || !is_item(&field) && is_taken(field) => {
                        merged.push(field)
                    }
                    None => {}
                }
            }
            return merged;
        }
        // An update with some of a set's volumes must not shuffle them, so the stored order is
        // kept.
        sent.fields().filter(|field| !is_copy(field)).for_each(|field| merged.push(field));
        let mut take = |field: Field, position: Option<usize>| match is_item(&field) {
            true => Vec::from_iter(position.and_then(|position| items.remove(&position))),
            false => {
                self.holdings_id(field).and_then(|id| holdings.remove(&id)).unwrap_or_default()
            }
        };
        for (at, field, stays) in copies {
            let fields =
                if stays { vec![field] } else { take(field, replacements.get(&at).copied()) };
            fields.into_iter().for_each(|field| merged.push(field));
        }
        for (position, field) in sent.fields().enumerate() {
            take(field, Some(position)).into_iter().for_each(|field| merged.push(field));
        }
        merged
    }

    /// The update's holdings fields by their id, except those whose items were all refused.
    fn holdings_to_take<'a>(
        &self,
        sent: &'a MarcRecord,
        taken: &HashMap<usize, Field>,
    ) -> HashMap<String, Vec<Field<'a>>> {
        let id = |field| self.holdings_id(field);
        let with_items: HashSet<String> = sent.tagged(self.tag).filter_map(id).collect();
        let with_taken: HashSet<String> =
            taken.values().filter_map(|item| self.holdings_id(*item)).collect();
        let mut holdings: HashMap<String, Vec<Field>> = HashMap::default();
        for field in sent.fields().filter(|field| field.tag != self.tag) {
            if let Some(id) =
                id(field).filter(|id| with_taken.contains(id) || !with_items.contains(id))
            {
                holdings.entry(id).or_default().push(field);
            }
        }
        holdings
    }
}
