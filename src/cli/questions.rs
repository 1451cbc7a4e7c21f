//! Asks the person at the terminal, if there is one.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use dialoguer::{Input, Password};

use super::output::remark;
use crate::channels::markup::printed;

/// `ㅛ` and `ㅜ` are the Y and N keys on a Korean keyboard.
const YES: [&str; 6] = ["y", "yes", "ㅛ", "네", "예", "응"];
const NO: [&str; 6] = ["n", "no", "ㅜ", "아니", "아니요", "아니오"];

/// Asks until the answer is clear. Enter means `usual`, and Ctrl-D no. Dialoguer's own question takes any key but
/// `n` for the default, and leaves the cursor hidden after Ctrl-C.
pub fn agrees(question: &str, usual: bool) -> Result<bool> {
    loop {
        eprint!("{} ", printed(question));
        let Some(typed) = stdin().lines().next().transpose()? else { return Ok(false) };
        match typed.trim().to_lowercase().as_str() {
            "" => return Ok(usual),
            word if YES.contains(&word) => return Ok(true),
            word if NO.contains(&word) => return Ok(false),
            _ => {}
        }
    }
}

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
        (!self.skipped).then(|| agrees(&format!("{question} (Y/n)"), true)).transpose()
    }

    pub fn text(self, question: &str, usual: Option<&str>) -> Result<String> {
        let input = Input::<String>::new().with_prompt(printed(question)).allow_empty(true).report(false);
        let answer =
            usual.into_iter().fold(input, |input, usual| input.default(usual.to_owned())).interact()?;
        remark(format!("{}: {answer}", printed(question)));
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
    /// is left empty.
    pub async fn until_taken(
        self,
        given: Option<String>,
        ask: impl Fn() -> Result<String>,
        mut take: impl AsyncFnMut(&str) -> Result<()>,
    ) -> Result<()> {
        if let Some(given) = given.filter(|given| !given.trim().is_empty()) {
            return take(given.trim()).await;
        }
        while let Some(answer) =
            (!self.skipped).then(&ask).transpose()?.filter(|answer| !answer.trim().is_empty())
        {
            match take(answer.trim()).await {
                Ok(()) => break,
                Err(error) => remark(format!("✗ {error:#}")),
            }
        }
        Ok(())
    }
}
