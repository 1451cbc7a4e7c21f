//! Each kind of calendar against its far side: outside files, a real CalDAV server and a fake Google.

mod caldav;
mod feeds;
mod google;

use biseo::calendar::{Agenda, Calendars, Draft};
use biseo::clock::Clock;
use biseo::config::{Config, Home};
use biseo::store::Store;
use biseo::when::Span;
use chrono::{DateTime, TimeDelta};
use chrono_tz::Asia::Seoul;

use crate::support::patience;
use crate::support::scene::Setup;

struct Desk {
    calendars: Calendars,
    home: Home,
    clock: Clock,
    store: Store,
    _folder: tempfile::TempDir,
}

impl Desk {
    fn with(calendars: &str) -> Self {
        Self::in_zone("Asia/Seoul", calendars)
    }

    fn in_zone(zone: &str, calendars: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        std::fs::write(home.config(), format!("timezone = '{zone}'\n{calendars}")).unwrap();
        let (config, store) = (Config::load(&home.config()).unwrap(), Store::open(&home.database()).unwrap());
        let clock = Setup::default().clock();
        let calendars = Calendars::new(&home, &config, clock.clone(), Some(store.clone()));
        Self { calendars, home, clock, store, _folder: folder }
    }

    async fn agenda(&self, from: &str, to: &str) -> Agenda {
        self.calendars.agenda(from.parse().unwrap(), to.parse().unwrap(), patience()).await
    }

    /// Monday 12 April to Sunday.
    async fn week(&self) -> Agenda {
        self.agenda("2027-04-12", "2027-04-19").await
    }

    async fn listed(&self) -> Vec<String> {
        let Agenda { events, troubles } = self.week().await;
        assert_eq!(troubles, []);
        let lines = events.iter().map(|event| {
            let [start, end] = [event.start, event.end].map(|at| at.with_timezone(&Seoul).format("%d %R"));
            format!("{start} to {end} {} {}", event.title, event.others.join(", ")).trim_end().to_owned()
        });
        lines.collect()
    }
}

/// An hour from `13 15:00`, in April in Seoul.
fn hour(start: &str) -> Span {
    let start = DateTime::parse_from_str(&format!("2027-04-{start}+0900"), "%F %R%z").unwrap().to_utc();
    Span { start, end: start + TimeDelta::hours(1), all_day: false }
}

fn draft(title: &str, span: Span) -> Draft {
    Draft { key: title.to_owned(), title: title.to_owned(), span, location: None }
}
