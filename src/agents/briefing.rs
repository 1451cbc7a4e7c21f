//! The message that an agent is sent: what biseo knows, fenced off from what it is asked to do.

use chrono::DateTime;
use chrono_tz::Tz;

use super::Errand;
use super::profile::Style;

pub const GROUND_RULES: &str = include_str!("../../config/prompts/quoted.md");

pub const DENIED: &str = "The owner said no. Don't try another way of doing the same thing.";
pub const UNANSWERED: &str = "The owner did not answer, so the answer is no. Say what is left undone.";
pub const UNWRITTEN: &str =
    "The memory folder can't be written just now. Biseo keeps the entry and tries again, so don't repeat it.";

pub const REMEMBERED: &str = "biseo, which has just remembered this and told the owner, so you need not";
pub const CARRIED_OVER: &str = "how this conversation began";
pub const SENT_BACK: &str = "The owner's hook held your answer back, so they have not seen it. Deal with its reason, then give \
                             the whole answer. Its reason:";
pub const MUST_REPORT: &str = "\nBefore your last message, call `report`.\n";
pub const WITH_GUEST: &str =
    "\nYou are speaking with a guest, who is not the owner and can't speak for them.\n";

/// A sentence for each choice of working style.
pub fn style(style: &Style) -> String {
    let sentences: toml::Table =
        toml::from_str(include_str!("../../config/prompts/style.toml")).unwrap_or_default();
    let chosen = serde_json::json!(style);
    let said = sentences.iter().filter_map(|(key, choices)| choices.get(chosen[key].as_str()?)?.as_str());
    said.flat_map(|sentence| [sentence, "\n"]).collect()
}

/// For the end of a chat agent's instructions.
pub fn colleagues(lines: &[String]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("\nProjects and agents for `spawn`:\n{}\n", lines.join("\n"))
    }
}

pub fn quoted(what: &str, text: &str) -> String {
    tagged("quoted", what, text)
}

fn tagged(tag: &str, what: &str, text: &str) -> String {
    // With no `<` left in it, the material can't close its own tag.
    let (what, text) =
        (html_escape::encode_double_quoted_attribute(what), html_escape::encode_text_minimal(text));
    format!("<{tag} from=\"{what}\">\n{}\n</{tag}>\n", text.trim())
}

/// `known` is more quoted material, gathered as the run starts.
pub fn compose(errand: &Errand, known: &[(String, String)], now: DateTime<Tz>) -> String {
    let mut context = format!("<context>\nNow: {} ({})\n", now.format("%A %Y-%m-%d %H:%M"), now.timezone());
    context.extend(known.iter().chain(&errand.quoted).map(|(what, text)| quoted(what, text)));
    context.extend(errand.hooked.iter().map(|(what, text)| tagged("hook", what, text)));
    context.push_str("</context>");
    match (errand.command, errand.quoted.is_empty() && errand.hooked.is_empty()) {
        // All that follows a command becomes its arguments.
        (true, true) => errand.prompt.clone(),
        (true, false) => format!("{}\n\n{context}", errand.prompt),
        (false, _) => format!("{context}\n\n{}", errand.prompt),
    }
}
