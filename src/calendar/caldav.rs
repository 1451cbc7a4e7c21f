//! A CalDAV calendar (RFC 4791), found from its own address or from its server's. Servers differ in how they
//! expand a series, so that is done here.

use async_trait::async_trait;
use reqwest::header::{CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH};
use reqwest::{Method, StatusCode};
use roxmltree::{Document, Node};
use tokio::sync::OnceCell;
use url::Url;

use super::ical::edit::{self, Editor};
use super::ical::{Component, Reader};
use super::source::{Backup, Change, Draft, Source};
use super::web::{Answer, Web, follow, off_thread};
use super::{Event, Locator, Why};
use crate::clock::Clock;
use crate::config::Secret;
use crate::when::Span;

const PROPERTIES: &str = include_str!("caldav-properties.xml");
const QUERY: &str = include_str!("caldav-query.xml");
/// How often a change is tried, when someone else keeps changing the event in between.
const TRIES: usize = 3;

pub struct CalDav {
    pub server: Url,
    pub username: String,
    pub password: Option<Secret>,
    /// The calendar's name on the server.
    pub wanted: String,
    /// Whether the owner gave that name, so that no other calendar will do.
    pub insists: bool,
    pub found: OnceCell<Url>,
    pub reader: Reader,
    pub web: Web,
    pub clock: Clock,
}

/// What PROPFIND says of one address.
struct Resource {
    url: Url,
    name: String,
    holds_events: bool,
    principal: Option<Url>,
    home: Option<Url>,
}

impl CalDav {
    async fn send(
        &self,
        method: &str,
        url: &Url,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Answer, Why> {
        let method = Method::from_bytes(method.as_bytes()).map_err(Why::unreadable)?;
        let sent = self.web.send(method, url.clone(), |mut request| {
            if !self.username.is_empty() {
                request = request.basic_auth(&self.username, self.password.as_ref().map(Secret::expose));
            }
            headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, *value))
                .body(body.to_owned())
        });
        sent.await
    }

    async fn ask(&self, method: &str, url: &Url, depth: &str, xml: &str) -> Result<Answer, Why> {
        let headers = [("depth", depth), (CONTENT_TYPE.as_str(), "application/xml; charset=utf-8")];
        self.send(method, url, &headers, xml).await?.ok()
    }

    async fn describe(&self, url: &Url, depth: &str) -> Result<Vec<Resource>, Why> {
        responses(&self.ask("PROPFIND", url, depth, PROPERTIES).await?, |url, response| {
            let link = |name| follow(&url, within(within(response, name)?, "href")?.text()?).ok();
            let kinds = within(response, "supported-calendar-component-set").filter(Node::has_children);
            let takes_events =
                kinds.is_none_or(|kinds| kinds.children().any(|it| it.attribute("name") == Some("VEVENT")));
            let is_calendar =
                within(response, "resourcetype").and_then(|kind| within(kind, "calendar")).is_some();
            Ok(Resource {
                name: within(response, "displayname")
                    .and_then(|name| name.text())
                    .unwrap_or_default()
                    .to_owned(),
                holds_events: is_calendar && takes_events,
                principal: link("current-user-principal"),
                home: link("calendar-home-set"),
                url,
            })
        })
    }

    async fn collection(&self) -> Result<&Url, Why> {
        self.found.get_or_try_init(|| self.discover()).await
    }

    async fn discover(&self) -> Result<Url, Why> {
        let lost = || Why::unreadable("no CalDAV calendars were found at that address");
        let start = match self.describe(&self.server, "0").await.map(|mut found| found.pop()) {
            Ok(Some(found)) if found.holds_events => return Ok(found.url),
            Ok(Some(found)) if found.principal.is_some() => Some(found),
            Ok(_) | Err(Why::Unreadable(_)) => {
                self.describe(&follow(&self.server, "/.well-known/caldav")?, "0").await?.pop()
            }
            Err(why) => return Err(why),
        };
        let principal = start.and_then(|start| start.principal).ok_or_else(lost)?;
        let home =
            self.describe(&principal, "0").await?.pop().and_then(|found| found.home).ok_or_else(lost)?;
        let mut calendars = self.describe(&home, "1").await?;
        calendars.retain(|calendar| calendar.holds_events);
        let named = calendars
            .iter()
            .find(|calendar| calendar.name.trim().to_lowercase() == self.wanted.to_lowercase());
        match (named, calendars.as_slice()) {
            (Some(calendar), _) => Ok(calendar.url.clone()),
            (None, [only]) if !self.insists => Ok(only.url.clone()),
            (None, []) => Err(lost()),
            (None, all) => {
                let mut names: Vec<&str> = all.iter().map(|calendar| calendar.name.as_str()).collect();
                names.sort_unstable();
                Err(Why::Unreadable(format!("set `collection` to one of: {}", names.join(", "))))
            }
        }
    }

    /// A resource and its version, unless it is gone.
    async fn get(&self, url: &Url) -> Result<Option<(Component, String)>, Why> {
        let answer = self.send("GET", url, &[], "").await?;
        if answer.is_missing() {
            return Ok(None);
        }
        let answer = answer.ok()?;
        let version = answer.headers.get(ETAG).and_then(|tag| tag.to_str().ok());
        // If-Match never matches a weak tag, which is what a proxy makes of a strong one.
        let version = version.map_or("*", |tag| tag.trim_start_matches("W/")).to_owned();
        Ok(Some((Component::parse(&answer.body)?, version)))
    }

    /// Writes or deletes a resource if it is still at `version`, None being absent. Says whether it was.
    async fn put(&self, url: &Url, version: Option<&str>, calendar: Option<Component>) -> Result<bool, Why> {
        let condition = version.map_or((IF_NONE_MATCH.as_str(), "*"), |version| (IF_MATCH.as_str(), version));
        let headers = [condition, (CONTENT_TYPE.as_str(), "text/calendar; charset=utf-8")];
        let answer = match calendar {
            Some(calendar) => self.send("PUT", url, &headers, &calendar.to_string()).await?,
            None => self.send("DELETE", url, &[condition], "").await?,
        };
        if answer.status == StatusCode::PRECONDITION_FAILED { Ok(false) } else { answer.ok().map(|_| true) }
    }

    async fn find(&self, calendar: &Component, locator: &Locator) -> Result<Option<Event>, Why> {
        let (reader, calendar, locator) = (self.reader.clone(), calendar.clone(), locator.clone());
        off_thread(move || {
            Ok(reader.find(&calendar, locator.occurrence)?.map(|event| Event { locator, ..event }))
        })
        .await
    }
}

