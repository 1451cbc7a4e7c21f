//! Downloads one file of known size and checksum, going on from whatever part of it is already on disk.

use std::error::Error;
use std::io::{self, BufRead, BufReader, SeekFrom};
use std::path::Path;
use std::time::Duration;

use reqwest::{Client, StatusCode, header};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufWriter};
use url::Url;

use super::{ModelError, Remote, blocking};

pub async fn fetch(
    url: &Url,
    remote: &Remote,
    path: &Path,
    report: &(impl Fn(u64) + Sync),
) -> Result<(), ModelError> {
    // Reading the system's certificates takes a while.
    let client = blocking(|| {
        let client = crate::http::client().connect_timeout(Duration::from_secs(15));
        Ok(client.read_timeout(Duration::from_secs(120)).build())
    });
    let client = client.await?.map_err(|error| network(url, &error))?;
    let size = || async { tokio::fs::metadata(path).await.map_or(0, |file| file.len()) };

    // A broken connection is taken up again for as long as each try gets further than the last.
    let mut have = size().await;
    while have < remote.size {
        let outcome = append(&client, url, path, have, remote.size, report).await;
        let before = std::mem::replace(&mut have, size().await);
        match outcome {
            Ok(()) => break,
            Err(ModelError::Network { .. }) if have > before => {}
            Err(error) => return Err(error),
        }
    }

    let file = path.to_owned();
    if blocking(move || sha256(&file)).await? != remote.sha256 {
        tokio::fs::remove_file(path).await?;
        return Err(ModelError::Checksum { url: shown(url) });
    }
    report(remote.size);
    Ok(())
}

async fn append(
    client: &Client,
    url: &Url,
    path: &Path,
    have: u64,
    size: u64,
    report: &(impl Fn(u64) + Sync),
) -> Result<(), ModelError> {
    let mut request = client.get(url.clone());
    if have > 0 {
        request = request.header(header::RANGE, format!("bytes={have}-"));
    }
    let mut response = request.send().await.map_err(|error| network(url, &error))?;
    let mut done = match response.status() {
        StatusCode::PARTIAL_CONTENT => have,
        StatusCode::OK => 0,
        status => return Err(ModelError::Refused { url: shown(url), status: status.as_u16() }),
    };
    // Written by position, so that a late write from a cancelled fetch only repeats the same bytes.
    let mut file = tokio::fs::File::options().write(true).create(true).truncate(false).open(path).await?;
    file.seek(SeekFrom::Start(done)).await?;
    let mut file = BufWriter::with_capacity(1 << 20, file);
    let outcome = loop {
        match response.chunk().await {
            Ok(Some(chunk)) if done + chunk.len() as u64 <= size => {
                file.write_all(&chunk).await?;
                done += chunk.len() as u64;
                report(done);
            }
            // The end, or more than the file should have. The checksum judges both.
            Ok(_) => break Ok(()),
            Err(error) => break Err(network(url, &error)),
        }
    };
    file.flush().await?;
    outcome
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, std::fs::File::open(path)?);
    let mut hash = Sha256::new();
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// A mirror's address may hold a password.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn network(url: &Url, error: &(dyn Error + 'static)) -> ModelError {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    ModelError::Network { url: shown(url), why: cause.to_string() }
}
