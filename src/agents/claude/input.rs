//! Turns text and files into the CLI's user message.

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Failure;

/// The API takes 5 MB of base64 for an image and 32 MB for a request, which also carries every earlier turn.
const LARGEST_IMAGE: usize = 3_700_000;
const LARGEST_PDF: usize = 5_000_000;
const LARGEST_TEXT: usize = 200_000;
const LARGEST_TOTAL: usize = 12_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Input {
    pub text: String,
    pub files: Vec<PathBuf>,
    /// The text is `/name arguments`, for one of the project's commands or skills. Otherwise it is only text.
    pub command: bool,
}

impl Input {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn command(text: impl Into<String>) -> Self {
        Self { command: true, ..Self::text(text) }
    }

    pub(super) async fn into_message(self, uuid: &str, known: &[String]) -> Result<Value, Failure> {
        let Self { text, files, command } = self;
        let text = if command { checked_command(&text, known)? } else { text };
        let mut content = Vec::new();
        if !files.is_empty() {
            let blocks = tokio::task::spawn_blocking(move || attachments(&files)).await;
            content = blocks.map_err(|error| Failure::Other(error.to_string()))?;
        }
        // The CLI looks for a command in the last block, and the API refuses a blank one.
        if !text.trim().is_empty() {
            content.push(json!({ "type": "text", "text": text }));
        }
        if content.is_empty() {
            return Err(Failure::Other("the message is empty".into()));
        }
        let message = json!({ "role": "user", "content": content });
        // Without `client_composed`, `@path` inlines any file unasked and a leading slash runs a command.
        Ok(json!({ "type": "user", "uuid": uuid, "client_composed": !command, "message": message }))
    }
}

/// The CLI would hand an unknown command to the model as a prompt.
fn checked_command(text: &str, known: &[String]) -> Result<String, Failure> {
    let text = text.trim().trim_start_matches('/');
    let (name, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if !known.iter().any(|command| command == name) {
        return Err(Failure::UnknownCommand { name: name.to_owned(), known: known.to_vec() });
    }
    // A mention is an `@` after white space or CJK punctuation, so an invisible word joiner undoes it.
    // Addresses and URLs are not mentions, and are left as they are.
    let mut line = format!("/{name} ");
    for c in arguments.chars() {
        if c == '@' && !line.ends_with(|before: char| before.is_ascii_alphanumeric() || before == '/') {
            line.push('\u{2060}');
        }
        line.push(c);
    }
    Ok(line.trim_end().to_owned())
}

/// Every file is named, so that tools can work on it, and shown too if the model can take it.
fn attachments(files: &[PathBuf]) -> Vec<Value> {
    let mut room = LARGEST_TOTAL;
    let mut blocks = Vec::new();
    for path in files {
        let shown = contents(path, &mut room);
        let label =
            format!("<attachment path={} shown=\"{}\"/>", json!(path.to_string_lossy()), shown.is_some());
        blocks.push(json!({ "type": "text", "text": label }));
        blocks.extend(shown);
    }
    blocks
}

fn contents(path: &Path, room: &mut usize) -> Option<Value> {
    // Opening a pipe would wait for ever.
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_PDF as u64)?;
    let mut bytes = Vec::new();
    std::fs::File::open(path).ok()?.take(LARGEST_PDF as u64).read_to_end(&mut bytes).ok()?;
    let (kind, media_type, largest) = match infer::get(&bytes).map(|found| found.mime_type()) {
        Some(image @ ("image/jpeg" | "image/png" | "image/gif" | "image/webp")) => {
            ("image", image, LARGEST_IMAGE)
        }
        Some(pdf @ "application/pdf") => ("document", pdf, LARGEST_PDF),
        _ => ("document", "text/plain", LARGEST_TEXT),
    };
    let left = room.checked_sub(bytes.len()).filter(|_| bytes.len() <= largest)?;
    let (encoding, data) = match media_type {
        "text/plain" => (
            "text",
            String::from_utf8(bytes).ok().filter(|text| !text.contains('\0') && !text.trim().is_empty())?,
        ),
        _ => ("base64", BASE64_STANDARD.encode(bytes)),
    };
    *room = left;
    Some(json!({ "type": kind, "source": { "type": encoding, "media_type": media_type, "data": data } }))
}
