use std::sync::mpsc;

use axum::Router;
use axum::http::HeaderMap;
use axum::response::Redirect;
use axum::routing::any;
use biseo::calendar::{Change, Event, Why};

use super::{Desk, draft, hour};
use crate::support::radicale::{PASSWORD, Radicale, USER};

impl Desk {
    /// Makes a change twice, as after a crash, and returns the change that would restore the event.
    async fn twice(&self, event: &Event, change: Change) -> Option<Change> {
        let before = self.calendars.look_up(event).await.unwrap();
        self.calendars.change(event, &change).await.unwrap();
        self.calendars.change(event, &change).await.unwrap();
        before.map(|(_, backup)| Change::Restore(backup))
    }
}

#[tokio::test]
async fn a_calendar_is_found_from_its_server_or_its_own_address() {
    let Some(server) = Radicale::start(&["Home", "Club"]).await else { return };
    server.put("Club", "match", "SUMMARY:Match\nDTSTART:20270413T090000Z\nDTEND:20270413T100000Z").await;
    let direct = server.config("Other").replace(&server.url, &format!("{}/{USER}/Club", server.url));
    for config in [server.config("club"), server.config("Other") + "collection = 'Club'", direct] {
        assert_eq!(Desk::with(&config).listed().await, ["13 18:00 to 13 19:00 Match"]);
    }
    let why = async |config: String| Desk::with(&config).week().await.troubles.remove(0).why;
    assert_eq!(
        why(server.config("Other")).await,
        Why::Unreadable("set `collection` to one of: Club, Home".into())
    );
    assert_eq!(why(server.config("Club").replace(PASSWORD, "wrong")).await, Why::AccessLapsed);
}

#[tokio::test]
async fn a_redirect_to_another_site_is_followed_only_without_a_password() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, (seeing, seen)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    let elsewhere = async move |headers: HeaderMap| {
        seeing.send(headers.contains_key("authorization")).unwrap();
        "BEGIN:VCALENDAR\nEND:VCALENDAR"
    };
    let routes = Router::new()
        .route("/elsewhere", any(elsewhere))
        .fallback(async move || Redirect::temporary(&format!("http://localhost:{port}/elsewhere")));
    tokio::spawn(axum::serve(listener, routes).into_future());
    let desk = Desk::with(&format!(
        "[[calendars]]\nname = 'Feed'\nics = 'http://127.0.0.1:{port}'\n\
         [[calendars]]\nname = 'Home'\ncaldav = 'http://127.0.0.1:{port}'\nusername = '{USER}'\npassword = '{PASSWORD}'"
    ));
    let [trouble] = desk.week().await.troubles.try_into().unwrap();
    assert!(trouble.calendar == "Home" && trouble.why.to_string().contains("another site"), "{trouble:?}");
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), [false]);
}

#[tokio::test]
async fn an_event_is_made_once_moved_cancelled_and_restored() {
    let Some(server) = Radicale::start(&["Only"]).await else { return };
    let (desk, new) = (Desk::with(&server.config("Personal")), draft("치과, 검진; 2층", hour("14 16:00")));
    let event = desk.calendars.create("Personal", &new).await.unwrap();
    desk.calendars.create("Personal", &new).await.unwrap();
    assert_eq!(desk.week().await.events, std::slice::from_ref(&event));
    desk.twice(&event, Change::Move(hour("15 10:00"))).await;
    let restore = desk.twice(&event, Change::Cancel).await.unwrap();
    assert!(desk.listed().await.is_empty());
    desk.twice(&event, restore).await;
    assert_eq!(desk.week().await.events, [event.moved(hour("15 10:00"))]);
}

#[tokio::test]
async fn one_occurrence_changes_and_the_rest_of_its_series_does_not() {
    let Some(server) = Radicale::start(&["Work"]).await else { return };
    let series = format!(
        "SUMMARY:Stand-up\nDTSTART;TZID=Europe/Berlin:20270412T090000\nDURATION:PT15M\nRRULE:FREQ=DAILY;COUNT=3\n\
         ORGANIZER:mailto:{USER}\nATTENDEE;CN=Orla:mailto:o@example.com\nX-COLOUR:teal"
    );
    server.put("Work", "daily", &series).await;
    server.put("Work", "bins", "SUMMARY:Bins\nDTSTART;VALUE=DATE:20270409\nRRULE:FREQ=WEEKLY").await;
    let desk = Desk::with(&server.config("Work"));
    let [monday, tuesday, _, bins] = desk.week().await.events.try_into().unwrap();

    desk.twice(&tuesday, Change::Move(hour("15 11:00"))).await;
    let moved = desk.week().await.events.remove(2);
    assert_eq!((&moved.id, moved.span()), (&tuesday.id, hour("15 11:00")));
    let restore = desk.twice(&tuesday, Change::Cancel).await.unwrap();
    desk.twice(&monday, Change::Cancel).await;
    desk.twice(&bins, Change::Cancel).await;
    assert_eq!(desk.listed().await, ["14 16:00 to 14 16:15 Stand-up Orla"]);
    assert_eq!(desk.agenda("2027-04-19", "2027-04-26").await.events.len(), 1);

    desk.twice(&tuesday, restore).await;
    assert_eq!(
        desk.listed().await,
        ["14 16:00 to 14 16:15 Stand-up Orla", "15 11:00 to 15 12:00 Stand-up Orla"]
    );
    let stored = server.send("GET", "Work/daily.ics", String::new()).await;
    assert!(stored.contains("RECURRENCE-ID;TZID=Europe/Berlin:20270413T090000"), "{stored}");
    assert_eq!(stored.matches("X-COLOUR:teal").count(), 2);
}
