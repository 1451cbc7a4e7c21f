//! Each parser that biseo has of its own, on damaged and mixed-up versions of real input.

mod mutation;

use std::fs;
use std::path::Path;

use biseo::actions::commands;
use biseo::agents::{BLANK, Profile};
use biseo::calendar::ical::{Component, Reader, edit::Editor};
use biseo::channels::markup::{self, Dialect};
use biseo::chat::{Reply, TaskId};
use biseo::config::{COMMENTED_DEFAULTS, Config, Language, Source, Wording, escape, with_setting};
use biseo::hooks::{auto_memory, statements};
use biseo::memory::{Adoption, EntryId, Memory, Page, Replaced, Write, facts, forgetting, secrets};
use biseo::routing::registry::{Amendment, FrontMatter, Registry};
use biseo::schedule::Cron;
use biseo::when::{self, Span};
use biseo::{routing, sorting};
use chrono::{DateTime, TimeDelta, TimeZone};
use chrono_tz::Tz;

use mutation::fuzz;

const DUMPS: &str = include_str!("../fixtures/braindumps.txt");
const REGISTRY: &str = include_str!("../fixtures/registry.yaml");
const CALENDAR: &str = include_str!("../fixtures/calendar.ics");

/// A quarter of an hour before daylight saving begins.
fn now() -> DateTime<Tz> {
    Tz::America__New_York.with_ymd_and_hms(2027, 3, 14, 1, 45, 0).unwrap()
}

