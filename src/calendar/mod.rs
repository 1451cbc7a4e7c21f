//! The owner's calendars as one: Google, CalDAV and ICS, read side by side, with a copy to fall back on.

mod caldav;
mod copies;
mod event;
mod feed;
mod google;
pub mod ical;
mod planning;
mod source;
mod web;
pub mod wording;

use std::sync::Arc;
use std::time::Duration;

use chrono::{NaiveDate, TimeDelta};
use chrono_tz::Tz;
use futures_util::future::join_all;
use rusqlite::Connection;
use tokio::time::{Instant, timeout_at};

pub use copies::known;
pub use event::{Agenda, Event, EventRef, Locator, Trouble, Why};
pub use google::login;
pub use planning::free_times;
pub use source::{Backup, Change, Draft};

use crate::clock::Clock;
use crate::config::{CalendarConfig, CalendarSource, Config, Home, resolve};
use crate::store::Store;
use crate::when::Span;
use source::Source;
use web::Web;

/// More is fetched than was asked for, so that last night's copy can stand in this morning.
const BEHIND: TimeDelta = TimeDelta::days(8);
const AHEAD: TimeDelta = TimeDelta::days(14);

#[derive(Clone)]
pub struct Calendars {
    all: Arc<[Calendar]>,
    zone: Tz,
    clock: Clock,
    /// Where copies are kept. A one-off look keeps none.
    store: Option<Store>,
}

struct Calendar {
    config: CalendarConfig,
    source: Box<dyn Source>,
}

impl Calendar {
    fn new(config: &CalendarConfig, home: &Home, zone: Tz, clock: Clock, web: Web) -> Self {
        let reader = ical::Reader { zone, email: config.email.clone() };
        let source: Box<dyn Source> = match config.source.clone() {
            CalendarSource::File(path) => Box::new(feed::Feed::File(resolve(&path, home.root()), reader)),
            CalendarSource::Feed(address) => Box::new(feed::Feed::Address(address.0, web, reader)),
            CalendarSource::CalDav { server, username, password, collection } => Box::new(caldav::CalDav {
                server: server.0,
                username,
                password,
                insists: collection.is_some(),
                wanted: collection.unwrap_or_else(|| config.name.clone()),
                found: Default::default(),
                reader,
                web,
                clock,
            }),
            CalendarSource::Google { id, account, api } => {
                let account = login::Account::new(home, account.as_deref(), clock);
                Box::new(google::Google { api, id, account, zone, web })
            }
        };
        Self { config: config.clone(), source }
    }

    fn claim(&self, event: Event) -> Event {
        let calendar = self.config.name.clone();
        Event { id: EventRef::of(&calendar, &event.locator), calendar, ..event }
    }
}

