//! Which file each kind of thing goes in.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::config::{Markdown, Wording};
use crate::say;

const LONGEST_NAME: usize = 48;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Page {
    /// One short line for each thing to keep in mind, linking to the whole of it.
    Index,
    /// The lines that the index no longer has room for.
    Earlier,
    Facts,
    Ideas,
    Decisions,
    Notes,
    Person(String),
    /// The working notes of a topic or a project.
    Work(String),
    Diary(NaiveDate),
    Daily(NaiveDate),
    /// The ISO week that holds this day.
    Weekly(NaiveDate),
}

impl Page {
    /// From the memory folder, which no name can lead out of.
    pub fn path(&self) -> String {
        format!("{}.md", self.link())
    }

    /// As a wiki link names it.
    pub fn link(&self) -> String {
        match self {
            Self::Index => "MEMORY".to_owned(),
            Self::Earlier => "wiki/earlier".to_owned(),
            Self::Facts => "wiki/facts".to_owned(),
            Self::Ideas => "wiki/ideas".to_owned(),
            Self::Decisions => "wiki/decisions".to_owned(),
            Self::Notes => "wiki/notes".to_owned(),
            Self::Person(name) => format!("wiki/people/{}", file_name(name)),
            Self::Work(topic) => format!("palace/work/{}", file_name(topic)),
            Self::Diary(day) => format!("diary/{day}"),
            Self::Daily(day) => format!("daily/{day}"),
            Self::Weekly(day) => format!("weekly/{}", week_name(*day)),
        }
    }

    /// The page at this path, if it is one where biseo keeps what the owner says.
    pub fn at(path: &str) -> Option<Self> {
        let named = |folder| Some(path.strip_circumfix(folder, ".md")?.to_owned());
        let fixed = [Self::Index, Self::Earlier, Self::Facts, Self::Ideas, Self::Decisions, Self::Notes];
        let page = fixed.into_iter().find(|page| page.path() == path);
        page.or_else(|| named("wiki/people/").map(Self::Person))
            .or_else(|| named("palace/work/").map(Self::Work))
            .or_else(|| named("diary/")?.parse().ok().map(Self::Diary))
    }

    /// What a new file opens with.
    pub fn heading(&self, wording: &Wording) -> String {
        let title = match self {
            Self::Index => say!(wording, "page-index"),
            Self::Earlier => say!(wording, "page-earlier"),
            Self::Facts => say!(wording, "page-facts"),
            Self::Ideas => say!(wording, "page-ideas"),
            Self::Decisions => say!(wording, "page-decisions"),
            Self::Notes => say!(wording, "page-notes"),
            Self::Person(name) | Self::Work(name) => file_name(name),
            Self::Diary(day) => say!(wording, "page-diary", day = Markdown(day.to_string())),
            Self::Daily(day) => say!(wording, "page-daily", day = Markdown(day.to_string())),
            Self::Weekly(day) => say!(wording, "page-weekly", week = Markdown(week_name(*day))),
        };
        format!("# {title}\n\n")
    }
}

fn week_name(day: NaiveDate) -> String {
    format!("{}-W{:02}", day.iso_week().year(), day.iso_week().week())
}

/// Equal for all the ways to write one name.
pub(super) fn name_key(name: &str) -> String {
    crate::sorting::bare_name(&file_name(name)).to_lowercase()
}

fn file_name(name: &str) -> String {
    let safe = name.nfc().filter(|letter| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '\''));
    match safe.take(LONGEST_NAME).collect::<String>().trim() {
        "" => "unnamed".to_owned(),
        name => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weeks_are_iso_weeks_at_new_year() {
        assert_eq!(Page::Weekly("2027-01-03".parse().unwrap()).path(), "weekly/2026-W53.md");
        assert_eq!(Page::Weekly("2027-01-04".parse().unwrap()).path(), "weekly/2027-W01.md");
    }

    #[test]
    fn a_name_stays_inside_the_people_folder() {
        assert_eq!(Page::Person("../../config".into()).path(), "wiki/people/config.md");
        assert_eq!(Page::Person("/.".into()).path(), "wiki/people/unnamed.md");
    }
}
