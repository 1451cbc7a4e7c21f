//! A fake of Google's login pages and Calendar API. With the outside data, each request is also checked against
//! Google's discovery document.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chrono::DateTime;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::outside_data;

type Form = BTreeMap<String, String>;

static DISCOVERY: LazyLock<Option<Value>> = LazyLock::new(|| {
    Some(serde_json::from_slice(&std::fs::read(outside_data("google/calendar.v3.json")?).unwrap()).unwrap())
});

pub struct FakeGoogle {
    url: String,
    account: Arc<Mutex<Account>>,
}

#[derive(Default)]
pub struct Account {
    /// Deleted ones stay, as cancelled.
    pub events: Vec<Value>,
    /// The titles of changes that guests were mailed about.
    pub mailed: Vec<String>,
    /// The statuses of the next calls to the API.
    pub failures: VecDeque<u16>,
    /// Whether writes are carried out and then answered as failures.
    pub loses_answers: bool,
    pub hangs: bool,
    pub refresh_token: String,
    pub access_token: String,
    pub refreshes: u32,
    consent: Form,
    violations: Vec<String>,
}

impl FakeGoogle {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, account) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(serve).with_state(Arc::clone(&account)))
                .into_future(),
        );
        Self { url, account }
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap()
    }

    pub fn config(&self, name: &str) -> String {
        format!(
            "[[calendars]]\nname = '{name}'\ngoogle = 'team#1@example.com'\napi_url = '{}/calendar/v3/'\n",
            self.url
        )
    }

    pub fn client(&self) -> Value {
        let [auth, token] = ["auth", "token"].map(|page| format!("{}/{page}", self.url));
        json!({ "client_id": "ours", "client_secret": "s3cret", "auth_uri": auth, "token_uri": token })
    }

    /// Leaves in a home what `biseo calendar login` would.
    pub fn log_in(&self, home: &Path) {
        let token = biseo::store::random_name();
        let login = json!({ "client": self.client(), "refresh_token": token });
        std::fs::write(home.join("google-login.json"), login.to_string()).unwrap();
        self.account().refresh_token = token;
    }

    /// `when` is `13 14:00-15:00`, in April 2027 in Seoul.
    pub fn add(&self, title: &str, when: &str, more: Value) {
        let at = |time: &str| json!({ "dateTime": format!("2027-04-{}T{time}:00+09:00", &when[..2]) });
        let id = format!("event{}", self.account().events.len());
        let mut event = json!({ "id": id, "status": "confirmed", "summary": title, "start": at(&when[3..8]), "end": at(&when[9..]) });
        patch(&mut event, more);
        self.account().events.push(event);
    }

    pub fn with(guest: &str) -> Value {
        json!({ "attendees": [{ "email": "me@example.com", "self": true }, { "email": "g@example.com", "displayName": guest }] })
    }
}

impl Drop for FakeGoogle {
    fn drop(&mut self) {
        assert!(
            std::thread::panicking() || self.account().violations.is_empty(),
            "{:?}",
            self.account().violations.clone()
        );
    }
}

async fn serve(
    State(account): State<Arc<Mutex<Account>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    if account.lock().unwrap().hangs {
        std::future::pending::<()>().await;
    }
    let form = |text: &str| url::form_urlencoded::parse(text.as_bytes()).into_owned().collect::<Form>();
    let (mut account, query) = (account.lock().unwrap(), form(uri.query().unwrap_or_default()));
    let (status, answer) = match uri.path().split_once("/calendar/v3/calendars/team%231@example.com/events") {
        None if uri.path() == "/auth" => {
            let back = format!("{}/?state={}&code=4%2Fcode", query["redirect_uri"], query["state"]);
            account.consent = query;
            return Redirect::to(&back).into_response();
        }
        None if uri.path() == "/token" => account.grant(&form(&body)),
        None => error(404),
        Some(_) if headers["authorization"] != format!("Bearer {}", account.access_token) => error(401),
        Some((_, id)) => {
            let (id, body) = (id.strip_prefix('/'), serde_json::from_str(&body).unwrap_or_default());
            account.violations.extend(check(&method, id.is_some(), &query, &body));
            let failure = account.failures.pop_front();
            let answer = failure.map_or_else(|| account.call(&method, id, &query, body), error);
            if account.loses_answers && method != Method::GET { error(503) } else { answer }
        }
    };
    (StatusCode::from_u16(status).unwrap(), Json(answer)).into_response()
}

fn error(status: u16) -> (u16, Value) {
    let reason = if status == 403 { "rateLimitExceeded" } else { "failed" };
    (status, json!({ "error": { "code": status, "errors": [{ "reason": reason }] } }))
}

