use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use biseo::calendar::login::Client;
use biseo::calendar::{self, Change, Why};
use biseo::when::Span;
use chrono::TimeDelta;
use serde_json::json;

use super::{Desk, Seoul, draft, hour};
use crate::support::binary::{Installed, Ran};
use crate::support::google::FakeGoogle;

async fn logged_in() -> (FakeGoogle, Desk) {
    let google = FakeGoogle::start().await;
    let desk = Desk::with(&google.config("Work"));
    google.log_in(desk.home.root());
    google.add("Review", "13 14:00-15:00", FakeGoogle::with("Orla"));
    (google, desk)
}

#[tokio::test]
async fn every_page_is_read_and_what_the_owner_does_not_attend_is_left_out() {
    let (google, desk) = logged_in().await;
    google.add(
        "Declined",
        "13 09:00-10:00",
        json!({ "attendees": [{ "self": true, "responseStatus": "declined" }] }),
    );
    google.add("Office", "13 09:00-18:00", json!({ "eventType": "workingLocation" }));
    let day = |date| json!({ "date": date, "dateTime": null });
    google.add("Fair", "14 00:00-00:00", json!({ "start": day("2027-04-14"), "end": day("2027-04-16") }));
    google.add(
        "Focus",
        "12 10:00-11:00",
        json!({ "attendees": [{ "email": "room@example.com", "resource": true }] }),
    );
    google.add("Next week", "19 00:00-01:00", json!({}));
    let week =
        ["12 10:00 to 12 11:00 Focus", "13 14:00 to 13 15:00 Review Orla", "14 00:00 to 16 00:00 Fair"];
    assert_eq!(desk.listed().await, week);
}

#[tokio::test]
async fn tokens_are_renewed_and_a_new_login_ends_a_lapse_without_a_restart() {
    let (google, desk) = logged_in().await;
    desk.listed().await;
    google.account().failures.extend([429, 403]);
    desk.listed().await;
    assert_eq!(google.account().refreshes, 1);
    google.account().access_token.clear();
    desk.listed().await;
    desk.clock.set(desk.clock.now() + TimeDelta::hours(1));
    desk.listed().await;
    assert_eq!(google.account().refreshes, 3);

    google.account().refresh_token.clear();
    google.account().access_token.clear();
    assert_eq!(desk.week().await.troubles[0].why, Why::AccessLapsed);
    std::fs::remove_file(desk.home.root().join("google-login.json")).unwrap();
    assert_eq!(desk.week().await.troubles[0].why, Why::NotLoggedIn);
    google.log_in(desk.home.root());
    assert_eq!(desk.listed().await.len(), 1);
}

#[tokio::test]
async fn last_nights_copy_stands_in_for_the_days_that_it_covers() {
    let (google, desk) = logged_in().await;
    let (evening, [from, to]) =
        (desk.clock.now(), ["2027-04-13", "2027-04-14"].map(|day| day.parse().unwrap()));
    google.add("Dropped since", "13 16:00-17:00", json!({}));
    desk.week().await;
    google.account().events.pop();
    assert_eq!(desk.agenda("2027-04-12", "2027-04-13").await.events, []);
    desk.clock.set(evening + TimeDelta::hours(9));

    google.account().failures.extend([404, 404]);
    let morning = desk.agenda("2027-04-13", "2027-04-14").await;
    assert_eq!((morning.events.len(), morning.troubles[0].cached_at), (1, Some(evening)));
    assert_eq!(desk.agenda("2027-06-01", "2027-06-02").await.troubles[0].cached_at, None);

    let calendars = desk.calendars.clone();
    let offline = desk.store.with(move |db| Ok(calendar::cached(db, &calendars, from, to))).await.unwrap();
    assert_eq!((offline.events, offline.troubles), (morning.events, Vec::new()));

    google.account().hangs = true;
    assert_eq!(desk.calendars.agenda(from, to, Duration::from_millis(50)).await.troubles.len(), 1);
}

#[tokio::test]
async fn every_change_is_harmless_to_repeat() {
    let (google, desk) = logged_in().await;
    let dentist = draft("Dentist", hour("14 16:00"));
    let event = desk.calendars.create("Work", &dentist).await.unwrap();
    assert_eq!(desk.calendars.create("Work", &dentist).await.unwrap(), event);
    let (found, backup) = desk.calendars.look_up(&event).await.unwrap().unwrap();
    assert_eq!(found, event);
    let thursday = Span::days("2027-04-15".parse().unwrap(), "2027-04-16".parse().unwrap(), Seoul);
    for (change, after) in [
        (Change::Move(thursday), Some("15 00:00 to 16 00:00 Dentist")),
        (Change::Move(hour("16 09:00")), Some("16 09:00 to 16 10:00 Dentist")),
        (Change::Cancel, None),
        (Change::Restore(backup), Some("16 09:00 to 16 10:00 Dentist")),
    ] {
        desk.calendars.change(&event, &change).await.unwrap();
        desk.calendars.change(&event, &change).await.unwrap();
        assert_eq!(desk.listed().await.get(1).map(String::as_str), after);
    }
    assert_eq!(google.account().events.len(), 2);
}

