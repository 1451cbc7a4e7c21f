//! A pure function from both sides, and what they last agreed on, to the changes that each needs.
//!
//! A field follows the side that changed it. If both did, Things wins.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, NaiveDateTime, TimeDelta};
use chrono_tz::Tz;

use super::database::Snapshot;
use super::link::{Agreed, Link};
use super::todo::{Field, Todo, When};
use super::{Trouble, url};
use crate::chat::TaskId;
use crate::config::Secret;
use crate::tasks::{State, Task};

/// Things takes 250 in ten seconds, and two of our batches can fall within its ten.
const MOST_WRITES: usize = 100;
const RATE_WINDOW: TimeDelta = TimeDelta::seconds(10);
/// How long a write may reasonably take to show.
const GRACE: TimeDelta = TimeDelta::seconds(30);
const FINISHED_LINKS_LAST: TimeDelta = TimeDelta::days(30);

#[derive(Debug, Default)]
pub struct Plan {
    pub saved: Vec<Task>,
    pub removed: Vec<TaskId>,
    /// New tasks, each with a link that lacks only the task's id.
    pub imported: Vec<(Task, Link)>,
    pub links: Vec<Link>,
    pub forgotten: Vec<String>,
    /// To be opened once all the above is on disk.
    pub urls: Vec<Secret>,
    pub troubles: Vec<Trouble>,
    /// A write is about to show, or is waiting for its turn.
    pub busy: bool,
}

struct Planner<'a> {
    things: &'a Snapshot,
    todos: HashMap<&'a str, &'a Todo>,
    now: DateTime<Tz>,
    room: usize,
    plan: Plan,
}

/// `tasks` are the open ones and the linked ones. Without `may_write`, changes flow only from Things.
pub fn reconcile(
    tasks: Vec<Task>,
    links: &[Link],
    things: &Snapshot,
    may_write: bool,
    now: DateTime<Tz>,
) -> Plan {
    let (instant, zone) = (now.to_utc(), now.timezone());
    let recent = links.iter().filter(|link| link.sent_within(RATE_WINDOW, instant)).count();
    let room = if may_write { MOST_WRITES.saturating_sub(recent) } else { 0 };
    let todos = things.todos.iter().map(|todo| (todo.id.as_str(), todo)).collect();
    let mut planner = Planner { things, todos, now, room, plan: Plan::default() };
    // The URL scheme can't make a repeating to-do, so a repeating reminder stays biseo's own.
    let mut tasks: BTreeMap<_, _> =
        tasks.into_iter().filter(|task| task.repeat.is_none()).map(|task| (task.id, task)).collect();

    let mut kept = Vec::new();
    for link in links {
        let task = link.task.and_then(|id| tasks.remove(&id));
        match planner.follow(link.clone(), task) {
            Some(next) if next == *link => kept.push(next),
            Some(next) => {
                planner.plan.links.push(Link { changed_at: instant, ..next.clone() });
                kept.push(next);
            }
            None => planner.plan.forgotten.push(link.name.clone()),
        }
    }
    for task in tasks.into_values().filter(|task| task.state == State::Open) {
        let link = Link::new(format!("{}-{}", task.id, now.timestamp()), Field::all_of(&task, zone), instant);
        let link = planner.follow(Link { task: Some(task.id), ..link }, Some(task));
        kept.extend(link.clone());
        planner.plan.links.extend(link);
    }
    let linked: HashSet<&str> = kept.iter().filter_map(|link| link.todo.as_deref()).collect();
    for todo in things.todos.iter().filter(|todo| todo.state == State::Open && !linked.contains(&*todo.id)) {
        planner.meet(todo, &kept);
    }
    planner.plan
}

