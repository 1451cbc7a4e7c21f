//! What happens by itself as time passes.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use biseo::chat::{Address, Platform};
use biseo::store::chats;
use biseo::upkeep::daily;
use chrono::TimeDelta;
use insta::assert_snapshot;

use super::backups::unpacked;
use crate::support::claude::{MockClaude, Step};
use crate::support::eventually;
use crate::support::phone::{OWNER, Phone};
use crate::support::scene::{Scene, Setup};
use crate::support::telegram::FakeTelegram;

async fn minutes_pass_until(scene: &Scene, what: &str, mut happened: impl FnMut() -> bool) {
    eventually(what, || {
        happened().then_some(()).or_else(|| {
            scene.clock.set(scene.clock.now() + TimeDelta::seconds(20));
            None
        })
    })
    .await;
}

#[tokio::test]
async fn a_backup_is_made_each_day_and_none_keeps_what_was_forgotten() {
    let mut scene = Setup::default().with_config("[upkeep]\nbackups = 2".into()).on(Platform::Telegram).await;
    scene.say("/remember the safe is behind the piano").await;
    let days = |scene: &Scene| {
        daily::backups(&scene.home).iter().map(|file| file.display().to_string()).collect::<Vec<_>>()
    };
    let holding = |scene: &Scene| {
        daily::backups(&scene.home).iter().filter(|file| unpacked(file).contains("piano")).count()
    };
    let mut made = Vec::new();
    for _ in 0..3 {
        scene.clock.set(scene.clock.now() + TimeDelta::days(1));
        let before = days(&scene).pop();
        minutes_pass_until(&scene, "a backup", || days(&scene).pop() != before && days(&scene).len() <= 2)
            .await;
        made.extend(days(&scene).pop());
    }
    assert!(!days(&scene).contains(&made[0]) && holding(&scene) == 2);

    let cut_off = scene.write("backups/.tmpAbc123/biseo.db", "the safe is behind the piano");
    scene.say("/forget safe piano").await;
    scene.press("Forget it for good").await;
    minutes_pass_until(&scene, "a new backup", || !days(&scene).is_empty()).await;
    assert_eq!((holding(&scene), cut_off.exists()), (0, false));
}

#[tokio::test]
async fn old_messages_and_files_are_pruned_and_what_the_owner_made_stays() {
    let Some(claude) = MockClaude::start().await else { return };
    claude.on("hello", [Step::say("Hello.")]).on("again", [Step::say("Hello again.")]);
    let mut scene = Setup::default().with_claude(&claude).on(Platform::Telegram).await;
    for text in [
        "hello",
        "/remember the safe is behind the piano",
        "/remind 1 Dec 9am renew the lease",
        "/task order toner",
    ] {
        scene.say(text).await;
    }
    let (old, new) = (scene.write("attachments/old/a.pdf", ""), scene.write("attachments/new-0", ""));
    let owners = scene.write(".backups/mine.tar.gz", "");
    for file in [&old, &owners] {
        let long_ago = SystemTime::now() - Duration::from_hours(91 * 24);
        File::open(file.parent().unwrap()).unwrap().set_modified(long_ago).unwrap();
    }
    scene.jump_to("2027-07-01 09:00");
    scene.settle().await;
    scene.say("/status").await;
    assert_eq!(scene.count("inbox WHERE sent_at < '2027-05'"), 4);

    scene.jump_to("2027-07-20 09:00");
    minutes_pass_until(&scene, "the pruning", || {
        scene.count("inbox WHERE sent_at < '2027-05'") == 0 && !old.exists()
    })
    .await;
    scene.settle().await;
    assert_eq!((scene.count("runs"), scene.count("outbox WHERE created_at < '2027-05'")), (0, 0));
    assert!(scene.count("inbox WHERE body LIKE '%/status%'") == 1 && fs::exists(new).unwrap());
    assert!(owners.exists());
    assert_eq!(scene.count("pragma_foreign_key_check"), 0);
    assert!(
        scene.say("/tasks").await.contains("renew the lease")
            && scene.say("/recall piano").await.contains("safe")
    );
    assert!(scene.say("again").await.contains("Hello again."));
    assert!(scene.press("Undo").await.contains("no longer does anything"));
}

#[tokio::test]
async fn a_channel_that_stays_deaf_is_reported_on_another_once_and_routines_go_there() {
    let setup = Setup::default().with_routines();
    let (clock, telegram) = (setup.clock(), FakeTelegram::start(setup.clock()).await);
    telegram.set_webhook(true);
    let second = format!(
        "[telegram]\ntoken = '{}'\napi_url = '{}'\nowners = [{OWNER}]",
        telegram.token(),
        telegram.api_url()
    );
    let discord = crate::support::scene::fake(Platform::Discord, clock.clone()).await;
    let mut scene = setup.with_config(second).with_phone(discord, clock).await;
    scene.say("/help").await;
    chats::choose_home(&scene.database(), Some(&Address::new(Platform::Telegram, OWNER))).unwrap();
    // Discord's heartbeats run in real time, so its signs of life are given here.
    let health = scene.pipeline().world.channels[0].1.clone();
    let told = |words: &str| {
        health.send_modify(|health| health.last_heard = Some(scene.clock.now()));
        scene
            .phone
            .shown()
            .into_iter()
            .filter(|shown| shown.text.contains(words))
            .map(|shown| shown.text)
            .collect::<Vec<_>>()
    };
    minutes_pass_until(&scene, "the report", || !told("webhook").is_empty()).await;
    let later = scene.clock.now() + TimeDelta::hours(1);
    minutes_pass_until(&scene, "an hour", || told("webhook").len() == 1 && scene.clock.now() > later).await;
    scene.clock.set(scene.clock.now().date_naive().and_hms_opt(13, 0, 0).unwrap().and_utc());
    minutes_pass_until(&scene, "the wrap-up, at 22:00 in Seoul", || !told("That's the day").is_empty()).await;
    telegram.set_webhook(false);
    minutes_pass_until(&scene, "its return", || !told("hear Telegram again").is_empty()).await;
    let reach = scene.pipeline().world.reach(&scene.database()).unwrap();
    assert_eq!(reach.home().map(|home| home.platform), Some(Platform::Telegram));
    assert_snapshot!(told("webhook")[0], @r"
    One of my channels has heard nothing for ten minutes, so write to me here for now.
    Telegram: a webhook is taking this bot's messages. Remove it with the Bot API's deleteWebhook, or give biseo a bot of its own.
    ");
}