#[async_trait]
impl Source for CalDav {
    async fn events(&self, window: Span) -> Result<Vec<Event>, Why> {
        let query =
            QUERY.replace("{start}", &edit::stamp(window.start)).replace("{end}", &edit::stamp(window.end));
        let (answer, reader) =
            (self.ask("REPORT", self.collection().await?, "1", &query).await?, self.reader.clone());
        off_thread(move || {
            let found = responses(&answer, |url, response| {
                let Some(text) = within(response, "calendar-data").and_then(|data| data.text()) else {
                    return Ok(Vec::new());
                };
                let mut events = reader.events(&Component::parse(text.trim().as_bytes())?, window)?;
                events.iter_mut().for_each(|event| event.locator.item = url.path().to_owned());
                Ok(events)
            });
            Ok(found?.concat())
        })
        .await
    }

    async fn look_up(&self, locator: &Locator) -> Result<Option<(Event, Backup)>, Why> {
        let Some((calendar, _)) = self.get(&follow(self.collection().await?, &locator.item)?).await? else {
            return Ok(None);
        };
        Ok(self.find(&calendar, locator).await?.map(|event| (event, Backup(calendar.to_string()))))
    }

    async fn create(&self, draft: &Draft) -> Result<Locator, Why> {
        let (collection, id) = (self.collection().await?, draft.id());
        let item = format!("{}/{id}.ics", collection.path().trim_end_matches('/'));
        let calendar = edit::create(&id, draft, self.reader.zone, self.clock.now());
        self.put(&follow(collection, &item)?, None, Some(calendar)).await?;
        Ok(Locator { item, occurrence: None })
    }

    async fn change(&self, event: &Event, change: &Change) -> Result<(), Why> {
        let url = follow(self.collection().await?, &event.locator.item)?;
        let backup = |Backup(text): &Backup| Component::parse(text.as_bytes());
        for _ in 0..TRIES {
            let stored = self.get(&url).await?;
            let current = match &stored {
                Some((calendar, _)) => self.find(calendar, &event.locator).await?,
                None => None,
            };
            let (calendar, version) = stored.unzip();
            let (slot, zone, now) = (event.locator.occurrence, self.reader.zone, self.clock.now());
            let changed =
                match (change, current, calendar.map(|calendar| Editor { calendar, slot, zone, now })) {
                    (Change::Move(span), Some(current), _) if current.span() == *span => return Ok(()),
                    (Change::Cancel, None, _) | (Change::Restore(_), Some(_), _) => return Ok(()),
                    (_, _, Some(editor)) if editor.carries_later_ones() => {
                        return Err(Why::unreadable(
                            "changing this one would change the later ones. Use your calendar's app",
                        ));
                    }
                    (Change::Move(span), Some(_), Some(editor)) => {
                        Some(editor.move_to(*span).ok_or_else(gone)?)
                    }
                    (Change::Cancel, _, Some(editor)) => editor.cancel(),
                    (Change::Restore(before), _, Some(editor)) => Some(editor.restore(&backup(before)?)),
                    (Change::Restore(before), _, None) => Some(backup(before)?),
                    _ => return Err(gone()),
                };
            if self.put(&url, version.as_deref(), changed).await? {
                return Ok(());
            }
        }
        Err(Why::unreadable("someone else keeps changing the event"))
    }
}

fn gone() -> Why {
    Why::unreadable("the event is no longer there")
}

/// Reads each part of a multi-status answer, with the address that it is about.
fn responses<T>(answer: &Answer, read: impl Fn(Url, Node<'_, '_>) -> Result<T, Why>) -> Result<Vec<T>, Why> {
    let text = String::from_utf8_lossy(&answer.body);
    let document =
        Document::parse(text.trim()).ok().filter(|xml| xml.root_element().tag_name().name() == "multistatus");
    let document = document.ok_or_else(|| Why::unreadable("not a CalDAV answer"))?;
    let parts = document.root_element().children().filter_map(|response| {
        Some((response.children().find(|child| child.tag_name().name() == "href")?.text()?, response))
    });
    parts.map(|(href, response)| read(follow(&answer.url, href)?, response)).collect()
}

fn within<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.descendants().find(|inner| inner.tag_name().name() == name)
}
