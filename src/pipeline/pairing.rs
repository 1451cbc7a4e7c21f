//! The one-time code that makes a stranger an owner. It lives in memory only.

use chrono::{DateTime, TimeDelta, Utc};
use rand::RngExt;

use crate::chat::{Arrival, Platform, Said, UserId};

pub const CODE_LASTS: TimeDelta = TimeDelta::minutes(15);
/// One person can't use up everyone's guesses, and a crowd has one chance in fifty thousand.
const GUESSES_EACH: usize = 5;
const GUESSES_IN_ALL: usize = 20;

#[derive(Clone)]
pub struct Pairing {
    pub code: String,
    expires: DateTime<Utc>,
    wrong: Vec<(Platform, UserId)>,
}

impl Pairing {
    pub fn new(now: DateTime<Utc>) -> Self {
        let code = format!("{:06}", rand::rng().random_range(0..1_000_000));
        Self { code, expires: now + CODE_LASTS, wrong: Vec::new() }
    }

    /// Whether a stranger has sent the code in a direct chat. Six other digits count as a wrong guess.
    pub fn accepts(&mut self, arrival: &Arrival, now: DateTime<Utc>) -> bool {
        let Said::Message(message) = &arrival.said else { return false };
        let guess: String = message.text.trim().trim_start_matches("/start").split([' ', '-']).collect();
        if !arrival.direct || guess.len() != 6 || !guess.bytes().all(|byte| byte.is_ascii_digit()) {
            return false;
        }
        let who = (arrival.address.platform, arrival.sender.clone());
        let guessed = self.wrong.iter().filter(|earlier| **earlier == who).count();
        if now > self.expires || guessed >= GUESSES_EACH || self.wrong.len() >= GUESSES_IN_ALL {
            tracing::warn!(
                "someone sent a pairing code that is no longer good; `biseo pair` gives a new one"
            );
            return false;
        }
        if guess != self.code {
            self.wrong.push(who);
        }
        guess == self.code
    }
}
