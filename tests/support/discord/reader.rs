//! What a person sees of a message, once Discord's app has applied its Markdown.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Whatever a group captures is shown, and the rest of a match is not.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let rules = [
        r"^> ```(?:[\w+#.-]*\n> )?(?<quoted>(?s:.*?))(?:\n> )?```",
        r"```(?:[\w+#.-]*\n)?((?s:.*?))\n?```",
        r"`` ?(.+?) ?``",
        r"`([^`]+)`",
        r"\\([^0-9A-Za-z\s])",
        r"\[(?<label>(?:\\.|[^\\\[\]])+)\]\(https?://[^\s)]+\)",
        r"(https?://[^\s<]*[^\s<*~])",
        r"( \* )",
        r"^> |~~|(?<stars>\*+)",
    ];
    Regex::new(&format!("(?m){}", rules.join("|"))).unwrap()
});

pub fn sees(markup: &str) -> String {
    let paired = MARKUP.captures_iter(markup).filter(|found| found.name("stars").is_some()).count() > 1;
    let shown = |found: &Captures| {
        let captured = found.iter().skip(1).flatten().next().map_or("", |group| group.as_str());
        match ["quoted", "label", "stars"].into_iter().find(|name| found.name(name).is_some()) {
            Some("quoted") => captured.replace("\n> ", "\n"),
            Some("label") => sees(captured),
            Some("stars") if paired => String::new(),
            _ => captured.to_owned(),
        }
    };
    MARKUP.replace_all(markup, shown).replace('\u{200B}', "")
}
