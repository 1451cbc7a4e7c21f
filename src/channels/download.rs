//! Takes in what a platform sends, within a size limit: an answer, or an attachment as it streams to disk.

use std::path::Path;

use tokio::io::AsyncWriteExt;

use crate::chat::DownloadError;

const LARGEST_ANSWER: usize = 32 << 20;

/// One that is too large is cut off, and so fails as JSON.
pub async fn read_body(mut response: reqwest::Response) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= LARGEST_ANSWER
        && let Some(bytes) = response.chunk().await?
    {
        body.extend_from_slice(&bytes);
    }
    Ok(body)
}

/// Saves the body of a successful response at `target`. No error holds the URL, which may hold a token.
pub async fn save_body(
    mut response: reqwest::Response,
    target: &Path,
    limit: u64,
) -> Result<(), DownloadError> {
    if response.content_length().is_some_and(|length| length > limit) {
        return Err(DownloadError::TooLarge { limit });
    }
    let mut file = tokio::fs::File::create(target).await?;
    let mut saved = 0;
    while let Some(bytes) =
        response.chunk().await.map_err(|error| DownloadError::Transient(error.without_url().to_string()))?
    {
        saved += bytes.len() as u64;
        if saved > limit {
            return Err(DownloadError::TooLarge { limit });
        }
        file.write_all(&bytes).await?;
    }
    file.flush().await?;
    Ok(file.sync_all().await?)
}
