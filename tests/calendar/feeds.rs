use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use biseo::calendar::Why;
use biseo::config::Config;
use serde_json::{Value, json};

use super::Desk;
use crate::support::binary::Installed;
use crate::support::outside_data;
use crate::support::scene::NOWHERE;

const FEED: &str = "BEGIN:VCALENDAR
BEGIN:VEVENT\nUID:a\nSUMMARY:Match\nDTSTART:20270413T090000Z\nDURATION:PT2H\nEND:VEVENT
BEGIN:VEVENT\nUID:b\nSUMMARY:Fair\nDTSTART;VALUE=DATE:20270414\nEND:VEVENT
END:VCALENDAR";

#[tokio::test]
async fn a_feed_that_fails_is_named_and_its_address_is_not() {
    let routes = Router::new()
        .route("/moved/s3cret", get(async || Redirect::permanent("/good/s3cret")))
        .route("/good/s3cret", get(async || FEED))
        .route("/loop/s3cret", get(async || Redirect::temporary("/loop/s3cret")))
        .route("/page/s3cret", get(async || "<html>Sign in</html>"))
        .route("/cut/s3cret", get(async || &FEED[..120]))
        .route("/huge/s3cret", get(async || vec![b' '; 21 << 20]))
        .route("/busy/s3cret", get(async || StatusCode::SERVICE_UNAVAILABLE));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    let served = ["moved", "loop", "page", "cut", "huge", "busy", "gone"]
        .map(|name| (name, format!("{server}/{name}/s3cret")));
    let all = served.into_iter().chain([("down", format!("{NOWHERE}/s3cret")), ("file", "none.ics".into())]);
    let desk = Desk::with(
        &all.map(|(name, ics)| format!("[[calendars]]\nname = '{name}'\nics = '{ics}'\n"))
            .collect::<String>(),
    );

    let agenda = desk.week().await;
    assert_eq!(agenda.events.iter().map(|event| &*event.title).collect::<Vec<_>>(), ["Match", "Fair"]);
    let troubles = agenda.troubles.iter().map(|trouble| format!("{}: {:?}\n", trouble.calendar, trouble.why));
    insta::assert_snapshot!(troubles.collect::<String>(), @r#"
    loop: Unreadable("too many redirects")
    page: Unreadable("not a whole iCalendar file in UTF-8")
    cut: Unreadable("not a whole iCalendar file in UTF-8")
    huge: Unreadable("larger than 20 MB")
    busy: Unreachable("HTTP 503 Service Unavailable")
    gone: Unreadable("HTTP 404 Not Found")
    down: Unreachable("can't connect")
    file: Unreachable("can't read the file: No such file or directory (os error 2)")
    "#);
    assert!(!format!("{:?}", Config::load(&desk.home.config()).unwrap().calendars).contains("s3cret"));
    std::assert_matches!(desk.calendars.look_up(&agenda.events[0]).await, Err(Why::Unreadable(_)));
}

#[tokio::test]
async fn the_command_prints_json_and_fails_when_a_calendar_does() {
    let config = "timezone = 'Asia/Seoul'\nlanguage = 'en'\n[[calendars]]\nname = 'Club'\nics = 'club.ics'\n";
    let biseo = Installed::with_config(config);
    let week = ["agenda", "--from", "2027-04-12", "--to", "2027-04-19"];
    let missing = biseo.run(&[&week[..], &["--json"]].concat()).await;
    assert_eq!((missing.code, &*missing.stdout), (Some(1), "[]"));
    assert!(missing.stderr.contains("couldn't read the Club calendar"), "{missing:?}");

    std::fs::write(biseo.file("club.ics"), FEED).unwrap();
    assert_eq!(biseo.run(&week).await.code, Some(0));
    let events = json!([
        { "title": "Match", "start": "2027-04-13T18:00:00+09:00", "end": "2027-04-13T20:00:00+09:00", "all_day": false, "calendar": "Club" },
        { "title": "Fair", "start": "2027-04-14", "end": "2027-04-15", "all_day": true, "calendar": "Club" },
    ]);
    assert_eq!(biseo.json(&week).await, events);
    assert_eq!(biseo.json(&["agenda", "--from", "2027-04-15"]).await, json!([]));
}

#[test]
fn a_calendar_that_is_set_up_wrong_is_a_mistake() {
    let entries = [
        "name = 'A'",
        "ics = 'a.ics'",
        "name = 'A'\nics = 'ftp://host/s3cret'",
        "name = 'A'\ngoogle = 'primary'\nhours = '9 to 5'",
        "name = 'A'\ngoogle = 'primary'\naccount = '../b'",
        "name = 'A'\ncaldav = 'host'\npasword = 's3cret'",
        "name = 'A'\nics = 'a.ics'\n[[calendars]]\nname = 'a'\nics = 'b.ics'",
    ];
    let said = entries.map(|entry| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("[[calendars]]\n{entry}")).unwrap();
        Config::load(file.path()).unwrap_err().to_string().replace(file.path().to_str().unwrap(), "config")
    });
    insta::assert_snapshot!(said.join("\n"), @r#"
    config, line 1, `calendars`: a calendar needs exactly one of `google`, `caldav` and `ics`
    config, line 1, `calendars`: a calendar needs a `name`, such as "Work"
    config, line 1, `calendars`: a calendar's address starts with https://, http:// or webcal://
    config, line 1, `calendars`: `hours` is a range within one day, such as "09:00-18:00"
    config, line 1, `calendars`: `account` is a short name of letters and digits, such as "work"
    config, line 4, `calendars`: there is no such key. Did you mean `password`?
    config, line 1, `calendars`: two calendars are called "a". Rename one
    "#);
}

#[tokio::test]
async fn outside_calendars_expand_as_another_implementation_has_them() {
    let Some(folder) = outside_data("ics") else { return };
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let (mut differences, mut compared) = (Vec::new(), 0);
    for (file, wanted) in expected.as_object().unwrap() {
        // In UTC, a floating time reads the same as it is written.
        let desk =
            Desk::in_zone("UTC", &format!("[[calendars]]\nname = 'Feed'\nics = {:?}", folder.join(file)));
        let day = |name: &str| &wanted[name].as_str().unwrap()[..10];
        let agenda = desk.agenda(day("from"), day("to")).await;
        assert_eq!(agenda.troubles, [], "{file}");
        let found = agenda.events.iter().map(|event| {
            let format = if event.all_day { "%F" } else { "%FT%T" };
            format!("{} {} {}", event.start.format(format), event.end.format(format), event.title)
        });
        let listed =
            wanted["occurrences"].as_array().unwrap().iter().filter(|one| one["status"] != "CANCELLED");
        let listed = listed.map(|one| {
            let [start, end, title] = ["start", "end", "summary"].map(|name| one[name].as_str().unwrap());
            format!("{} {} {}", start.trim_end_matches('Z'), end.trim_end_matches('Z'), title.trim())
        });
        let (mut found, mut listed): (Vec<_>, Vec<_>) = (found.collect(), listed.collect());
        found.sort();
        listed.sort();
        // This series at noon runs UNTIL a bare date. That day counts here; the other stops at its midnight.
        if file.ends_with("range_parameter.ics") {
            assert!(found.pop().unwrap().starts_with("2025-09-21"));
        }
        if found != listed {
            let first = found.iter().zip(&listed).find(|(ours, theirs)| ours != theirs);
            differences.push(format!("{file}: {} against {}, first {first:?}", found.len(), listed.len()));
        }
        compared += 1;
    }
    assert!(differences.is_empty() && compared > 0, "{}", differences.join("\n"));
}
