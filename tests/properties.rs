//! Cron, times in sentences and the states of an event, each held against a plain model on seeded cases.

use biseo::chat::{Address, Body, Call, Caller, EventId, Heard, Outcome, Platform, Reply, Sequel, Who};
use biseo::hooks::stop_enforcer::settle;
use biseo::schedule::Cron;
use biseo::store::inbox::{self, Ending, NewEvent};
use biseo::store::{self, Store};
use biseo::when::{self, Due};
use chrono::{DateTime, Datelike, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::Tz;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rand::prelude::{IndexedRandom, RngExt, SeedableRng, StdRng};
use rusqlite::Connection;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Within two days before a change of the clocks, by an hour, by half of one or at midnight, or the end of a month.
fn moments() -> impl Strategy<Value = DateTime<Tz>> {
    let eves = select(vec![
        (Tz::America__New_York, 2027, 3, 14),
        (Tz::America__New_York, 2027, 11, 7),
        (Tz::Australia__Lord_Howe, 2027, 4, 4),
        (Tz::Australia__Lord_Howe, 2027, 10, 3),
        (Tz::America__Santiago, 2027, 4, 4),
        (Tz::America__Santiago, 2027, 9, 5),
        (Tz::Asia__Seoul, 2028, 2, 29),
        (Tz::Asia__Seoul, 2027, 12, 31),
    ]);
    (eves, 0..48 * 60_i64).prop_map(|((zone, year, month, day), minutes)| {
        zone.with_ymd_and_hms(year, month, day, 6, 0, 0).unwrap() - TimeDelta::minutes(minutes)
    })
}

/// A cron field, and the values that it stands for.
fn field(least: u32, most: u32) -> impl Strategy<Value = (String, Vec<u32>)> {
    (0..7, least..=most, least..=most, 1..=7_usize).prop_map(move |(form, one, other, step)| {
        let (low, high) = (one.min(other), one.max(other));
        match form {
            0 => (format!("{low},{high}"), vec![low, high]),
            1 => (format!("{low}-{high}"), (low..=high).collect()),
            2 => (format!("{low}-{high}/{step}"), (low..=high).step_by(step).collect()),
            3 => (format!("*/{step}"), (least..=most).step_by(step).collect()),
            4 => (format!("{least}-{high},{most}"), (least..=high).chain([most]).collect()),
            _ => ("*".to_owned(), (least..=most).collect()),
        }
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn cron_runs_when_a_watcher_of_the_wall_clock_would(
        from in moments(),
        fields in (field(0, 59), field(0, 23), field(1, 31), field(1, 12), field(0, 7)),
    ) {
        let (minute, hour, day, month, weekday) = fields;
        let fits = |wall: NaiveDateTime| {
            let on_weekday = weekday.1.iter().any(|it| it % 7 == wall.weekday().num_days_from_sunday());
            let on_day = day.1.contains(&wall.day());
            let both = day.0.starts_with('*') || weekday.0.starts_with('*');
            minute.1.contains(&wall.minute()) && hour.1.contains(&wall.hour()) && month.1.contains(&wall.month())
                && if both { on_day && on_weekday } else { on_day || on_weekday }
        };
        let (tick, end) = (TimeDelta::minutes(1), from + TimeDelta::hours(50));
        let (mut latest, mut wanted) = ((from - tick * 90).naive_local(), Vec::new());
        for at in (-90..).map(|minutes| from + tick * minutes).take_while(|at| *at <= end) {
            let wall = at.naive_local();
            let mut passed = (1..).map(|minutes| latest + tick * minutes).take_while(|time| *time <= wall);
            if at > from && (passed.any(fits) || (hour.0 == "*" && fits(wall))) {
                wanted.push(at.to_utc());
            }
            latest = latest.max(wall);
        }
        let cron = format!("{} {} {} {} {}", minute.0, hour.0, day.0, month.0, weekday.0).parse::<Cron>();
        let mut runs = cron.iter().flat_map(|cron| cron.runs_after(from.to_utc(), from.timezone()));
        // Of a frequent job's many runs, only those beside a change of the clocks are followed.
        let near_change = |at: &DateTime<Utc>| (at.with_timezone(&from.timezone()).hour() + 1) % 24 < 5;
        prop_assert_eq!(runs.next().filter(|at| *at <= end), wanted.first().copied());
        for pair in wanted.windows(2).filter(|pair| wanted.len() < 100 || (near_change(&pair[0]) && pair[0].minute() % 30 > 25)) {
            prop_assert_eq!(cron.as_ref().unwrap().next_after(pair[0], from.timezone()), Some(pair[1]));
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_date_and_time_read_back_however_they_are_spelled(now in moments(), days in 2..300_i64, hour in 0..24_u32, minute in 0..60_u32) {
        let wall = (now.date_naive() + TimeDelta::days(days)).and_time(NaiveTime::from_hms_opt(hour, minute, 0).unwrap());
        let half = if hour < 12 { "오전" } else { "오후" };
        for (form, rest) in [
            ("%Y-%m-%d %H:%M call Orla", "call Orla"),
            ("call Orla on %B %-d at %-I:%M%P", "call Orla"),
            ("call Orla at %-I:%M %p on %-d %b %Y", "call Orla"),
            (&format!("%-m월 %-d일 {half} %-I시 %-M분에 보고서 제출"), "보고서 제출"),
        ] {
            let text = wall.format(form).to_string();
            let read = when::read(&text, now).map(|reading| (reading.due, reading.rest));
            prop_assert_eq!(read, Some((Due::At(when::instant(wall, now.timezone())), rest.to_owned())), "{}", text);
        }
    }

    #[test]
    fn a_wait_is_counted_in_real_time_across_a_change_of_the_clocks(now in moments(), hours in 1..48_i64, minutes in 1..60_i64) {
        let due = Due::At((now + TimeDelta::minutes(hours * 60 + minutes)).to_utc());
        for text in [format!("in {hours} hours {minutes} minutes"), format!("{hours}시간 {minutes}분 뒤에"), format!("in {} minutes", hours * 60 + minutes)] {
            prop_assert_eq!(when::read(&text, now).map(|reading| reading.due), Some(due), "{}", text);
        }
    }
}

/// What the inbox should hold of an event.
#[derive(Debug, Default, Clone, Copy)]
struct Expected {
    id: Option<EventId>,
    attempts: u32,
    waiting: bool,
    /// Whether it went well, and whether it had a reply.
    ended: Option<(bool, bool)>,
}

/// One thing that the pipeline, a platform or a crash may do to an event.
fn step(db: &Connection, key: String, model: &mut Expected, random: &mut StdRng) -> anyhow::Result<()> {
    let (now, caller) = (DateTime::UNIX_EPOCH, Caller::new(Who::Shell, Address::local(Platform::Cli)));
    let call = Call { action: "tasks".into(), args: serde_json::json!({}) };
    let copy = NewEvent { key, caller, sent_at: now, body: Body::Call(call.clone()), root: None };
    let added = inbox::add(db, &copy, now)?;
    assert_eq!(added.is_some(), model.id.is_none(), "only the first copy is stored");
    let id = *model.id.get_or_insert_with(|| added.unwrap());
    match random.random_range(0..6) {
        0 => inbox::prepared(db, id, &Heard::default()).map(|()| model.attempts = 0),
        1 => inbox::wake(db, id).map(|()| model.waiting = false),
        2 => inbox::forgive(db, id).map(|()| model.attempts = model.attempts.saturating_sub(1)),
        3 if model.ended.is_none() => {
            assert!(inbox::end(db, id, Ending::Done, now).is_err(), "it ended with no reply and no reason");
            Ok(())
        }
        _ => {
            let attempt = inbox::attempt(db, id)?;
            assert_eq!(attempt, model.ended.is_none().then_some(model.attempts + 1));
            let Some(attempts) = attempt else { return Ok(()) };
            model.attempts = attempts;
            let outcome = match random.random_range(0..8) {
                0 => Outcome::Done(Reply::new("done")),
                1 => Outcome::Failed(Reply::new("failed")),
                2 => Outcome::Silent("nothing new"),
                3 | 4 => Outcome::Later(Sequel { run: None, call, holds_chat: false, amending: None }),
                _ => return Ok(()),
            };
            match outcome {
                Outcome::Later(_) => (model.waiting, model.attempts) = (true, 0),
                _ => {
                    model.ended =
                        Some((!matches!(outcome, Outcome::Failed(_)), !matches!(outcome, Outcome::Silent(_))))
                }
            }
            settle(db, &inbox::get(db, id)?.unwrap(), outcome, None, now)
        }
    }
}

#[tokio::test]
async fn an_event_is_stored_once_and_ends_once_in_a_reply_or_a_reason() {
    let play = |db: &Connection| {
        let mut random = StdRng::seed_from_u64(1);
        for round in 0..40 {
            let (first, mut models) = (inbox::next_id(db)?, [Expected::default(); 4]);
            for _ in 0..60 {
                let which = *[0, 1, 2, 3].choose(&mut random).unwrap();
                step(db, format!("{round}:{which}"), &mut models[which], &mut random)?;
                let mut open: Vec<_> = models
                    .iter()
                    .filter(|it| it.ended.is_none())
                    .filter_map(|it| Some((it.id?, it.waiting)))
                    .collect();
                open.sort();
                assert_eq!(
                    inbox::open(db, first)?.iter().map(|it| (it.event.id, it.waiting)).collect::<Vec<_>>(),
                    open
                );

                let Expected { id, ended, .. } = models[which];
                let course = inbox::course(db, id.unwrap())?.unwrap();
                let replies: Option<u32> =
                    store::value(db, "SELECT count(*) FROM outbox WHERE event = ?", [id])?;
                assert_eq!(course.ended_at.map(|_| (course.went_well, course.silence.is_none())), ended);
                assert_eq!(replies, Some(ended.is_some_and(|(_, replied)| replied).into()));
            }
        }
        Ok(())
    };
    Store::open(":memory:".as_ref()).unwrap().write(play).await.unwrap();
}
