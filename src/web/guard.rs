//! What every request passes first: its Host and Origin must be ours, so that no other site reaches the listener
//! through a browser, by a form or by rebinding a name.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use url::{Host, Url};

use super::Web;
use super::gateway::refuse;
use crate::config::WebHost;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn check(State(web): State<Arc<Web>>, request: Request, next: Next) -> Response {
    let (host, origin) = (text(request.headers(), header::HOST), request.headers().get(header::ORIGIN));
    let mut response = match host.filter(|host| is_our_host(&web, host)) {
        None => refuse(StatusCode::FORBIDDEN, "unknown_host", "add this name to `hosts` under [web]"),
        Some(host) if origin.is_some_and(|origin| !is_our_origin(&web, host, origin)) => {
            refuse(StatusCode::FORBIDDEN, "foreign_origin", "this request came from another site")
        }
        Some(_) => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With no referrer at all, a browser would send our own forms with a null Origin.
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Every address that the owner can reach the listener by, its own first.
pub fn origins(hosts: &[WebHost], mut own: SocketAddr) -> Vec<String> {
    if own.ip().is_unspecified() {
        own.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let others = hosts.iter().map(|host| {
        let origin = host.url.origin().ascii_serialization();
        if host.is_bare { format!("{origin}:{}", own.port()) } else { origin }
    });
    [format!("http://{own}")].into_iter().chain(others).collect()
}

/// Any port will do, since a tunnel may change it and only a name can be rebound.
fn is_our_host(web: &Web, host: &str) -> bool {
    let Ok(url) = Url::parse(&format!("http://{host}")) else { return false };
    let is_own = |ip: std::net::IpAddr| ip.is_loopback() || web.address().is_some_and(|own| own.ip() == ip);
    web.config.hosts.iter().any(|known| known.url.host() == url.host())
        || match url.host() {
            Some(Host::Ipv4(ip)) => is_own(ip.into()),
            Some(Host::Ipv6(ip)) => is_own(ip.into()),
            name => name == Some(Host::Domain("localhost")),
        }
}

/// Here the port matters: another program on this machine is another site. A proxy may have rewritten the Host.
fn is_our_origin(web: &Web, host: &str, origin: &HeaderValue) -> bool {
    let Ok(origin) = origin.to_str() else { return false };
    origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host))
        || web
            .address()
            .is_some_and(|own| origins(&web.config.hosts, own).iter().any(|known| known == origin))
}
