//! Writes as Things' URL scheme takes them. An update's URL holds a token, so none is ever logged.

use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::process::Command;

use super::todo::{Field, When, one_line};
use crate::config::Secret;
use crate::tasks::State;
use crate::when::words::{Words, word_starts};

/// In a to-do's notes, before the name of its link. Things tells nobody a new to-do's id.
pub const MARKER: &str = "biseo-task-";

static AFTER_A_PROJECT: LazyLock<Words> =
    LazyLock::new(|| include_str!("../../../config/words/after-a-project.txt").to_owned().into());

pub fn add(link: &str, fields: &[Field], projects: &[(String, String)]) -> Secret {
    let mut query = vec![("notes", format!("{MARKER}{link}"))];
    for field in fields {
        match field {
            Field::When(When::Anytime) | Field::State(_) => continue,
            Field::Title(title) => query.extend(project(title, projects).map(|id| ("list-id", id.clone()))),
            Field::When(_) => {}
        }
        query.push(parameter(field));
    }
    url("add", query)
}

pub fn update(todo: &str, fields: &[Field], token: &Secret) -> Secret {
    let query = [("id", todo.to_owned()), ("auth-token", token.expose().to_owned())];
    url("update", query.into_iter().chain(fields.iter().map(parameter)).collect())
}

fn parameter(field: &Field) -> (&'static str, String) {
    match field {
        Field::Title(title) => ("title", title.clone()),
        Field::When(When::Anytime) => ("when", String::new()),
        Field::When(When::Someday) => ("when", "someday".into()),
        Field::When(When::On(date, None)) => ("when", date.to_string()),
        Field::When(When::On(date, Some(time))) => ("when", format!("{date}@{}", time.format("%R"))),
        Field::State(State::Dropped) => ("canceled", "true".into()),
        // False also reopens a cancelled one.
        Field::State(state) => ("completed", (*state == State::Done).to_string()),
    }
}

/// Not form encoding, since Things leaves a `+` as it is.
fn url(command: &str, query: Vec<(&str, String)>) -> Secret {
    let pairs =
        query.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
    format!("things:///{command}?{}", pairs.collect::<Vec<_>>().join("&")).into()
}

/// The project with the longest name that stands in the title as whole words, less any emoji around it.
fn project<'a>(title: &str, projects: &'a [(String, String)]) -> Option<&'a String> {
    let title = title.to_lowercase();
    let named = projects.iter().filter_map(|(id, name)| {
        let name = one_line(name).to_lowercase();
        let name = name.trim_matches(|letter: char| !letter.is_alphanumeric());
        let mut after = word_starts(&title).filter_map(|at| title[at..].strip_prefix(name));
        let whole = after.any(|rest| {
            !rest.starts_with(char::is_alphanumeric) || AFTER_A_PROJECT.take_word(rest).is_some()
        });
        (whole && !name.is_empty()).then_some((name.len(), id))
    });
    named.max().map(|(_, id)| id)
}

/// Success says only that the URL was handed over.
pub async fn open(command: &[String], url: &Secret) -> Result<()> {
    let (program, arguments) = command.split_first().context("it is empty")?;
    let mut open = Command::new(program);
    open.args(arguments).arg(url.expose()).kill_on_drop(true);
    // It repeats the URL when it fails.
    open.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let status = tokio::time::timeout(Duration::from_secs(30), open.status()).await??;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_matched_by_its_whole_name() {
        let projects = ["Art", "Art fair", "🏠 이사", "✨"].map(|name| (name.to_owned(), name.to_owned()));
        let titles = [
            "Frame the ART",
            "Book the art fair stand",
            "Start the article",
            "이사에 쓸 상자",
            "이사님께 보고",
        ];
        let found = titles.map(|title| project(title, &projects).map_or("Inbox", String::as_str));
        assert_eq!(found, ["Art", "Art fair", "Inbox", "🏠 이사", "Inbox"]);
    }
}
