//! What a reply looks like on each platform, and what holds for any text at all.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_segmentation::UnicodeSegmentation;

use super::Dialect::{Discord, Plain, Telegram};
use super::*;

fn markups(markdown: &str, dialect: Dialect) -> Vec<String> {
    split(markdown, dialect).into_iter().map(|chunk| chunk.markup).collect()
}

#[track_caller]
fn renders(dialect: Dialect, cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(markups(markdown, dialect), [*expected], "{markdown:?}");
    }
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}

#[test]
fn chat_text_is_shown_as_written() {
    for text in [
        "one\ntwo\n\n\nthree",
        "1. milk\n3. eggs\nthat's all",
        "1. milk\n\n   7) eggs\n\n2. bread",
        "above\n---\nbelow\n\n***\n\ntitle\n===",
        "<div>\n<b>raw</b> a < b & c <std::vec>\n</div>",
        "@everyone 9~17°, 좋아요~ ~5분~ 정도",
        "a\n\n    indented\n\tand tabbed",
        "[1]: https://example.com/a\n\nsee [1]",
        "https://example.com/_a_/b_c C:\\dir 2 * 3\n>5 left\n#tag",
    ] {
        renders(Plain, &[(text, text)]);
    }
}

#[test]
fn formatting_is_rendered_for_each_platform() {
    let reply = "# Plan\n- **a** *b* ~~c~~ `d<e`\n  - [f](https://example.com/?g=1&h=(2))\n> i\n>\n> j\nk\n```rust\nl < m\n```\nn";
    renders(
        Plain,
        &[(reply, "Plan\n• a b c `d<e`\n  • f (https://example.com/?g=1&h=(2))\ni\n\nj\nk\nl < m\nn")],
    );
    let discord = "**Plan**\n• **a** *b* ~~c~~ `d<e`\n  • [f](https://example.com/?g=1&h=%282%29)\n> i\n> \n> j\nk\n```rust\nl < m\n```\nn";
    renders(Discord, &[(reply, discord)]);
    let telegram = "<b>Plan</b>\n• <b>a</b> <i>b</i> <s>c</s> <code>d&lt;e</code>\n  • <a href=\"https://example.com/?g=1&amp;h=(2)\">f</a>\n<blockquote>i\n\nj</blockquote>\nk\n<pre><code class=\"language-rust\">l &lt; m</code></pre>\nn";
    renders(Telegram, &[(reply, telegram)]);
}

#[test]
fn bold_ends_before_a_korean_particle() {
    renders(
        Telegram,
        &[
            ("**굵게**는", "<b>굵게</b>는"),
            ("**“bold.”**는", "<b>“bold.”</b>는"),
            ("이건**\\(중요\\)**이고 (**둘**)", "이건<b>(중요)</b>이고 (<b>둘</b>)"),
            ("`a**.b`", "<code>a**.b</code>"),
        ],
    );
}

#[test]
fn an_address_that_cannot_be_hidden_is_spelled_out() {
    renders(
        Telegram,
        &[
            ("[note](wiki/a.md)", "note (wiki/a.md)"),
            ("[https://a.example](https://b.example)", "https://a.example (https://b.example)"),
            ("<https://a.example> ![](https://b.example/c.png)", "https://a.example https://b.example/c.png"),
        ],
    );
}

#[test]
fn a_links_title_ends_on_its_own_line() {
    for title in [r#""b (c) \"d""#, "'b'", "(b)"] {
        renders(Plain, &[(&format!("[a](http://e.fg {title})\nh"), "a (http://e.fg)\nh")]);
    }
    for text in ["[a](b \"c\nd\")", "[a](b 'c\nd')", "[a](b (c\nd))"] {
        renders(Plain, &[(text, text)]);
    }
    renders(Telegram, &[("so \"_a_ (**b**\nc)\"", "so \"<i>a</i> (<b>b</b>\nc)\"")]);
}

#[test]
fn a_table_is_lined_up_in_a_code_block() {
    let table = "cost\n\n| 이름 | n |\n|---|--:|\n| **tea** | 10 | spare |\n| 보리차 | 2 |\n\nend";
    let lined_up =
        "cost\n\n```\n이름   | n\n------ | -- | -----\ntea    | 10 | spare\n보리차 | 2\n```\n\nend";
    renders(Discord, &[(table, lined_up)]);
}

#[test]
fn discord_escapes_only_what_it_would_interpret() {
    for harmless in [
        "snake_case_name 9~17° a|b 2 * 3 * 4 a < b > c #1 -5 [x] C:\\dir 10:30:00 it`s @everyone",
        "https://example.com/a_b_/*c*?d=~~e",
    ] {
        renders(Discord, &[(&escaped(harmless), harmless)]);
    }
    for (written, sent) in [
        ("*a* _b_ ~~c~~ ||d|| `e`", r"\*a\* \_b\_ \~\~c\~\~ \|\|d\|\| \`e\`"),
        ("# a\n-# b\n> c\n - d\n3. e", "\\# a\n\\-# b\n\\> c\n \\- d\n3\\. e"),
        ("<@1> <t:2:R> [a](b) :tada: \\. \\가", r"\<@1> \<t:2:R> \[a](b) \:tada: \\. \\가"),
    ] {
        renders(Discord, &[(&escaped(written), sent)]);
    }
    renders(Discord, &[("``a`b``", "``a`b``"), ("````\n```\n````", "```\n`\u{200B}`\u{200B}`\n```")]);
}

