//! Adding, listing, changing and ringing tasks.

use anyhow::Result;
use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::nudges::{self, TOO_OFTEN};
use super::undo::Step;
use super::{Action, Context, Door};
use crate::chat::{Button, Outcome, Reply, TaskId};
use crate::config::{Markdown, shorten};
use crate::routines::Sheet;
use crate::tasks::{self, Change, Quiet, State, Task};
use crate::when::{self, Due};
use crate::{say, sorting};

const MOST_LISTED: usize = 40;
const LONGEST_ECHO: usize = 200;
const NOTICEABLY_LATE: TimeDelta = TimeDelta::minutes(5);

/// Add a task.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddTask {
    /// The task, with its day if it has one: "send the quote by Friday".
    text: String,
}

impl Action for AddTask {
    const NAME: &'static str = "add_task";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        add(cx, new_task(cx, &self.text), "task-added")
    }
}

/// Set a reminder, which may repeat.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Remind {
    /// When and what: "2027-04-13 15:00 call the garage", "every Monday at 9 water the plants".
    text: String,
}

impl Action for Remind {
    const NAME: &'static str = "remind";
    const DOORS: &'static [Door] = &[Door::Message, Door::Tool, Door::Http];

    /// With no time to ring at, it is kept as a task, and a time in reply sets one.
    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let mut task = Task { reminder: true, ..new_task(cx, &self.text) };
        task.set_due(task.due, cx.said_at);
        let message = match task.due {
            _ if task.ring_at.is_some() => "reminder-set",
            Some(Due::At(_)) => "reminder-in-the-past",
            _ => "reminder-needs-time",
        };
        add(cx, task, message)
    }
}

fn new_task(cx: &Context<'_>, text: &str) -> Task {
    Task::new(&sorting::task(text, cx.said_at), cx.caller.address.clone(), cx.said_at.to_utc())
}

fn add(cx: &mut Context<'_>, task: Task, message: &str) -> Result<Outcome> {
    let task = cx.add_task(task)?;
    let line = cx.desk().task_line(&task);
    let reply =
        Reply { items: vec![Some(task.id)], ..Reply::new(say!(cx.wording, message, task = line.clone())) };
    Ok(Outcome::Done(cx.undoable(reply, &say!(cx.wording, "change-task", task = line))?))
}

/// List open tasks and reminders, with their ids.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ListTasks {
    /// Only those with these words in their title.
    #[serde(default)]
    pub text: String,
}

impl Action for ListTasks {
    const NAME: &'static str = "tasks";
    const DOORS: &'static [Door] = &[Door::Message, Door::Cli, Door::Tool, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let (zone, wanted) = (cx.wording.zone, self.text.to_lowercase());
        let mut open = tasks::open(cx.db, zone)?;
        open.retain(|task| task.title.to_lowercase().contains(&wanted));
        let mut sheet = Sheet::default();
        sheet.lines.push(match wanted.as_str() {
            "" => say!(cx.wording, "tasks-open", count = open.len()),
            _ => say!(
                cx.wording,
                "tasks-matching",
                count = open.len(),
                text = &*shorten(&self.text, LONGEST_ECHO)
            ),
        });
        sheet.number(
            cx.desk(),
            &open,
            if cx.caller.address.platform.is_local() { usize::MAX } else { MOST_LISTED },
        );
        let data = open.iter().map(|task| {
            let due = task.due.map(|due| match due {
                Due::Day(day) => day.to_string(),
                Due::At(at) => at.with_timezone(&zone).format("%Y-%m-%dT%H:%M").to_string(),
            });
            serde_json::json!({ "id": task.id, "title": task.title, "due": due, "person": task.person })
        });
        Ok(Outcome::Done(checklist(cx, sheet).with_data(data.collect())))
    }
}

/// A sheet as a reply, with a Done button for each of its first three tasks.
pub(super) fn checklist(cx: &Context<'_>, sheet: Sheet) -> Reply {
    let buttons = (1..=3).zip(&sheet.numbered).map(|(number, task)| {
        let label = say!(cx.wording, "button-done-number", number = u32::from(number));
        Button::in_choice(number, label, ChangeTasks::one(*task, Change::Done).call())
    });
    let items = sheet.numbered.iter().copied().map(Some).collect();
    Reply { buttons: buttons.collect(), items, ..Reply::new(sheet.lines.join("\n")) }
}

#[derive(Serialize, Deserialize)]
pub struct ChangeTasks {
    pub changes: Vec<(TaskId, Change)>,
}

impl ChangeTasks {
    pub fn one(task: TaskId, change: Change) -> Self {
        Self { changes: vec![(task, change)] }
    }
}

