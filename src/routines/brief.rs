//! The morning brief: what is due, what was carried over, and what was noted yesterday.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, MOST_LINES, Sheet};
use crate::{say, tasks};

pub fn brief(desk: Desk<'_>, today: NaiveDate) -> Result<Sheet> {
    let (words, zone) = (desk.wording, desk.wording.zone);
    let (mut due, mut carried, mut later, mut undated) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for task in tasks::open(desk.db, zone)? {
        let rings_today = task.ring_at.is_some_and(|at| at.with_timezone(&zone).date_naive() == today);
        match task.due_date(zone) {
            None => undated.push(task),
            Some(date) if date == today => due.push(task),
            Some(_) if rings_today => {
                due.push(tasks::Task { due: task.ring_at.map(crate::when::Due::At), ..task })
            }
            Some(date) if date < today => carried.push(task),
            Some(_) => later.push(task),
        }
    }
    let mut sheet = Sheet::default();
    let date = words.date(today, desk.now);
    sheet.lines.push(say!(words, "brief-opening", due = due.len(), carried = carried.len(), date = date));
    // The freshest of what was left over, and of what has no date, matter most.
    due.extend(carried.into_iter().rev());
    sheet.number(desk, &due, MOST_LINES);
    if let Some(room @ 1..) = MOST_LINES.checked_sub(due.len()).filter(|_| !undated.is_empty()) {
        undated.reverse();
        sheet.lines.push(say!(words, "brief-undated"));
        sheet.number(desk, &undated, room.min(5));
    }
    if let Some(next) = later.first() {
        sheet.lines.push(say!(words, "brief-next", task = desk.listed(next)));
    }
    let yesterday = today - Days::new(1);
    let noted = desk.noted(yesterday, yesterday)?;
    if !noted.is_empty() {
        sheet.lines.push(say!(words, "brief-yesterday"));
        sheet.lines.extend(noted.into_iter().map(|noted| noted.line));
    }
    Ok(sheet)
}
