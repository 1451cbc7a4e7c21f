//! Finds every phrase of the registry and the grammar in one pass. It is a trie of its own because a Korean
//! particle may stand inside a phrase: `블로그에 글을 써` holds `블로그 글 써`.

use std::ops::Range;

use super::grammar::{Cue, GRAMMAR};
use super::text::{Text, Unit};
use crate::when::words::is_hangul;

/// A Korean phrase of this many letters is no accident, even with other words run up against it.
const UNMISTAKABLE: usize = 4;

/// A route is its position in the registry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Cue(Cue),
    Ordinal(usize),
    Name(usize),
    Trigger(usize),
    /// A route, and which of its commands.
    Command(usize, usize),
    /// A route, and which trait.
    Trait(usize, usize),
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub meaning: Meaning,
    pub letters: Range<usize>,
    pub words: Range<usize>,
}

#[derive(Debug)]
pub struct Phrases(Vec<Node>);

#[derive(Debug, Default)]
struct Node {
    /// Sorted.
    next: Vec<(char, usize)>,
    ends: Vec<End>,
    /// The longest pause that a phrase makes here.
    pause: Option<Unit>,
}

#[derive(Debug, PartialEq)]
struct End {
    meaning: Meaning,
    /// Whether a cue may begin inside a word, and end inside one.
    open: (bool, bool),
}

impl Default for Phrases {
    fn default() -> Self {
        Self(vec![Node::default()])
    }
}

impl Phrases {
    pub fn add(&mut self, phrase: &str, meaning: Meaning) {
        let text = Text::new(phrase);
        let mut words: Vec<(Unit, String)> =
            text.words.iter().enumerate().map(|(at, word)| (word.begins, text.folded(at))).collect();
        let open = (phrase.starts_with('-'), phrase.ends_with('-'));
        self.insert(&words, End { meaning, open });
        if let (Meaning::Trigger(_) | Meaning::Trait(..), [inner @ .., _]) = (meaning, &mut words[..]) {
            inner.iter_mut().for_each(|(_, word)| *word = GRAMMAR.bare(word, 1).to_owned());
            self.insert(&words, End { meaning, open });
        }
    }

    fn insert(&mut self, words: &[(Unit, String)], end: End) {
        let mut node = 0;
        for (pause, word) in words {
            self.0[node].pause = self.0[node].pause.max(Some(*pause));
            for letter in word.chars() {
                node = self.child(node, letter).unwrap_or_else(|place| {
                    let new = self.0.len();
                    self.0[node].next.insert(place, (letter, new));
                    self.0.push(Node::default());
                    new
                });
            }
        }
        if self.0[node].ends.last() != Some(&end) {
            self.0[node].ends.push(end);
        }
    }

    /// The node that follows, or where it belongs among those that do.
    fn child(&self, node: usize, letter: char) -> Result<usize, usize> {
        let next = &self.0[node].next;
        next.binary_search_by_key(&letter, |(letter, _)| *letter).map(|found| next[found].1)
    }

    /// In the order in which they begin.
    pub fn find(&self, text: &Text) -> Vec<Hit> {
        let (mut hits, mut walks) = (Vec::new(), Vec::new());
        for (start, letter) in text.letters.iter().enumerate() {
            if letter.begins || is_hangul(letter.value) {
                self.walk(text, start, &mut walks, &mut hits);
            }
        }
        hits
    }

    /// A walk is a node, the next letter, and whether the text has so far been spaced as the phrase is.
    fn walk(&self, text: &Text, start: usize, walks: &mut Vec<(usize, usize, bool)>, hits: &mut Vec<Hit>) {
        walks.clear();
        walks.push((0, start, true));
        let mut taken = 0;
        while let Some(&(mut node, mut at, mut exact)) = walks.get(taken) {
            taken += 1;
            while let Some(letter) = text.letters.get(at) {
                let word = &text.words[letter.word];
                if at == word.letters.start && at > start {
                    let pause = self.0[node].pause;
                    if word.begins > pause.unwrap_or(Unit::Word) {
                        break;
                    }
                    exact &= pause.is_some();
                }
                let Ok(child) = self.child(node, letter.value) else { break };
                (node, at) = (child, at + 1);
                let Node { ends, next, pause } = &self.0[node];
                hits.extend(ends.iter().filter(|end| end.stands(text, start..at, exact)).map(|end| Hit {
                    meaning: end.meaning,
                    letters: start..at,
                    words: text.letters[start].word..letter.word + 1,
                }));
                let may_end_word = !next.is_empty() && (pause.is_some() || at - word.letters.start >= 2);
                let past_particle = (node, word.letters.end, false);
                if may_end_word
                    && at < word.letters.end
                    && is_hangul(text.letters[at].value)
                    && GRAMMAR.particles.contains(&text.tail(at))
                    && !walks.contains(&past_particle)
                {
                    walks.push(past_particle);
                }
            }
        }
    }
}

impl End {
    /// Whether these letters are the phrase, and not pieces of other words.
    fn stands(&self, text: &Text, letters: Range<usize>, exact: bool) -> bool {
        let (first, next) = (&text.letters[letters.start], text.letters.get(letters.end));
        let ends = next.is_none_or(|next| next.begins);
        if matches!(self.meaning, Meaning::Cue(_) | Meaning::Ordinal(_)) {
            return exact && (first.begins || self.open.0) && (ends || self.open.1);
        }
        let long = letters.len() >= UNMISTAKABLE;
        let begins = first.begins || (long && text.letters[letters.start + 1].word == first.word);
        let runs_on = |tail: String| GRAMMAR.is_ending(&tail) || (long && tail.chars().count() > 2);
        begins
            && (ends || (next.is_some_and(|next| is_hangul(next.value)) && runs_on(text.tail(letters.end))))
    }
}
