//! Whatever fails, and wherever, every message ends in one delivered reply or a recorded reason.

use std::time::Duration;

use biseo::chat::Platform;
use chrono::TimeDelta;
use rand::distr::{Alphabetic, SampleString};
use rand::prelude::*;
use tokio_util::task::AbortOnDropHandle;

use super::hooks::pages;
use crate::hooks::install;
use crate::support::claude::{MockClaude, Step};
use crate::support::eventually;
use crate::support::phone::{Draft, SendFault};
use crate::support::scene::{Scene, Setup};

const OPENINGS: [&str; 6] =
    ["/task ", "/remember ", "/braindump idea: ", "/remind next week ", "just saw ", "I am allergic to "];

#[derive(Debug, Clone)]
enum Fault {
    Refuse(&'static str, &'static str),
    Unwritable(&'static str),
    Send(SendFault),
    Hook(&'static str, &'static str),
}

fn refusals(tables: &[&'static str]) -> Vec<Fault> {
    tables.iter().flat_map(|table| ["INSERT", "UPDATE"].map(|write| Fault::Refuse(write, table))).collect()
}

impl Fault {
    fn begin(&self, scene: &Scene) {
        match *self {
            Self::Refuse(write, table) => {
                let refuse = "SELECT RAISE(FAIL, 'database or disk is full')";
                let trigger = format!("CREATE TRIGGER full BEFORE {write} ON {table} BEGIN {refuse}; END");
                scene.database().execute_batch(&trigger).unwrap();
            }
            Self::Unwritable(page) => {
                let _ = std::fs::rename(scene.memory_file(page), scene.home.root().join("aside"));
                std::fs::create_dir_all(scene.memory_file(page)).unwrap();
            }
            Self::Send(fault) => scene.phone.fail_sends(&[fault]),
            Self::Hook(name, line) => install(scene.home.root(), name, &format!("#!/bin/sh\n{line}\n")),
        }
    }

    fn end(&self, scene: &Scene) {
        match *self {
            Self::Refuse(..) => scene.database().execute_batch("DROP TRIGGER full").unwrap(),
            // A page that was moved aside takes the folder's place at once, so that no write comes between.
            Self::Unwritable(page) => {
                let held = scene.database();
                held.execute_batch("BEGIN IMMEDIATE").unwrap();
                std::fs::remove_dir(scene.memory_file(page)).unwrap();
                let _ = std::fs::rename(scene.home.root().join("aside"), scene.memory_file(page));
            }
            Self::Send(_) => {}
            Self::Hook(name, _) => std::fs::remove_file(scene.home.root().join("hooks").join(name)).unwrap(),
        }
    }
}

/// Meets each fault once, in a seeded order, with messages arriving and sometimes a restart while it lasts.
async fn survive(mut scene: Scene, seed: u64, mut faults: Vec<Fault>, claude: Option<&MockClaude>) {
    let (mut random, clock, mut marks) = (StdRng::seed_from_u64(seed), scene.clock.clone(), Vec::new());
    let _time_passing = AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_millis(2)).await;
            clock.set(clock.now() + TimeDelta::milliseconds(100));
        }
    }));
    faults.shuffle(&mut random);
    install(scene.home.root(), "healthy.600s", "#!/bin/sh\n");
    for fault in faults {
        fault.begin(&scene);
        let openings = if claude.is_some() { &OPENINGS[4..5] } else { &OPENINGS[..] };
        for opening in openings.sample(&mut random, 3).collect::<Vec<_>>() {
            let mark = Alphabetic.sample_string(&mut random, 12).to_lowercase();
            claude.map(|claude| claude.on(&mark, [Step::say(&mark)]));
            scene.post(Draft::text(&format!("{opening}{mark}")));
            marks.push((mark, fault.clone()));
        }
        // This only gives the fault time to bite. What is checked holds however far the messages have got.
        let (until, shown) = (scene.clock.after(Duration::from_secs(3)), scene.phone.shown().len());
        eventually("a while", || {
            (scene.clock.now() > until || scene.phone.shown().len() >= shown + 3).then_some(())
        })
        .await;
        // A send that can't be recorded is in doubt after a restart, and only Discord can tell whether it arrived.
        let may_restart =
            !matches!(fault, Fault::Refuse("UPDATE", "outbox") | Fault::Refuse("INSERT", "deliveries"));
        if random.random_bool(0.25) && may_restart {
            scene.stop().await;
            fault.end(&scene);
            scene.start().await;
        } else {
            fault.end(&scene);
        }
        let last = format!("inbox WHERE body LIKE '%{}%'", marks.last().unwrap().0);
        eventually(&format!("a message after {fault:?}"), || (scene.count(&last) > 0).then_some(())).await;
        scene.settle().await;
        eventually("memory to be written", || (scene.count("effects") == 0).then_some(())).await;
        scene.settle().await;
    }

    let (shown, pages) = (scene.phone.shown(), pages(&scene, ""));
    for (mark, fault) in &marks {
        let about = format!("{mark} under {fault:?}, seed {seed}");
        let event = format!("inbox WHERE body -> 'message' LIKE '%{mark}%'");
        let answered = "EXISTS (SELECT 1 FROM outbox WHERE event = inbox.id AND outbox.state = 'sent')";
        assert_eq!(scene.count(&event), 1, "{about}");
        assert_eq!(scene.count(&format!("{event} AND ended_at IS NOT NULL AND {answered}")), 1, "{about}");
        let replies: Vec<_> = shown.iter().filter(|it| it.text.to_lowercase().contains(mark)).collect();
        assert_eq!(replies.len(), 1, "{about}: {replies:#?}");
        let lines =
            pages.iter().map(|page| page.to_lowercase().lines().filter(|line| line.contains(mark)).count());
        let copies =
            lines.max().unwrap_or(0).max(scene.count(&format!("tasks WHERE title LIKE '%{mark}%'")) as usize);
        let was_taken = !replies[0].buttons.iter().any(|label| label == "Retry");
        assert!(copies == usize::from(was_taken) || (claude.is_some() && copies == 1), "{copies} of {about}");
    }
    scene.end().await;
}

