//! One `[[calendars]]` entry: where a calendar is, and which new events belong in it.

use std::ops::Range;
use std::path::PathBuf;

use chrono::NaiveTime;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::Secret;
use super::routines::two_times;

const GOOGLE_API: &str = "https://www.googleapis.com/calendar/v3/";

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct CalendarConfig {
    pub name: String,
    pub source: CalendarSource,
    /// How the owner appears among an event's guests.
    pub email: Option<String>,
    /// A new event with one of these in its title goes here.
    pub keywords: Vec<String>,
    /// Failing that, one that starts in these hours from Monday to Friday.
    pub hours: Option<Range<NaiveTime>>,
    /// Failing that, any.
    pub default: bool,
}

#[derive(Debug, Clone)]
pub enum CalendarSource {
    File(PathBuf),
    Feed(SecretUrl),
    CalDav { server: SecretUrl, username: String, password: Option<Secret>, collection: Option<String> },
    Google { id: String, account: Option<String>, api: Url },
}

/// An address that may itself be a credential.
#[derive(Clone)]
pub struct SecretUrl(pub Url);

impl std::fmt::Debug for SecretUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("<address>")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    name: String,
    ics: Option<String>,
    caldav: Option<String>,
    username: String,
    password: Option<Secret>,
    collection: Option<String>,
    google: Option<String>,
    account: Option<String>,
    api_url: Option<String>,
    email: Option<String>,
    keywords: Vec<String>,
    hours: Option<String>,
    default: bool,
}

impl TryFrom<Written> for CalendarConfig {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { name, username, password, collection, account, keywords, default, .. } = written;
        if name.trim().is_empty() {
            return Err("a calendar needs a `name`, such as \"Work\"");
        }
        if !account.as_deref().is_none_or(is_account_name) {
            return Err("`account` is a short name of letters and digits, such as \"work\"");
        }
        let email = written.email.or_else(|| Some(username.clone()).filter(|name| name.contains('@')));
        let source = match (written.ics, written.caldav, written.google) {
            (Some(ics), None, None) if ics.contains("://") => CalendarSource::Feed(SecretUrl(address(&ics)?)),
            (Some(ics), None, None) => CalendarSource::File(ics.trim().into()),
            (None, Some(server), None) => CalendarSource::CalDav {
                server: SecretUrl(address(&server)?),
                username,
                password,
                collection,
            },
            (None, None, Some(id)) => {
                let api = address(written.api_url.as_deref().unwrap_or(GOOGLE_API))?;
                CalendarSource::Google { id: id.trim().to_owned(), account, api }
            }
            _ => return Err("a calendar needs exactly one of `google`, `caldav` and `ics`"),
        };
        let problem = "`hours` is a range within one day, such as \"09:00-18:00\"";
        let hours = written.hours.map(|text| hour_range(&text).ok_or(problem)).transpose()?;
        let keywords = keywords
            .iter()
            .map(|word| word.trim().to_lowercase().nfc().collect::<String>())
            .filter(|word| !word.is_empty());
        Ok(Self { name: name.trim().to_owned(), source, email, keywords: keywords.collect(), hours, default })
    }
}

/// It becomes part of a file's name.
pub fn is_account_name(name: &str) -> bool {
    (1..=40).contains(&name.len()) && name.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
}

/// `09:00-18:00`.
pub fn hour_range(text: &str) -> Option<Range<NaiveTime>> {
    two_times(text).map(|(from, to)| from..to).filter(|hours| !hours.is_empty())
}

fn address(text: &str) -> Result<Url, &'static str> {
    let text = match text.trim().split_once("://") {
        Some((scheme, rest)) if scheme.to_lowercase().starts_with("webcal") => format!("https://{rest}"),
        Some(_) => text.trim().to_owned(),
        None => format!("https://{}", text.trim()),
    };
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("a calendar's address starts with https://, http:// or webcal://")
}

pub(super) fn distinct<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<CalendarConfig>, D::Error> {
    /// Unwrapped, a mistake in any calendar would be given the line of the first.
    #[derive(Deserialize)]
    struct Entry(CalendarConfig);
    let all: Vec<_> = Vec::deserialize(deserializer)?.into_iter().map(|Entry(calendar)| calendar).collect();
    let mut names = std::collections::HashSet::new();
    match all.iter().find(|calendar| !names.insert(calendar.name.to_lowercase())) {
        Some(twin) => {
            Err(D::Error::custom(format!("two calendars are called \"{}\". Rename one", twin.name)))
        }
        None => Ok(all),
    }
}
