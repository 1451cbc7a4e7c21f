//! Mission Control in real Chromium.

use biseo::chat::Platform::Telegram;
use serde_json::json;

use super::link;
use super::pages::PAGES;
use crate::support::browser::Browser;
use crate::support::claude::{MockClaude, Step};
use crate::support::phone::Draft;
use crate::support::scene::{Scene, Setup};

/// Returns the site's address.
async fn sign_in(browser: &Browser, scene: &Scene, label: &str, first_words: &str) -> String {
    browser.visit(&link(scene).await).await;
    browser.click(label).await;
    browser.sees(first_words).await;
    format!("http://{}", scene.web().address().unwrap())
}

#[tokio::test]
async fn the_owner_signs_in_approves_stops_and_clones_and_chat_text_stays_text() {
    let (Some(claude), Some(browser)) = (MockClaude::start().await, Browser::start().await) else { return };
    let markup = "<script>window.ran = 1</script><img src=x onerror=\"window.ran = 1\"> [here](javascript:window.ran=1)";
    claude.on("make it", [Step::tool("Bash", json!({ "command": "touch made" })), Step::say("Made.")]);
    claude.on("think hard", [Step::hang()]);
    claude.on("repeat", [Step::say(format!("{markup} [web](https://example.com/)\n```\"><script>\nx\n```"))]);
    let mut scene = Setup::default().with_claude(&claude).on(Telegram).await;
    let site = sign_in(&browser, &scene, "Sign in", "Nothing is running").await;
    assert_eq!(browser.evaluate("document.cookie").await, "");

    scene.say("make it").await;
    browser.click("Allow once").await;
    browser.sees("Allowed once").await;
    assert_eq!(scene.settle().await, "(edited) Allowed once, 9:00 am\nMade.");
    assert!(scene.home.workspace("main").join("made").exists());

    browser.visit(&format!("{site}/work")).await;
    scene.post(Draft::text("think hard"));
    claude.asked("think hard").await;
    browser.click("Stop").await;
    browser.sees("Nothing is running").await;

    scene.settle().await;
    scene.say(&format!("repeat {markup}")).await;
    browser.visit(&format!("{site}/messages")).await;
    browser.click("repeat <script>").await;
    browser.sees("Receipt").await;
    let text = browser.evaluate("document.querySelector('.bubble:not(.own)').innerText").await;
    assert!(text.as_str().unwrap().starts_with("<script>window.ran = 1</script><img"), "{text}");
    let live = "[...document.querySelectorAll('main script, main img, main a')].map(it => it.href)";
    assert_eq!(browser.evaluate(live).await, json!(["https://example.com/"]));
    assert_eq!(browser.evaluate("window.ran").await, json!(null));

    browser.visit(&format!("{site}/agents/worker")).await;
    browser.type_in("to", "scri").await;
    browser.evaluate("document.querySelector('#count-work').textContent = 'stale'").await;
    scene.say("/tasks").await;
    browser.with("//*[@id='count-work'][.='']", None).await;
    browser.type_in("to", "be\n").await;
    browser.sees("scribe").await;
    assert!(scene.home.agents().join("scribe.toml").exists(), "what was typed outlives an update");
}

/// With `BISEO_TEST_SCREENSHOTS` naming a folder, it leaves a picture of each page there.
#[tokio::test]
async fn every_page_fits_a_phone_and_a_desktop_in_both_languages() {
    let (Some(claude), Some(browser)) = (MockClaude::start().await, Browser::start().await) else { return };
    let english = [
        "/task send Orla the quote today",
        "/remind today 15:00 call the garage",
        "/remember Orla prefers morning meetings",
        "/schedule every weekday at 8 summarise the AI news",
        "Compare the new speech models",
        "Read the four model cards",
        "Publish the spring camping post",
        "Sign in",
        "Due",
    ];
    let korean = [
        "/task 오늘까지 견적서 보내기",
        "/remind 오늘 15시 정비소에 전화",
        "/remember Orla 님은 오전 회의를 좋아함",
        "/schedule 평일 아침 8시 AI 뉴스 요약",
        "새 음성 모델 비교해 줘",
        "모델 카드 네 개 읽기",
        "봄 캠핑 글 올려 줘",
        "로그인",
        "챙길 일",
    ];
    for (language, setup, words) in
        [("en", Setup::default(), english), ("ko", Setup::default().korean(), korean)]
    {
        let [commands @ .., compare, read, publish, button, heading] = words;
        let spawn = Step::tool("spawn", json!({ "task": read }));
        claude.on(compare, [spawn, Step::say("OK")]).on(read, [Step::hang()]);
        claude.on(publish, [Step::tool("Bash", json!({ "command": "git push origin main" }))]);
        let mut scene = setup.with_routines().with_claude(&claude).on(Telegram).await;
        for command in commands {
            scene.say(command).await;
        }
        for (said, answer) in [(compare, "OK"), (publish, "git push")] {
            scene.post(Draft::text(said));
            scene.sees(answer).await;
        }
        scene.database().execute_batch(include_str!("../fixtures/spending.sql")).unwrap();
        let site = sign_in(&browser, &scene, button, heading).await;
        for (index, path) in PAGES.iter().enumerate() {
            browser.visit(&format!("{site}{path}")).await;
            let schemes = if language == "en" { ["light", "dark"] } else { ["dark", "light"] };
            for ((width, height), scheme) in [(1200, 800), (360, 760)].into_iter().zip(schemes) {
                browser.emulate(width, height, scheme).await;
                let page = browser
                    .evaluate("[document.documentElement.lang, document.documentElement.scrollWidth]")
                    .await;
                assert_eq!(page, json!([language, width]), "{path}");
                if let Some(folder) = std::env::var_os("BISEO_TEST_SCREENSHOTS").map(std::path::PathBuf::from)
                {
                    browser.screenshot(&folder.join(format!("{language}-{width}-{index:02}.png"))).await;
                }
            }
        }
        scene.end().await;
    }
}
