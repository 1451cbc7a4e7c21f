//! Keeps what the owner says in the diary, and what they state about themselves in memory.

use std::sync::LazyLock;

use anyhow::Result;
use serde::Deserialize;

use super::prompt_enforcer::Prompt;
use super::statements::{self, Kind, Statement};
use crate::actions::{self, Action, Context, Door, Remember, Undo};
use crate::chat::{Aside, Outcome};
use crate::config::shorten;
use crate::memory::Origin;
use crate::say;
use crate::when::words::strip_opening;

#[derive(Default, Deserialize)]
struct Cues {
    opens: Vec<String>,
    closes: Vec<String>,
    acknowledgements: Vec<String>,
}

// The test below fails if the file doesn't parse.
static CUES: LazyLock<Cues> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/remember.toml")).unwrap_or_default());

pub fn keep_speech(cx: &mut Context<'_>, prompt: &Prompt) {
    if prompt.spoken {
        keep_in_diary(cx, prompt);
    }
}

/// For typed words on their way to an agent, whose `braindump` counts on their being in the diary.
pub fn keep_remark(cx: &mut Context<'_>, prompt: &Prompt) {
    if prompt.origin == Origin::Typed && !is_acknowledgement(&prompt.text) {
        keep_in_diary(cx, prompt);
    }
}

fn keep_in_diary(cx: &mut Context<'_>, prompt: &Prompt) {
    cx.keep_in_diary(&prompt.text);
    cx.receipt.hooks.push("auto-memory: kept in the diary".to_owned());
}

fn is_acknowledgement(text: &str) -> bool {
    // Letters that stand alone, as in ㅇㅇ, are no words.
    let is_gap = |letter: char| !letter.is_alphanumeric() || matches!(letter, 'ㄱ'..='ㅣ');
    let is_known = |word: &str| CUES.acknowledgements.iter().any(|known| known.eq_ignore_ascii_case(word));
    text.split(is_gap).all(|word| word.is_empty() || is_known(word))
}

/// The statements in `text` that were also in what was `said`, before any hook rewrote it.
pub fn worth_keeping(text: &str, said: &str) -> Vec<Statement> {
    let mut found = statements::find(text);
    found.retain(|statement| text == said || said.contains(&statement.text));
    found
}

/// A voice note that is one fact or preference and no more, and so no brain dump.
pub fn lone_statement(prompt: &Prompt) -> Option<String> {
    let is_short =
        statements::sentences(&prompt.text).len() == 1 && prompt.text.split_whitespace().count() <= 12;
    let found = worth_keeping(&prompt.text, &prompt.said).pop();
    found.filter(|found| is_short && found.kind != Kind::Decision).map(|found| found.text)
}

/// Remembers what the owner has stated, and leaves a sign of each thing that is new.
pub fn keep_statements(cx: &mut Context<'_>, prompt: &Prompt) -> Result<()> {
    if prompt.origin == Origin::Forwarded {
        return Ok(());
    }
    for Statement { text, .. } in worth_keeping(&prompt.text, &prompt.said) {
        let remember = Remember { text: text.clone() }.call();
        let Outcome::Done(reply) = actions::invoke(cx, Door::Message, &remember)? else { continue };
        let (short, undo) =
            (shorten(&text, 60), reply.buttons.into_iter().find(|it| it.call.action == Undo::NAME));
        if undo.is_some() {
            cx.receipt.hooks.push(format!("auto-memory: remembered “{short}”"));
            cx.receipt
                .asides
                .push(Aside { line: say!(cx.wording, "auto-remembered", text = &*short), button: undo });
        }
        cx.receipt.remembered.push(text);
    }
    Ok(())
}

/// The fact in "remember that …", when that is one sentence and all that was said.
pub fn stated_fact(text: &str) -> Option<&str> {
    let sentence = text.trim().trim_end_matches(['.', '!']);
    let after_cue = CUES.opens.iter().find_map(|cue| strip_opening(sentence, cue));
    let fact = after_cue.or_else(|| CUES.closes.iter().find_map(|cue| sentence.strip_suffix(cue)))?;
    let fact = fact.trim_matches([' ', ',', '.']);
    Some(fact).filter(|fact| fact.contains(' ') && !fact.contains(['?', '\n']) && !fact.contains(". "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_voice_note_of_one_fact_is_no_dump() {
        let lone =
            |text: &str| lone_statement(&Prompt::new(&crate::chat::Message::local(text.into(), None), None));
        assert_eq!(lone("Um, I'm allergic to shellfish.").as_deref(), Some("I'm allergic to shellfish"));
        assert_eq!(lone("I'm allergic to shellfish. Order toner."), None);
        assert_eq!(lone("We decided to skip the trade show."), None);
    }

    #[test]
    fn words_that_a_hook_added_are_not_the_owners() {
        assert_eq!(worth_keeping("I live in Oslo. What's on?", "what's on?"), []);
        assert_eq!(worth_keeping("I live in Oslo. Be brief.", "I live in Oslo").len(), 1);
    }

    #[test]
    fn only_a_plain_request_states_a_fact() {
        assert_eq!(stated_fact("Remember that I take my coffee black."), Some("I take my coffee black"));
        assert_eq!(
            stated_fact("오전 회의는 10시 이후가 좋아. 기억해 줘"),
            Some("오전 회의는 10시 이후가 좋아")
        );
        for text in [
            "Remember that day in Busan?",
            "remember to buy milk",
            "기억해줘",
            "Remember that I left. Buy milk.",
        ] {
            assert_eq!(stated_fact(text), None, "{text}");
        }
    }
}
