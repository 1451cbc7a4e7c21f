//! A read-only ICS calendar, at an address or in a file.

use std::io::Read;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use reqwest::Method;
use url::Url;

use super::ical::{Component, Reader};
use super::source::Source;
use super::web::{LARGEST, Web, off_thread, too_large};
use super::{Event, Why};
use crate::when::Span;

pub enum Feed {
    File(PathBuf, Reader),
    Address(Url, Web, Reader),
}

#[async_trait]
impl Source for Feed {
    async fn events(&self, window: Span) -> Result<Vec<Event>, Why> {
        let (bytes, reader) = match self {
            Self::File(path, reader) => {
                let path = path.clone();
                (off_thread(move || read(&path)).await?, reader.clone())
            }
            Self::Address(url, web, reader) => {
                (web.send(Method::GET, url.clone(), |request| request).await?.ok()?.body, reader.clone())
            }
        };
        let events = off_thread(move || reader.events(&Component::parse(&bytes)?, window)).await?;
        // The owner can save a file again, but can't mend a server's one bad title.
        let is_garbled = |event: &Event| event.title.contains(char::REPLACEMENT_CHARACTER);
        if matches!(self, Self::File(..)) && events.iter().any(is_garbled) {
            return Err(Why::unreadable("it isn't UTF-8. Save it as UTF-8"));
        }
        Ok(events)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Why> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length > LARGEST => Err(too_large()),
        Ok(_) => Ok(bytes),
        Err(error) => Err(Why::Unreachable(format!("can't read the file: {error}"))),
    }
}
