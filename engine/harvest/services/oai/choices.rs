//! A repository's formats and sets, for a pipe to choose from.

use super::Oai;
use crate::{
    harvest::choices::{Choice, Choices},
    net::Unmonitored,
};

impl Oai {
    pub fn choices(&self) -> Vec<Choices> {
        let formats = self.repository.formats(&mut Unmonitored).into_iter();
        let offered = Vec::from_iter(formats.map(|value| Choice { value, name: String::new() }));
        if offered.is_empty() {
            return Vec::new();
        }
        let mut choices = vec![Choices { key: "metadata_format", offered, unknown: Vec::new() }];
        if let Some(sets) = self.repository.named_sets(&mut Unmonitored) {
            // Some repositories serve sets that they don't list.
            let is_unknown = |set: &&String| {
                sets.iter().all(|(listed, _)| listed != *set) && self.is_empty_set(set)
            };
            let unknown = self.sets.iter().filter(is_unknown).cloned().collect();
            let offered = sets.into_iter().map(|(value, name)| Choice { value, name }).collect();
            choices.push(Choices { key: "set", offered, unknown });
        }
        choices
    }

    fn is_empty_set(&self, set: &str) -> bool {
        let arguments = [("metadataPrefix", self.format.as_str()), ("set", set)];
        let response = self.repository.request("ListRecords", &arguments, &mut Unmonitored);
        response.is_ok_and(|response| !response.has_records)
    }
}
