//! Text as routing compares it: words of folded letters that remember where they stood.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::when::words::is_hangul;

/// No particle or ending that matters is longer.
const LONGEST_TAIL: usize = 8;

pub struct Text {
    source: String,
    pub letters: Vec<Letter>,
    pub words: Vec<Word>,
}

pub struct Letter {
    pub value: char,
    pub word: usize,
    /// It begins a word, or another script within one, as in `Notion에`.
    pub begins: bool,
}

pub struct Word {
    span: Range<usize>,
    pub letters: Range<usize>,
    /// What the punctuation before it begins.
    pub begins: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Word,
    Clause,
    Sentence,
}

fn is_symbol(letter: char) -> bool {
    matches!(letter, '→' | '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

impl Text {
    pub fn new(source: &str) -> Self {
        let source: String = source.trim().nfc().collect();
        let mut text = Self { source: String::new(), letters: Vec::new(), words: Vec::new() };
        let mut start = 0;
        for token in source.split_inclusive(char::is_whitespace) {
            // The words in a link are not the owner's.
            if token.contains("://") {
                text.push(&source, '\u{fffc}', start..start + token.trim_end().len(), false);
            } else {
                text.push_token(&source, token, start);
            }
            start += token.len();
        }
        Self { source, ..text }
    }

    fn push_token(&mut self, source: &str, token: &str, start: usize) {
        let mut in_word = false;
        for (offset, typed) in token.char_indices() {
            let span = start + offset..start + offset + typed.len_utf8();
            if typed == '>' && token[..offset].ends_with(['-', '=']) {
                self.push(source, '→', span.start - 1..span.end, false);
                continue;
            }
            for letter in typed.nfkc().flat_map(char::to_lowercase) {
                if letter.is_alphanumeric() || (in_word && matches!(letter, '+' | '#')) {
                    self.push(source, letter, span.clone(), in_word);
                    in_word = true;
                } else if is_symbol(letter) {
                    self.push(source, letter, span.clone(), false);
                    in_word = false;
                } else if !matches!(letter, '\'' | '’') {
                    in_word = false;
                }
            }
        }
    }

    fn push(&mut self, source: &str, value: char, span: Range<usize>, in_word: bool) {
        let position = self.letters.len();
        match self.words.last_mut() {
            Some(word) if in_word => (word.span.end, word.letters.end) = (span.end, position + 1),
            before => {
                let begins = before.map_or(Unit::Sentence, |before| {
                    let gap = source.get(before.span.end..span.start).unwrap_or_default();
                    // The full stop of "A.I." ends nothing.
                    pause(if before.span.len() == 1 { gap.trim_start_matches('.') } else { gap })
                });
                self.words.push(Word { span, letters: position..position + 1, begins });
            }
        }
        let same_script = self.letters.last().is_some_and(|last| is_hangul(last.value) == is_hangul(value));
        self.letters.push(Letter { value, word: self.words.len() - 1, begins: !(in_word && same_script) });
    }

    pub fn folded(&self, word: usize) -> String {
        self.spell(self.words[word].letters.clone())
    }

    /// These letters, with a space between words.
    pub fn spell(&self, letters: Range<usize>) -> String {
        let words = self.letters[letters].chunk_by(|a, b| a.word == b.word);
        let words = words.map(|word| word.iter().map(|letter| letter.value).collect());
        words.collect::<Vec<String>>().join(" ")
    }

    pub fn is_korean(&self, word: usize) -> bool {
        is_hangul(self.letters[self.words[word].letters.end - 1].value)
    }

    /// What is left of a word after its letters up to `end`.
    pub fn tail(&self, end: usize) -> String {
        let word = &self.words[self.letters[end - 1].word];
        self.letters[end..word.letters.end].iter().take(LONGEST_TAIL).map(|letter| letter.value).collect()
    }

    /// The spaces and punctuation before a word, or after the last.
    pub fn gap(&self, word: usize) -> &str {
        self.source.get(self.end_before(word)..self.start_of(word)).unwrap_or_default()
    }

    /// These words as they were written, with the quotes, slashes and marks that cling to them.
    pub fn quote(&self, words: Range<usize>) -> &str {
        let written = self.source.get(self.end_before(words.start)..self.start_of(words.end));
        let mut written = written.filter(|_| !words.is_empty()).unwrap_or_default();
        if words.start > 0 {
            let gap = self.gap(words.start);
            let of_last_word = gap.find(char::is_whitespace).unwrap_or(0);
            written = written.get(of_last_word..).unwrap_or_default().trim_start_matches([',', ':', ' ']);
        }
        if words.end < self.words.len() {
            written = written.trim_end_matches(['/', '@']).trim_end().trim_end_matches([',', ';']);
        }
        written.trim()
    }

    fn end_before(&self, word: usize) -> usize {
        word.checked_sub(1).and_then(|before| self.words.get(before)).map_or(0, |word| word.span.end)
    }

    fn start_of(&self, word: usize) -> usize {
        self.words.get(word).map_or(self.source.len(), |word| word.span.start)
    }
}

fn pause(gap: &str) -> Unit {
    let spaced = gap.contains(char::is_whitespace);
    if gap.contains(['\n', '。']) || (spaced && gap.contains(['.', '!', '?'])) {
        Unit::Sentence
    } else if gap.contains([',', ';', '—', '，']) || (spaced && gap.contains(':')) {
        Unit::Clause
    } else {
        Unit::Word
    }
}
