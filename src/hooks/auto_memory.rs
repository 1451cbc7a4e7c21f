//! Keeps every spoken word in the diary, and notices when the owner asks for something to be remembered.

use std::sync::LazyLock;

use serde::Deserialize;

use super::prompt_enforcer::Prompt;
use crate::actions::Context;

#[derive(Default, Deserialize)]
struct Cues {
    opens: Vec<String>,
    closes: Vec<String>,
}

// The test below fails if the file doesn't parse.
static CUES: LazyLock<Cues> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/words/remember.toml")).unwrap_or_default());

pub fn keep_speech(cx: &mut Context<'_>, prompt: &Prompt) {
    if prompt.spoken {
        cx.keep_in_diary(&prompt.text);
        cx.receipt.hooks.push("auto-memory: kept in the diary".to_owned());
    }
}

/// The fact in "remember that …", when that is one sentence and all that was said.
pub fn stated_fact(text: &str) -> Option<&str> {
    let sentence = text.trim().trim_end_matches(['.', '!']);
    let after_cue = CUES.opens.iter().find_map(|cue| {
        sentence
            .split_at_checked(cue.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(cue))
            .map(|(_, fact)| fact)
    });
    let fact = after_cue.or_else(|| CUES.closes.iter().find_map(|cue| sentence.strip_suffix(cue)))?;
    let fact = fact.trim_matches([' ', ',', '.']);
    Some(fact).filter(|fact| fact.contains(' ') && !fact.contains(['?', '\n']) && !fact.contains(". "))
}

#[cfg(test)]
mod tests {
    use super::*;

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
