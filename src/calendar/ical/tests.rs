use std::time::{Duration, Instant};

use chrono::NaiveDate;
use chrono_tz::Asia::Seoul;
use proptest::prelude::*;

use super::text::Property;
use super::{Component, Reader};
use crate::calendar::Why;
use crate::when::Span;

/// Entries are set apart by `|`, and their lines by `&`.
fn spring(head: &str, entries: &str) -> Result<Vec<String>, Why> {
    let entries: String =
        entries.split('|').map(|entry| format!("BEGIN:VEVENT&{entry}&END:VEVENT&")).collect();
    let file = format!("BEGIN:VCALENDAR&{head}&{entries}END:VCALENDAR").replace('&', "\r\n");
    let [from, to] = [3, 5].map(|month| NaiveDate::from_ymd_opt(2027, month, 1).unwrap());
    let reader = Reader { zone: Seoul, email: Some("me@example.com".into()) };
    let events = reader.events(&Component::parse(file.as_bytes())?, Span::days(from, to, Seoul))?;
    let mut lines: Vec<_> =
        events.iter().map(|it| format!("{}{}", it.start.format("%m-%d %R"), it.others.concat())).collect();
    lines.sort();
    Ok(lines)
}

#[test]
fn a_series_keeps_its_hour_across_daylight_saving_however_its_zone_is_named() {
    let defined = "BEGIN:VTIMEZONE&TZID:Ours&BEGIN:STANDARD&DTSTART:16010101T020000&TZOFFSETFROM:-0400&TZOFFSETTO:-0500\
        &RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11&END:STANDARD&BEGIN:DAYLIGHT&DTSTART:16010101T020000&TZOFFSETFROM:-0500\
        &TZOFFSETTO:-0400&RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3&END:DAYLIGHT&END:VTIMEZONE";
    for (head, zone) in [
        ("", ";TZID=America/New_York"),
        ("", ";TZID=/some.program/1/America/New_York"),
        ("", ";TZID=\"Eastern Standard Time\""),
        (defined, ";TZID=Ours"),
        ("X-WR-TIMEZONE:America/New_York", ""),
    ] {
        // The second is in the hour that is skipped.
        let found = spring(head, &format!("DTSTART{zone}:20270313T023000&RRULE:FREQ=DAILY;UNTIL=20270315"));
        assert_eq!(found.unwrap(), ["03-13 07:30", "03-14 07:30", "03-15 06:30"], "{zone}");
    }
}

#[test]
fn occurrences_are_moved_added_and_taken_out() {
    let found = spring(
        "",
        "UID:a&DTSTART:20270201T010000Z&RRULE:FREQ=MONTHLY&EXDATE;VALUE=DATE:20270301&RDATE;VALUE=PERIOD:20270310T050000Z/PT1H\
         |UID:a&RECURRENCE-ID:20270601T010000Z&DTSTART:20270420T020000Z&SEQUENCE:2\
         |UID:a&RECURRENCE-ID:20270601T010000Z&DTSTART:20270419T020000Z&SEQUENCE:1\
         |UID:a&RECURRENCE-ID:20270401T010000Z&DTSTART:20270401T010000Z&STATUS:CANCELLED",
    );
    assert_eq!(found.unwrap(), ["03-10 05:00", "04-20 02:00"]);
}

#[test]
fn a_numbered_weekday_beside_a_plain_one_adds_to_it() {
    for rule in ["MONTHLY", "YEARLY;BYMONTH=4"] {
        let found = spring("", &format!("DTSTART:20270402T010000Z&RRULE:FREQ={rule};BYDAY=1MO,FR")).unwrap();
        let days: Vec<_> = found.iter().map(|start| &start[..5]).collect();
        assert_eq!(days, ["04-02", "04-05", "04-09", "04-16", "04-23", "04-30"], "{rule}");
    }
}

