//! The owner's own hooks: executables in the home's `hooks/`, which speak as Claude Code's hooks do.

mod folder;
mod process;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use folder::{Hook, Stage, list};
pub use process::Trouble;

use crate::actions;
use crate::chat::{Event, Hooked, Verdict};
use crate::clock::Clock;
use crate::config::{Home, Markdown, Wording, shorten};
use crate::routing::{self, Typed};
use crate::say;

/// As in Claude Code, this exit code blocks, and standard error says why.
const BLOCKING: i32 = 2;
const LONGEST_CONTEXT: usize = 10_000;

/// What every hook is told, whichever its stage.
#[derive(Debug, Default, Serialize)]
pub struct About {
    pub session_id: String,
    pub transcript_path: PathBuf,
    pub platform: String,
    pub spoken: bool,
    pub forwarded: bool,
    /// It is `biseo hook test`.
    pub test: bool,
}

/// Runs the hooks of one stage, and gathers what the owner should hear of them.
pub struct Round<'a> {
    home: &'a Home,
    clock: &'a Clock,
    wording: &'a Wording,
    about: About,
    /// For the receipt.
    pub steps: Vec<String>,
    /// Each hook that failed and was passed over, with Markdown that says why.
    pub failures: Vec<(Hook, String)>,
    /// Markdown.
    pub notices: Vec<String>,
}

/// What the hooks make of an agent's answer.
#[derive(Debug, Default, Serialize)]
pub struct Review {
    /// Why the agent must go on. With none, the turn ends.
    pub objections: Vec<String>,
    pub answer: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    r#continue: Option<bool>,
    stop_reason: Option<String>,
    decision: Option<String>,
    reason: Option<String>,
    system_message: Option<String>,
    hook_specific_output: Specific,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specific {
    additional_context: Option<String>,
    updated_prompt: Option<String>,
    answer: Option<String>,
}

impl Output {
    fn read(ended: process::Ended) -> Result<Self, Trouble> {
        match ended.status.code() {
            Some(0) if ended.stdout.starts_with('{') => {
                serde_json::from_str(&ended.stdout).map_err(|error| Trouble::Garbled(error.to_string()))
            }
            Some(0) => {
                let plain = Specific { additional_context: Some(ended.stdout), ..Specific::default() };
                Ok(Self { hook_specific_output: plain, ..Self::default() })
            }
            Some(BLOCKING) => {
                Ok(Self { decision: Some("block".to_owned()), reason: Some(ended.stderr), ..Self::default() })
            }
            _ => {
                let last_words = shorten(ended.stderr.lines().last().unwrap_or_default(), 200);
                Err(Trouble::Crashed(format!("{} {last_words}", ended.status).trim_end().to_owned()))
            }
        }
    }

    fn objection(&self) -> Option<String> {
        (self.decision.as_deref() == Some("block")).then(|| self.reason.clone().unwrap_or_default())
    }
}

/// Whether an event is a message that has yet to pass the hooks. A bare command, such as `/stop`, never does.
pub fn are_owed(event: &Event) -> bool {
    let is_guests = matches!(event.caller.who, crate::chat::Who::Guest(_));
    let Some(message) = event.message().filter(|_| !is_guests) else { return false };
    let is_bare = !message.forwarded && message.attachments.is_empty() && is_bare_command(&message.text);
    event.hooked.is_none() && event.sequel.is_none() && !event.needs_listening() && !is_bare
}

pub fn is_bare_command(text: &str) -> bool {
    matches!(routing::command(text, actions::commands()), Some(Typed::Known(_, "")))
}

impl<'a> Round<'a> {
    pub fn new(home: &'a Home, clock: &'a Clock, wording: &'a Wording, about: About) -> Self {
        Self { home, clock, wording, about, steps: Vec::new(), failures: Vec::new(), notices: Vec::new() }
    }