fn sentences(fixture: &str) -> impl Iterator<Item = &str> {
    fixture.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', '[', '=']))
}

fn read_times(text: &str) {
    if let Some(cron) = when::read(text, now()).and_then(|reading| reading.repeat) {
        cron.parse::<Cron>().unwrap();
    }
    for period in [when::period(text, now()), when::days_ahead(text, now())].into_iter().flatten() {
        assert!(period.from <= period.to, "a period runs backwards");
    }
    if let Some((span, _)) = when::span(text, now(), None, TimeDelta::hours(1)) {
        assert!(span.start <= span.end, "an event runs backwards");
    }
}

#[test]
fn times() {
    let samples = "다음 주 금요일 오후 3시 반까지 보고서¦매월 말일 아침 9시¦2시간 30분 뒤에¦4월 12일부터 15일까지 출장¦\
        내일 3시 아니 4시에 90분 동안¦지난 3주¦2027년 2월 28일 밤 12시¦격주 월수금 7시¦in 3 weeks at 9:30pm¦\
        every 2nd Tuesday at noon¦lunch 12-1:30 on 4/15/2027¦the last day of next month¦from Monday to Friday¦\
        2 years ago¦next 10 days¦every 15 minutes¦quarter to five for 45 minutes¦2027-04-12 09:00";
    fuzz(samples.split('¦'), include_str!("../../config/words/when.toml"), read_times);
}

/// Looking back over all that came before each one took minutes.
#[test]
fn thousands_of_lengths_in_one_sentence_are_read_to_the_end() {
    let text = format!("내일 3시 {}", "2시간 30분 뒤에".repeat(3000));
    assert_eq!(when::span(&text, now(), None, TimeDelta::hours(1)), None);
}

fn sort_dump(text: &str) {
    sorting::task(text, now());
    sorting::bare_name(text);
    assert!(sorting::sort(text, now()).iter().all(|item| !item.title.is_empty()), "an item has no title");
}

#[test]
fn brain_dumps() {
    fuzz(sentences(DUMPS), include_str!("../../config/words/sorting.toml"), sort_dump);
}

#[test]
fn routed_messages() {
    let registry = Registry::parse(REGISTRY, Path::new("/owner/registry.yaml"), commands()).unwrap();
    let samples = sentences(include_str!("../fixtures/routed.txt"));
    fuzz(samples, include_str!("../../config/words/routing.toml"), move |text| {
        registry.decide(text, &|topic| topic.len() % 2 == 0);
    });
}

#[test]
fn replies_and_commands() {
    let samples = "1 done, 3 to Saturday¦1번 했고 3번은 토요일에.¦move 2 to Friday 3pm and 3 done¦not Ola, Orla¦\
        하람이 아니라 하란이야¦2 is an idea¦3번은 아이디어야¦brain dump: order toner¦/Wrap_Up@bot off¦브리핑 오전 7시";
    let list = Reply { items: (1..=3).map(|id| Some(TaskId(id))).collect(), ..Reply::default() };
    fuzz(samples.split('¦'), include_str!("../../config/words/replies.toml"), move |text| {
        routing::command(text, commands());
        routing::follow_up(text, &[&list], now());
        routing::revision(text);
        routing::announced_dump(text);
        routing::named_routine(text);
        routing::switch(text);
        routing::says_half_of_day(text);
    });
}

#[test]
fn statements() {
    let samples = sentences(include_str!("../fixtures/statements.txt"));
    fuzz(samples, include_str!("../../config/words/statements.toml"), |text| {
        statements::find(text);
        auto_memory::stated_fact(text);
        facts::slot(&Page::Facts, text);
        forgetting::Words::new(text).inspect(|words| _ = words.are_in("I live in Seoul, 서울에 산다"));
    });
}

fn mask_secrets(text: &str) {
    secrets::mask(text, &secrets::find(text));
}

#[test]
fn secrets() {
    let samples = "my password is hunter22!¦현관 비밀번호는 일이삼사야¦482913 is your code¦card 4111 1111 1111 1111 12/29¦\
        postgres://me:s3cret@db/x¦api key = abcd1234efgh5678¦PRIVATE KEY----- abc -----END¦비번 1234#이고 900101-1234567";
    fuzz(samples.split('¦'), include_str!("../../config/words/secrets.toml"), mask_secrets);
}

fn render(text: &str) {
    let pieces = markup::split(text, Dialect::Discord);
    assert!(pieces.iter().all(|piece| piece.markup.encode_utf16().count() <= 2000), "a piece is too long");
    markup::split(text, Dialect::Telegram);
    markup::html(&escape(text));
}

#[test]
fn markdown() {
    let samples = [
        "# Plan\n\n**굵게**는 _a_ ~~b~~ `c` [d](https://a.bc/d \"e\") <b> a < b &amp; @everyone\n\n---\n",
        "1. one\n   - [ ] two\n     > three\n\n```rust\nlet a = `b`;\n```\n![x](y) <https://a.bc>",
        "| 이름 | n |\n|:--|--:|\n| *a* | `b\\|c` |\n| 👩‍👧 | [d][e] |\n\n[e]: http://a.bc\n",
    ];
    fuzz(samples, "**|*a* |> |1. |```\n|[a](|](b)|http://a.bc/|&#0;|<!--|<a |\\\n|    ", render);
}

#[test]
fn cron() {
    let samples = ["30 7 * * *", "*/15 9-18 1,15 jan-mar mon-fri", "5/10 0 29 2 */2", "0 0 31 * 6-7"];
    fuzz(samples, "sun|sat|dec|L|?|@daily|*/|-7", |text| {
        let Ok(cron) = text.parse::<Cron>() else { return };
        assert!(
            cron.next_after(now().to_utc(), now().timezone()).is_some_and(|next| next > now()),
            "no next run"
        );
    });
}

fn read_calendar(text: &str) {
    let Ok(calendar) = Component::parse(text.as_bytes()) else { return };
    let (zone, day) = (now().timezone(), now().date_naive());
    let window = Span::days(day, day + TimeDelta::days(30), zone);
    let events = Reader { zone, email: None }.events(&calendar, window).unwrap_or_default();
    let slot = events.last().and_then(|event| event.locator.occurrence);
    let editor = || Editor { calendar: calendar.clone(), slot, zone, now: window.start };
    for edited in [editor().move_to(window), editor().cancel()].into_iter().flatten() {
        Component::parse(edited.to_string().as_bytes()).unwrap();
    }
}

#[test]
fn calendars() {
    let words = "FREQ=DAILY;|FREQ=SECONDLY;|FREQ=HOURLY;|BYSETPOS=-1;|BYWEEKNO=53;|BYYEARDAY=366;|BYMONTH=2;|BYHOUR=23;|\
        BYDAY=-53MO;|INTERVAL=65535;|COUNT=0;|WKST=SU;|00010101|99991231|T235960|+2359|STATUS:CANCELLED";
    fuzz([CALENDAR], words, read_calendar);
}

#[test]
fn a_rule_that_would_crash_or_fill_the_memory_is_one_that_cannot_be_read() {
    let all = |last: u32| (0..=last).map(|it| it.to_string()).collect::<Vec<_>>().join(",");
    let dense = format!("BYDAY=MO,TU,WE,TH,FR;BYHOUR={};BYMINUTE={};BYSECOND={}", all(23), all(59), all(59));
    for rule in ["BYDAY=월", &dense] {
        let file = format!(
            "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270315T090000\nRRULE:FREQ=YEARLY;{rule}\nEND:VEVENT\nEND:VCALENDAR"
        );
        let (zone, day) = (now().timezone(), now().date_naive());
        let (calendar, week) =
            (Component::parse(file.as_bytes()).unwrap(), Span::days(day, day + TimeDelta::days(7), zone));
        assert_eq!(Reader { zone, email: None }.events(&calendar, week).unwrap().len(), 1);
    }
}

#[test]
fn registries() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("code/clips");
    fs::create_dir_all(project.join(".claude/commands")).unwrap();
    fs::write(project.join(".claude/commands/cut.md"), "").unwrap();
    let samples = [
        &REGISTRY[..REGISTRY.find("  - name: family").unwrap()],
        "routes:\n- name: clips # 영상\n  project: code/clips\n  commands:\n  - old # gone\n  - cut\nrouter: false\n",
        "routes: [{name: clips, project: code/clips, commands: &c [a, b], when: {topic: *c}}]",
        "routes: [] # none yet",
    ];
    fuzz(
        samples,
        "agent: a|action: brief|examples: [x]|subagents:|runs: cut|&a |*a|<<: |? |!!str |---|null",
        move |text| {
            let file = home.path().join("registry.yaml");
            let Ok(registry) = Registry::parse(text, &file, commands()) else { return };
            registry.check();
            fs::write(&file, text).unwrap();
            let mut amendment = Amendment::open(&file, commands()).unwrap();
            let _ = (amendment.add_project(&project, None), amendment.add_agent("scout"));
        },
    );
}