#[tokio::test]
async fn new_events_follow_the_owners_rules() {
    let google = FakeGoogle::start().await;
    let desk = Desk::with(&format!(
        "[[calendars]]\nname = 'Feed'\nics = 'a.ics'\ndefault = true\n{}keywords = ['회의', 'Review']\nhours = '09:00-18:00'\n{}keywords = ['가족 회의', 'run']",
        google.config("Work"),
        google.config("Personal"),
    ));
    for (title, start, calendar) in [
        ("bank", "13 10:00", "Work"),
        ("bank", "13 18:00", "Personal"),
        ("bank", "17 10:00", "Personal"),
        ("design review", "17 10:00", "Work"),
        ("주간회의", "13 20:00", "Work"),
        ("가족 회의", "13 10:00", "Personal"),
        ("Running", "13 10:00", "Personal"),
        ("brunch", "13 10:00", "Work"),
    ] {
        assert_eq!(desk.calendars.choose(title, hour(start)).unwrap().name, calendar, "{title} at {start}");
    }
}

#[tokio::test]
async fn a_client_file_is_read_however_it_is_saved_or_its_fault_is_named() {
    let (client, folder) = (FakeGoogle::start().await.client(), tempfile::tempdir().unwrap());
    let (file, clean) = (folder.path().join("client.json"), format!("{:#}", json!({ "installed": client })));
    assert!(Client::read(&file).err().unwrap().to_string().starts_with("there is no file"));
    let read = |bytes: Vec<u8>| {
        std::fs::write(&file, bytes).unwrap();
        Client::read(&file).map(|client| json!(client)).map_err(|error| error.to_string())
    };
    let from_notepad = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert_eq!(read(from_notepad.into()).unwrap(), read(clean.clone().into()).unwrap());
    for (bytes, cause) in [
        ((clean.clone() + &" ".repeat(1 << 20)).into(), "larger than 1 MiB"),
        ([b"\xff\xfe", clean.as_bytes()].concat(), "isn't UTF-8"),
        (format!("\n// mine\n{clean}").into(), "line 2: it isn't JSON"),
        (clean.replace("installed", "web").into(), "Desktop app"),
    ] {
        let said = read(bytes).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
}

/// Runs the login. `browse` gets where Google sends the browser, and returns what the owner pastes.
async fn log_in(biseo: &Installed, more: &[&str], browse: impl AsyncFn(String) -> String) -> Ran {
    let mut command = biseo.command(&[&["calendar", "login", "--no-browser"], more].concat());
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let page = said.find(|line| line.starts_with("http")).unwrap();
    let browser = crate::support::http().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let back = browser.get(page).send().await.unwrap().headers()["location"].to_str().unwrap().to_owned();
    child.stdin.take().unwrap().write_all(browse(back).await.as_bytes()).unwrap();
    let output = tokio::task::spawn_blocking(|| child.wait_with_output()).await.unwrap().unwrap();
    Ran {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: said.collect(),
    }
}

#[tokio::test]
async fn a_login_ends_in_the_browser_or_by_pasting_its_last_address() {
    let google = FakeGoogle::start().await;
    let biseo = Installed::with_config(&google.config("Work"));
    assert!(biseo.run(&["agenda"]).await.stderr.contains("biseo calendar login"));
    assert!(biseo.run(&["calendar", "login", "--no-browser"]).await.stderr.contains("--client FILE"));
    std::fs::write(biseo.0.path().join("client.json"), json!({ "installed": google.client() }).to_string())
        .unwrap();

    let refused =
        log_in(&biseo, &["--client", "client.json"], async |back| back.replace("code=", "error=")).await;
    assert!(refused.code == Some(1) && !biseo.file("google-login.json").exists(), "{refused:?}");

    let visit = async |back: String| {
        for address in [back.replace("state=", "state=other").replace("4%2F", "other"), back] {
            crate::support::http()
                .build()
                .unwrap()
                .get(address)
                .send()
                .await
                .unwrap()
                .error_for_status()
                .unwrap();
        }
        String::new()
    };
    assert_eq!(log_in(&biseo, &["--client", "client.json"], visit).await.code, Some(0));
    assert_eq!(biseo.file("google-login.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(biseo.run(&["agenda"]).await.code, Some(0));

    let pasted = log_in(&biseo, &[], async |back| format!("4/code\n {back} \n")).await;
    assert!(pasted.code == Some(0) && pasted.stderr.contains("isn't from this login"), "{pasted:?}");
    assert!(!format!("{pasted:?}").contains(&google.account().refresh_token));
    assert_eq!(biseo.run(&["agenda"]).await.code, Some(0));
}
