//! The evening wrap-up: what got done, what carries over, what comes first tomorrow, and one question.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, MOST_LINES, Sheet};
use crate::config::Markdown;
use crate::{say, tasks};

pub fn wrap_up(desk: Desk<'_>, today: NaiveDate) -> Result<Sheet> {
    let (words, zone) = (desk.wording, desk.wording.zone);
    let done = tasks::done_between(desk.db, &desk.span(today, today))?;
    let open = tasks::open(desk.db, zone)?;
    let still_to_ring = |task: &tasks::Task| task.ring_at.is_some() && task.repeat.is_none();
    let left = open
        .iter()
        .filter(|task| task.due_date(zone).is_some_and(|date| date <= today) && !still_to_ring(task));
    let left: Vec<_> = left.cloned().collect();

    let mut sheet = Sheet::default();
    sheet.lines.push(say!(words, "wrap-up-opening", done = done.len(), left = left.len()));
    sheet.number(desk, &left, MOST_LINES);
    sheet.lines.extend(desk.noted(today, today)?.into_iter().map(|noted| noted.line));
    if let Some(first) = open.iter().find(|task| task.due_date(zone) == Some(today + Days::new(1))) {
        sheet.lines.push(say!(words, "wrap-up-tomorrow", task = desk.listed(first)));
    }
    sheet.lines.push(say!(words, "wrap-up-question"));

    let record = |message, task: &tasks::Task| say!(words, message, title = Markdown(task.title.clone()));
    sheet.record.extend(done.iter().map(|task| record("record-done", task)));
    sheet.record.extend(left.iter().map(|task| record("record-carried", task)));
    Ok(sheet)
}
