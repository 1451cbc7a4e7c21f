//! Google Calendar, by its v3 API.

pub mod login;

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::source::{Backup, Change, Draft, Source};
use super::web::{Answer, Web};
use super::{Event, Locator, Why};
use crate::when::{self, Span};
use login::Account;

/// Real time between tries, when Google is busy.
const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1200)];
const MOST_PAGES: usize = 200;

pub struct Google {
    pub api: Url,
    pub id: String,
    pub account: Account,
    pub zone: Tz,
    pub web: Web,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(default)]
    items: Vec<Item>,
    next_page_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    id: String,
    status: String,
    event_type: String,
    summary: String,
    location: Option<String>,
    transparency: String,
    start: Bound,
    end: Bound,
    organizer: Option<Person>,
    attendees: Vec<Person>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bound {
    date: Option<NaiveDate>,
    date_time: Option<DateTime<Utc>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Person {
    email: String,
    display_name: Option<String>,
    #[serde(rename = "self")]
    is_owner: bool,
    resource: bool,
    response_status: String,
}

impl Item {
    /// None if it is not something that the owner attends.
    fn event(mut self, zone: Tz) -> Option<Event> {
        let declined = self.attendees.iter().any(|it| it.is_owner && it.response_status == "declined");
        if declined || self.status == "cancelled" || self.event_type == "workingLocation" {
            return None;
        }
        let at = |bound: &Bound| bound.date_time.or(bound.date.map(|day| when::midnight(day, zone)));
        let start = at(&self.start)?;
        let is_listed = |host: &Person| self.attendees.iter().any(|guest| guest.email == host.email);
        let host = self.organizer.filter(|host| !self.attendees.is_empty() && !is_listed(host));
        self.attendees.extend(host);
        let others = self.attendees.into_iter().filter(|person| !person.is_owner && !person.resource);
        Some(Event {
            title: self.summary,
            start,
            end: at(&self.end).unwrap_or(start).max(start),
            all_day: self.start.date_time.is_none(),
            busy: self.transparency != "transparent",
            location: self.location.filter(|place| !place.trim().is_empty()),
            others: others.map(|person| person.display_name.unwrap_or(person.email)).collect(),
            // Each occurrence of a series has an id of its own.
            locator: Locator { item: self.id, occurrence: None },
            ..Event::default()
        })
    }
}

impl Google {
    async fn send(
        &self,
        method: Method,
        event: Option<&str>,
        query: &[(&str, &str)],
        body: Option<Value>,
    ) -> Result<Answer, Why> {
        let mut url = self.api.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(["calendars", &self.id, "events"]).extend(event);
        }
        let (mut pauses, mut renewed) = (PAUSES.into_iter(), false);
        loop {
            let token = self.account.token(&self.web).await?;
            let sent = self.web.send(method.clone(), url.clone(), |request| {
                let request = request.bearer_auth(token.expose()).query(query);
                body.iter().fold(request, |request, body| request.json(body))
            });
            let answer = sent.await?;
            let says = |reason| String::from_utf8_lossy(&answer.body).to_lowercase().contains(reason);
            match answer.status.as_u16() {
                401 if !renewed => {
                    self.account.forget_token().await;
                    renewed = true;
                }
                403 if says("insufficientpermissions") => return Err(Why::AccessLapsed),
                403 if says("accessnotconfigured") => {
                    return Err(Why::unreadable(
                        "the Calendar API is not enabled in your Google Cloud project",
                    ));
                }
                403 if !says("ratelimitexceeded") => return Ok(answer),
                403 | 429 | 500.. => match pauses.next() {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => return Err(Why::Unreachable(format!("HTTP {}", answer.status))),
                },
                _ => return Ok(answer),
            }
        }
    }

    /// A patch keeps what it doesn't name, so the other kind of time is cleared.
    fn bounds(&self, span: Span) -> Value {
        let [start, end] =
            [span.start, span.end].map(|at| at.with_timezone(&self.zone)).map(|at| match span.all_day {
                true => json!({ "date": at.date_naive(), "dateTime": null }),
                false => json!({ "date": null, "dateTime": at.to_rfc3339() }),
            });
        json!({ "start": start, "end": end })
    }
}

#[async_trait]
impl Source for Google {
    async fn events(&self, window: Span) -> Result<Vec<Event>, Why> {
        let (from, to) = (window.start.to_rfc3339(), window.end.to_rfc3339());
        let (mut events, mut next) = (Vec::new(), None::<String>);
        for _ in 0..MOST_PAGES {
            let mut query = vec![
                ("singleEvents", "true"),
                ("orderBy", "startTime"),
                ("timeMin", &from),
                ("timeMax", &to),
            ];
            query.extend(next.as_deref().map(|token| ("pageToken", token)));
            let page: Page = self.send(Method::GET, None, &query, None).await?.json()?;
            events.extend(page.items.into_iter().filter_map(|item| item.event(self.zone)));
            // A page can be empty while more remain.
            next = page.next_page_token;
            if next.is_none() {
                return Ok(events);
            }
        }
        Err(Why::unreadable("too many pages of events"))
    }

    async fn look_up(&self, locator: &Locator) -> Result<Option<(Event, Backup)>, Why> {
        let answer = self.send(Method::GET, Some(&locator.item), &[], None).await?;
        if answer.is_missing() {
            return Ok(None);
        }
        Ok(answer.json::<Item>()?.event(self.zone).map(|event| (event, Backup::default())))
    }

    async fn create(&self, draft: &Draft) -> Result<Locator, Why> {
        let (mut body, locator) = (self.bounds(draft.span), Locator { item: draft.id(), occurrence: None });
        body["id"] = json!(locator.item);
        body["summary"] = json!(draft.title);
        body["location"] = json!(draft.location);
        let answer = self.send(Method::POST, None, &[], Some(body)).await?;
        if answer.status != StatusCode::CONFLICT {
            answer.ok()?;
        } else if self.look_up(&locator).await?.is_none() {
            return Err(Why::unreadable("the event was added before, and has since been deleted"));
        }
        Ok(locator)
    }

    /// Google keeps a deleted event, so its status is all that there is to restore.
    async fn change(&self, event: &Event, change: &Change) -> Result<(), Why> {
        let query = [("sendUpdates", if event.others.is_empty() { "none" } else { "all" })];
        let (method, body) = match change {
            Change::Move(span) => (Method::PATCH, Some(self.bounds(*span))),
            Change::Cancel => (Method::DELETE, None),
            Change::Restore(_) => (Method::PATCH, Some(json!({ "status": "confirmed" }))),
        };
        let answer = self.send(method, Some(&event.locator.item), &query, body).await?;
        if *change == Change::Cancel && answer.is_missing() { Ok(()) } else { answer.ok().map(drop) }
    }
}