#[test]
fn front_matter() {
    let samples = [
        "---\nname: scout\ndescription: Use it when: asked. <example>\n  user: \"hi\"\ntools: Read, Grep\n---\n본문",
        "---\nname: 'a'\ntools:\n  - Read\nhooks: {a: [1, &b 2, *b]}\ndescription: |\n  two\n  lines\n---\n",
    ];
    fuzz(samples, "---|name: |&a |*a|<<: |? |!!binary |.inf", |text| drop(FrontMatter::split(text)));
}

fn read_settings(text: &str) {
    let source = Source::of(Path::new("config.toml"), text);
    let _ = Profile::parse(&source, Path::new("/owner"));
    let loads = |source| Config::parse(source).is_ok();
    let edited = with_setting(text, "telegram.token", Some("1:a".into()));
    assert!(
        !loads(source) || edited.is_err() || loads(Source::of(Path::new(""), &edited.unwrap())),
        "an edit broke it"
    );
}

#[test]
fn settings() {
    let sections = COMMENTED_DEFAULTS.split("\n\n").chain(BLANK.split("\n\n"));
    let switched_on = |section: &str| {
        let settings = section.lines().filter(|line| !line.starts_with("# "));
        settings.map(|line| line.trim_start_matches('#').to_owned() + "\n").collect::<String>()
    };
    let samples = sections.flat_map(|section| [section.to_owned(), switched_on(section)]);
    fuzz(samples, "telegram.|telegram = {}|[[telegram]]|nan|inf|'''|1979-05-27", read_settings);
}

#[test]
fn memory_pages() {
    let id = EntryId::of("", "");
    let samples = [
        format!(
            "# 사실\n\n- 2027-04-12 09:00 · voice · ~~서울에\n  산다~~ [[wiki/facts#^{id}|2027-05-01]] ^{id}\n- mine\n"
        ),
        format!(
            "---\ntags: [a]\n---\nTrips\n===\n\n1. tent\n\t* 2027-04-12 · pegs ^{id}\n\n> ## 둘\n\n```\ncode\n```\n"
        ),
    ];
    let (folder, wording) = (tempfile::tempdir().unwrap(), Wording::new(Language::English, Tz::UTC));
    fs::create_dir(folder.path().join("wiki")).unwrap();
    fuzz(samples, "## |- |~~| · |typed| ^0123456789|[[|]]", move |text| {
        let memory = Memory::new(folder.path().into());
        fs::write(memory.file(&Page::Facts), text).unwrap();
        let writes = [
            Write::Strike(Page::Facts, id.clone(), Some(Replaced { on: None, by: None })),
            Write::Strike(Page::Facts, id.clone(), None),
            Write::Remove(Page::Facts, id.clone()),
        ];
        memory.passages_after(&Page::Facts, writes.iter(), None);
        let adoption = Adoption::new(&memory, &wording, "old", false).unwrap();
        adoption.page("wiki/facts.md", "# Other\n\n- new\n").unwrap();
        adoption.page("MEMORY.md", text).unwrap();
    });
}