#[test]
fn the_owner_is_not_among_the_others_and_what_they_declined_is_left_out() {
    let found = spring(
        "",
        "DTSTART:20270302T010000Z&ORGANIZER;CN=\"Orla; PM\":mailto:o@example.com&ATTENDEE:mailto:ME@example.com\
         &BEGIN:VALARM&ATTENDEE:mailto:alarm@example.com&END:VALARM\
         |DTSTART:20270303T010000Z&ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.com",
    );
    assert_eq!(found.unwrap(), ["03-02 01:00Orla; PM"]);
}

#[test]
fn an_edit_that_goes_on_is_told_from_one_that_stands_alone() {
    let file = "BEGIN:VCALENDAR&BEGIN:VEVENT&DTSTART:20270301T010000Z&RRULE:FREQ=DAILY&END:VEVENT\
        &BEGIN:VEVENT&RECURRENCE-ID:20270302T010000Z&DTSTART:20270302T020000Z&END:VEVENT\
        &BEGIN:VEVENT&RECURRENCE-ID;RANGE=THISANDFUTURE:20270303T010000Z&DTSTART:20270303T020000Z&END:VEVENT&END:VCALENDAR";
    let calendar = Component::parse(file.replace('&', "\n").as_bytes()).unwrap();
    let carries = [2, 3, 4].map(|day| {
        let now = format!("2027-03-0{day}T01:00:00Z").parse().unwrap();
        super::edit::Editor { calendar: calendar.clone(), slot: Some(now), zone: Seoul, now }
            .carries_later_ones()
    });
    assert_eq!(carries, [false, true, false]);
}

#[test]
fn a_series_without_bounds_is_refused() {
    assert!(spring("", "DTSTART:20270301T000000Z&RRULE:FREQ=MINUTELY").is_err());
}

#[test]
fn a_file_whose_time_is_up_is_refused_and_not_shown_in_part() {
    let file =
        "BEGIN:VCALENDAR&BEGIN:VEVENT&DTSTART:20270301T010000Z&RRULE:FREQ=DAILY&END:VEVENT&END:VCALENDAR";
    let calendar = Component::parse(file.replace('&', "\n").as_bytes()).unwrap();
    let [from, to] = [1, 8].map(|day| NaiveDate::from_ymd_opt(2027, 3, day).unwrap());
    let (reader, week) = (Reader { zone: Seoul, email: None }, Span::days(from, to, Seoul));
    let count = |left| reader.events_until(&calendar, week, Instant::now() + left).map(|events| events.len());
    assert_eq!(count(Duration::from_secs(86_400)), Ok(7));
    assert_eq!(count(Duration::ZERO), Err(Why::unreadable("too many repeating events")));
}

#[test]
fn text_survives_being_written_and_folded() {
    let title = "회의; 준비, \\ 그리고\nEND:VCALENDAR ".repeat(9) + "끝";
    let properties = vec![Property::of_text("SUMMARY", &title)];
    let written = Component { name: "VCALENDAR".into(), properties, children: Vec::new() }.to_string();
    assert!(written.lines().all(|line| line.len() <= 75));
    assert_eq!(Component::parse(written.as_bytes()).unwrap().text("SUMMARY"), Some(title));
    let cut_inside = b"BEGIN:VCALENDAR\nSUMMARY:\xed\x9a\r\n \x8c\nEND:VCALENDAR";
    assert_eq!(Component::parse(cut_inside).unwrap().text("SUMMARY").unwrap(), "회");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn odd_values_never_panic(entries in "(UID:a&DTSTART:(0001|2027|9999)0301(T235959Z?)?(&(DTEND|RDATE|EXDATE|RECURRENCE-ID;RANGE=X):(2027|9999)[01][123][0-3]1(/P9{1,12}W)?|&DURATION:-?P9{0,11}[DW한]|&RRULE:FREQ=YEARLY;(INTERVAL|COUNT|UNTIL|BYDAY)=-?[0-9]{0,9}){0,3}\\|){1,3}") {
        let _ = spring("", &entries);
    }
}
