//! The weekly review: done against added, meeting hours, what was decided and thought of, the week ahead, and
//! what has gone stale.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, Outside, Sheet, chart, events};
use crate::config::Markdown;
use crate::tasks::Task;
use crate::{say, tasks};

const STALE_POSTPONEMENTS: u32 = 3;
const STALE_AGE: Days = Days::new(14);

pub struct Review {
    pub sheet: Sheet,
    /// Empty if there is nothing to draw.
    pub days: Vec<chart::Day>,
    /// The one task to ask about.
    pub stalest: Option<Task>,
}

/// Of the seven days that end on `last`. The agenda also covers the week before, and the week after.
pub fn weekly_review(desk: Desk<'_>, last: NaiveDate, Outside { agenda, .. }: &Outside) -> Result<Review> {
    let (words, zone, first) = (desk.wording, desk.wording.zone, last - Days::new(6));
    let week = |first: NaiveDate| first.iter_days().take(7);
    let (mut days, mut done) = (Vec::new(), Vec::new());
    for date in week(first) {
        let span = desk.span(date, date);
        let (finished, added) = (tasks::done_between(desk.db, &span)?, tasks::count_added(desk.db, &span)?);
        days.push(chart::Day {
            date,
            done: finished.len() as u32,
            added,
            meeting_hours: events::meeting_hours(agenda, date, zone),
        });
        done.extend(finished);
    }
    let (open, added) = (desk.current_tasks()?, days.iter().map(|day| day.added).sum::<u32>());

    let mut sheet = Sheet::default();
    let score = Markdown(say!(words, "weekly-score", done = done.len(), added = added, open = open.len()));
    let (from, to) = (words.date(first, desk.now), words.date(last, desk.now));
    sheet.lines.push(say!(words, "weekly-opening", score = score.clone(), from = from, to = to));
    sheet.record.push(score.0);
    let hours_from = |first| week(first).map(|day| events::meeting_hours(agenda, day, zone)).sum::<f32>();
    let (hours, before) = (hours_from(first), hours_from(first - Days::new(7)));
    if agenda.troubles.is_empty() && hours + before > 0.0 {
        let halves = |hours: f32| Markdown(((hours.abs() * 2.0).round() / 2.0).to_string());
        let trend = if (hours - before).abs() < 0.25 {
            "same"
        } else if hours > before {
            "more"
        } else {
            "less"
        };
        let line =
            say!(words, "weekly-meetings", hours = halves(hours), trend = trend, by = halves(hours - before));
        sheet.lines.push(line.clone());
        sheet.record.push(line);
    }
    sheet.lines.extend(desk.calendar_troubles(agenda));
    sheet
        .record
        .extend(done.iter().map(|task| say!(words, "record-done", title = Markdown(task.title.clone()))));
    for noted in desk.noted(first, last)? {
        sheet.lines.push(noted.line);
        sheet.record.extend(noted.all);
    }

    let next_week = last + Days::new(1)..=last + Days::new(7);
    let busiest = week(*next_week.start())
        .map(|day| (events::on(agenda, day, zone).len(), std::cmp::Reverse(day)))
        .max();
    if let Some((count @ 1.., std::cmp::Reverse(day))) = busiest {
        sheet.lines.push(say!(words, "weekly-busiest", day = words.date(day, desk.now), count = count));
    }
    let ahead: Vec<&Task> = open
        .iter()
        .filter(|task| task.due_date(zone).is_some_and(|date| next_week.contains(&date)))
        .collect();
    sheet.lines.extend(
        ahead
            .first()
            .map(|soonest| say!(words, "weekly-ahead", count = ahead.len(), task = desk.listed(soonest))),
    );

    let waiting_since =
        |task: &Task| task.due_date(zone).unwrap_or(task.created_at.with_timezone(&zone).date_naive());
    let is_stale = |task: &&Task| {
        task.quiet.is_none()
            && (task.postponed >= STALE_POSTPONEMENTS || waiting_since(task) <= last - STALE_AGE)
    };
    let stale: Vec<&Task> = open.iter().filter(is_stale).collect();
    sheet.record.extend(
        stale.iter().take(20).map(|task| say!(words, "record-stale", title = Markdown(task.title.clone()))),
    );
    let stalest = stale
        .into_iter()
        .min_by_key(|task| (std::cmp::Reverse(task.postponed), waiting_since(task)))
        .cloned();
    if done.is_empty() && added == 0 && hours == 0.0 {
        days.clear();
    }
    Ok(Review { sheet, days, stalest })
}
