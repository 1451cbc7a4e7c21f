//! The chat in the terminal: line editing, history, `/voice FILE`, and numbers for buttons.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use nix::sys::termios::{self, SetArg, Termios};
use rustyline::error::ReadlineError;
use rustyline::{DefaultEditor, ExternalPrinter};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::markup::{self, Dialect};
use super::{Backoff, upload};
use crate::chat::{
    Address, Arrival, Attachment, Channel, Chunk, DownloadError, Intake, Key, LONGEST_TEXT, Message,
    MessageId, News, Platform, Post, Problem, Said, SendError, TOO_LONG, Upload, UserId,
};
use crate::store::random_name;

const RETRY: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(10));

pub struct Terminal {
    history: PathBuf,
    screen: Mutex<Screen>,
    /// Cancelled when the input ends, so that the rest can be answered first.
    pub input_ended: CancellationToken,
    /// Cancelled on Ctrl-C.
    pub interrupted: CancellationToken,
    /// Lets piped input wait for each answer, since a number means nothing before its choices are shown.
    answered: tokio::sync::Notify,
}

#[derive(Default)]
struct Screen {
    /// Prints above the line being edited.
    printer: Option<Box<dyn ExternalPrinter + Send>>,
    /// The last message with choices, and what each number stands for.
    latest: Option<(MessageId, Vec<Key>)>,
    recent: Vec<(MessageId, String)>,
}

/// The editor's thread may still have the terminal in raw mode when biseo exits.
struct RestoreTerminal(Option<Termios>);

impl Drop for RestoreTerminal {
    fn drop(&mut self) {
        if let Some(modes) = &self.0 {
            let _ = termios::tcsetattr(std::io::stdin(), SetArg::TCSANOW, modes);
        }
    }
}

impl Terminal {
    pub fn new(history: PathBuf) -> Self {
        let (screen, input_ended, interrupted, answered) = Default::default();
        Self { history, screen, input_ended, interrupted, answered }
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.screen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_lines(&self) -> rustyline::Result<mpsc::Receiver<rustyline::Result<String>>> {
        let mut editor = DefaultEditor::new()?;
        let interactive = std::io::stdin().is_terminal();
        self.screen().printer = editor.create_external_printer().ok().map(|printer| Box::new(printer) as _);
        let (lines, typed) = mpsc::channel(1);
        let history = self.history.clone();
        std::thread::spawn(move || {
            let _ = editor.load_history(&history);
            loop {
                let line = editor.readline(if interactive { "> " } else { "" });
                if let (Ok(line), true) = (&line, interactive) {
                    let _ = editor.add_history_entry(line).and_then(|_| editor.append_history(&history));
                }
                let ended = line.is_err();
                if lines.blocking_send(line).is_err() || ended {
                    break;
                }
            }
        });
        Ok(typed)
    }

    fn understand(&self, line: &str) -> Said {
        let number = line.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        if let Some(key) = number.and_then(|index| self.screen().latest.as_ref()?.1.get(index).cloned()) {
            return Said::Press(key.data);
        }
        Said::Message(match line.strip_prefix("/voice ") {
            Some(file) => Message::local(String::new(), Some(&typed_path(file))),
            None => Message::local(line.to_owned(), None),
        })
    }

    fn show(&self, id: &MessageId, whole: &str, new: &str, keys: &[Vec<Key>]) {
        let (mut screen, keys) = (self.screen(), keys.concat());
        screen.recent.retain(|(known, _)| known != id);
        screen.recent.insert(0, (id.clone(), whole.to_owned()));
        screen.recent.truncate(32);
        if new.is_empty() {
            return;
        }
        let choices: Vec<String> =
            (1..).zip(&keys).map(|(number, key)| format!("[{number}] {}", key.label)).collect();
        let text = format!("{}\n\n", markup::printable(format!("{new}\n{}", choices.join("  ")).trim_end()));
        if !keys.is_empty() || screen.latest.as_ref().is_some_and(|(latest, _)| latest == id) {
            screen.latest = Some((id.clone(), keys));
        }
        let _ = match &mut screen.printer {
            Some(printer) => printer.print(text).is_ok(),
            None => std::io::stdout().write_all(text.as_bytes()).is_ok(),
        };
        self.answered.notify_waiters();
    }
}

/// Returns once the line is on disk, however long that takes.
async fn offer(intake: &Intake, arrival: Arrival) {
    let mut backoff = RETRY;
    while let Err(error) = intake.offer(vec![News::Arrival(arrival.clone())]).await {
        intake.report(Some(Problem::CannotStore(error.0)));
        intake.clock.sleep(backoff.failed()).await;
    }
    intake.report(None);
}

/// As a shell would read it, since a file dragged onto the window comes quoted or escaped.
pub fn typed_path(typed: &str) -> PathBuf {
    let words = shlex::split(typed).filter(|words| words.len() == 1 && !Path::new(typed.trim()).exists());
    let path = PathBuf::from(words.as_ref().map_or(typed.trim(), |words| &words[0]));
    crate::config::resolve(&path, &std::env::current_dir().unwrap_or_default())
}

#[async_trait]
impl Channel for Terminal {
    fn platform(&self) -> Platform {
        Platform::Terminal
    }

