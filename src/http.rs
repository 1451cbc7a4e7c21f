//! What every request to the outside shares: whom it trusts, and how much it takes in.
//!
//! No error from here holds a URL, which may hold a token.

use reqwest::{Certificate, ClientBuilder, Response};

/// Trusts the system's authorities too, so building it reads from disk.
pub fn client() -> ClientBuilder {
    builder().tls_certs_merge(public_authorities())
}

/// Trusts only the public authorities, and so is built at once.
pub fn public_client() -> ClientBuilder {
    builder().tls_certs_only(public_authorities())
}

fn builder() -> ClientBuilder {
    ClientBuilder::new().user_agent(concat!("biseo/", env!("CARGO_PKG_VERSION"))).referer(false)
}

fn public_authorities() -> impl Iterator<Item = Certificate> {
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().flat_map(|root| Certificate::from_der(root))
}

/// None if it is more than `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(bytes) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        if body.len() + bytes.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&bytes);
    }
    Ok(Some(body))
}
