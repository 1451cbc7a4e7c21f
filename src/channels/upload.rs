//! Reads a file that is to be sent, within a size limit, and tells a picture by its bytes.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::multipart::Part;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio_util::bytes::Bytes;
use unicode_normalization::UnicodeNormalization;

use crate::chat::{SendError, Upload};

/// The slowest link that an upload waits for, in bytes a second.
const SLOWEST: u64 = 64 << 10;
const LEAST_TIME: Duration = Duration::from_secs(60);

struct Picture {
    signature: &'static [u8],
    media_type: &'static str,
    extensions: &'static [&'static str],
}

const PICTURES: &[Picture] = &[
    Picture { signature: b"\x89PNG\r\n\x1a\n", media_type: "image/png", extensions: &[".png"] },
    Picture { signature: b"\xff\xd8\xff", media_type: "image/jpeg", extensions: &[".jpg", ".jpeg"] },
];

pub struct Parcel {
    pub name: String,
    bytes: Bytes,
    picture: Option<&'static Picture>,
}

impl Parcel {
    pub async fn read(upload: &Upload<'_>, limit: u64) -> Result<Self, SendError> {
        check(upload, limit).await?;
        let bytes = contents(upload.path, limit).await.map_err(|error| unreadable(upload, &error))?;
        // It may have changed since it was measured.
        check_size(upload, bytes.len() as u64, limit)?;
        let picture = PICTURES.iter().find(|picture| bytes.starts_with(picture.signature));
        Ok(Self { name: name(upload.name, picture), bytes: bytes.into(), picture })
    }

    pub fn is_picture(&self) -> bool {
        self.picture.is_some()
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn deadline(&self) -> Duration {
        LEAST_TIME + Duration::from_secs(self.size() / SLOWEST)
    }

    /// A copy under its name, in a private folder that goes when it is dropped.
    pub async fn copy(self) -> io::Result<(TempDir, PathBuf)> {
        let copied = tokio::task::spawn_blocking(move || {
            let folder = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir()?;
            let copy = folder.path().join(&self.name);
            std::fs::write(&copy, &self.bytes).map(|()| (folder, copy))
        });
        copied.await?
    }

    pub fn part(&self) -> Part {
        let media_type = self.picture.map_or("application/octet-stream", |picture| picture.media_type);
        Part::stream_with_length(self.bytes.clone(), self.size())
            .file_name(self.name.clone())
            .headers(HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(media_type))]))
    }
}

/// Refuses what could never be sent, without opening it: opening a pipe would wait for a writer.
pub async fn check(upload: &Upload<'_>, limit: u64) -> Result<(), SendError> {
    match tokio::fs::metadata(upload.path).await {
        Ok(file) if file.is_file() => check_size(upload, file.len(), limit),
        Ok(_) => Err(refused(upload, "is not a file")),
        Err(error) => Err(unreadable(upload, &error)),
    }
}

fn check_size(upload: &Upload<'_>, size: u64, limit: u64) -> Result<(), SendError> {
    match size {
        0 => Err(refused(upload, "is empty")),
        _ if size > limit => Err(refused(upload, &format!("is over the limit of {} MiB", limit >> 20))),
        _ => Ok(()),
    }
}

async fn contents(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    tokio::fs::File::open(path).await?.take(limit.saturating_add(1)).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

fn unreadable(upload: &Upload<'_>, error: &io::Error) -> SendError {
    match error.kind() {
        io::ErrorKind::NotFound => refused(upload, "is missing"),
        kind => refused(upload, &format!("can't be read: {kind}")),
    }
}

fn refused(upload: &Upload<'_>, why: &str) -> SendError {
    SendError::Refused(format!("{} {why}", upload.name))
}

/// Safe in a header, and with Hangul composed, which macOS leaves in pieces. A picture gets its extension,
/// since Discord goes by that.
fn name(given: &str, picture: Option<&Picture>) -> String {
    let safe = |c: char| if c.is_control() || "\"\\/".contains(c) { '_' } else { c };
    let given = Some(given.trim()).filter(|name| !name.is_empty()).unwrap_or("file");
    let mut name: String = given.nfc().map(safe).collect();
    let extensions = picture.map_or(&[][..], |picture| picture.extensions);
    if !extensions.iter().any(|extension| name.to_lowercase().ends_with(extension)) {
        name.extend(extensions.first().copied());
    }
    name
}
