//! The `http` method: the files at some addresses, or those that a page links to.

mod folder;
mod links;
mod request;
mod survey;

use std::{collections::HashSet, time::Duration};

use folder::WebFolder;
use jiff::{Timestamp, civil::Time, tz::Offset};
use schemars::JsonSchema;
use survey::{Address, AddressKind, MAX_ADDRESSES, Survey};

use super::{harvester::FileHarvester, listing::ledger};
use crate::{
    harvest::{
        config::Harvest,
        delivery::{Finished, HarvestError, Harvester, Receiver, Request},
        method::{CONNECTION_KEYS, HTTP_KEYS, MethodSpec, SELECTION_KEYS, TOKEN_KEYS},
        start::{DEFAULT_OVERLAP, Start, position_at},
        template::{Placeholder, Template},
        web_client::WebClient,
    },
    model::{LedgerEntry, Mistake, Secret, Stop, Warning},
    net::{Monitor, Unmonitored},
};

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["url", "overlap"], CONNECTION_KEYS, HTTP_KEYS, TOKEN_KEYS, SELECTION_KEYS],
    own_keys: <()>::json_schema,
    required_keys: &[&["url"]],
    check: |harvest| Ok(harvest.check_urls(PLACEHOLDERS).map(drop)?),
    open: |harvest| Ok(Box::new(Http::new(harvest)?)),
};

const PLACEHOLDERS: &[Placeholder] = &[Placeholder::Date, Placeholder::Since];
/// A month's file may appear well into the next month.
const DEFAULT_OVERLAP_OF_DATES: Duration = Duration::from_hours(31 * 24);

struct Http {
    harvest: Harvest,
    client: WebClient,
    urls: Vec<Template>,
    now: Timestamp,
}

struct Progress<'a>(&'a mut dyn Receiver);

impl Monitor for Progress<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.0.progress(0, None)
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.0.waiting(reason, length);
    }
}

impl Http {
    fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, now) = (&harvest.settings.url, Timestamp::now());
        let template = |it: &Secret| Template::new(&it.reveal()?, it.place(), PLACEHOLDERS);
        let urls: Vec<Template> = settings.iter().map(template).collect::<Result<_, _>>()?;
        let today =
            settings.iter().zip(&urls).map(|(setting, url)| Ok((setting, url.url(None, now)?)));
        let client = WebClient::new(harvest, &today.collect::<Result<Vec<_>, Mistake>>()?)?;
        Ok(Self { harvest: harvest.clone(), client, urls, now })
    }

    fn uses(&self, placeholder: Placeholder) -> bool {
        self.urls.iter().any(|url| url.uses(placeholder))
    }

    /// A first run and a reload can't know which days have files, so they go back as far as `from`.
    fn first_day(&self, request: &Request) -> Timestamp {
        let settings = &self.harvest.settings;
        Start::new(settings, request, DEFAULT_OVERLAP_OF_DATES).since.unwrap_or_else(|| {
            let overlap = settings.overlap.map_or(DEFAULT_OVERLAP_OF_DATES, |overlap| overlap.0);
            let recent = self.now.checked_sub(overlap).unwrap_or_default();
            settings.from.map_or(recent, |from| from.0.min(recent))
        })
    }

    fn addresses(&self, request: &Request) -> Result<Vec<Address>, HarvestError> {
        let since = Start::new(&self.harvest.settings, request, DEFAULT_OVERLAP).since;
        let [first, today] =
            [self.first_day(request), self.now].map(|it| Offset::UTC.to_datetime(it).date());
        let (mut addresses, mut seen) = (Vec::new(), HashSet::new());
        for template in &self.urls {
            if !template.uses(Placeholder::Date) {
                addresses.push(Address {
                    url: template.url(since, self.now)?,
                    kind: AddressKind::Named,
                });
                continue;
            }
            let days = std::iter::successors(Some(today), |day| day.yesterday().ok());
            for (number, day) in days.take_while(|day| *day >= first).enumerate() {
                if number == MAX_ADDRESSES {
                    let cause =
                        format!("{first} is over {MAX_ADDRESSES} days ago; set a later `from`");
                    return Err(HarvestError::Failed(cause));
                }
                let at = |time| Offset::UTC.to_timestamp(day.to_datetime(time)).unwrap_or_default();
                // The day's end, so that a `from` within the day doesn't exclude its file.
                let kind = AddressKind::Dated(at(Time::MAX));
                addresses.push(Address { url: template.url(since, at(Time::MIN))?, kind });
            }
        }
        addresses.retain(|address| seen.insert(address.url.clone()));
        Ok(addresses)
    }

    fn find_files(
        &self,
        request: &Request,
        monitor: &mut dyn Monitor,
    ) -> Result<WebFolder, HarvestError> {
        let harvest = &self.harvest;
        let ledger = ledger(harvest, request).map(|entry| (entry.name.as_str(), entry)).collect();
        let survey = Survey { harvest, client: self.client.clone(), ledger, monitor };
        Ok(survey.find_files(self.addresses(request)?)?)
    }
}

impl Harvester for Http {
    fn harvest(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        let folder = self.find_files(request, &mut Progress(receiver))?;
        // The vendor may have renamed its files, and the days must not pass by unnoticed.
        let is_empty = folder.files.is_empty();
        if is_empty && !request.ledger.is_empty() {
            receiver.warn(Warning::new("no file was found", self.harvest.address()));
        }
        let mut files = FileHarvester::new(&self.harvest, folder, Duration::ZERO)?;
        let mut finished = files.harvest(request, receiver)?;
        let (has_dates, has_since) = (self.uses(Placeholder::Date), self.uses(Placeholder::Since));
        let start = Start::new(&self.harvest.settings, request, DEFAULT_OVERLAP);
        let has_missed_changes =
            start.leaves_gap || is_empty || (has_since && !finished.passed_over.is_empty());
        if (has_dates || has_since) && !has_missed_changes {
            finished.position = Some(position_at(self.now));
        }
        if has_dates && !self.harvest.settings.newest_only {
            finished
                .passed_over
                .push(format!("a file from before {}", self.first_day(request).strftime("%F")));
        }
        Ok(finished)
    }

    fn release(&mut self, _: &[LedgerEntry]) -> Result<(), HarvestError> {
        Ok(())
    }

    fn preview(&mut self, request: &Request) -> Result<Vec<String>, HarvestError> {
        let folder = self.find_files(request, &mut Unmonitored)?;
        FileHarvester::new(&self.harvest, folder, Duration::ZERO)?.preview(request)
    }
}
