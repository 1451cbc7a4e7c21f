//! The task that talks to one CLI: it starts turns, keeps track of what is owed, and sees that every turn ends.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::child::Child;
use super::install::check_version;
use super::launch::uuid;
use super::process::Mailbox;
use super::requests::{self, Handling, Reply};
use super::turn::{Turn, items, text};
use super::{Ending, Failure, Input, Launch, RequestId, TurnEvent};
use crate::clock::Clock;

const GREETING: &str = "greeting";
/// Real time, not the clock's: it measures the CLI, which takes about 20 ms to stop.
const TIME_TO_STOP: Duration = Duration::from_secs(4);
/// The CLI would sit out a server's `retry-after` of up to a minute, twice.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(5);

pub(super) enum Order {
    Send(Input),
    Reply(RequestId, Reply),
    Interrupt,
}

enum Life {
    Starting,
    Ready { commands: Vec<String> },
    Over(Failure),
}

struct Flight {
    uuid: String,
    turn: Turn,
    /// Why we interrupted it, and when to stop asking nicely.
    stopping: Option<(Failure, Instant)>,
}

pub(super) struct Driver {
    child: Child,
    launch: Launch,
    clock: Clock,
    secrets: Vec<String>,
    mailbox: Arc<Mailbox>,
    life: Life,
    /// The CLI merges messages that arrive during a turn, so they wait here instead.
    waiting: VecDeque<Input>,
    flight: Option<Flight>,
    /// Turns that were stopped while waiting. Their endings follow that of the one in flight.
    called_off: usize,
    owed: HashMap<RequestId, Value>,
}

impl Driver {
    pub fn new(
        child: Child,
        launch: Launch,
        clock: Clock,
        secrets: Vec<String>,
        mailbox: Arc<Mailbox>,
    ) -> Self {
        let (waiting, owed) = Default::default();
        Self {
            child,
            launch,
            clock,
            secrets,
            mailbox,
            life: Life::Starting,
            waiting,
            flight: None,
            called_off: 0,
            owed,
        }
    }

    pub async fn run(mut self, mut orders: mpsc::UnboundedReceiver<Order>) {
        self.request(GREETING, self.launch.greeting());
        loop {
            self.start_next().await;
            let alive = !matches!(self.life, Life::Over(_));
            let silent_at = self.watchdog();
            let force_at = self.flight.as_ref().and_then(|flight| Some(flight.stopping.as_ref()?.1));
            tokio::select! {
                biased;
                order = orders.recv() => match order {
                    Some(order) => self.follow(order),
                    None => break,
                },
                () = sleep_until(force_at.unwrap_or_else(Instant::now)), if force_at.is_some() => {
                    self.kill(Failure::Stopped).await;
                }
                message = self.child.read(), if alive => match message {
                    Some(message) => self.hear(&message).await,
                    None => {
                        self.mailbox.mark_dead();
                        let last_words = self.child.close().await;
                        self.die(Failure::Crashed(last_words));
                    }
                },
                () = self.clock.sleep_until(silent_at.unwrap_or_default()), if silent_at.is_some() => {
                    self.kill(Failure::Hung).await;
                }
            }
        }
        // With its input closed, the CLI would first finish the turn.
        if self.flight.is_some() {
            self.child.kill().await
        } else {
            self.child.close().await
        };
    }

    /// When silence from now on would be a hang.
    fn watchdog(&self) -> Option<DateTime<Utc>> {
        let Launch { silence_limit, tool_limit, .. } = self.launch;
        let limit = match &self.flight {
            _ if !self.owed.is_empty() => return None,
            Some(flight) if flight.turn.is_working() => tool_limit.max(silence_limit),
            None if self.waiting.is_empty() => return None,
            _ => silence_limit,
        };
        Some(self.clock.after(limit))
    }

    async fn start_next(&mut self) {
        while self.flight.is_none() {
            for _ in 0..std::mem::take(&mut self.called_off) {
                self.post(Turn::default().cut_off(Failure::Stopped));
            }
            let commands = match &self.life {
                Life::Starting => return,
                Life::Ready { commands } => Ok(commands),
                Life::Over(failure) => Err(failure.clone()),
            };
            let Some(input) = self.waiting.pop_front() else { return };
            let uuid = uuid();
            match async { input.into_message(&uuid, commands?).await }.await {
                Ok(message) => {
                    self.child.write(message);
                    self.flight = Some(Flight { uuid, turn: Turn::default(), stopping: None });
                }
                Err(failure) => self.post(Turn::default().cut_off(failure)),
            }
        }
    }

    fn follow(&mut self, order: Order) {
        match order {
            Order::Send(input) => self.waiting.push_back(input),
            Order::Reply(id, reply) => {
                if let Some(request) = self.owed.remove(&id) {
                    self.respond(&id, requests::response(&request, reply));
                }
            }
            Order::Interrupt => {
                self.called_off += self.waiting.drain(..).count();
                self.stop(Failure::Stopped);
            }
        }
    }

    fn stop(&mut self, why: Failure) {
        if let Some(flight) = self.flight.as_mut().filter(|flight| flight.stopping.is_none()) {
            flight.stopping = Some((why, Instant::now() + TIME_TO_STOP));
            self.request(&uuid(), json!({ "subtype": "interrupt", "cancel_queued": true }));
        }
    }

