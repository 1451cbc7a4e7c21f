//! Rule 1 in words: whether a project is being spoken to, or only spoken of.

use super::Registry;
use super::decide::Claim;
use super::grammar::{Cue, GRAMMAR};
use super::message::{Message, Part};
use super::phrases::{Hit, Meaning};
use super::text::Unit;
use crate::routing::{self, Typed};

impl Registry {
    pub(super) fn addressed(&self, message: &Message, part: &Part) -> Option<Claim> {
        let named = |hit: &Hit| match hit.meaning {
            Meaning::Name(id) if !self.routes[id].is_action() => Some(id),
            _ => None,
        };
        for together in message.hits(part).chunk_by(|a, b| a.letters.start == b.letters.start) {
            let names = together.iter().filter(|hit| named(hit).is_some());
            let Some(longest) = names.clone().max_by_key(|hit| hit.letters.end) else { continue };
            let Some(request) = request(message, longest, part).filter(|request| !request.is_empty()) else {
                continue;
            };
            let routes = names.filter(|hit| hit.letters == longest.letters).filter_map(named);
            let claim = Claim::new(1, "it is addressed by name", routes, request.clone());
            // A built-in command's name is the project's own here.
            let typed = routing::command(&request).and_then(|typed| match typed {
                Typed::Unknown { name, text, .. } => Some((name, text)),
                Typed::Known(..) => {
                    Some(request.get(1..)?.split_once(char::is_whitespace).unwrap_or((request.get(1..)?, "")))
                }
            });
            return Some(match typed {
                Some((name, text)) if claim.routes.iter().all(|id| self.routes[*id].is_project()) => {
                    Claim { command: Some(name.to_owned()), text: text.trim().to_owned(), ..claim }
                }
                _ => claim,
            });
        }
        None
    }
}

/// What is asked of the project that is named here, if anything is.
fn request(message: &Message, name: &Hit, part: &Part) -> Option<String> {
    let (text, next) = (&message.text, name.words.end);
    let gap = text.gap(next);
    let is_piece = !gap.contains(|mark: char| mark.is_whitespace() || ",:".contains(mark)) && next < part.end;
    let listed = next + usize::from(message.is(next, &[Cue::Filler]));
    let in_a_list = message.hits(&(listed..part.end.min(listed + 1))).iter().any(|hit| {
        matches!(hit.meaning, Meaning::Name(_))
            && hit.meaning != name.meaning
            && !text.gap(listed).ends_with('/')
    });
    if is_piece || (in_a_list && (listed > next || gap.contains(','))) {
        return None;
    }
    if message.ends_in(name, &GRAMMAR.dative) {
        return handed_over(message, name, part);
    }
    let is_called = message.ends_in(name, &GRAMMAR.vocative);
    if !is_called && !text.tail(name.letters.end).is_empty() {
        return None;
    }
    let has_at = text
        .gap(name.words.start)
        .strip_suffix('@')
        .is_some_and(|before| name.words.start == 0 || before.ends_with(char::is_whitespace));
    let rest = text.quote(next + usize::from(message.is(next, &[Cue::To]))..part.end);
    if message.opens(name.words.start, part, &[Cue::Filler]) {
        let is_set_off = gap.starts_with([',', ':', '.', '!', '\n']) || gap.ends_with(" /");
        // Speech has no commas, so the verb has to show it.
        let is_told = message.is(next, &[Cue::Verb, Cue::Make, Cue::Filler])
            && !message.is(next + 1, &[Cue::AsideAfter])
            && message.any(next..next + 3, &[Cue::Verb, Cue::Make]);
        let is_described = message.is(next, &[Cue::AsideAfter]) && !text.gap(part.end).contains('?');
        let is_addressed = has_at || is_called || ((is_set_off || is_told) && !is_described);
        return is_addressed.then(|| rest.to_owned());
    }
    if has_at && next == part.end && !message.is_aside(name, part) && !message.is_asked_about(name, part) {
        return (!message.is_refused(name, part))
            .then(|| text.quote(part.start..name.words.start).to_owned());
    }
    let asking = asked(message, name, part)?;
    // What was said before the asking is context that the project needs.
    let has_context =
        !message.opens(asking, part, &[Cue::Filler]) && !rest.is_empty() && !rest.starts_with('/');
    Some(if has_context { text.quote(part.clone()) } else { rest }.to_owned())
}

/// The first word of "ask trendlab" or "get trendlab to", if that is an order.
fn asked(message: &Message, name: &Hit, part: &Part) -> Option<usize> {
    let before = || message.before(name.words.start, Unit::Clause, part);
    let verb = before().find(|word| !message.is(*word, &[Cue::Small]) || message.is(*word, &[Cue::To]))?;
    let is_order = message.is(verb, &[Cue::Ask])
        || (message.is(verb, &[Cue::AskTo]) && message.is(name.words.end, &[Cue::To, Cue::Verb, Cue::Make]));
    let first = before()
        .filter(|word| *word <= verb)
        .take_while(|word| message.is(*word, &[Cue::Ask, Cue::AskTo]))
        .last()?;
    let opens_clause = message.before(first, Unit::Clause, part).all(|word| message.is(word, &[Cue::Filler]));
    // "Have trendlab and the rest finished?"
    let end = message.onward(name, Unit::Sentence, part).last()? + 1;
    let is_question = message.text.gap(end).contains('?')
        && message.is(verb, &[Cue::Perfect])
        && message.before(verb, Unit::Clause, part).next().is_none()
        && !message.is(name.words.end, &[Cue::Verb, Cue::Make]);
    let is_reported = message.any(message.before(first, Unit::Sentence, part), &[Cue::AsideBefore]);
    (is_order && name.words.start - verb <= 2 && opens_clause && !is_question && !is_reported)
        .then_some(first)
}

/// `트렌드랩한테 … 시켜줘`. The verb comes last, so it may lie beyond this step of a chain.
fn handed_over(message: &Message, name: &Hit, part: &Part) -> Option<String> {
    let (text, next, whole) = (&message.text, name.words.end, message.whole());
    let sentence = || message.onward(name, Unit::Sentence, &whole);
    let is_order = text.gap(next).ends_with(" /")
        || sentence().last().is_some_and(|last| {
            let ending = || last.saturating_sub(1)..=last;
            message.any(ending(), &[Cue::Request])
                && !message.any(ending(), &[Cue::NotAfter, Cue::AsideAfter, Cue::Question])
        });
    let is_about = message.is(next, &[Cue::About, Cue::Instead, Cue::Source])
        || message.any(sentence(), &[Cue::Unasked]);
    if !is_order || is_about {
        return None;
    }
    let handing = (next..part.end).rev().take_while(|word| message.is(*word, &[Cue::Handover])).count();
    let before = (part.start..name.words.start).skip_while(|word| message.is(*word, &[Cue::Filler])).count();
    let (before, after) = (name.words.start - before..name.words.start, next..part.end - handing);
    // `이거 트렌드랩한테 시켜줘` needs the chat to make sense, and the main agent has the chat.
    let says_what = before.clone().chain(after.clone()).any(|word| !message.is(word, &[Cue::Small]));
    says_what.then(|| format!("{} {}", text.quote(before), text.quote(after)).trim().to_owned())
}
