//! Where biseo talks: the first words after pairing, and `/here`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::timetable::{SetRoutine, next_routines};
use super::undo::Step;
use super::{Action, Context, Door};
use crate::chat::{Button, Outcome, Reply};
use crate::say;
use crate::store::chats;

#[derive(Serialize, Deserialize)]
pub struct Welcome {}

impl Action for Welcome {
    const NAME: &'static str = "welcome";
    const DOORS: &'static [Door] = &[Door::Biseo];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let mut lines = vec![say!(cx.wording, "welcome-opening")];
        if cx.world.reach(cx.db)?.home() == Some(&cx.caller.address) {
            lines.extend(next_routines(cx)?);
        }
        lines.push(say!(cx.wording, "welcome-closing"));
        let change_times =
            Button::repeatable(say!(cx.wording, "button-change-times"), SetRoutine::default().call());
        Ok(Outcome::Done(Reply::new(lines.join("\n")).with_button(change_times)))
    }
}

/// Makes this chat home. By the time it runs, the chat is served: that is what let it in.
#[derive(Serialize, Deserialize)]
pub struct Here {
    text: String,
}

impl Action for Here {
    const NAME: &'static str = "here";
    const DOORS: &'static [Door] = &[Door::Message];

    fn run(self, cx: &mut Context<'_>) -> Result<Outcome> {
        let here = &cx.caller.address;
        if here.platform.is_local() {
            return Ok(Outcome::failed(say!(cx.wording, "here-local")));
        }
        match self.text.to_lowercase().as_str() {
            "" => {}
            "off" if chats::leave(cx.db, here)? => return Ok(Outcome::done(say!(cx.wording, "here-left"))),
            _ => return Ok(Outcome::failed(say!(cx.wording, "here-usage"))),
        }
        cx.undo.push(Step::RestoreHome(chats::chosen_home(cx.db)?));
        chats::choose_home(cx.db, Some(here))?;
        let direct = cx.world.roster(cx.db)?.chats.iter().any(|chat| chat.address == *here && chat.direct);
        let reply = Reply::new(say!(cx.wording, if direct { "here-direct" } else { "here-shared" }));
        Ok(Outcome::Done(cx.undoable(reply, &say!(cx.wording, "change-here"))?))
    }
}
