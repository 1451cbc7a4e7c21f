use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use biseo::chat::Platform;
use biseo::clock::Clock;
use insta::assert_snapshot;

use super::reply;
use crate::support::binary::Installed;
use crate::support::phone::Draft;
use crate::support::scene::{Setup, fake};

pub fn unpacked(backup: &std::path::Path) -> String {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(fs::File::open(backup).unwrap()).read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy_owned(bytes)
}

fn empty_home() -> Installed {
    let biseo = Installed::with_config("");
    fs::remove_dir_all(biseo.file("")).unwrap();
    biseo
}

#[tokio::test]
async fn a_backup_made_while_messages_arrive_comes_up_elsewhere_without_its_secrets() {
    let phone = fake(Platform::Telegram, Clock::System).await;
    let more = "[memory]\npath = '../vault'\n# token = 'hush-in-a-comment'\n\
        [weather]\nairkorea_key = 'hush-1'\nstation = '종로구'\n\
        [[calendars]]\nname = 'Work'\nics = 'http://127.0.0.1:9/hush-2.ics'\n\
        [[calendars]]\nname = 'Home'\ncaldav = 'http://127.0.0.1:9'\nusername = 'me'\npassword = 'hush-3'\n\
        [claude]\ncommand = '/no/claude'\nenv = { ANTHROPIC_API_KEY = 'hush-4', HTTPS_PROXY = 'http://me:hush-5@127.0.0.1:9', TZ = 'UTC' }";
    let old = Installed::with_config(&Setup::default().with_config(more.into()).config(Some(&*phone)));
    for (file, text) in [
        ("google-login.json", "hush-6"),
        ("hooks/note.sh", "#!/bin/sh\n"),
        ("../vault/사진/a b.png", "picture"),
    ] {
        fs::create_dir_all(old.file(file).parent().unwrap()).unwrap();
        fs::write(old.file(file), text).unwrap();
    }
    fs::set_permissions(old.file("hooks/note.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink(old.file("config.toml"), old.file("../vault/planted.md")).unwrap();
    let _service = old.serve(&[]);
    reply(&*phone, "/remember the safe is behind the piano", "piano").await;
    reply(&*phone, "/recall airkorea", "nothing").await;
    reply(&*phone, "/task first", "first").await;
    (0..40).for_each(|number| _ = phone.send(Draft::text(&format!("/task pay bill x{number}"))));

    let made = old.run(&["backup", "b.tar.gz"]).await;
    let file = old.0.path().join("b.tar.gz");
    assert!(!unpacked(&file).contains("hush") && !unpacked(&file).contains(&phone.token()));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let new = empty_home();
    let restored = new.run(&["restore", file.to_str().unwrap()]).await;
    assert!(new.run(&["recall", "piano"]).await.stdout.contains("behind the piano"));
    assert_eq!(new.json(&["tasks"]).await[0]["title"], "first");
    assert_eq!(fs::read_to_string(new.file("memory/사진/a b.png")).unwrap(), "picture");
    assert_eq!(new.file("hooks/note.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert!(new.run(&["agenda"]).await.stderr.contains("Work"));

    let refusals =
        [old.run(&["backup", "b.tar.gz"]).await, new.run(&["restore", file.to_str().unwrap()]).await];
    assert!(refusals.iter().all(|ran| ran.code == Some(1)));
    let said = [made.stdout, restored.stdout, refusals.map(|ran| ran.stderr).join("\n")].join("\n");
    assert_snapshot!(said.replace(new.0.path().to_str().unwrap(), "~"), @r"
    Backed up to b.tar.gz.
    Left out as secrets, to be entered again: telegram.token, weather.airkorea_key, weather.station, claude.env.ANTHROPIC_API_KEY, claude.env.HTTPS_PROXY, calendars.Work.ics, calendars.Home.password, google-login.json
    Left out, being links: memory/planted.md
    Restored to ~/.biseo. Stop biseo on the old machine, then run `biseo init` here.
    Left out as secrets, to be entered again: telegram.token, weather.airkorea_key, weather.station, claude.env.ANTHROPIC_API_KEY, claude.env.HTTPS_PROXY, calendars.Work.ics, calendars.Home.password, google-login.json
    Left out, being links: memory/planted.md
    biseo: b.tar.gz is there already. Name a new file
    biseo: ~/.biseo already has agents, biseo.db, config.toml, hooks, memory, and restoring never overwrites. Move that folder aside, or set BISEO_HOME to a new one
    ");

    old.run(&["backup", "--with-tokens", "all.tar.gz"]).await;
    let twin = empty_home();
    twin.run(&["restore", old.0.path().join("all.tar.gz").to_str().unwrap()]).await;
    assert!(fs::read_to_string(twin.file("config.toml")).unwrap().contains(&phone.token()));
    assert_eq!(fs::read_to_string(twin.file("google-login.json")).unwrap(), "hush-6");
}

#[tokio::test]
async fn what_cannot_be_restored_whole_leaves_the_home_empty() {
    let old = Installed::with_config("language = 'en'");
    old.run(&["ask", "/remember the safe is behind the piano"]).await;
    old.run(&["backup", "good"]).await;
    let good = fs::read(old.0.path().join("good")).unwrap();
    rusqlite::Connection::open(old.file("biseo.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    old.run(&["backup", "newer"]).await;
    let (newer, mut flipped) = (fs::read(old.0.path().join("newer")).unwrap(), good.clone());
    flipped[good.len() - 6] ^= 1;

    let (new, mut said) =
        (empty_home(), vec![old.run(&["tasks"]).await.stderr.replace(old.0.path().to_str().unwrap(), "~")]);
    for bytes in [&b"a shopping list"[..], &good[..good.len() / 2], &flipped, &newer] {
        fs::write(new.0.path().join("b"), bytes).unwrap();
        said.push(new.run(&["restore", "b"]).await.stderr.split(": ").take(3).collect::<Vec<_>>().join(": "));
        let left: Vec<_> =
            fs::read_dir(new.file("")).unwrap().map(|file| file.unwrap().file_name()).collect();
        assert_eq!(left, ["biseo.lock"]);
    }
    assert_snapshot!(said.join("\n"), @r"
    biseo: can't open ~/.biseo/biseo.db: it was written by a newer biseo (format 99). Upgrade biseo; the file is untouched
    biseo: b can't be restored, and nothing was changed: it is not a backup that biseo made
    biseo: b can't be restored, and nothing was changed: it is cut off or damaged, or the disk is full
    biseo: b can't be restored, and nothing was changed: it is cut off or damaged, or the disk is full
    biseo: b can't be restored, and nothing was changed: it was written by a newer biseo (format 99). Upgrade biseo; the file is untouched
    ");
}

#[tokio::test]
async fn what_the_config_points_at_is_backed_up_or_named() {
    let config =
        "language = 'en'\n[memory]\npath = '../vault'\n[voice]\nhub_url = 'http://me:hush-1@127.0.0.1:9'";
    let biseo = Installed::with_config(config);
    fs::write(biseo.file(".mcp.json"), "hush-2").unwrap();
    fs::write(biseo.file("school.ics"), "sports day").unwrap();
    let unplugged = biseo.run(&["backup", "b"]).await;
    assert!(unplugged.code == Some(1) && unplugged.stderr.contains("vault isn't there"), "{unplugged:?}");

    fs::create_dir(biseo.file("../vault")).unwrap();
    let made = biseo.json(&["backup", "b"]).await;
    assert_eq!(made["without"], serde_json::json!(["voice.hub_url", ".mcp.json"]));
    let held = unpacked(&biseo.0.path().join("b"));
    assert!(held.contains("sports day") && !held.contains("hush"));
    biseo.run(&["backup", "--with-tokens", "all"]).await;
    assert!(unpacked(&biseo.0.path().join("all")).contains("hush-2"));
}
