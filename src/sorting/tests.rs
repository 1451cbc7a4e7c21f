use chrono::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn now() -> DateTime<Tz> {
    chrono_tz::Asia::Seoul.with_ymd_and_hms(2027, 4, 12, 10, 0, 0).unwrap()
}

fn show(item: &Item) -> String {
    let zone = now().timezone();
    let parts = [
        Some(format!("{:?}: {}", item.kind, item.title)),
        item.due.map(|due| due.date(zone).format("%m-%d").to_string()),
        item.due.and_then(|due| due.time(zone)).map(|time| time.format("%R").to_string()),
        item.repeat.clone(),
        item.person.clone(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

#[track_caller]
fn sorts(text: &str, expected: &[&str]) {
    assert_eq!(sort(text, now()).iter().map(show).collect::<Vec<_>>(), expected);
}

#[test]
fn a_korean_run_on_is_cut_sorted_and_titled() {
    sorts(
        "어 모레까지 계약서 보내야 되고 필터는 수요일 아니 토요일에 갈고 교육을 게임으로 하면 어떨까 싶고 사무실은 안 옮기기로 했어 아 해든 씨 다음 달에 이사한대",
        &[
            "Task: 계약서 보내기 · 04-14",
            "Task: 필터 갈기 · 04-17",
            "Idea: 교육을 게임으로 하면 어떨까",
            "Decision: 사무실은 안 옮기기로",
            "Person: 해든 씨 다음 달에 이사한대 · 해든",
        ],
    );
}

#[test]
fn an_english_transcript_is_cut_sorted_and_titled() {
    sorts(
        "Um, I need to, uh, send the quote to Orla by Thursday, no, Friday. Oh, and what if onboarding were a quiz? \
         We decided not to move the server. Tobin is moving to Leeds. Call the garage at 3 p.m. The roof looks fine.",
        &[
            "Task: Send the quote to Orla · 04-16 · Orla",
            "Idea: What if onboarding were a quiz?",
            "Decision: We decided not to move the server",
            "Person: Tobin is moving to Leeds · Tobin",
            "Task: Call the garage · 04-12 · 15:00",
            "Note: The roof looks fine",
        ],
    );
}

#[test]
fn a_typed_list_follows_its_headings_and_boxes() {
    sorts(
        "To do:\n- passport\n- 매주 금요일 분리수거\n\n## Ideas\n1. lamp made of corks\n\n- [ ] toner\n- [x] pay rent\n결정: 파란색\nsomething else",
        &[
            "Task: Passport",
            "Task: 분리수거 · 04-16 · 09:00 · 0 9 * * 5",
            "Idea: Lamp made of corks",
            "Task: Toner",
            "Note: Pay rent",
            "Decision: 파란색",
            "Note: Something else",
        ],
    );
}

#[test]
fn korean_verbs_become_nouns_only_when_their_stem_is_certain() {
    let verbs = [
        ("약을 먹어야 돼", "약을 먹기"),
        ("우산 챙겨야겠다", "우산 챙기기"),
        ("비밀번호를 바꿔야 될 것 같아", "비밀번호 바꾸기"),
        ("보고서 써야지", "보고서 쓰기"),
        ("가격 알아봐야 해", "가격 알아보기"),
        ("선물 골라야돼", "선물 고르기"),
        ("이불 널어 놔야지", "이불 널어 놓기"),
        ("강의 들어야 돼", "강의 들어야 돼"),
    ];
    for (said, title) in verbs {
        sorts(said, &[&format!("Task: {title}")]);
    }
}

#[test]
fn a_day_that_opens_a_sentence_holds_for_its_later_hours() {
    sorts(
        "Tomorrow I have to wash the car and then pick up the kids at 4. Call the bank at 3.",
        &[
            "Task: Wash the car · 04-13",
            "Task: Pick up the kids · 04-13 · 16:00",
            "Task: Call the bank · 04-12 · 15:00",
        ],
    );
    sorts(
        "내일 세탁소 들르고 저녁 7시에 치과 가야 돼",
        &["Task: 세탁소 들르기 · 04-13", "Task: 치과 가기 · 04-13 · 19:00"],
    );
    sorts(
        "내일까지 견적서 보내고 3시에 치과 가야 돼",
        &["Task: 견적서 보내기 · 04-13", "Task: 치과 가기 · 04-12 · 15:00"],
    );
}

#[test]
fn a_time_that_opens_an_item_is_not_given_to_the_one_before() {
    sorts("Call the bank. On Friday buy milk.", &["Task: Call the bank", "Task: Buy milk · 04-16"]);
    sorts(
        "return the books by Saturday and also every Monday take out the bins",
        &["Task: Return the books · 04-17", "Task: Take out the bins · 04-19 · 09:00 · 0 9 * * 1"],
    );
}

#[test]
fn filler_makes_no_item_and_a_word_that_sounds_like_it_is_kept() {
    sorts("Buy stamps. That's it.", &["Task: Buy stamps"]);
    sorts("음료수 사기 또 뭐 있지 아 토너 주문", &["Task: 음료수 사기", "Task: 토너 주문"]);
    sorts("mm, buy 5 mm screws", &["Task: Buy 5 mm screws"]);
    sorts("엄 대리한테 견적 물어봐야 돼", &["Task: 엄 대리한테 견적 물어보기 · 엄 대리"]);
}

#[test]
fn a_brand_or_a_place_with_a_capital_is_nobody() {
    for text in ["The office Wi-Fi is slow", "My Honda is in the shop", "The hotel in Lisbon has no lift"] {
        sorts(text, &[&format!("Note: {text}")]);
    }
    for text in ["My friend Noor is away", "I heard that Noor is away", "The plumber Noor is away"] {
        sorts(text, &[&format!("Person: {text} · Noor")]);
    }
}

#[test]
fn a_negation_is_never_dropped() {
    sorts("I don't need to call the bank", &["Note: I don't need to call the bank"]);
    sorts("I don't think I need to go", &["Note: I don't think I need to go"]);
    sorts("Don't call the bank", &["Note: Don't call the bank"]);
    sorts("Remind me not to sign it", &["Task: Not to sign it"]);
    sorts("I must not sign the lease", &["Note: I must not sign the lease"]);
    sorts("We haven't decided to sell", &["Note: We haven't decided to sell"]);
    sorts("커피 마시지 말아야겠다", &["Task: 커피 마시지 말기"]);
    sorts("견적서 안 보내도 돼", &["Note: 견적서 안 보내도 돼"]);
}

#[test]
fn what_already_happened_is_no_task() {
    sorts("오늘 엄마랑 산책하고 국수 먹었다", &["Note: 오늘 엄마랑 산책하고 국수 먹었다"]);
    sorts("비누 사야 되는 줄 알았는데 있더라", &["Note: 비누 사야 되는 줄 알았는데 있더라"]);
    sorts("I should have called", &["Note: I should have called"]);
}

#[test]
fn a_task_keeps_the_owners_words() {
    let cases = [
        ("tomorrow 9am call Orla", "call Orla · 04-13 · 09:00 · Orla"),
        ("me to call the garage in 20 minutes", "call the garage · 04-12 · 10:20"),
        (
            "Remind me at 15:00 to ask Orla about the contract.",
            "ask Orla about the contract · 04-12 · 15:00 · Orla",
        ),
        ("every weekday at 8 stretch", "stretch · 04-13 · 08:00 · 0 8 * * 1-5"),
        ("buy milk, and then UM hoodie", "buy milk, and then UM hoodie"),
        ("내일 8시에 초안 쓰라고 알려줘", "초안 쓰기 · 04-13 · 08:00"),
        ("30분 뒤에 약 먹으라고 알려 줘", "약 먹기 · 04-12 · 10:30"),
        ("금요일까지 세린 님께 계약서 회신", "세린 님께 계약서 회신 · 04-16 · 세린"),
        ("민수한테 전화", "민수한테 전화 · 민수"),
        ("민수한테 회의 시간 알려줘", "민수한테 회의 시간 알려줘 · 민수"),
        ("tomorrow", "tomorrow · 04-13"),
    ];
    for (text, expected) in cases {
        assert_eq!(show(&task(text, now())), format!("Task: {expected}"));
    }
}

#[test]
fn a_name_loses_its_courtesy() {
    let names = [
        ("도윤 씨", "도윤"),
        ("세린님", "세린"),
        (" Orla ", "Orla"),
        ("사장님", "사장님"),
        ("아저씨", "아저씨"),
        ("님", "님"),
    ];
    for (name, bare) in names {
        assert_eq!(bare_name(name), bare);
    }
}

fn letters(text: &str) -> String {
    when::single_spaced(text).replace(' ', "")
}

const GLUE: &str = "and|um|I need to|what if|call|we decided to|tomorrow|Orla is|the|oh|idea:|,|\\.|\n|- |\
    아|그리고|내일|해야 되고|하기로 했어|씨|어떨까|사기|한테|알려줘|3시|아니";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(500) })]

    #[test]
    fn any_text_is_kept_whole(parts in prop::collection::vec(proptest::string::string_regex(&format!("(?s)(.|[가-힣]|{GLUE}) ?")).unwrap(), 0..30)) {
        let text = parts.concat();
        task(&text, now());
        bare_name(&text);
        let items = sort(&text, now());
        prop_assert_eq!(items.iter().map(|item| letters(&item.said)).collect::<String>(), letters(&text));
        for item in items {
            prop_assert!(!item.title.is_empty() && (item.kind != Kind::Person || item.person.is_some()));
        }
    }

    #[test]
    fn every_content_word_reaches_a_title(parts in prop::collection::vec(proptest::string::string_regex(&format!("{GLUE}|zq[a-z]{{3}}k|[퀘뷁쉐]{{3}}")).unwrap(), 0..90)) {
        let titles: Vec<_> = sort(&parts.join(" "), now()).into_iter().map(|item| item.title.to_lowercase()).collect();
        for word in parts.iter().filter(|part| part.starts_with(['z', '퀘', '뷁', '쉐'])) {
            prop_assert!(titles.iter().any(|title| title.contains(word)), "{} is not in {:?}", word, titles);
        }
    }
}
