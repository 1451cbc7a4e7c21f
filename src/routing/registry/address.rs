//! Rule 1 in words: whether a project is being spoken to, or only spoken of.

use super::Registry;
use super::decide::Claim;
use super::grammar::{Cue, GRAMMAR};
use super::message::{Message, Part};
use super::phrases::{Hit, Meaning};
use super::text::Unit;
use crate::routing;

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
            let typed = routing::slash(&request);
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
    let start = next + (next..part.end).take(2).take_while(|word| message.is(*word, &[Cue::To])).count();
    let runs = message.is(start, &[Cue::Run]) && text.gap(start + 1) == " /";
    let rest = text.quote(start + usize::from(runs)..part.end);
    if message.opens(name.words.start, part, &[Cue::Filler]) {
        let is_set_off = gap.starts_with([',', ':', '.', '!', '\n']) || gap.ends_with(" /");
        // Speech has no commas, so the verb has to show it.
        let is_told = message.is(next, &[Cue::Verb, Cue::Make, Cue::Filler])
            && !message.is(next + 1, &[Cue::AsideAfter])
            && message.any(next..next + 3, &[Cue::Verb, Cue::Make]);
        let is_described = message.is(next, &[Cue::AsideAfter]) && !text.gap(part.end).contains('?');
        let is_means = start > next && text.is_korean(next) && is_korean_order(message, name);
        let is_addressed = has_at || is_called || is_means || ((is_set_off || is_told) && !is_described);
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

/// Whether the sentence asks for something. Its verb comes last, perhaps beyond this step of a chain, or right
/// after the name.
fn is_korean_order(message: &Message, name: &Hit) -> bool {
    let whole = message.whole();
    let sentence = || message.onward(name, Unit::Sentence, &whole);
    let asks = |last: usize| {
        let ending = || last.saturating_sub(1)..=last;
        message.any(ending(), &[Cue::Request])
            && !message.any(ending(), &[Cue::NotAfter, Cue::AsideAfter, Cue::Question])
    };
    let at_once = sentence()
        .nth(1)
        .filter(|word| message.is(*word, &[Cue::Request]) && !message.is(word + 1, &[Cue::AsideAfter]));
    sentence().last().into_iter().chain(at_once).any(asks) && !message.any(sentence(), &[Cue::Unasked])
}

/// `트렌드랩한테 … 시켜줘`.
fn handed_over(message: &Message, name: &Hit, part: &Part) -> Option<String> {
    let (text, next) = (&message.text, name.words.end);
    let is_order = text.gap(next).ends_with(" /") || is_korean_order(message, name);
    if !is_order || message.is(next, &[Cue::About, Cue::Instead, Cue::Source]) {
        return None;
    }
    let without = |words: Part, cue: Cue| {
        let mut kept = words.filter(|word| !message.is(*word, &[cue]));
        kept.next().map_or(0..0, |first| first..kept.next_back().unwrap_or(first) + 1)
    };
    let (before, after) =
        (without(part.start..name.words.start, Cue::Filler), without(next..part.end, Cue::Handover));
    // `이거 트렌드랩한테 시켜줘` needs the chat to make sense, and the main agent has the chat.
    let says_what = before.clone().chain(after.clone()).any(|word| !message.is(word, &[Cue::Small]));
    says_what.then(|| format!("{} {}", text.quote(before), text.quote(after)).trim().to_owned())
}
