//! Reads and checks a harvester's arguments (OAI-PMH 2.0, sections 3.3 to 4.6).

use jiff::{Timestamp, civil::DateTime, tz::Offset};

use super::metadata::Format;

pub const DATESTAMP_FORMAT: &str = "%Y-%m-%dT%H:%M:%SZ";

/// The protocol's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "camelCase")]
pub enum ErrorCode {
    BadArgument,
    BadResumptionToken,
    BadVerb,
    CannotDisseminateFormat,
    IdDoesNotExist,
    NoRecordsMatch,
    NoSetHierarchy,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{1}")]
pub struct OaiError(pub ErrorCode, pub String);

#[derive(Debug, PartialEq)]
pub enum Request {
    Identify,
    ListMetadataFormats { identifier: Option<String> },
    ListSets,
    GetRecord { identifier: String, format: Format },
    ListIdentifiers(ListRequest),
    ListRecords(ListRequest),
}

/// A list, and how far it has got. A resumption token holds all of it, so none ever expires.
#[derive(Clone, Debug, PartialEq)]
pub struct ListRequest {
    pub format: Format,
    pub set: Option<String>,
    pub from: i64,
    pub until: i64,
    /// The position of the last item that was sent, or 0.
    pub after: i64,
    /// How many records came before.
    pub cursor: u64,
    pub size: Option<u64>,
}

impl ListRequest {
    /// It holds nothing that a URL would need to escape, as some harvesters don't.
    pub fn token(&self) -> String {
        let Self { format, set, from, until, after, cursor, size } = self;
        let size = size.map(|size| size.to_string()).unwrap_or_default();
        let set = set.as_deref().unwrap_or_default();
        format!("{format}.{set}.{from}.{until}.{after}.{cursor}.{size}")
    }

    fn from_token(token: &str) -> Option<Self> {
        let [format, set, from, until, after, cursor, size] = Vec::from_iter(token.split('.'))[..]
        else {
            return None;
        };
        Some(Self {
            format: format.parse().ok()?,
            set: Some(set.to_owned()).filter(|set| !set.is_empty()),
            from: from.parse().ok()?,
            until: until.parse().ok()?,
            after: after.parse().ok()?,
            cursor: cursor.parse().ok()?,
            size: if size.is_empty() { None } else { Some(size.parse().ok()?) },
        })
    }
}

struct Arguments<'a>(&'a [(String, String)]);