    async fn listen(&self, intake: Intake) -> Problem {
        let interactive = std::io::stdin().is_terminal();
        let _restore = RestoreTerminal(termios::tcgetattr(std::io::stdin()).ok());
        let mut typed = match self.read_lines() {
            Ok(typed) => typed,
            Err(error) => return Problem::Unreachable(error.to_string()),
        };
        let mut anyone_there = interactive;
        loop {
            let line = match typed.recv().await {
                Some(Ok(line)) if line.trim().is_empty() => continue,
                Some(Ok(line)) if line.len() > LONGEST_TEXT => {
                    let _ = writeln!(std::io::stderr(), "{TOO_LONG}");
                    anyone_there = true;
                    continue;
                }
                Some(Ok(line)) => line,
                Some(Err(ReadlineError::Interrupted)) => break self.interrupted.cancel(),
                // Started with no input at all, as a service is, biseo goes on serving the CLI.
                Some(Err(ReadlineError::Eof)) | None if !anyone_there => break,
                Some(Err(ReadlineError::Eof)) | None => break self.input_ended.cancel(),
                Some(Err(error)) => return Problem::Unreachable(error.to_string()),
            };
            anyone_there = true;
            let (address, said) = (Address::local(Platform::Terminal), self.understand(line.trim()));
            let (key, sender) = (format!("terminal:{}", random_name()), UserId::new("local"));
            let arrival = Arrival { key, address, direct: true, sender, sent_at: intake.clock.now(), said };
            let answered = self.answered.notified();
            offer(&intake, arrival).await;
            if !interactive {
                answered.await;
            }
        }
        std::future::pending().await
    }

    async fn direct_chat(&self, _: &UserId) -> Result<Address, SendError> {
        Ok(Address::local(Platform::Terminal))
    }

    fn split(&self, markdown: &str) -> Vec<Chunk> {
        markup::split(markdown, Dialect::Plain)
    }

    async fn send(&self, post: &Post<'_>) -> Result<MessageId, SendError> {
        let id = MessageId::new(random_name());
        self.show(&id, &post.chunk.markup, &post.chunk.markup, post.keys);
        Ok(id)
    }

    /// What is on the screen stays, so only what was added is printed.
    async fn edit(
        &self,
        _: &Address,
        message: &MessageId,
        chunk: &Chunk,
        keys: &[Vec<Key>],
    ) -> Result<(), SendError> {
        let before = self.screen().recent.iter().find(|(id, _)| id == message).map(|(_, text)| text.clone());
        let added = before.and_then(|before| chunk.markup.strip_prefix(&before));
        let added =
            added.ok_or_else(|| SendError::Refused("that message is not on this screen".to_owned()))?;
        self.show(message, &chunk.markup, added.trim(), keys);
        Ok(())
    }

    async fn send_file(&self, file: &Upload<'_>) -> Result<MessageId, SendError> {
        upload::check(file, u64::MAX).await?;
        let (id, path) = (MessageId::new(random_name()), file.path.to_string_lossy());
        self.show(&id, &path, &path, &[]);
        Ok(id)
    }

    async fn download(&self, _: &Attachment, _: &Path, _: u64) -> Result<(), DownloadError> {
        Err(DownloadError::Gone("a file on this machine is read where it is".to_owned()))
    }
}
