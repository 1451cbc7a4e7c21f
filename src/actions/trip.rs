//! Work outside this machine, in the middle of an action. A trip is stored before it starts and runs off the
//! database's lock. After a crash it is made again, so it must be harmless to repeat.

use anyhow::Result;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{ACTIONS, Context, World};
use crate::chat::{Body, Call, Outcome, Sequel};

pub trait Trip: Serialize + DeserializeOwned + Send + Sync {
    const NAME: &'static str;
    /// What comes back, failure included.
    type Found: Serialize + DeserializeOwned;

    fn go(&self, world: &World) -> impl Future<Output = Self::Found> + Send;

    /// The rest of the action, in a transaction of its own.
    fn finish(self, found: Self::Found, cx: &mut Context<'_>) -> Result<Outcome>;
}

impl Context<'_> {
    pub(super) fn reach_out<T: Trip>(&self, trip: &T) -> Result<Outcome> {
        let call = Call { action: T::NAME.to_owned(), args: json!({ "trip": trip }) };
        let holds_chat = !matches!(self.event()?.body, Body::Call(_));
        Ok(Outcome::Later(Sequel { run: None, call, holds_chat, amending: None }))
    }
}

/// Makes a stored trip, and returns the call that finishes it.
pub async fn make_trip(world: &World, call: Call) -> Call {
    let found =
        match ACTIONS.iter().find(|listing| listing.name == call.action).and_then(|listing| listing.go) {
            Some(go) => go(world, &call.args).await,
            None => Value::Null,
        };
    call.with("found", found)
}

pub(super) fn go<'a, T: Trip>(world: &'a World, args: &'a Value) -> BoxFuture<'a, Value> {
    Box::pin(async move {
        let Ok(trip) = T::deserialize(&args["trip"]) else { return Value::Null };
        json!(trip.go(world).await)
    })
}

pub(super) fn finish<T: Trip>(cx: &mut Context<'_>, args: &Value) -> Result<Outcome> {
    T::deserialize(&args["trip"])?.finish(serde_json::from_value(args["found"].clone())?, cx)
}