impl Action for ChangeTasks {
    const NAME: &'static str = "change_tasks";
    const DOORS: &'static [Door] = &[Door::Message, Door::Button, Door::Cli];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let lines = self.changes.into_iter().map(|(task, change)| change_task(cx, task, change));
        let text = lines.collect::<Result<Vec<_>>>()?.join("\n");
        if cx.undo.is_empty() {
            return Ok(Outcome::done(text));
        }
        let titles = cx.undo.iter().filter_map(|step| match step {
            Step::RestoreTask(task) => Some(shorten(&task.title, LONGEST_ECHO)),
            _ => None,
        });
        let summary = say!(cx.wording, "change-tasks", titles = titles.collect::<Vec<_>>().join(", "));
        let mut reply = Reply::new(text);
        // Putting a task off for the third time brings the offer to let it go.
        if let [Step::RestoreTask(before)] = &cx.undo[..]
            && let Some(task) = tasks::get(cx.db, before.id)?
                .filter(|task| task.postponed == TOO_OFTEN && before.postponed < TOO_OFTEN)
        {
            reply.text = format!("{}\n{}", reply.text, say!(cx.wording, "put-off-again"));
            reply.buttons = nudges::buttons(
                cx,
                &task,
                &[("button-someday", Change::Quieten(Quiet::Someday)), ("button-drop", Change::Drop)],
            );
        }
        Ok(Outcome::Done(cx.undoable(reply, &summary)?))
    }
}

/// Finish, drop or move a task.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ChangeTask {
    id: TaskId,
    /// "done", "drop", "someday", or its new day or time.
    to: String,
}

impl Action for ChangeTask {
    const NAME: &'static str = "change_task";
    const DOORS: &'static [Door] = &[Door::Tool, Door::Http];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let change = match (self.to.as_str(), when::read(&self.to, cx.said_at)) {
            ("done", _) => Change::Done,
            ("drop", _) => Change::Drop,
            ("someday", _) => Change::Quieten(Quiet::Someday),
            (_, Some(reading)) => Change::To(reading.due),
            (_, None) => return Ok(Outcome::failed(say!(cx.wording, "time-unread", text = &self.to))),
        };
        Ok(match ChangeTasks::one(self.id, change).run(cx)? {
            // With no Undo, it has changed nothing.
            Outcome::Done(reply) if reply.buttons.is_empty() => Outcome::Failed(reply),
            outcome => outcome,
        })
    }
}

fn change_task(cx: &mut Context<'_>, id: TaskId, change: Change) -> Result<String> {
    let Some(before) = tasks::get(cx.db, id)? else { return Ok(say!(cx.wording, "task-gone")) };
    let title = shorten(&before.title, LONGEST_ECHO);
    if before.state != State::Open {
        return Ok(say!(cx.wording, "task-closed-already", title = &*title));
    }
    let mut task = before.clone();
    task.apply(change, cx.said_at);
    let due = task.due.map_or(Markdown(String::new()), |due| cx.wording.due(due, cx.now));
    let message = match change {
        Change::Done if task.state == State::Open => {
            // The task lives on, so a copy stands for this time in the day's and the week's count.
            let mut this_time = Task { repeat: None, ring_at: None, ..before.clone() };
            this_time.close(State::Done, cx.said_at.to_utc());
            cx.add_task(this_time)?;
            "task-done-this-time"
        }
        Change::Done => "task-done",
        Change::Drop => "task-dropped",
        Change::To(Due::At(at)) if at <= cx.said_at => {
            return Ok(say!(cx.wording, "task-not-moved", due = due));
        }
        Change::Tomorrow | Change::InAnHour | Change::To(_) => "task-moved",
        Change::Quieten(Quiet::NoNudges) => "task-no-nudges",
        Change::Quieten(Quiet::Someday) => "task-someday",
    };
    tasks::save(cx.db, &task)?;
    let line = say!(cx.wording, message, title = &*title, due = due);
    cx.undo.push(Step::RestoreTask(Box::new(before)));
    Ok(line)
}

/// A reminder fires.
#[derive(Serialize, Deserialize)]
pub struct Ring {
    pub task: TaskId,
}

impl Action for Ring {
    const NAME: &'static str = "ring";
    const DOORS: &'static [Door] = &[Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let Some(task) = tasks::get(cx.db, self.task)?.filter(|task| task.state == State::Open) else {
            return Ok(Outcome::Silent("the task was closed just before it rang"));
        };
        let text = match task.due {
            Some(Due::At(at)) if cx.now - at > NOTICEABLY_LATE => {
                say!(cx.wording, "ring-late", title = &task.title, due = cx.wording.moment(at, cx.now))
            }
            _ => say!(cx.wording, "ring", title = &task.title),
        };
        let choices = [
            ("button-done", Change::Done),
            ("button-tomorrow", Change::Tomorrow),
            ("button-drop", Change::Drop),
        ];
        let buttons = nudges::buttons(cx, &task, &choices);
        Ok(Outcome::Done(Reply { buttons, items: vec![Some(task.id)], ..Reply::new(text) }))
    }
}
