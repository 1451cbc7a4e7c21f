//! Finds the action that a message or a button press stands for: a command, an answer to something that biseo
//! said, or else something new for the router.

use anyhow::Result;
use chrono::TimeDelta;

use crate::actions::{
    self, Action, BrainDump, ChangeTasks, ChooseRoute, Context, Converse, Correct, Delegate, Diary, Door,
    Refile, Remember,
};
use crate::agents::runs;
use crate::chat::{Call, Command, Event, Message, Outcome, Reply, ReplyId, Takes, Verdict};
use crate::config::shorten;
use crate::hooks::prompt_enforcer::Prompt;
use crate::hooks::{auto_memory, new_topic};
use crate::memory::Origin;
use crate::routing::registry::{self, Plan, Step, Target};
use crate::routing::{self, FollowUp, Revision, Typed};
use crate::say;
use crate::store::outbox::{self, Letter, Placement};

/// Platforms date messages in whole seconds.
const ROUNDING: TimeDelta = TimeDelta::seconds(2);

pub(super) struct Reading<'a> {
    pub cx: Context<'a>,
    pub event: &'a Event,
    /// The message that the outcome is added to.
    pub amending: Option<ReplyId>,
}

impl Reading<'_> {
    pub fn press(&mut self, data: &str) -> Result<Outcome> {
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

    pub fn message(&mut self, message: &Message, prompt: &Prompt) -> Result<Outcome> {
        if prompt.spoken {
            self.cx.receipt.hooks.insert(0, "prompt enforcer: transcribed".to_owned());
        }
        match self.event.hooked.as_ref().and_then(|hooked| hooked.verdict.clone()) {
            Some(Verdict::Answered(answer)) => {
                auto_memory::keep_speech(&mut self.cx, prompt);
                return Ok(Outcome::done(answer));
            }
            Some(Verdict::Blocked(why)) => return Ok(Outcome::failed(why)),
            Some(Verdict::Held(why)) => return Ok(actions::retryable(self.cx.wording, self.event, why)),
            None => {}
        }
        if prompt.text.is_empty() && self.cx.files().is_empty() {
            let unsupported = prompt.troubles.is_empty().then(|| say!(self.cx.wording, "unsupported"));
            return Ok(Outcome::failed(unsupported.unwrap_or_default()));
        }
        auto_memory::keep_speech(&mut self.cx, prompt);
        if message.forwarded {
            return self.unclaimed(prompt, None);
        }
        let (mut open, is_reply) = new_topic::still_open(self.cx.db, self.event, message)?;
        // "Yes" can't be the answer to a question that had not been asked when it was said.
        open.retain(|letter| {
            is_reply || letter.reply.author.is_none() || letter.created_at <= self.event.sent_at + ROUNDING
        });
        match routing::command(&prompt.text, actions::commands()) {
            Some(Typed::Known(command, text)) => return self.command(command, text, prompt, &mut open),
            Some(Typed::Unknown { .. }) => return self.route(prompt, None),
            None => {}
        }
        if let Some(outcome) = self.follow_up(&prompt.text, &mut open, is_reply)? {
            return Ok(outcome);
        }
        let replying_to = open.last().filter(|_| is_reply).map(|letter| &letter.reply);
        let author = open.iter().find_map(|letter| letter.reply.author).filter(|_| is_reply);
        let earlier = author.and_then(|run| runs::get(self.cx.db, run).ok());
        if let Some(chat) = actions::ChatWith::addressed(&self.cx, &prompt.text, earlier.as_ref())? {
            return self.run(&chat.call());
        }
        if let Some(more) = earlier.and_then(|run| Delegate::continuing(&run, &prompt.text)) {
            return self.run(&Delegate { files: self.cx.files(), ..more }.call());
        }
        if let Some(fact) = auto_memory::stated_fact(&prompt.text) {
            return self.run(&Remember { text: fact.to_owned() }.call());
        }
        if let Some(text) = routing::announced_dump(&prompt.text) {
            return self.run(&BrainDump { text: text.to_owned(), dry_run: false }.call());
        }
        self.route(prompt, replying_to.map(|reply| reply.text.clone()))
    }

    fn run(&mut self, call: &Call) -> Result<Outcome> {
        actions::invoke(&mut self.cx, Door::Message, call)
    }

    fn use_button(&mut self, letter: &mut Letter, index: usize) -> Result<Outcome> {
        letter.reply.spend(index);
        self.cx.receipt.pressed = Some(letter.key_data(index));
        outbox::update(self.cx.db, letter)?;
        actions::invoke(&mut self.cx, Door::Button, &letter.reply.buttons[index].call)
    }

    fn command(
        &mut self,
        command: &Command,
        text: &str,
        prompt: &Prompt,
        open: &mut [Letter],
    ) -> Result<Outcome> {
        if command.takes == Takes::Nothing && !text.is_empty() {
            return Ok(
                self.refuse(say!(self.cx.wording, "command-takes-nothing", name = command.name), prompt)
            );
        }
        if command.takes == Takes::Text {
            for letter in open
                .iter_mut()
                .filter(|letter| letter.reply.awaits.is_some() && letter.reply.author.is_none())
            {
                self.close_question(letter)?;
            }
            if text.is_empty() {
                return Ok(actions::ask_for_text(&self.cx, command));
            }
        }
        self.run(&command.call(text))
    }

    /// A command that can't be run still loses no words.
    fn refuse(&mut self, why: String, prompt: &Prompt) -> Outcome {
        let Some((_, text)) = prompt.text.split_once(char::is_whitespace) else {
            return Outcome::failed(why);
        };
        self.cx.keep_in_diary(&prompt.text);
        Outcome::failed(format!(
            "{why}\n{}",
            say!(self.cx.wording, "command-text-kept", text = &*shorten(text, 200))
        ))
    }

    /// None if the words answer nothing that is `open`, which is newest first.
    fn follow_up(&mut self, text: &str, open: &mut [Letter], is_reply: bool) -> Result<Option<Outcome>> {
        let (db, said_at) = (self.cx.db, self.cx.said_at);
        if let Some(dump) = open.iter().find_map(|letter| letter.reply.dump) {
            match routing::revision(text) {
                Some(Revision::Replace { wrong, right }) if actions::dump_mentions(db, dump, &wrong)? => {
                    return self.run(&Correct { wrong, right, dump: Some(dump) }.call()).map(Some);
                }
                Some(Revision::Refile { number, kind }) => {
                    return self
                        .run(&Refile { dump, number: Some(number), kind: Some(kind) }.call())
                        .map(Some);
                }
                _ => {}
            }
        }
        for letter in open.iter_mut() {
            if let Some(dump) = letter.reply.dump {
                letter.reply.items = actions::dump_tasks(db, dump)?;
            }
        }
        let is_asking = |letter: &Letter| {
            letter
                .reply
                .awaits
                .as_ref()
                .is_some_and(|asked| said_at <= asked.until && (is_reply || !asked.only_as_reply))
        };
        let question = open.iter().position(is_asking);
        // A question that was just asked takes "tomorrow" as its answer, not as a word about an older list.
        let newest = if question == Some(0) { 1 } else { open.len() };
        let replies: Vec<&Reply> = open.iter().take(newest).map(|letter| &letter.reply).collect();
        let call = match routing::follow_up(text, &replies, said_at) {
            Some(FollowUp::Button { reply, button }) => {
                let outcome = self.use_button(&mut open[reply], button)?;
                return self.redraw(&open[reply]).map(|()| Some(outcome));
            }
            Some(FollowUp::Tasks(changes)) => ChangeTasks { changes }.call(),
            Some(FollowUp::NoSuchTask(number)) => {
                return Ok(Some(Outcome::failed(say!(self.cx.wording, "no-such-task", number = number))));
            }
            None => match (open.first().and_then(|letter| self.chosen_routes(text, &letter.reply)), question)
            {
                (Some(delegate), _) => self.close_question(&mut open[0]).map(|()| delegate.call())?,
                (None, Some(asked)) if let Some(awaited) = open[asked].reply.awaits.clone() => {
                    self.close_question(&mut open[asked]).map(|()| awaited.call.with("text", text))?
                }
                _ => return Ok(None),
            },
        };
        self.run(&call).map(Some)
    }

    /// The answer in words to "which of these?", which may be more than one of them in an order.
    fn chosen_routes(&self, text: &str, asked: &Reply) -> Option<Delegate> {
        let live =
            asked.buttons.iter().filter(|button| !button.spent && button.call.action == Delegate::NAME);
        let offers: Vec<Delegate> =
            live.filter_map(|button| serde_json::from_value(button.call.args.clone()).ok()).collect();
        let (first, among) =
            (offers.first()?, offers.iter().flat_map(|offer| offer.steps.clone()).collect::<Vec<_>>());
        Some(Delegate { steps: self.cx.world.registry.get().choose(text, &among)?, ..first.clone() })
    }

    fn route(&mut self, prompt: &Prompt, replying_to: Option<String>) -> Result<Outcome> {
        let (world, files) = (self.cx.world, self.cx.files());
        let registry = world.registry.get();
        let decision =
            registry.decide(&prompt.text, &|topic| registry::wiki_knows(&world.home.memory(), topic));
        // With no model, a dump that happens to hold a project's trigger is still a dump.
        let is_action = |step: &Step| {
            registry.route(&step.route).is_some_and(|route| matches!(route.target, Target::Action(_)))
        };
        let can_run =
            |steps: &[Step]| world.brain.is_some() || decision.rule == 1 || steps.iter().all(is_action);
        self.cx.receipt.rule = Some((decision.rule, decision.why.clone()));
        match decision.plan.clone() {
            Plan::Run(steps) if can_run(&steps) => {
                self.run(&Delegate { steps, files, ..Delegate::default() }.call())
            }
            Plan::Choose(among) if can_run(&among) => {
                // It may yet turn out to be for the chat's agent.
                auto_memory::keep_remark(&mut self.cx, prompt);
                self.run(&ChooseRoute { text: prompt.text.clone(), among, files }.call())
            }
            Plan::UnknownCommand { name, likely } => {
                let message = if likely.is_some() { "command-misspelt" } else { "command-unknown" };
                Ok(self.refuse(
                    say!(self.cx.wording, message, name = name, likely = likely.unwrap_or_default()),
                    prompt,
                ))
            }
            _ => self.unclaimed(prompt, replying_to),
        }
    }

    fn unclaimed(&mut self, prompt: &Prompt, replying_to: Option<String>) -> Result<Outcome> {
        let text = prompt.text.clone();
        let outcome = match (&self.cx.world.brain, prompt.origin) {
            (Some(_), _) => {
                let stands_alone = replying_to.is_none() && prompt.origin != Origin::Forwarded;
                auto_memory::keep_remark(&mut self.cx, prompt);
                let outcome = self.run(&Converse { text, replying_to, files: self.cx.files() }.call())?;
                if stands_alone && self.cx.files().is_empty() {
                    new_topic::offer_fresh_start(&mut self.cx, &prompt.text)?;
                }
                outcome
            }
            (None, Origin::Voice) => {
                return self.run(&match auto_memory::lone_statement(prompt) {
                    Some(text) => Remember { text }.call(),
                    None => BrainDump { text, dry_run: false }.call(),
                });
            }
            (None, _) => self.run(&Diary { text }.call())?,
        };
        // Last, so that it is what `/undo` takes back first.
        auto_memory::keep_statements(&mut self.cx, prompt).map(|()| outcome)
    }

    fn close_question(&self, letter: &mut Letter) -> Result<()> {
        letter.reply.close_question();
        outbox::update(self.cx.db, letter)?;
        self.redraw(letter)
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