    async fn hear(&mut self, message: &Value) {
        let id = || RequestId(text(&message["request_id"]).to_owned());
        match text(&message["type"]) {
            "control_request" => self.consider(id(), &message["request"]).await,
            "control_cancel_request" => self.withdraw(|owed, _| *owed == id()),
            "control_response" => self.answered(&message["response"]).await,
            "result" => self.result(message).await,
            "system" if message["subtype"] == "api_retry" => {
                let wait = Duration::from_millis(message["retry_delay_ms"].as_f64().unwrap_or(0.0) as u64);
                if wait > LONGEST_RETRY_WAIT {
                    let until = Some(self.clock.after(wait));
                    let why =
                        Failure::of_api(message["error_status"].as_u64(), text(&message["error"]), until);
                    self.stop(why.unwrap_or(Failure::Unreachable));
                }
            }
            _ => {
                let events = self.flight.iter_mut().flat_map(|flight| flight.turn.hear(message));
                events.for_each(|event| self.mailbox.post(event));
            }
        }
    }

    async fn answered(&mut self, response: &Value) {
        let body = &response["response"];
        if response["request_id"] == GREETING {
            if let Some(error) = response["error"].as_str() {
                return self.kill(Failure::Other(error.to_owned())).await;
            }
            if let Err(too_old) = check_version(text(&body["claude_code_version"])) {
                return self.kill(too_old).await;
            }
            if !self.launch.mcp_servers.is_empty() {
                self.child.forget_servers().await;
            }
            let own = items(&body["commands"]).iter().filter(|command| command["builtin"] != true);
            self.life =
                Life::Ready { commands: own.map(|command| text(&command["name"]).to_owned()).collect() };
        } else if let Some(flight) = &self.flight
            && items(&body["cancelled"]).iter().any(|uuid| *uuid == *flight.uuid)
        {
            // Interrupted before it began, so no result will come.
            self.land(|turn| turn.cut_off(Failure::Stopped));
        }
    }

    async fn result(&mut self, result: &Value) {
        let answers = items(&result["user_message_uuids"]);
        let ours = self.flight.as_ref().is_some_and(|flight| match answers {
            [] => result["origin"]["kind"] != "task-notification",
            uuids => uuids.iter().any(|uuid| *uuid == *flight.uuid),
        });
        if result["subtype"] == "error_during_execution" && result["terminal_reason"].is_null() {
            // It could not start, and is leaving.
            self.kill(Failure::of_result(result, "", None)).await;
        } else if ours {
            let needs_structure = self.launch.output_schema.is_some();
            self.land(|turn| turn.finish(result, needs_structure));
        }
    }

    async fn consider(&mut self, id: RequestId, request: &Value) {
        match requests::handle(id.clone(), request, &self.launch).await {
            Handling::Respond(response) => self.respond(&id, response),
            Handling::Ask(event) if self.flight.is_some() => {
                self.owed.insert(id, request.clone());
                self.mailbox.post(event);
            }
            Handling::Ask(_) => self.respond(&id, requests::response(request, Reply::Deny(String::new()))),
            Handling::Cancel(call) => {
                self.withdraw(|_, owed| owed["message"].get("id") == Some(&call));
                self.respond(&id, requests::mcp_result(&request["message"], json!({})));
            }
            Handling::Unsupported => {
                let response = json!({ "subtype": "error", "request_id": id.0, "error": "not supported" });
                self.child.write(json!({ "type": "control_response", "response": response }));
            }
        }
    }

    fn withdraw(&mut self, which: impl Fn(&RequestId, &Value) -> bool) {
        for (id, _) in self.owed.extract_if(|id, request| which(id, request)) {
            self.mailbox.post(TurnEvent::Withdrawn(id));
        }
    }

    /// Ends the turn in flight, if there is one.
    fn land(&mut self, ending: impl FnOnce(Turn) -> Ending) {
        let Some(flight) = self.flight.take() else { return };
        let mut ending = ending(flight.turn);
        if let Some((why, _)) = flight.stopping {
            ending.result = Err(why);
        }
        self.withdraw(|_, _| true);
        self.post(ending);
    }

    async fn kill(&mut self, why: Failure) {
        self.mailbox.mark_dead();
        self.child.kill().await;
        self.die(why);
    }

    fn die(&mut self, why: Failure) {
        self.land(|turn| turn.cut_off(why.clone()));
        self.life = Life::Over(match why {
            Failure::Stopped => Failure::Crashed("it had to be stopped by force".into()),
            why => why,
        });
    }

    fn post(&self, ending: Ending) {
        let result = ending.result.map_err(|failure| failure.without(&self.secrets));
        self.mailbox.post(TurnEvent::Done(Ending { result, ..ending }));
    }

    fn request(&self, id: &str, request: Value) {
        self.child.write(json!({ "type": "control_request", "request_id": id, "request": request }));
    }

    fn respond(&self, id: &RequestId, response: Value) {
        let response = json!({ "subtype": "success", "request_id": id.0, "response": response });
        self.child.write(json!({ "type": "control_response", "response": response }));
    }
}