impl Account {
    fn grant(&mut self, form: &Form) -> (u16, Value) {
        let (consent, mut granted) = (&self.consent, json!({ "expires_in": 3599 }));
        let is_valid = if form["grant_type"] == "refresh_token" {
            self.refreshes += 1;
            form["refresh_token"] == self.refresh_token
        } else {
            self.refresh_token = biseo::store::random_name();
            granted["refresh_token"] =
                json!((consent["access_type"] == "offline").then_some(&self.refresh_token));
            let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
            (consent["code_challenge_method"] == "S256" && consent["code_challenge"] == challenge)
                && (form["code"] == "4/code" && form["redirect_uri"] == consent["redirect_uri"])
        };
        if !is_valid || form["client_secret"] != "s3cret" {
            return (400, json!({ "error": "invalid_grant" }));
        }
        self.access_token = biseo::store::random_name();
        granted["access_token"] = json!(self.access_token);
        (200, granted)
    }

    fn call(&mut self, method: &Method, id: Option<&str>, query: &Form, body: Value) -> (u16, Value) {
        let known = self.events.iter().position(|event| event["id"].as_str() == id.or(body["id"].as_str()));
        let (index, change) = match (method.as_str(), id, known) {
            ("GET", None, _) => return (200, self.page(query)),
            ("GET", _, Some(index)) => return (200, self.events[index].clone()),
            ("POST", None, Some(_)) => return error(409),
            ("POST", None, None) => {
                let id = body["id"].as_str().unwrap();
                if id.len() < 5 || !id.chars().all(|letter| matches!(letter, 'a'..='v' | '0'..='9')) {
                    return error(400);
                }
                self.events.push(json!({ "status": "confirmed" }));
                (self.events.len() - 1, body)
            }
            ("PATCH", _, Some(index)) => (index, body),
            ("DELETE", _, Some(index)) if self.events[index]["status"] == "cancelled" => return error(410),
            ("DELETE", _, Some(index)) => (index, json!({ "status": "cancelled" })),
            _ => return error(404),
        };
        let event = &mut self.events[index];
        patch(event, change);
        if event["start"].get("date").is_some() == event["start"].get("dateTime").is_some() {
            return error(400);
        }
        if event["attendees"].is_array() && query.get("sendUpdates").is_some_and(|who| who == "all") {
            self.mailed.push(event["summary"].as_str().unwrap().to_owned());
        }
        (200, event.clone())
    }

    /// Two events a page, and every other page empty.
    fn page(&self, query: &Form) -> Value {
        let time = |text: &str| DateTime::parse_from_rfc3339(text).unwrap();
        let bound = |bound: &Value| match bound["date"].as_str() {
            Some(date) => time(&format!("{date}T00:00:00+09:00")),
            None => time(bound["dateTime"].as_str().unwrap()),
        };
        let is_within = |it: &&Value| {
            bound(&it["end"]) > time(&query["timeMin"]) && bound(&it["start"]) < time(&query["timeMax"])
        };
        let all: Vec<_> =
            self.events.iter().filter(is_within).filter(|event| event["status"] != "cancelled").collect();
        let page: usize = query.get("pageToken").map_or(0, |token| token.parse().unwrap());
        let items: Vec<_> = all.iter().skip(page).take(if page.is_multiple_of(2) { 2 } else { 0 }).collect();
        json!({ "items": items, "nextPageToken": (page + 1 < all.len()).then(|| (page + 1).to_string()) })
    }
}

/// Objects are merged, and null clears.
fn patch(target: &mut Value, change: Value) {
    let Value::Object(fields) = change else { return *target = change };
    for (name, value) in fields {
        patch(&mut target[&name], value);
    }
    target.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
}

/// Where a request departs from the discovery document.
fn check(method: &Method, has_id: bool, query: &Form, body: &Value) -> Vec<String> {
    let Some(document) = &*DISCOVERY else { return Vec::new() };
    let path = format!("calendars/{{calendarId}}/events{}", if has_id { "/{eventId}" } else { "" });
    let mut methods = document["resources"]["events"]["methods"].as_object().unwrap().values();
    let spec = methods.find(|spec| spec["path"] == path && spec["httpMethod"] == method.as_str()).unwrap();
    let wrong = query.iter().filter(|(name, value)| {
        let parameter = &spec["parameters"][name];
        parameter.is_null()
            || parameter["enum"].as_array().is_some_and(|allowed| !allowed.contains(&json!(value)))
    });
    let mut problems: Vec<String> =
        wrong.map(|(name, value)| format!("{method} with {name}={value}")).collect();
    problems.extend((!fits(document, &spec["request"], body)).then(|| format!("{method} of {body}")));
    problems
}

fn fits(document: &Value, schema: &Value, value: &Value) -> bool {
    let schema = schema["$ref"].as_str().map_or(schema, |name| &document["schemas"][name]);
    match value {
        Value::Object(fields) => fields.iter().all(|(name, value)| {
            schema["properties"].get(name).is_some_and(|field| fits(document, field, value))
        }),
        Value::String(text) if schema["format"] == "date-time" => DateTime::parse_from_rfc3339(text).is_ok(),
        Value::String(_) => schema["type"] == "string",
        other => other.is_null(),
    }
}
