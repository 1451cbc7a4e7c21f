//! Answers one prepared event. Its rows, its reply and its memory writes commit together or not at all.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::Connection;

use super::Pipeline;
use crate::actions::{self, Action, BrainDump, ChangeTasks, Context, Diary, Door, Remember, Takes};
use crate::chat::{Body, Call, Event, Message, Outcome, Reply, ReplyId, Who};
use crate::config::shorten;
use crate::hooks::prompt_enforcer::Prompt;
use crate::hooks::stop_enforcer::{self, MOST_ATTEMPTS};
use crate::hooks::{auto_memory, new_topic};
use crate::routing::{self, FollowUp, Typed};
use crate::say;
use crate::store::outbox::{self, Letter, Placement};
use crate::store::{self, effects, inbox};

impl Pipeline {
    /// False if some effect is still owed. An error means that the database took nothing, and the event is open.
    pub(super) async fn answer(self: &Arc<Self>, event: Event) -> Result<bool> {
        let id = event.id;
        let answered = self.with_db(move |pipeline, db| {
            let wording = &pipeline.world.wording;
            let failed = if store::jot(db, |db| inbox::attempt(db, id))? > MOST_ATTEMPTS {
                Some(say!(wording, "gave-up"))
            } else {
                store::transact(db, |db| pipeline.respond(db, &event)).err().map(|error| {
                    tracing::error!("event {id} failed: {error:#}");
                    say!(wording, "failed", why = error.to_string())
                })
            };
            if let Some(why) = failed {
                let (outcome, now) =
                    (stop_enforcer::failure(wording, &event, why), pipeline.world.clock.now());
                store::transact(db, |db| stop_enforcer::settle(db, &event, outcome, None, now))?;
            }
            pipeline.publish_roster(db)?;
            pipeline.carry_out(db)
        });
        let all_done = answered.await?;
        self.changed.send_replace(());
        Ok(all_done)
    }

    fn respond(&self, db: &Connection, event: &Event) -> Result<()> {
        let mut cx = Context::new(db, &self.world, &event.caller);
        (cx.key, cx.said_at) = (&event.key, event.sent_at.with_timezone(&cx.wording.zone));
        let mut answering = Answering { cx, event, amending: None };
        let outcome = match &event.body {
            Body::Message(message) => answering.message(message)?,
            Body::Press(data) => answering.press(data)?,
            Body::Call(call) => {
                answering.run(if event.caller.who == Who::Biseo { Door::Biseo } else { Door::Cli }, call)?
            }
        };
        answering.cx.writes.iter().try_for_each(|write| effects::add(db, event.id, write))?;
        stop_enforcer::settle(db, event, outcome, answering.amending, answering.cx.now)
    }
}

struct Answering<'a> {
    cx: Context<'a>,
    event: &'a Event,
    /// The message that the outcome is added to.
    amending: Option<ReplyId>,
}

