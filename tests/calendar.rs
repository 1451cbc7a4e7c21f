//! Each kind of calendar against its far side: outside files, a real CalDAV server and a fake Google.

mod feeds;

use biseo::calendar::{Agenda, Calendars};
use biseo::clock::Clock;
use biseo::config::{Config, Home};
use biseo::store::Store;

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
}
