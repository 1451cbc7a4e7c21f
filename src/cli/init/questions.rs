//! Asks the person at the terminal, if there is one.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use dialoguer::{Confirm, Input, Password};

use crate::channels::markup::printed;
use crate::config::Mistake;

#[derive(Clone, Copy)]
pub struct Questions {
    skipped: bool,
}

impl Questions {
    pub fn new(skip: bool) -> Self {
        Self { skipped: skip || !stdin().is_terminal() || !stderr().is_terminal() }
    }

    pub fn are_skipped(self) -> bool {
        self.skipped
    }

    /// Enter means yes. None if nobody was asked.
    pub fn confirm(self, question: &str) -> Result<Option<bool>> {
        let confirm = Confirm::new().with_prompt(printed(question)).default(true).wait_for_newline(true);
        Ok((!self.skipped).then(|| confirm.interact()).transpose()?)
    }

    pub fn text(self, question: &str, usual: Option<&str>) -> Result<String> {
        let input = Input::<String>::new().with_prompt(printed(question)).allow_empty(true).report(false);
        let answer =
            usual.into_iter().fold(input, |input, usual| input.default(usual.to_owned())).interact()?;
        eprintln!("{}: {answer}", printed(question));
        Ok(answer)
    }

    /// What is pasted isn't shown.
    pub fn secret(self, question: &str) -> Result<String> {
        Ok(Password::new()
            .with_prompt(printed(question))
            .allow_empty_password(true)
            .report(false)
            .interact()?)
    }

    /// Gives `take` the flag's value, and fails if that is refused. With no flag, asks until an answer is taken or
    /// is left empty. Says whether anything was taken.
    pub async fn until_taken(
        self,
        given: Option<String>,
        ask: impl Fn() -> Result<String>,
        mut take: impl AsyncFnMut(&str) -> Result<()>,
    ) -> Result<bool> {
        if let Some(given) = given.filter(|given| !given.trim().is_empty()) {
            return take(given.trim()).await.map(|()| true);
        }
        while let Some(answer) =
            (!self.skipped).then(&ask).transpose()?.filter(|answer| !answer.trim().is_empty())
        {
            match take(answer.trim()).await {
                Ok(()) => return Ok(true),
                // Nothing was written, so a line of the file would mislead.
                Err(error) => eprintln!(
                    "✗ {}",
                    error.downcast_ref().map_or(format!("{error:#}"), |it: &Mistake| it.problem.clone())
                ),
            }
        }
        Ok(false)
    }
}
