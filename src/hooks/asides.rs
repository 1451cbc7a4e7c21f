//! The quiet lines that the stages add under a reply, with their buttons.

use crate::actions::{Action, Clear, Context, Undo};
use crate::chat::{Aside, Button, Outcome, Reply};
use crate::config::escape;
use crate::memory::secrets;
use crate::say;

/// Past any that a reply uses for its own buttons.
const FIRST_CHOICE: u16 = 1000;

/// Those of an event that has to wait stay in its receipt until it is answered.
pub fn attach(cx: &mut Context<'_>, outcome: &mut Outcome) {
    let withheld: Vec<String> = cx.withheld.take().iter().map(|secret| escape(secret)).collect();
    let line = say!(cx.wording, "secret-withheld");
    if !withheld.is_empty() && cx.receipt.asides.iter().all(|aside| aside.line != line) {
        cx.receipt.hooks.push("secrets: masked in memory".to_owned());
        cx.receipt.asides.push(Aside { line, button: None });
    }
    if matches!(outcome, Outcome::Failed(_) | Outcome::Silent(_)) {
        // A fresh start is offered only with an answer to carry over.
        cx.receipt
            .asides
            .retain(|aside| aside.button.as_ref().is_none_or(|it| it.call.action != Clear::NAME));
    }
    if matches!(outcome, Outcome::Silent(_)) && !cx.receipt.asides.is_empty() {
        *outcome = Outcome::Done(Reply::default());
    }
    let (Outcome::Done(reply) | Outcome::Failed(reply)) = outcome else { return };
    // A confirmation shows what was kept.
    reply.text = secrets::mask(&reply.text, &withheld);
    for (choice, Aside { line, button }) in (FIRST_CHOICE..).zip(std::mem::take(&mut cx.receipt.asides)) {
        reply.text = format!("{}\n\n*{line}*", reply.text).trim_start().to_owned();
        if let Some(button) = button.filter(|button| !join_undo(reply, button)) {
            reply.buttons.push(Button { choice: Some(choice), ..button });
        }
    }
}

/// A reply has one Undo, which takes back all that its message led to.
fn join_undo(reply: &mut Reply, button: &Button) -> bool {
    let undo = |button: &Button| {
        serde_json::from_value::<Undo>(button.call.args.clone())
            .ok()
            .filter(|_| button.call.action == Undo::NAME)
    };
    let own = reply.buttons.iter_mut().find_map(|own| Some((undo(own)?, own)));
    let (Some((mut all, own)), Some(more)) = (own, undo(button)) else { return false };
    all.changes.extend(more.changes);
    all.changes.sort();
    own.call = all.call();
    true
}
