//! Writes an attachment to disk as it streams in, within a size limit.

use std::path::Path;

use tokio::io::AsyncWriteExt;

use crate::chat::DownloadError;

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
