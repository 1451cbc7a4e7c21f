//! The morning brief: the day's events, what is due or carried over, the weather, and what jobs have prepared.

use anyhow::Result;
use chrono::{Days, NaiveDate};

use super::{Desk, MOST_LINES, Outside, Section, Sheet, events, outlook_lines};
use crate::say;
use crate::tasks::Task;
use crate::when::Due;

const MOST_EVENTS: usize = 8;

pub fn brief(desk: Desk<'_>, today: NaiveDate, outside: &Outside, sections: &[Section]) -> Result<Sheet> {
    let (words, zone, wants) = (desk.wording, desk.wording.zone, |section| sections.contains(&section));
    let (mut due, mut carried, mut later, mut undated) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for task in desk.current_tasks()?.into_iter().filter(|_| wants(Section::Tasks)) {
        let rings_today = task.ring_at.is_some_and(|at| at.with_timezone(&zone).date_naive() == today);
        match task.due_date(zone) {
            Some(date) if date == today => due.push(task),
            _ if rings_today => due.push(Task { due: task.ring_at.map(Due::At), ..task }),
            Some(date) if date < today => carried.push(task),
            Some(_) => later.push(task),
            None if super::nudges::days_waiting(&task, desk.now, zone).is_some() => carried.push(task),
            None => undated.push(task),
        }
    }
    let (mut sheet, date) = (Sheet::default(), words.date(today, desk.now));
    let has_calendar = desk.first_calendar.is_some() && wants(Section::Calendar);
    if has_calendar {
        let (events, mut troubles) =
            (events::on(&outside.agenda, today, zone), desk.calendar_troubles(&outside.agenda).into_iter());
        sheet.lines.push(
            match (troubles.next(), events.iter().find(|event| !event.all_day && event.start >= desk.now)) {
                (Some(trouble), _) => format!("**{trouble}** {}", date.0),
                (None, Some(first)) => {
                    let time = words.clock(first.start.with_timezone(&zone).time());
                    let is_first = events.iter().all(|event| event.all_day || event.start >= first.start);
                    say!(
                        words,
                        if is_first { "brief-events" } else { "brief-events-next" },
                        count = events.len(),
                        time = time,
                        date = date
                    )
                }
                (None, None) => say!(words, "brief-events-none-ahead", count = events.len(), date = date),
            },
        );
        sheet.lines.extend(troubles);
        sheet.lines.extend(events.iter().take(MOST_EVENTS).map(|event| desk.event_line(event).0));
        sheet.lines.extend(
            (events.len() > MOST_EVENTS)
                .then(|| say!(words, "more-events", count = events.len() - MOST_EVENTS)),
        );
        sheet.lines.extend(desk.clashes(&events));
        sheet.lines.extend((due.len() + carried.len() > 0).then(|| say!(words, "brief-to-do")));
    } else if wants(Section::Tasks) {
        sheet.lines.push(say!(words, "brief-opening", due = due.len(), carried = carried.len(), date = date));
    } else {
        sheet.lines.push(format!("**{}**", date.0));
    }

    // A busy calendar leaves less of the screen. The freshest of what is left over, or has no date, matters most.
    let room = (MOST_LINES + 3).saturating_sub(sheet.lines.len()).clamp(4, MOST_LINES);
    due.extend(carried.into_iter().rev());
    sheet.number(desk, &due, room);
    if let Some(room @ 2..) = room.checked_sub(due.len()).filter(|_| !undated.is_empty()) {
        undated.reverse();
        sheet.lines.push(say!(words, "brief-undated"));
        sheet.number(desk, &undated, room.min(5));
    }
    sheet.lines.extend(
        later
            .first()
            .filter(|_| !has_calendar)
            .map(|next| say!(words, "brief-next", task = desk.listed(next))),
    );
    sheet.lines.extend(outside.things.clone());

    let (weather, baseball) = outlook_lines(words, &outside.outlook, desk.now);
    sheet.lines.extend(weather.filter(|_| wants(Section::Weather)));
    sheet.lines.extend(baseball.filter(|_| wants(Section::Baseball)));
    let noted = desk.noted(today - Days::new(1), today - Days::new(1))?;
    if wants(Section::Notes) && !noted.is_empty() && sheet.lines.len() <= 2 * MOST_LINES - noted.len() {
        sheet.lines.push(say!(words, "brief-yesterday"));
        sheet.lines.extend(noted.into_iter().map(|noted| noted.line));
    }
    Ok(sheet)
}