impl Answering<'_> {
    fn run(&mut self, door: Door, call: &Call) -> Result<Outcome> {
        inbox::routed(self.cx.db, self.event.id, &call.action)?;
        actions::invoke(&mut self.cx, door, call)
    }

    fn press(&mut self, data: &str) -> Result<Outcome> {
        let Some((mut letter, index)) = outbox::pressed(self.cx.db, data)? else {
            return Ok(Outcome::failed(say!(self.cx.wording, "button-gone")));
        };
        let button = &letter.reply.buttons[index];
        if button.choice.is_some() && letter.address == self.event.caller.address {
            self.amending = Some(letter.shown_in());
        }
        match (button.spent, self.amending) {
            (false, _) => self.use_button(&mut letter, index),
            // A double tap. All that is left to do is to take the button away.
            (true, Some(_)) => Ok(Outcome::Done(Reply::default())),
            (true, None) => Ok(Outcome::failed(say!(self.cx.wording, "button-gone"))),
        }
    }

    fn use_button(&mut self, letter: &mut Letter, index: usize) -> Result<Outcome> {
        letter.reply.spend(index);
        outbox::update(self.cx.db, letter)?;
        self.run(Door::Button, &letter.reply.buttons[index].call)
    }

    fn message(&mut self, message: &Message) -> Result<Outcome> {
        let prompt = Prompt::new(message, self.event.heard.as_ref());
        let troubles = prompt.troubles.join("\n");
        if prompt.text.is_empty() {
            return Ok(Outcome::failed(if troubles.is_empty() {
                say!(self.cx.wording, "unsupported")
            } else {
                troubles
            }));
        }
        (self.cx.origin, self.cx.spoken_in) = (prompt.origin, prompt.spoken.then_some(self.event.id));
        auto_memory::keep_speech(&mut self.cx, &prompt);
        let mut outcome = if message.forwarded {
            self.run(Door::Message, &Diary { text: prompt.text }.call())?
        } else {
            let mut open = new_topic::still_open(self.cx.db, self.event, message)?;
            match routing::command(&prompt.text) {
                Some(typed) => self.command(typed, &prompt, &mut open)?,
                None => self.words(&prompt, &mut open)?,
            }
        };
        if let (Outcome::Done(reply) | Outcome::Failed(reply), false) = (&mut outcome, troubles.is_empty()) {
            reply.text = format!("{}\n\n{troubles}", reply.text);
        }
        Ok(outcome)
    }

    fn command(&mut self, typed: Typed<'_>, prompt: &Prompt, open: &mut [Letter]) -> Result<Outcome> {
        let wording = self.cx.wording;
        let (text, refusal) = match typed {
            Typed::Known(command, text) if command.takes != Takes::Nothing || text.is_empty() => {
                if command.takes == Takes::Text {
                    self.close_questions(open)?;
                    if text.is_empty() {
                        return Ok(actions::ask_for_text(&self.cx, command));
                    }
                }
                return self.run(Door::Message, &command.call(text));
            }
            Typed::Known(command, text) => {
                (text, say!(wording, "command-takes-nothing", name = command.name))
            }
            Typed::Unknown { name, text, likely: None } => {
                (text, say!(wording, "command-unknown", name = name))
            }
            Typed::Unknown { name, text, likely: Some(likely) } => {
                (text, say!(wording, "command-misspelt", name = name, likely = likely))
            }
        };
        if text.is_empty() {
            return Ok(Outcome::failed(refusal));
        }
        self.cx.keep_in_diary(&prompt.text);
        Ok(Outcome::failed(format!(
            "{refusal}\n{}",
            say!(wording, "command-text-kept", text = &*shorten(text, 200))
        )))
    }

    fn words(&mut self, prompt: &Prompt, open: &mut [Letter]) -> Result<Outcome> {
        let (text, said_at) = (prompt.text.clone(), self.cx.said_at);
        let question = open
            .iter()
            .position(|letter| letter.reply.awaits.as_ref().is_some_and(|asked| said_at <= asked.until));
        // A question that was just asked takes "tomorrow" as its answer, not as a word about an older list.
        let newest = if question == Some(0) { 1 } else { open.len() };
        let replies: Vec<&Reply> = open.iter().take(newest).map(|letter| &letter.reply).collect();
        let call = match routing::follow_up(&text, &replies, said_at) {
            Some(FollowUp::Button { reply, button }) => {
                let outcome = self.use_button(&mut open[reply], button)?;
                self.redraw(&open[reply])?;
                return Ok(outcome);
            }
            Some(FollowUp::Tasks(changes)) => ChangeTasks { changes }.call(),
            Some(FollowUp::NoSuchTask(number)) => {
                return Ok(Outcome::failed(say!(self.cx.wording, "no-such-task", number = number)));
            }
            None => match (
                question.and_then(|asked| open[asked].reply.awaits.clone()),
                auto_memory::stated_fact(&text),
            ) {
                (Some(asked), _) => {
                    self.close_questions(open)?;
                    asked.call.with("text", text)
                }
                (None, Some(fact)) => Remember { text: fact.to_owned() }.call(),
                (None, None) if prompt.spoken => BrainDump { text, dry_run: false }.call(),
                (None, None) => Diary { text }.call(),
            },
        };
        self.run(Door::Message, &call)
    }

    fn close_questions(&self, open: &mut [Letter]) -> Result<()> {
        for letter in open.iter_mut().filter(|letter| letter.reply.awaits.is_some()) {
            letter.reply.close_question();
            outbox::update(self.cx.db, letter)?;
            self.redraw(letter)?;
        }
        Ok(())
    }

    /// Takes away the buttons that were answered in words.
    fn redraw(&self, letter: &Letter) -> Result<()> {
        let placement = Placement::Amending(letter.shown_in());
        outbox::add(
            self.cx.db,
            Some(self.event.id),
            &letter.address,
            &Reply::default(),
            placement,
            self.cx.now,
        )
    }
}
