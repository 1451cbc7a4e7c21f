//! A line as words, each marked with the cues and the punctuation at it.

use super::cues::{Cue, LISTS, spell};
use crate::when;

/// The punctuation after a word.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stop {
    None,
    Comma,
    Sentence,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// Its offset in the line.
    pub at: usize,
    /// As written, with its punctuation.
    pub text: &'a str,
    pub bare: &'a str,
    pub stop: Stop,
    /// Then a capital letter says nothing about it.
    pub opens_sentence: bool,
    /// Whether it is part of a time phrase, and whether that phrase began at an earlier word.
    pub timed: bool,
    pub mid_time: bool,
    /// A bit for each cue that starts at, ends at, or covers this word.
    starts: u128,
    ends: u128,
    covers: u128,
}

impl Word<'_> {
    pub fn starts(&self, cue: Cue) -> bool {
        self.starts >> cue as u8 & 1 == 1
    }

    pub fn ends(&self, cue: Cue) -> bool {
        self.ends >> cue as u8 & 1 == 1
    }

    /// Whether it is any part of the cue.
    pub fn is(&self, cue: Cue) -> bool {
        self.covers >> cue as u8 & 1 == 1
    }

    pub fn is_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.is(*cue))
    }

    pub fn is_korean(&self) -> bool {
        self.bare.ends_with(when::words::is_hangul)
    }

    /// Whether it ends in a Korean verb ending, and not in a noun that looks like one.
    pub fn ends_verb(&self, ending: Cue) -> bool {
        self.ends(ending) && !self.is(Cue::Noun)
    }
}

/// The words of a single-spaced line, less "um" and the like.
pub fn words(line: &str) -> Vec<Word<'_>> {
    let mut times = when::phrases(line).peekable();
    let (mut words, mut next) = (Vec::<Word>::new(), 0);
    for text in line.split(' ').flat_map(split_list) {
        let at = next + usize::from(line[next..].starts_with(' '));
        next = at + text.len();
        let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
        let lower = bare.to_ascii_lowercase();
        let stop = stop(text, &lower, &line[next..]);
        if LISTS.hesitations.has(&lower) {
            if let Some(last) = words.last_mut().filter(|_| stop == Stop::Sentence) {
                last.stop = stop;
            }
            continue;
        }
        while times.next_if(|time| time.end <= at).is_some() {}
        let timed = times.peek().is_some_and(|time| time.start < next);
        let mid_time = times.peek().is_some_and(|time| time.start < at);
        let opens_sentence = words.last().is_none_or(|last| last.stop == Stop::Sentence);
        words.push(Word {
            at,
            text,
            bare,
            stop,
            opens_sentence,
            timed,
            mid_time,
            starts: 0,
            ends: 0,
            covers: 0,
        });
    }
    mark(&mut words);
    words
}

/// "우유,계란" is two words, and "1,000" one.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    text.split_inclusive(move |c| matches!(c, '，' | '。') || (c == ',' && !has_digit))
}

fn stop(text: &str, lower: &str, after: &str) -> Stop {
    let text = text.trim_end_matches(['"', '”', '\'', '’', ')']);
    if text.ends_with("..") || text.ends_with([',', '，', '…']) || matches!(text, "-" | "–" | "—" | "/")
    {
        Stop::Comma
    } else if text.ends_with('.') && LISTS.abbreviations.has(lower) {
        // "p.m." may also end its sentence; "Dr." never does.
        let ends = lower.contains('.') && after.trim_start().starts_with(char::is_uppercase);
        if ends { Stop::Sentence } else { Stop::None }
    } else if text.ends_with(['.', '!', '?', ';', '。']) {
        Stop::Sentence
    } else {
        Stop::None
    }
}

fn mark(words: &mut [Word]) {
    let (mut key, mut offsets) = (String::from(" "), Vec::new());
    for word in &*words {
        offsets.push(key.len());
        key += &spell(word.bare);
        key += if word.stop == Stop::Sentence { " . " } else { " " };
    }
    let word_at = |offset| offsets.partition_point(|start| *start <= offset).saturating_sub(1);
    let mut found: Vec<_> = (LISTS.cues.find(&key).into_iter())
        .map(|(cue, span)| (cue, word_at(span.start + 1)..=word_at(span.end - 1)))
        .collect();
    found.sort_by_key(|(cue, _)| *cue != Cue::Veto);
    for (cue, range) in found {
        use Cue::{Decision, DecisionFrame, Idea, IdeaLabel, Task, TaskEnd, TaskFrame, WeakTask};
        let Some(covered) = words.get_mut(range) else { continue };
        let claims = matches!(
            cue,
            Task | TaskFrame | WeakTask | TaskEnd | Idea | IdeaLabel | Decision | DecisionFrame
        );
        if claims && covered.iter().any(|word| word.is(Cue::Veto)) {
            continue;
        }
        let (bit, last) = (1 << cue as u8, covered.len().saturating_sub(1));
        for (index, word) in covered.iter_mut().enumerate() {
            word.covers |= bit;
            word.starts |= if index == 0 { bit } else { 0 };
            word.ends |= if index == last { bit } else { 0 };
        }
    }
}

pub fn any(words: &[Word], cue: Cue) -> bool {
    words.iter().any(|word| word.starts(cue))
}

/// `words` without a cue that opens them.
pub fn after<'w, 'a>(words: &'w [Word<'a>], cue: Cue) -> &'w [Word<'a>] {
    let opens = words.first().is_some_and(|word| word.starts(cue));
    let run = words.iter().take_while(|word| opens && word.is(cue)).count();
    &words[words[..run].iter().rposition(|word| word.ends(cue)).map_or(0, |last| last + 1)..]
}

/// `words` without a cue that closes them.
pub fn before<'w, 'a>(words: &'w [Word<'a>], cue: Cue) -> &'w [Word<'a>] {
    let closes = words.last().is_some_and(|word| word.ends(cue));
    let run = words.len() - words.iter().rev().take_while(|word| closes && word.is(cue)).count();
    &words[..words[run..].iter().position(|word| word.starts(cue)).map_or(words.len(), |first| run + first)]
}

/// `words` without the "oh, and" before them and the "so" after.
pub fn core<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    let mut words = after(words, Cue::Lead);
    while let [rest @ .., Word { text: "-" | "–" | "—" | "/", .. }] = words {
        words = rest;
    }
    before(words, Cue::Trailer)
}