#[test]
fn a_code_block_is_closed_and_reopened_across_the_cut() {
    let lines: Vec<String> = (0..400).map(|n| format!("    call({n});")).collect();
    let reply = format!("```rust\n{}\n```", lines.join("\n"));
    let html = ("<pre><code class=\"language-rust\">", "</code></pre>");
    for (dialect, (open, close)) in [(Discord, ("```rust\n", "\n```")), (Telegram, html)] {
        let parts = markups(&reply, dialect);
        assert!(parts.len() > 1);
        let code = parts.iter().map(|part| part.strip_prefix(open).unwrap().strip_suffix(close).unwrap());
        assert_eq!(code.flat_map(str::lines).collect::<Vec<_>>(), lines);
    }
}

#[test]
fn a_cut_prefers_a_paragraph_then_a_line_then_a_word() {
    let (a, b, c) = ("a".repeat(900), "b".repeat(900), "c".repeat(900));
    assert_eq!(markups(&format!("{a}\n\n{b}\n{c}"), Discord), [a.clone(), format!("{b}\n{c}")]);
    assert_eq!(markups(&format!("{a}\n{b} {c}"), Discord), [a.clone(), format!("{b} {c}")]);
    assert_eq!(markups(&format!("**{a} {b} {c}**"), Discord), [format!("**{a} {b}**"), format!("**{c}**")]);
    assert_eq!(markups(&"터".repeat(2000), Discord).len(), 1);
    assert_eq!(markups(&"<".repeat(4096), Telegram).len(), 1);
}

#[test]
fn a_cut_falls_between_graphemes() {
    for grapheme in ["터", "\u{1110}\u{1165}\u{11AB}", "👩‍👩‍👧", "🇰🇷"] {
        for dialect in [Discord, Telegram] {
            let parts = markups(&grapheme.repeat(4500), dialect);
            assert!(parts.len() > 1);
            assert_eq!(
                parts.iter().flat_map(|part| part.graphemes(true)).collect::<Vec<_>>(),
                [grapheme; 4500]
            );
        }
    }
    let monster = format!("e{}", "\u{301}".repeat(5000));
    assert_eq!(markups(&monster, Discord).concat(), monster);
}

#[test]
fn telegram_gets_no_more_links_in_a_message_than_it_keeps() {
    let parts = markups(&"[a](http://a.bc) ".repeat(250), Telegram);
    assert_eq!(parts.iter().map(|part| part.matches("<a ").count()).collect::<Vec<_>>(), [100, 100, 50]);
}

#[test]
fn nothing_to_see_is_nothing_to_send() {
    for blank in ["", " \n\t\n", "```\n \n```", "\u{200B}"] {
        assert_eq!(split(blank, Telegram), []);
    }
    assert_eq!(markups(&format!("a{}b", "\n".repeat(20_000)), Discord), ["a", "b"]);
}

/// The visible text, once every tag has proved to be allowed and properly nested.
fn read_html(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap().to_owned();
    let mut open = Vec::new();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap();
        match tag.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name)),
            None => open.push(tag.split(' ').next().unwrap()),
        }
        assert!(open.iter().all(|name| ["b", "i", "s", "a", "code", "pre", "blockquote"].contains(name)));
        text.push_str(after);
    }
    assert!(open.is_empty() && !text.contains('>'));
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

fn soup(most: usize) -> impl Strategy<Value = String> {
    let pieces = "Q,Q,Q,Q ,터,👩‍👧, , ,\n,\n,\n\n,\t,    ,*,**,_,~,~~,`,```,\n```\n,\\,# ,> ,- ,1. ,---,|,\n|Q|Q|\n|-|-|\n,<,>,<p>,&,[,],![,](https://a.bc/d),(,),.,:,http://a.bc";
    prop::collection::vec(prop::sample::select(pieces.split(',').collect::<Vec<_>>()), 0..most)
        .prop_map(|pieces| pieces.concat())
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

fn check_chunks(markdown: &str) {
    let whole = parse::parse(markdown);
    let solid = |text: &str| text.split_whitespace().collect::<String>();
    let syllables = |text: &str| text.matches('터').count();
    assert_eq!(syllables(whole.text()), syllables(markdown));
    let (discord, telegram) = (markups(markdown, Discord), markups(markdown, Telegram));
    assert!(discord.iter().all(|part| part.encode_utf16().count() <= 2000 && !part.trim().is_empty()));
    assert_eq!(syllables(&discord.concat()), syllables(markdown));
    let seen: Vec<String> = telegram.iter().map(|part| read_html(part)).collect();
    assert!(seen.iter().all(|text| text.chars().count() <= 4096 && !text.trim().is_empty()));
    assert!(telegram.iter().all(|part| part.len() <= 32_768));
    assert_eq!(solid(&seen.concat()), solid(whole.text()));
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_markdown_is_valid_and_loses_nothing(markdown in soup(40)) {
        check_chunks(&markdown);
    }

    #[test]
    fn escaped_text_comes_out_as_it_went_in(text in soup(30)) {
        let text = format!("said: {text}.");
        prop_assert_eq!(markups(&escaped(&text), Plain).concat(), text.clone());
        prop_assert_eq!(read_html(&markups(&escaped(&text), Telegram).concat()), text);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn long_markdown_stays_within_the_limits(markdown in soup(4000)) {
        check_chunks(&markdown);
    }
}

#[test]
fn a_terminal_is_sent_no_escape_sequence() {
    assert_eq!(super::printed("Lunch\u{1b}[2J\u{7}\tat `1`\nok"), "Lunch\u{FFFD}[2J\u{FFFD}\tat `1`\nok");
}