    /// Each hook gets the text as the one before left it. The first to answer or block is the last to run.
    pub async fn before_routing(&mut self, hooks: &[Hook], text: &str) -> Hooked {
        let mut hooked = Hooked::default();
        for hook in hooks.iter().filter(|hook| hook.stage != Stage::Stop) {
            let prompt = hooked.rewritten.as_deref().unwrap_or(text);
            let (name, input) =
                (&hook.name, json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }));
            let output = match self.ask(hook, input).await {
                Ok(output) => output,
                Err(why) if hook.stage == Stage::Guard => {
                    let held = say!(self.wording, "hook-held", name = name, why = why);
                    return Hooked { verdict: Some(Verdict::Held(held)), ..hooked };
                }
                Err(why) => {
                    self.pass_over(hook, why);
                    continue;
                }
            };
            let halted =
                (output.r#continue == Some(false)).then(|| output.stop_reason.clone().unwrap_or_default());
            if let Some(why) = halted.or(output.objection()) {
                self.did(hook, "blocked it");
                let message = if why.is_empty() { "hook-blocked" } else { "hook-blocked-because" };
                let blocked = say!(self.wording, message, name = name, why = &*shorten(&why, 600));
                return Hooked { verdict: Some(Verdict::Blocked(blocked)), ..hooked };
            }
            let Specific { additional_context, updated_prompt, answer } = output.hook_specific_output;
            if let Some(answer) = filled(answer) {
                self.did(hook, "answered it");
                return Hooked { verdict: Some(Verdict::Answered(answer)), ..hooked };
            }
            let (context, rewritten) =
                (filled(additional_context), filled(updated_prompt).filter(|new| new != prompt));
            let deeds = [
                rewritten.as_ref().map(|new| format!("rewrote it as “{}”", shorten(new, 80))),
                context.as_ref().map(|_| "added context".to_owned()),
            ];
            let deeds = deeds.into_iter().flatten().collect::<Vec<_>>().join(" and ");
            self.did(hook, if deeds.is_empty() { "let it pass" } else { &deeds });
            hooked
                .context
                .extend(context.map(|text| (name.clone(), shorten(&text, LONGEST_CONTEXT).into_owned())));
            hooked.rewritten = rewritten.or(hooked.rewritten);
        }
        hooked
    }

    /// `again` is whether the agent has already been sent back in this turn.
    pub async fn after_turn(&mut self, hooks: &[Hook], answer: &str, again: bool) -> Review {
        let mut review = Review::default();
        for hook in hooks.iter().filter(|hook| hook.stage == Stage::Stop) {
            let last = review.answer.as_deref().unwrap_or(answer);
            let input = json!({ "hook_event_name": "Stop", "stop_hook_active": again, "last_assistant_message": last });
            match self.ask(hook, input).await {
                Err(why) => self.pass_over(hook, why),
                Ok(output) if output.r#continue == Some(false) => {
                    self.did(hook, "ended the turn");
                    return Review { objections: Vec::new(), ..review };
                }
                Ok(output) => match (output.objection(), filled(output.hook_specific_output.answer)) {
                    (Some(why), _) => {
                        self.did(hook, "objected to the answer");
                        review.objections.push(shorten(&why, LONGEST_CONTEXT).into_owned());
                    }
                    (None, Some(new)) => {
                        self.did(hook, "replaced the answer");
                        review.answer = Some(new);
                    }
                    (None, None) => self.did(hook, "let the answer pass"),
                },
            }
        }
        review
    }

    /// The error says what went wrong, in the owner's language.
    async fn ask(&mut self, hook: &Hook, mut input: Value) -> Result<Output, Markdown> {
        if let (Some(input), Value::Object(about)) = (input.as_object_mut(), json!(self.about)) {
            input.extend(about);
            input.insert("cwd".to_owned(), self.home.root().to_string_lossy().into());
        }
        let ended = process::run(hook, &input.to_string(), self.home, self.clock).await;
        let mut output = ended.and_then(Output::read).map_err(|trouble| {
            self.did(hook, &format!("failed ({trouble})"));
            Markdown(trouble.explain(hook, self.wording))
        })?;
        if let Some(text) = filled(output.system_message.take()) {
            self.notices.push(say!(
                self.wording,
                "hook-says",
                name = &hook.name,
                text = &*shorten(&text, 600)
            ));
        }
        Ok(output)
    }

    fn did(&mut self, hook: &Hook, what: &str) {
        self.steps.push(format!("{}: {what}", hook.name));
    }

    fn pass_over(&mut self, hook: &Hook, why: Markdown) {
        self.failures.push((hook.clone(), say!(self.wording, "hook-failed", name = &hook.name, why = why)));
    }
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
