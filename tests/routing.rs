//! The registry and its nine rules.

mod command_line;
mod loading;
mod projects;

use std::cell::RefCell;
use std::path::Path;

use biseo::routing::registry::{MAIN, Plan, Registry, Step, wiki_knows};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SAMPLE: &str = include_str!("fixtures/registry.yaml");
const ROUTED: &str = include_str!("fixtures/routed.txt");

fn registry(yaml: &str) -> Registry {
    Registry::parse(yaml, Path::new("/owner/registry.yaml"), biseo::actions::commands()).unwrap()
}

fn write(file: &Path, text: &str) {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, text).unwrap();
}

fn steps(plan: &Plan) -> &[Step] {
    match plan {
        Plan::Run(steps) | Plan::Choose(steps) => steps,
        _ => &[],
    }
}

#[test]
fn each_message_goes_where_the_owner_means() {
    let (registry, mut wanted, mut wrong) = (registry(SAMPLE), "", Vec::new());
    for line in ROUTED.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            wanted = line;
            continue;
        }
        let (text, told) = line.split_once(" => ").map_or((line, None), |(text, told)| (text, Some(told)));
        let decision =
            registry.decide(text, &|topic| ["heat pumps", "양자점"].iter().any(|it| topic.starts_with(it)));
        let got = format!("[{} {}]", decision.rule, decision.plan.targets().join(" "));
        let prompt = |step: &Step| match &step.command {
            Some(command) => format!("/{command} {}", step.text).trim_end().to_owned(),
            None => step.text.clone(),
        };
        let prompts = steps(&decision.plan).iter().map(prompt).collect::<Vec<_>>().join(" | ");
        if got != wanted || told.is_some_and(|told| told != prompts) {
            wrong.push(format!("{line}: wanted {wanted}, got {got} {prompts} ({})", decision.why));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn decomposed_hangul_routes_like_composed() {
    let decomposed = "AI \u{1109}\u{1166}\u{11ab}\u{1109}\u{1175}\u{11bc}";
    assert_eq!(registry(SAMPLE).decide(decomposed, &|_| false).plan.targets(), ["trendlab"]);
}

#[test]
fn an_unknown_command_is_told_apart_from_chat() {
    let plan = registry(SAMPLE).decide("/sensng weekly", &|_| false).plan;
    assert_eq!(plan, Plan::UnknownCommand { name: "sensng".into(), likely: Some("sensing".into()) });
}

#[test]
fn the_menu_lists_a_shared_command_once() {
    let menu = registry(SAMPLE).commands().into_iter().map(|(name, about)| format!("{name}: {about}"));
    let wanted = [
        "blog: 가족노트, inkwell",
        "deep-dive: Follows AI news",
        "report-weekly: Follows AI news",
        "sensing: Follows AI news",
    ];
    assert_eq!(menu.collect::<Vec<_>>(), wanted);
}

#[test]
fn the_wiki_is_asked_only_when_it_decides_and_only_about_the_subject() {
    let (registry, asked) = (registry(SAMPLE), RefCell::new(Vec::new()));
    for text in [
        "hello",
        "/blog rust",
        "ask scout to research tents",
        "can you do some research on design systems for me?",
        "양자점 소재를 좀 조사해 줘",
    ] {
        registry.decide(text, &|topic| {
            asked.borrow_mut().push(topic.to_owned());
            true
        });
    }
    assert_eq!(asked.into_inner(), ["design systems", "양자점 소재"]);
}

#[test]
fn the_wiki_knows_what_one_page_holds() {
    let memory = tempfile::tempdir().unwrap();
    assert!(!wiki_knows(memory.path(), "heat pumps"));
    write(&memory.path().join("wiki/home/Heat-Pump.md"), "");
    write(&memory.path().join("wiki/notes.md"), "# 전고체배터리\nTidal stations make power at the start.");
    write(&memory.path().join("wiki/.trash/old.md"), "zeppelins");
    write(&memory.path().join("daily/2027-04-12.md"), "kayaks");
    for topic in ["heat pumps", "전고체 배터리", "tidal power"] {
        assert!(wiki_knows(memory.path(), topic), "{topic}");
    }
    for topic in ["heat power", "art", "zeppelins", "kayaks", ""] {
        assert!(!wiki_knows(memory.path(), topic), "{topic}");
    }
}

#[test]
fn a_question_can_be_answered_in_words() {
    let registry = registry(SAMPLE);
    let question = registry.decide("지난 캠핑 얘기 콘텐츠로 만들어줘", &|_| false).plan;
    let answers = [
        (
            "family",
            &[
                "글",
                "가족노트로 해줘",
                "Family.",
                "1",
                "the first one",
                "영상 말고",
                "not the video",
                "글로 써줘",
            ][..],
        ),
        (
            "clips",
            &[
                "영상",
                "영상으로요",
                "a video please",
                "두 번째",
                "글 말고 영상",
                "영상 · 클립공방",
                "영상 콘텐츠",
            ],
        ),
        (
            "family clips",
            &["글 먼저 쓰고 그걸로 영상", "post first, then video", "둘 다", "both", "영상은 나중에, 글부터"],
        ),
        ("clips family", &["video then post", "영상 만들고 글"]),
        ("", &["둘 다 아니에요", "neither", "영상 회의 몇 시야?", "slides", "3", "콘텐츠", "ok", ""]),
    ];
    for (wanted, answers) in answers {
        for answer in answers {
            let chosen = registry.choose(answer, steps(&question)).unwrap_or_default();
            assert_eq!(
                chosen.iter().map(|step| &step.route[..]).collect::<Vec<_>>().join(" "),
                wanted,
                "{answer}"
            );
            assert!(chosen.iter().all(|step| steps(&question).contains(step)));
        }
    }
}

/// Words that mean something to the router, among any other characters.
fn messages() -> impl Strategy<Value = String> {
    let words: Vec<&str> = ROUTED.split_whitespace().collect();
    let word = || prop::sample::select(words.clone()).prop_map(str::to_owned);
    let piece = prop_oneof![6 => word(), 1 => any::<char>().prop_map(String::from), 1 => "[ﷺ½㈜İ→'@/.,\n\u{301}\u{1161}>-]{1,3}"];
    let gap = prop::sample::select(&[" ", " ", " ", "", ", then ", "\u{3000}"][..]);
    prop::collection::vec((piece, gap), 0..10)
        .prop_map(|pieces| pieces.iter().flat_map(|(piece, gap)| [piece, *gap]).collect())
}

#[test]
fn any_text_gets_a_decision_whose_targets_exist() {
    let registry = registry(SAMPLE);
    let offered = registry.decide("콘텐츠", &|_| false).plan;
    let config = ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(text in messages(), known: bool)| {
        let decision = registry.decide(&text, &|_| known);
        prop_assert!(steps(&decision.plan).iter().all(|step| registry.route(&step.route).is_some()));
        prop_assert!(!decision.why.is_empty() && !decision.why.contains('\n'));
        let is_sound = match (&decision.plan, decision.rule) {
            (Plan::Run(steps), 1..=6) => steps.len() == 1,
            (Plan::Run(steps), 7) | (Plan::Choose(steps), 8) => steps.len() > 1,
            (Plan::BuiltIn(_), 1) => true,
            (plan, rule) => rule == 9 && plan.targets() == [MAIN],
        };
        prop_assert!(is_sound, "{decision:?}");
        let chosen = registry.choose(&text, steps(&offered)).unwrap_or_default();
        prop_assert!(chosen.len() <= 2 && chosen.iter().all(|step| steps(&offered).contains(step)));
    });
}
