//! The gateway's WebSocket, as frames in and frames out.

use flate2::read::ZlibDecoder;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::constants::{GATEWAY_VERSION, Opcode};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::rest::DEADLINE;

pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

#[derive(Deserialize)]
pub struct Frame {
    pub op: Opcode,
    #[serde(default, rename = "d")]
    pub data: Value,
    #[serde(rename = "s")]
    pub sequence: Option<u64>,
    #[serde(rename = "t")]
    pub event: Option<String>,
}

pub struct Closed {
    pub code: Option<u16>,
    pub why: String,
}

impl Closed {
    pub fn because(why: impl ToString) -> Self {
        Self { code: None, why: why.to_string() }
    }
}

impl Socket {
    pub async fn open(url: &str) -> Result<Self, Closed> {
        let url = format!("{}/?v={GATEWAY_VERSION}&encoding=json", url.trim_end_matches('/'));
        let opened = timeout(DEADLINE, connect_async_with_config(url, None, true)).await;
        Ok(Self(opened.map_err(Closed::because)?.map_err(Closed::because)?.0))
    }

    pub async fn send(&mut self, op: Opcode, data: Value) -> Result<(), Closed> {
        self.write(Message::Text(json!({ "op": op, "d": data }).to_string())).await
    }

    /// Ends the session for good. What Discord has already sent can still be read.
    pub async fn say_goodbye(&mut self) -> Result<(), Closed> {
        self.write(Message::Close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }))).await
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<Frame, Closed> {
        loop {
            let frame = match self.0.next().await.transpose().map_err(Closed::because)? {
                Some(Message::Text(text)) => serde_json::from_str(&text),
                Some(Message::Binary(bytes)) => serde_json::from_reader(ZlibDecoder::new(bytes.as_slice())),
                Some(Message::Close(Some(CloseFrame { code, reason }))) => {
                    let why = format!("Discord closed the connection with code {code}: {reason}");
                    return Err(Closed { code: Some(code.into()), why });
                }
                Some(Message::Close(None)) | None => {
                    return Err(Closed::because("the connection was closed"));
                }
                Some(_) => continue,
            };
            match frame {
                Ok(frame) => return Ok(frame),
                Err(error) => tracing::warn!("a frame from Discord can't be read: {error}"),
            }
        }
    }

    async fn write(&mut self, message: Message) -> Result<(), Closed> {
        timeout(DEADLINE, self.0.send(message)).await.map_err(Closed::because)?.map_err(Closed::because)
    }
}
