//! What biseo says, in the owner's language and time zone. The sentences are in `config/text/`.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike, Utc};
use chrono_tz::Tz;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use crate::when::{self, Due};

/// `say!(wording, "task-saved", title = &title)` is that message as Markdown. Text arguments stay text.
#[macro_export]
macro_rules! say {
    ($wording:expr, $message:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $wording.say($message, &[$((stringify!($name), $crate::config::Argument::from($value))),*])
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Language {
    Korean,
    English,
}

impl TryFrom<String> for Language {
    type Error = &'static str;

    fn try_from(tag: String) -> Result<Self, Self::Error> {
        match tag.trim().to_lowercase().split(['-', '_']).next() {
            Some("ko" | "korean" | "한국어") => Ok(Self::Korean),
            Some("en" | "english") => Ok(Self::English),
            _ => Err("biseo writes in \"ko\" or \"en\". What you speak goes in `voice.languages`"),
        }
    }
}

impl Language {
    pub fn code(self) -> &'static str {
        self.file().0
    }

    fn file(self) -> (&'static str, &'static str) {
        match self {
            Self::Korean => ("ko", include_str!("../../config/text/ko.ftl")),
            Self::English => ("en", include_str!("../../config/text/en.ftl")),
        }
    }
}

/// An argument that is already Markdown, or that goes where there is no Markdown.
#[derive(Debug, Clone)]
pub struct Markdown(pub String);

#[derive(Debug, Clone)]
pub struct Argument(FluentValue<'static>);

macro_rules! argument {
    ($($from:ty),* => |$value:ident| $make:expr) => {$(
        impl From<$from> for Argument {
            fn from($value: $from) -> Self {
                Self($make.into())
            }
        }
    )*};
}

argument!(&str, &String => |text| escape(text));
argument!(String => |text| escape(&text));
argument!(Markdown => |markdown| markdown.0);
argument!(u32, u64, usize, i32, i64 => |number| number);

/// Someone's words as one line of Markdown that shows them as written.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !escaped.is_empty() {
            escaped.push(' ');
        }
        for character in word.chars() {
            if character.is_ascii_punctuation() {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}

/// At most `limit` graphemes, with an ellipsis where it was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.grapheme_indices(true).nth(limit) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()).into(),
        None => text.into(),
    }
}

pub struct Wording {
    bundle: FluentBundle<FluentResource>,
    pub zone: Tz,
}

impl Wording {
    pub fn new(language: Language, zone: Tz) -> Self {
        let (tag, sentences) = language.file();
        let mut bundle = FluentBundle::new_concurrent(tag.parse().into_iter().collect());
        bundle.set_use_isolating(false);
        // A test keeps the files free of errors.
        bundle.add_resource_overriding(
            FluentResource::try_new(sentences.to_owned()).unwrap_or_else(|(read, _)| read),
        );
        Self { bundle, zone }
    }

    pub fn say(&self, message: &str, arguments: &[(&str, Argument)]) -> String {
        let Some(pattern) = self.bundle.get_message(message).and_then(|found| found.value()) else {
            debug_assert!(false, "no text for {message}");
            return message.to_owned();
        };
        let arguments: FluentArgs<'_> =
            arguments.iter().map(|(name, value)| (*name, value.0.clone())).collect();
        let mut errors = Vec::new();
        let text = self.bundle.format_pattern(pattern, Some(&arguments), &mut errors).into_owned();
        debug_assert!(errors.is_empty(), "{message}: {errors:?}");
        text
    }

    /// `Tue Apr 13`, with the year unless it is this one.
    pub fn date(&self, date: NaiveDate, now: DateTime<Utc>) -> Markdown {
        let weekday = Markdown(say!(self, "weekday", number = date.weekday().number_from_monday()));
        let message =
            if date.year() == now.with_timezone(&self.zone).year() { "date" } else { "date-and-year" };
        let (year, name) = (date.year(), date.format("%b").to_string());
        Markdown(say!(
            self,
            message,
            weekday = weekday,
            year = year,
            month = date.month(),
            name = name,
            day = date.day()
        ))
    }

    /// The date, after "today" or "tomorrow" where that is true.
    pub fn day(&self, date: NaiveDate, now: DateTime<Utc>) -> Markdown {
        self.near_day("day", date, now)
    }

    fn near_day(&self, message: &str, date: NaiveDate, now: DateTime<Utc>) -> Markdown {
        let now_here = now.with_timezone(&self.zone);
        // In the small hours, the day that the owner is still living is not "yesterday".
        let is_lived = date == when::owner_day(now_here) && date != now_here.date_naive();
        let away = if is_lived { i64::from(i32::MAX) } else { (date - now_here.date_naive()).num_days() };
        Markdown(say!(self, message, away = away, date = self.date(date, now)))
    }

    pub fn time(&self, time: NaiveTime) -> Markdown {
        let (afternoon, hour12) = time.hour12();
        let (minute, half) = (format!("{:02}", time.minute()), if afternoon { "pm" } else { "am" });
        Markdown(say!(self, "time", hour12 = hour12, minute = minute, half = half))
    }

    /// As a timetable has it.
    pub fn clock(&self, time: NaiveTime) -> Markdown {
        Markdown(say!(self, "clock", time = self.time(time), digits = time.format("%-H:%M").to_string()))
    }

    pub fn moment_briefly(&self, at: DateTime<Utc>, now: DateTime<Utc>) -> Markdown {
        self.due_briefly(Due::At(at), now)
    }

    pub fn moment(&self, at: DateTime<Utc>, now: DateTime<Utc>) -> Markdown {
        let local = at.with_timezone(&self.zone);
        Markdown(say!(
            self,
            "moment",
            day = self.day(local.date_naive(), now),
            time = self.time(local.time())
        ))
    }

    /// "Today" or "tomorrow" alone where that is true.
    pub fn due_briefly(&self, due: Due, now: DateTime<Utc>) -> Markdown {
        let day = self.near_day("day-briefly", due.date(self.zone), now);
        match due.time(self.zone) {
            Some(time) => Markdown(say!(self, "moment", day = day, time = self.time(time))),
            None => day,
        }
    }

    pub fn due(&self, due: Due, now: DateTime<Utc>) -> Markdown {
        match due {
            Due::Day(date) => self.day(date, now),
            Due::At(at) => self.moment(at, now),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_languages_parse_and_have_the_same_messages() {
        let [korean, english] = [Language::Korean, Language::English].map(|language| {
            let sentences = language.file().1;
            FluentResource::try_new(sentences.to_owned()).map_err(|(_, errors)| errors).unwrap();
            let starts =
                sentences.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
            starts.filter_map(|line| line.split(' ').next()).collect::<Vec<_>>()
        });
        assert_eq!(korean, english);
        assert_eq!(
            english.iter().collect::<std::collections::HashSet<_>>().len(),
            english.len(),
            "a name is used twice"
        );
    }
}
