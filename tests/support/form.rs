//! Reads a request that may carry a file.

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use serde_json::{Map, Value};

pub struct Attached {
    pub field: String,
    pub name: String,
    pub bytes: Vec<u8>,
}

/// The JSON body, or else a form's fields, each as the JSON that it spells, and its file.
pub async fn read(request: Request) -> (Value, Option<Attached>) {
    let kind = request.headers().get("content-type");
    if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/form-data")) {
        let body = Bytes::from_request(request, &()).await.unwrap_or_default();
        return (serde_json::from_slice(&body).unwrap_or_default(), None);
    }
    let mut form = Multipart::from_request(request, &()).await.unwrap();
    let (mut fields, mut file) = (Map::new(), None);
    while let Ok(Some(part)) = form.next_field().await {
        let (field, name) = (part.name().unwrap().to_owned(), part.file_name().map(str::to_owned));
        let Ok(bytes) = part.bytes().await else { break };
        let value = match name {
            Some(name) => {
                file = Some(Attached { field: field.clone(), name: name.clone(), bytes: bytes.into() });
                name.into()
            }
            None => serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
        };
        fields.insert(field, value);
    }
    (fields.into(), file)
}
