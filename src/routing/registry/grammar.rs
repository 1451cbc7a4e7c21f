//! How people ask, refuse and put things in order, from `config/words/routing.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::traits::Trait;

// Every routing test fails if the file doesn't parse.
pub static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| toml::from_str(include_str!("../../../config/words/routing.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
pub struct Grammar {
    pub traits: Vec<Trait>,
    pub particles: Vec<String>,
    verb_stems: Vec<String>,
    pub dative: Vec<String>,
    pub vocative: Vec<String>,
    pub result: Vec<String>,
    pub ordinals: Vec<Vec<String>>,
    pub cues: BTreeMap<Cue, Vec<String>>,
}

/// The file says what each stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Filler,
    Small,
    About,
    Ask,
    AskTo,
    Perfect,
    Source,
    To,
    Run,
    Slash,
    Verb,
    Make,
    Into,
    Request,
    Handover,
    Unasked,
    NotBefore,
    NotAfter,
    Instead,
    AsideBefore,
    AsideAfter,
    Question,
    Harmless,
    Then,
    StepEnd,
    And,
    First,
    All,
}

impl Cue {
    /// Whether it means nothing inside a trigger, a name or a harmless phrase.
    pub fn can_be_masked(self) -> bool {
        use Cue::*;
        matches!(self, NotBefore | NotAfter | Instead | AsideBefore | AsideAfter | Question | Then | StepEnd)
    }
}

impl Grammar {
    /// Whether `tail` is only what Korean attaches to a noun, and so leaves it the same noun.
    pub fn is_ending(&self, tail: &str) -> bool {
        let mut after_particle = self.particles.iter().filter_map(|particle| tail.strip_prefix(particle));
        tail.is_empty()
            || self.verb_stems.iter().any(|stem| tail.starts_with(stem))
            || after_particle.any(|rest| self.is_ending(rest))
    }

    /// The word less its particle, if `shortest` letters are left.
    pub fn bare<'a>(&self, word: &'a str, shortest: usize) -> &'a str {
        let stems = self.particles.iter().filter_map(|particle| word.strip_suffix(particle));
        stems.filter(|stem| stem.chars().count() >= shortest).min_by_key(|stem| stem.len()).unwrap_or(word)
    }
}