#[tokio::test]
async fn every_message_is_answered_once_whatever_fails() {
    let first = std::env::var("BISEO_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let play = async |platform, seed| {
        let mut faults = refusals(&["inbox", "outbox", "state"]);
        faults.extend(
            ["deliveries", "effects", "tasks", "changes", "dumps", "pages", "passages"]
                .map(|table| Fault::Refuse("INSERT", table)),
        );
        faults.push(Fault::Refuse("DELETE", "effects"));
        faults.extend(["MEMORY.md", "wiki/facts.md", "diary/2027-04-12.md"].map(Fault::Unwritable));
        faults.extend([SendFault::ServerError, SendFault::RateLimited { seconds: 2 }].map(Fault::Send));
        // Telegram has no way to tell that a send arrived.
        faults.extend((platform != Platform::Telegram).then_some(Fault::Send(SendFault::AnswerLost)));
        faults.extend([
            Fault::Hook("crash", "kill -9 $$"),
            Fault::Hook("hang.1s", "sleep 600"),
            Fault::Hook("a.guard", "exit 1"),
        ]);
        survive(Setup::default().on(platform).await, seed, faults, None).await;
    };
    tokio::join!(
        play(Platform::Telegram, first),
        play(Platform::Discord, first + 1),
        play(Platform::IMessage, first + 2)
    );
}

#[tokio::test]
async fn every_turn_is_answered_once_whatever_fails() {
    let Some(claude) = MockClaude::start().await else { return };
    let mut faults = refusals(&["inbox", "sessions", "runs"]);
    faults.extend([Fault::Refuse("INSERT", "outbox"), Fault::Hook("crash.stop", "exit 1")]);
    survive(Setup::default().with_claude(&claude).on(Platform::Discord).await, 3, faults, Some(&claude))
        .await;
}