impl Calendars {
    /// Touches neither the network nor the disk.
    pub fn new(home: &Home, config: &Config, clock: Clock, store: Option<Store>) -> Self {
        let (zone, web) = (config.zone(), Web::default());
        let all =
            config.calendars.iter().map(|one| Calendar::new(one, home, zone, clock.clone(), web.clone()));
        Self { all: all.collect(), zone, clock, store }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Its events need no label.
    pub fn first_name(&self) -> Option<&str> {
        self.all.first().map(|first| first.config.name.as_str())
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The days from `from` up to `to`, within `deadline` of real time. A calendar that fails is among the troubles.
    pub async fn agenda(&self, from: NaiveDate, to: NaiveDate, deadline: Duration) -> Agenda {
        let (days, until) = (Span::days(from, to, self.zone), Instant::now() + deadline);
        gather(join_all(self.all.iter().map(|calendar| self.read(calendar, days, until))).await)
    }

    async fn read(&self, calendar: &Calendar, days: Span, until: Instant) -> (Vec<Event>, Option<Trouble>) {
        let (name, now) = (calendar.config.name.clone(), self.clock.now());
        let window = Span { start: days.start - BEHIND, end: days.end + AHEAD, ..days };
        // The copy is read meanwhile, since a source that hangs leaves no time afterwards.
        let wanted = name.clone();
        let copy = async { self.store.as_ref()?.with(move |db| copies::read(db, &wanted, days)).await.ok()? };
        let (fresh, copy) =
            tokio::join!(timeout_at(until, calendar.source.events(window)), timeout_at(until, copy));
        match fresh.unwrap_or_else(|_| Err(Why::too_slow())) {
            Ok(events) => {
                let events: Vec<Event> = events.into_iter().map(|event| calendar.claim(event)).collect();
                let asked = events.iter().filter(|event| event.span().touches(days)).cloned().collect();
                // Once begun, the write goes on whether or not anyone waits for it.
                let _ = timeout_at(until, self.note(move |db| copies::save(db, &name, window, &events, now)))
                    .await;
                (asked, None)
            }
            Err(why) => {
                tracing::info!("can't read the calendar {name}: {why}");
                let (cached_at, events) = copy.ok().flatten().unzip();
                (events.unwrap_or_default(), Some(Trouble { calendar: name, cached_at, why }))
            }
        }
    }

    async fn note(&self, write: impl FnOnce(&Connection) -> anyhow::Result<()> + Send + 'static) {
        if let Some(store) = &self.store
            && let Err(error) = store.write(write).await
        {
            tracing::warn!("can't keep a copy of a calendar: {error:#}");
        }
    }

    fn named(&self, name: &str) -> Result<&Calendar, Why> {
        let found = self.all.iter().find(|calendar| calendar.config.name == name);
        found.ok_or_else(|| Why::unreadable("the calendar is no longer in the config"))
    }

    /// The event as it is now, unless it is gone.
    pub async fn look_up(&self, event: &Event) -> Result<Option<(Event, Backup)>, Why> {
        let calendar = self.named(&event.calendar)?;
        Ok(calendar
            .source
            .look_up(&event.locator)
            .await?
            .map(|(event, backup)| (calendar.claim(event), backup)))
    }

    pub async fn create(&self, calendar: &str, draft: &Draft) -> Result<Event, Why> {
        let calendar = self.named(calendar)?;
        let locator = calendar.source.create(draft).await?;
        let (title, location) = (draft.title.clone(), draft.location.clone());
        let event = calendar
            .claim(Event { title, location, locator, busy: true, ..Event::default() }.moved(draft.span));
        let (copy, now) = (event.clone(), self.clock.now());
        self.note(move |db| copies::put(db, &copy, now)).await;
        Ok(event)
    }

    /// Changes this occurrence alone, and lets its `others` be notified.
    pub async fn change(&self, event: &Event, change: &Change) -> Result<(), Why> {
        self.named(&event.calendar)?.source.change(event, change).await?;
        let (event, change, now) = (event.clone(), change.clone(), self.clock.now());
        self.note(move |db| match change {
            Change::Move(span) => copies::put(db, &event.moved(span), now),
            Change::Restore(_) => copies::put(db, &event, now),
            Change::Cancel => copies::remove(db, &event.id),
        })
        .await;
        Ok(())
    }
}

/// The days as they were last seen, with no network. Only a calendar with no copy of them is among the troubles.
pub fn cached(db: &Connection, calendars: &Calendars, from: NaiveDate, to: NaiveDate) -> Agenda {
    let days = Span::days(from, to, calendars.zone);
    gather(calendars.all.iter().map(|Calendar { config, .. }| {
        let missing =
            |why| (Vec::new(), Some(Trouble { calendar: config.name.clone(), cached_at: None, why }));
        match copies::read(db, &config.name, days) {
            Ok(Some((_, events))) => (events, None),
            Ok(None) => missing(Why::Unreachable("not read yet".to_owned())),
            Err(error) => missing(Why::unreadable(error)),
        }
    }))
}

fn gather(parts: impl IntoIterator<Item = (Vec<Event>, Option<Trouble>)>) -> Agenda {
    let mut agenda = Agenda::default();
    for (events, trouble) in parts {
        agenda.events.extend(events);
        agenda.troubles.extend(trouble);
    }
    agenda.events.sort_by_cached_key(|event| (event.start, !event.all_day, event.end, event.title.clone()));
    agenda
}