impl Planner<'_> {
    /// An open to-do that no link knows.
    fn meet(&mut self, todo: &Todo, links: &[Link]) {
        let link = Link::new(todo.id.clone(), todo.fields(), self.now.to_utc());
        let mut link = Link { todo: Some(todo.id.clone()), ..link };
        if self.is_twin(todo, links) {
            let link = self.follow(link, None);
            self.plan.links.extend(link);
        } else if todo.is_current() {
            let task = todo.to_task(self.now);
            for (agreed, here) in link.fields.iter_mut().zip(Field::all_of(&task, self.now.timezone())) {
                agreed.here = here;
            }
            self.plan.imported.push((task, Link { visiting: true, ..link }));
        }
    }

    /// Things, waking from a hang, took both an add and its retry. The owner's own copies are made later.
    fn is_twin(&self, todo: &Todo, links: &[Link]) -> bool {
        let retried = links.iter().find(|link| link.added_twice && todo.marker.as_ref() == Some(&link.name));
        let first = retried.and_then(|link| self.todos.get(link.todo.as_deref()?)?.created_at);
        first.zip(todo.created_at).is_some_and(|(first, second)| second - first < GRACE)
    }

    /// The link as it should be next, or None to forget it. With no task, its adding was undone.
    fn follow(&mut self, mut link: Link, mut task: Option<Task>) -> Option<Link> {
        let expired = self.now.to_utc() - link.changed_at > FINISHED_LINKS_LAST;
        let is_open = |task: &Option<Task>| task.as_ref().is_some_and(|task| task.state == State::Open);
        let marked = || self.things.todos.iter().find(|todo| todo.marker.as_ref() == Some(&link.name));
        let Some(id) = link.todo.clone().or_else(|| Some(marked()?.id.clone())) else {
            if is_open(&task) {
                self.add(&mut link);
            }
            return (is_open(&task) || !expired).then_some(link);
        };
        let (todo, before) = (self.todos.get(&*id).copied(), task.clone());
        link.todo = Some(id);
        let was_open = link.fields[2].there == Field::State(State::Open);
        self.pull(&mut link, &mut task, todo);
        if task.is_none() {
            // It may have been forgotten, and cancelling it takes no title.
            let none = Field::Title(String::new());
            link.fields[0] = Agreed { here: none.clone(), there: none, sent: None };
        }

        let todo = todo.filter(|todo| !todo.trashed);
        let wanted = match (&task, todo) {
            (Some(task), _) => Field::all_of(task, self.now.timezone()).to_vec(),
            // The owner has taken it up again in Things.
            (None, Some(todo)) if todo.state == State::Open && !was_open => return None,
            (None, Some(todo)) if todo.state == State::Open => {
                vec![link.fields[0].here.clone(), link.fields[1].here.clone(), Field::State(State::Dropped)]
            }
            (None, _) => Vec::new(),
        };
        let settled = todo.is_none_or(|todo| self.push(&mut link, &wanted, todo));
        match (&task, todo) {
            // No URL takes a to-do out of the trash, so one that was reopened here is added anew.
            (_, None) if is_open(&task) => {
                self.plan.busy = true;
                return None;
            }
            (Some(task), Some(todo))
                if settled && link.visiting && todo.state == State::Open && !todo.is_current() =>
            {
                self.plan.removed.push(task.id);
                return None;
            }
            _ => {}
        }
        let finished = expired && settled && task == before && !is_open(&task);
        self.plan.saved.extend(task.filter(|task| Some(task) != before.as_ref()));
        (!finished).then_some(link)
    }

    /// Confirms what was sent, and takes over what the owner changed in Things.
    fn pull(&self, link: &mut Link, task: &mut Option<Task>, todo: Option<&Todo>) {
        let deleted =
            || [link.fields[0].there.clone(), link.fields[1].there.clone(), Field::State(State::Dropped)];
        let theirs = todo.map_or_else(deleted, Todo::fields);
        for (index, (agreed, there)) in link.fields.iter_mut().zip(theirs).enumerate() {
            // If Things took the day and not the time, our reminder stands.
            let took_the_day = |sent: &Field| there != agreed.there && lost_time(sent, &there).is_some();
            let arrived =
                |sent: &mut Field| took_the_day(sent) || todo.is_some_and(|todo| todo.shows(sent, self.now));
            if let Some(sent) = agreed.sent.take_if(arrived) {
                agreed.here = sent;
            } else if let Some(task) = task.as_mut().filter(|_| self.is_edit(&agreed.there, &there)) {
                there.set(task, todo.and_then(|todo| todo.closed_at), self.now);
                (agreed.here, agreed.sent) = (Field::all_of(task, self.now.timezone())[index].clone(), None);
            }
            agreed.there = there;
        }
        if link.fields.iter().all(|agreed| agreed.sent.is_none()) {
            link.tries = 0;
        }
    }

    /// Things clears a reminder that has rung, which must not take back ours.
    fn is_edit(&self, before: &Field, after: &Field) -> bool {
        before != after && lost_time(before, after).is_none_or(|at| at > self.now.naive_local())
    }

    /// Writes what was changed here. True if there is nothing left to write or to confirm.
    fn push(&mut self, link: &mut Link, wanted: &[Field], todo: &Todo) -> bool {
        let mut changes = [None, None, None];
        for ((agreed, here), change) in link.fields.iter_mut().zip(wanted).zip(&mut changes) {
            if *here != agreed.here {
                link.visiting = false;
                if todo.shows(here, self.now) {
                    agreed.here = here.clone();
                } else {
                    *change = Some(here.clone());
                }
            }
        }
        let fields: Vec<Field> = changes.iter().flatten().cloned().collect();
        if fields.is_empty() {
            self.plan.busy |= link.tries > 0 && link.sent_within(GRACE, self.now.to_utc());
            if link.is_waiting(self.now.to_utc()) {
                return false;
            }
            link.tries = 0;
            link.fields.iter_mut().for_each(|agreed| agreed.sent = None);
            return true;
        }
        match &self.things.token {
            None => self.plan.troubles.push(Trouble::UrlsOff),
            // Each refusal may leave an alert on the Mac's screen, and this one will never change.
            Some(_) if todo.repeats && self.has_failed(link) => {
                self.plan.troubles.push(Trouble::Repeating(todo.title.clone()));
            }
            Some(token) => self.send(link, changes, &todo.title, || url::update(&todo.id, &fields, token)),
        }
        false
    }

    /// A retry repeats the first try exactly, since either may be the one that arrives.
    fn add(&mut self, link: &mut Link) {
        let fields = link.fields.clone().map(|Agreed { here, .. }| here);
        let (name, projects) = (link.name.clone(), &self.things.projects);
        let Field::Title(title) = &fields[0] else { return };
        self.send(link, fields.clone().map(Some), title, || url::add(&name, &fields, projects));
        link.added_twice = link.tries > 1;
    }

    fn send(
        &mut self,
        link: &mut Link,
        fields: [Option<Field>; 3],
        title: &str,
        url: impl FnOnce() -> Secret,
    ) {
        let now = self.now.to_utc();
        if self.has_failed(link) {
            self.plan.troubles.push(Trouble::Unconfirmed(title.to_owned()));
        }
        self.plan.busy |= !link.is_waiting(now) || link.sent_within(GRACE, now);
        if !link.is_waiting(now) && self.room > 0 {
            self.room -= 1;
            self.plan.urls.push(url());
            (link.tries, link.sent_at) = (link.tries.saturating_add(1), Some(now));
            link.fields.iter_mut().zip(fields).for_each(|(agreed, sent)| agreed.sent = sent);
        }
    }

    /// One lost write may be our own crash, so it takes two.
    fn has_failed(&self, link: &Link) -> bool {
        link.tries > 2 || link.tries == 2 && !link.sent_within(GRACE, self.now.to_utc())
    }
}

/// The time that `before` had, if `after` is the same day without one.
fn lost_time(before: &Field, after: &Field) -> Option<NaiveDateTime> {
    let Field::When(When::On(date, Some(time))) = *before else { return None };
    (*after == Field::When(When::On(date, None))).then(|| date.and_time(time))
}
