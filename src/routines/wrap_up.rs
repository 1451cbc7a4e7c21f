//! The evening wrap-up: what got done, what carries over, what comes first tomorrow, and one question.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, MOST_LINES, Outside, Sheet, events};
use crate::config::Markdown;
use crate::tasks::Task;
use crate::{say, tasks};

pub fn wrap_up(desk: Desk<'_>, today: NaiveDate, outside: &Outside) -> Result<Sheet> {
    let (words, zone, tomorrow) = (desk.wording, desk.wording.zone, today + Days::new(1));
    let (done, open) = (tasks::done_between(desk.db, &desk.span(today, today))?, desk.current_tasks()?);
    let is_left =
        |task: &&Task| task.due_date(zone).is_some_and(|date| date <= today) && task.ring_at.is_none();
    let left: Vec<Task> = open.iter().filter(is_left).cloned().collect();

    let mut sheet = Sheet::default();
    sheet.lines.push(say!(words, "wrap-up-opening", done = done.len(), left = left.len()));
    sheet.number(desk, &left, MOST_LINES);
    sheet.lines.extend(desk.noted(today, today)?.into_iter().map(|noted| noted.line));
    let first_event = events::on(&outside.agenda, tomorrow, zone)
        .into_iter()
        .find(|event| !event.all_day && event.start > desk.now);
    let first_task = open.iter().find(|task| task.due_date(zone) == Some(tomorrow));
    sheet.lines.extend(match (first_event, first_task) {
        (Some(event), _) => Some(say!(words, "wrap-up-first-event", event = desk.event_line(event))),
        (None, task) => task.map(|task| say!(words, "wrap-up-tomorrow", task = desk.listed(task))),
    });
    sheet.lines.extend(desk.calendar_troubles(&outside.agenda));
    sheet.lines.push(say!(words, "wrap-up-question"));

    let record = |message, task: &Task| say!(words, message, title = Markdown(task.title.clone()));
    sheet.record.extend(done.iter().map(|task| record("record-done", task)));
    sheet.record.extend(left.iter().map(|task| record("record-carried", task)));
    Ok(sheet)
}
