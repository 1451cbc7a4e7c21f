//! Mission Control and the HTTP gateway, over real connections to the real listener.

mod browser;
mod gateway;
mod pages;

use reqwest::{Client, RequestBuilder, Response, header};
use serde_json::{Value, json};

use crate::support::scene::Scene;

fn client() -> Client {
    crate::support::http().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

async fn link(scene: &Scene) -> String {
    scene.web().invite().await.unwrap().data.unwrap()["url"].as_str().unwrap().to_owned()
}

/// The owner, signed in, with no JavaScript.
struct Visitor {
    client: Client,
    origin: String,
    cookie: String,
}

impl Visitor {
    async fn at(scene: &Scene) -> Self {
        Self::with_link(&link(scene).await).await
    }

    async fn with_link(link: &str) -> Self {
        let (origin, code) = link.split_once("/sign-in?code=").unwrap();
        let visitor = Self { client: client(), origin: origin.to_owned(), cookie: String::new() };
        let signed_in = visitor.post("/sign-in").form(&[("code", code)]).send().await.unwrap();
        let cookie = signed_in.headers()[header::SET_COOKIE].to_str().unwrap();
        assert!(cookie.ends_with("; HttpOnly; SameSite=Strict"), "{cookie}");
        Self { cookie: cookie.split(';').next().unwrap().to_owned(), ..visitor }
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.origin)).header(header::COOKIE, &self.cookie)
    }

    fn post_from(&self, origin: Option<&str>, path: &str) -> RequestBuilder {
        let request = self.client.post(format!("{}{path}", self.origin)).header(header::COOKIE, &self.cookie);
        origin.into_iter().fold(request, |request, origin| request.header(header::ORIGIN, origin))
    }

    fn post(&self, path: &str) -> RequestBuilder {
        self.post_from(Some(&self.origin), path)
    }

    async fn page(&self, path: &str) -> String {
        self.get(path).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
    }

    /// Submits the form on a page that has this button, and returns the page that it leads to.
    async fn submit(&self, path: &str, button: &str, fields: &[(&str, &str)]) -> String {
        let page = self.page(path).await;
        let form = page.split("<form").find(|form| form.contains(&format!(">{button}</button>")));
        let form = form.unwrap_or_else(|| panic!("no [{button}] in {page}")).split("</form>").next().unwrap();
        let hidden = regex::Regex::new(r#"type="hidden" name="(\w+)" value="([^"]*)""#).unwrap();
        let hidden = hidden.captures_iter(form).map(|found| found.extract().1);
        let mut all: Vec<_> =
            hidden.map(|[name, value]| (name, html_escape::decode_html_entities(value))).collect();
        all.extend(fields.iter().map(|(name, value)| (*name, (*value).into())));
        let response = self.post("/do").form(&all).send().await.unwrap();
        self.page(response.headers()[header::LOCATION].to_str().unwrap()).await
    }

    async fn token(&self, name: &str, agent: &str, scopes: &[&str]) -> Program {
        let mut fields = vec![("name", name), ("agent", agent), ("lasts", "1h")];
        fields.extend(scopes.iter().map(|scope| ("scopes", *scope)));
        let page = self.submit("/tokens", "Create", &fields).await;
        let secret = page.split_once(r#"class="secret">"#).expect(&page).1.split('<').next().unwrap();
        Program { client: self.client.clone(), origin: self.origin.clone(), secret: secret.to_owned() }
    }
}

struct Program {
    client: Client,
    origin: String,
    secret: String,
}

impl Program {
    fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.origin)).bearer_auth(&self.secret)
    }

    async fn invoke(&self, tool: &str, args: Value) -> (u16, Value) {
        answer(self.post("/tools/invoke").json(&json!({ "tool": tool, "args": args }))).await
    }

    async fn say(&self, text: &str) -> (u16, Value) {
        answer(self.post("/message").json(&json!({ "text": text }))).await
    }
}

async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response: Response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}
