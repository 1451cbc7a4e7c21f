//! The weekly review: done against added, what was decided and thought of, the week ahead, and what has gone stale.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, Sheet};
use crate::config::Markdown;
use crate::tasks::Task;
use crate::{say, tasks};

const STALE_POSTPONEMENTS: u32 = 3;
const STALE_AGE: Days = Days::new(14);

/// Of the seven days that end on `last`.
pub fn weekly_review(desk: Desk<'_>, last: NaiveDate) -> Result<Sheet> {
    let (words, zone) = (desk.wording, desk.wording.zone);
    let first = last - Days::new(6);
    let span = desk.span(first, last);
    let (done, added) = (tasks::done_between(desk.db, &span)?, tasks::count_added(desk.db, &span)?);
    let open = tasks::open(desk.db, zone)?;

    let mut sheet = Sheet::default();
    let score = Markdown(say!(words, "weekly-score", done = done.len(), added = added, open = open.len()));
    let (from, to) = (words.date(first, desk.now), words.date(last, desk.now));
    sheet.lines.push(say!(words, "weekly-opening", score = score.clone(), from = from, to = to));
    sheet.record.push(score.0);
    sheet
        .record
        .extend(done.iter().map(|task| say!(words, "record-done", title = Markdown(task.title.clone()))));
    for noted in desk.noted(first, last)? {
        sheet.lines.push(noted.line);
        sheet.record.extend(noted.all);
    }

    let next_week = last + Days::new(1)..=last + Days::new(7);
    let ahead: Vec<&Task> = open
        .iter()
        .filter(|task| task.due_date(zone).is_some_and(|date| next_week.contains(&date)))
        .collect();
    if let Some(soonest) = ahead.first() {
        sheet.lines.push(say!(words, "weekly-ahead", count = ahead.len(), task = desk.listed(soonest)));
    }

    let waiting_since =
        |task: &Task| task.due_date(zone).unwrap_or(task.created_at.with_timezone(&zone).date_naive());
    let is_stale =
        |task: &Task| task.postponed >= STALE_POSTPONEMENTS || waiting_since(task) <= last - STALE_AGE;
    let stale: Vec<Task> = open.iter().filter(|task| is_stale(task)).cloned().collect();
    if !stale.is_empty() {
        sheet.lines.push(say!(words, "weekly-stale"));
        sheet.number(desk, &stale, 3);
    }
    Ok(sheet)
}
