//! The cues of `config/words/sorting.toml`, which explains each list, and finding them in text.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::when::words::{Words, is_hangul};

pub static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../config/words/sorting.toml"))
        .expect("the embedded word lists are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists {
    pub hesitations: Words,
    pub abbreviations: Words,
    pub subject_particles: Words,
    pub object_particles: Words,
    pub to_a_person: Words,
    pub honorifics: Words,
    pub relatives: Words,
    pub ranks: Words,
    pub name_syllables: String,
    pub surnames: String,
    pub not_names: Words,
    pub stems: BTreeMap<String, String>,
    pub cues: Cues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Lead,
    Turn,
    Opener,
    Fresh,
    Dangling,
    Clinging,
    Sequel,
    Telling,
    Praise,
    Retraction,
    Reason,
    And,
    Pronoun,
    Final,
    Joining,
    Depending,
    Reported,
    Intending,
    Noun,
    TaskFrame,
    Task,
    WeakTask,
    TaskEnd,
    Action,
    Errand,
    Appointment,
    Doing,
    State,
    Command,
    Unmistakable,
    Verb,
    FollowOn,
    Determiner,
    RequestFrame,
    RequestEnd,
    Idea,
    Article,
    Product,
    IdeaEnd,
    DecisionFrame,
    Decision,
    DecisionEnd,
    Verdict,
    Veto,
    TaskLabel,
    IdeaLabel,
    DecisionLabel,
    PersonLabel,
    NoteLabel,
    Courtesy,
    Contact,
    Of,
    To,
    Belonging,
    Calling,
    HimOrHer,
    Giving,
    Human,
    Personal,
    Hearsay,
    Finite,
    Past,
    Common,
    Trailer,
    Spent,
    SpentAfter,
    Must,
    MustEnding,
}

/// Every spelling of every cue, sorted, with a space wherever a word must begin or end.
#[derive(Deserialize)]
#[serde(from = "HashMap<Cue, String>")]
pub struct Cues(Vec<(Box<[u8]>, Cue)>);

impl From<HashMap<Cue, String>> for Cues {
    fn from(lists: HashMap<Cue, String>) -> Self {
        let mut all = Vec::new();
        for (cue, list) in lists {
            for choice in list.split(',').flat_map(choices) {
                let words: Vec<_> = choice.split_whitespace().collect();
                let unspaced = (words.len() > 1 && !choice.is_ascii()).then(|| words.concat());
                for spelling in unspaced.into_iter().chain([words.join(" ")]) {
                    let padded = format!(" {spelling} ");
                    let needle = spell(padded.trim_start_matches(" *").trim_end_matches("* "));
                    all.push((needle.into_bytes().into_boxed_slice(), cue));
                }
            }
        }
        all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        all.shrink_to_fit();
        Self(all)
    }
}

impl Cues {
    /// Every cue in `text`, which has been through [`spell`]. Cues may overlap.
    pub fn find(&self, text: &str) -> Vec<(Cue, Range<usize>)> {
        let mut found = Vec::new();
        for (start, _) in text.char_indices() {
            let mut open = &self.0[..];
            for (depth, byte) in text.as_bytes()[start..].iter().enumerate() {
                open = &open[open.partition_point(|(needle, _)| needle.get(depth) < Some(byte))..];
                open = &open[..open.partition_point(|(needle, _)| needle.get(depth) == Some(byte))];
                let whole = open.iter().take_while(|(needle, _)| needle.len() == depth + 1);
                found.extend(whole.map(|(_, cue)| (*cue, start..start + depth + 1)));
                if open.is_empty() {
                    break;
                }
            }
        }
        found
    }
}

/// "(a|b) c" is "a c" and "b c". Groups may nest.
fn choices(pattern: &str) -> Vec<String> {
    let (mut before, mut group, mut stack) = (vec![String::new()], Vec::new(), Vec::new());
    for c in pattern.chars() {
        match c {
            '(' => {
                stack.push((std::mem::replace(&mut before, vec![String::new()]), std::mem::take(&mut group)))
            }
            '|' => group.append(&mut std::mem::replace(&mut before, vec![String::new()])),
            ')' => {
                group.append(&mut before);
                let (heads, outer) = stack.pop().unwrap_or_default();
                before = heads
                    .iter()
                    .flat_map(|head| group.iter().map(move |tail| format!("{head}{tail}")))
                    .collect();
                group = outer;
            }
            _ => before.iter_mut().for_each(|choice| choice.push(c)),
        }
    }
    before
}

/// Lower case, with each Korean syllable's last consonant written apart (갈 is 가ㄹ), since endings begin there.
pub fn spell(text: &str) -> String {
    const LAST: &str = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ";
    let mut spelled = String::with_capacity(text.len() * 2);
    for c in text.chars() {
        match last_consonant(c) {
            0 => spelled.push(if c == '’' { '\'' } else { c.to_ascii_lowercase() }),
            last => {
                spelled.extend(char::from_u32(u32::from(c) - last));
                spelled.extend(LAST.chars().nth(last as usize - 1));
            }
        }
    }
    spelled
}

/// The number of a Korean syllable's last consonant, or 0.
pub fn last_consonant(c: char) -> u32 {
    if is_hangul(c) { (u32::from(c) - u32::from('가')) % 28 } else { 0 }
}