fn bad(why: impl Into<String>) -> OaiError {
    OaiError(ErrorCode::BadArgument, why.into())
}

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    fn count(&self, name: &str) -> usize {
        self.0.iter().filter(|(given, _)| given == name).count()
    }

    fn required(&self, name: &str) -> Result<&str, OaiError> {
        self.get(name).ok_or_else(|| bad(format!("{name} is missing")))
    }

    fn only(&self, allowed: &[&str]) -> Result<(), OaiError> {
        let is_allowed = |name: &str| name == "verb" || allowed.contains(&name);
        match self.0.iter().find(|(name, _)| !is_allowed(name) || self.count(name) > 1) {
            Some((name, _)) if is_allowed(name) => Err(bad(format!("{name} is given twice"))),
            Some((name, _)) => Err(bad(format!("{name} does not belong in this request"))),
            None => self.well_formed(),
        }
    }

    /// Any other error repeats the arguments, which must then fit the protocol's schema.
    fn well_formed(&self) -> Result<(), OaiError> {
        let is_word = |text: &str| {
            !text.is_empty()
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.!~*'()".contains(c))
        };
        for (name, value) in self.0 {
            match name.as_str() {
                _ if value.is_empty() => return Err(bad(format!("{name} is empty"))),
                "metadataPrefix" if is_word(value) => {}
                "set" if value.split(':').all(is_word) => {}
                "metadataPrefix" | "set" => {
                    return Err(bad(format!("{name} is not written as the protocol allows")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn format(&self) -> Result<Format, OaiError> {
        let why = "the formats are oai_dc, marc21 and pnx";
        let format = self.required("metadataPrefix")?.parse();
        format.map_err(|_| OaiError(ErrorCode::CannotDisseminateFormat, why.into()))
    }

    /// A day alone is taken at `time_of_day`.
    fn second(&self, name: &str, time_of_day: &str) -> Result<Option<i64>, OaiError> {
        let Some(given) = self.get(name) else { return Ok(None) };
        let whole =
            if given.len() == 10 { format!("{given}T{time_of_day}Z") } else { given.into() };
        let time = DateTime::strptime(DATESTAMP_FORMAT, &whole).ok();
        let time = time.filter(|time| time.strftime(DATESTAMP_FORMAT).to_string() == whole);
        let time = time.ok_or_else(|| {
            bad(format!("{name} must be written as 2026-03-31 or 2026-03-31T14:30:00Z"))
        })?;
        // The last hours of the year 9999 are past the end of timestamps.
        Ok(Some(Offset::UTC.to_timestamp(time).unwrap_or(Timestamp::MAX).as_second()))
    }

    fn list(&self) -> Result<ListRequest, OaiError> {
        if let Some(token) = self.get("resumptionToken") {
            self.only(&["resumptionToken"])?;
            return ListRequest::from_token(token).ok_or_else(unknown_token);
        }
        self.only(&["metadataPrefix", "set", "from", "until"])?;
        let (from, until) = (self.second("from", "00:00:00")?, self.second("until", "23:59:59")?);
        if self.get("from").zip(self.get("until")).is_some_and(|(a, b)| a.len() != b.len()) {
            return Err(bad("from and until must both be days, or both have a time"));
        }
        if from.zip(until).is_some_and(|(from, until)| from > until) {
            return Err(bad("from is later than until"));
        }
        Ok(ListRequest {
            format: self.format()?,
            set: self.get("set").map(str::to_owned),
            from: from.unwrap_or(0),
            until: until.unwrap_or(Timestamp::MAX.as_second()),
            after: 0,
            cursor: 0,
            size: None,
        })
    }
}

fn unknown_token() -> OaiError {
    OaiError(ErrorCode::BadResumptionToken, "unknown resumption token".into())
}

impl Request {
    pub fn read(arguments: &[(String, String)]) -> Result<Self, OaiError> {
        let arguments = Arguments(arguments);
        match arguments.get("verb").filter(|_| arguments.count("verb") == 1) {
            Some("Identify") => arguments.only(&[]).map(|()| Self::Identify),
            Some("ListMetadataFormats") => {
                arguments.only(&["identifier"])?;
                Ok(Self::ListMetadataFormats {
                    identifier: arguments.get("identifier").map(str::to_owned),
                })
            }
            Some("ListSets") => {
                arguments.only(&["resumptionToken"])?;
                arguments
                    .get("resumptionToken")
                    .map_or(Ok(Self::ListSets), |_| Err(unknown_token()))
            }
            Some("GetRecord") => {
                arguments.only(&["identifier", "metadataPrefix"])?;
                let identifier = arguments.required("identifier")?.to_owned();
                Ok(Self::GetRecord { identifier, format: arguments.format()? })
            }
            Some("ListIdentifiers") => arguments.list().map(Self::ListIdentifiers),
            Some("ListRecords") => arguments.list().map(Self::ListRecords),
            _ => Err(OaiError(ErrorCode::BadVerb, "give one verb, as in ?verb=Identify".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(query: &str) -> Result<Request, ErrorCode> {
        let arguments = Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()).into_owned());
        Request::read(&arguments).map_err(|refusal| refusal.0)
    }

    #[test]
    fn wrong_arguments_get_the_protocols_codes() {
        let list = "verb=ListRecords&metadataPrefix=pnx";
        for (query, code) in [
            (String::new(), ErrorCode::BadVerb),
            ("verb=Identify&verb=Identify".into(), ErrorCode::BadVerb),
            ("verb=Identify&set=a".into(), ErrorCode::BadArgument),
            ("verb=ListRecords".into(), ErrorCode::BadArgument),
            ("verb=GetRecord&metadataPrefix=pnx".into(), ErrorCode::BadArgument),
            ("verb=ListRecords&metadataPrefix=mods".into(), ErrorCode::CannotDisseminateFormat),
            ("verb=ListRecords&resumptionToken=junk".into(), ErrorCode::BadResumptionToken),
            (format!("{list}&resumptionToken=pnx..0.9.1.1."), ErrorCode::BadArgument),
            (format!("{list}&set=a&set=a"), ErrorCode::BadArgument),
            (format!("{list}&set="), ErrorCode::BadArgument),
            (format!("{list}&set=a+b"), ErrorCode::BadArgument),
            (format!("{list}&set=a::b"), ErrorCode::BadArgument),
            ("verb=ListRecords&metadataPrefix=oai+dc".into(), ErrorCode::BadArgument),
            ("verb=GetRecord&metadataPrefix=pnx&identifier=".into(), ErrorCode::BadArgument),
            (format!("{list}&from=2026-3-1"), ErrorCode::BadArgument),
            (format!("{list}&from=2026-02-30"), ErrorCode::BadArgument),
            (format!("{list}&from=2026-03-01T10:00:00"), ErrorCode::BadArgument),
            (format!("{list}&from=2026-03-02&until=2026-03-01"), ErrorCode::BadArgument),
            (format!("{list}&from=2026-03-01&until=2026-03-02T00:00:00Z"), ErrorCode::BadArgument),
        ] {
            assert_eq!(read(&query), Err(code), "{query}");
        }
    }

    #[test]
    fn a_day_counts_whole_and_a_token_brings_its_list_back() {
        let query =
            "verb=ListRecords&metadataPrefix=oai_dc&set=a_b&from=1970-01-02&until=1970-01-02";
        let Ok(Request::ListRecords(list)) = read(query) else { panic!("{query}") };
        assert_eq!((list.from, list.until), (86_400, 2 * 86_400 - 1));
        let later = ListRequest { after: -7, cursor: 5, size: Some(9), ..list.clone() };
        for list in [list, later] {
            let again = read(&format!("verb=ListRecords&resumptionToken={}", list.token()));
            assert_eq!(again, Ok(Request::ListRecords(list)));
        }
        assert!(read("verb=ListRecords&metadataPrefix=pnx&until=9999-12-31").is_ok());
    }
}
