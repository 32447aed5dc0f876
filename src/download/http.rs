//! GET requests, with the system's roots of trust and proxy settings.

use std::io::Read;
use std::thread;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderMap, StatusCode};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, ProxyProtocol};
use url::Url;

use super::error::Result;
use super::{credentials, redact};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::network::{Proxies, Proxy};

pub const LOGIN_HINT: &str = "put a login for the host in `~/.netrc`";
pub const MAX_PAGE_MEBIBYTES: u64 = 32;
const TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];
const MAX_REDIRECTS: usize = 10;

/// An HTTP client for modules and plugins.
pub struct Http {
    agent: Agent,
    proxies: Proxies,
    /// The source of the credentials in `.netrc` and in variables.
    pub environment: Environment,
}

/// An HTTP response whose body has not been read.
pub struct Response {
    /// The final URL, after redirects.
    pub url: Url,
    pub status: StatusCode,
    headers: HeaderMap,
    body: Body,
}

impl Http {
    pub fn new(environment: Environment) -> Self {
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider.into());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("hullform/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(TIMEOUT))
            .timeout_per_read(Some(TIMEOUT));
        Self { agent: config.build().into(), proxies: Proxies::of(&environment), environment }
    }

    /// Follows redirects. `token`, like a login in the URL, is sent only to the URL's own origin.
    pub fn get(&self, url: &Url, token: Option<&str>) -> Result<Response> {
        let own = token.map(|token| format!("Bearer {token}")).or_else(|| login_of(url));
        let mut next = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let authorization = (own.clone().filter(|_| next.origin() == url.origin()))
                .or_else(|| login_of(&next))
                .or_else(|| credentials::netrc(&self.environment, next.host_str()?).map(basic));
            let response = self.retrying(&next, authorization.as_deref())?;
            let location = response.header(LOCATION.as_str());
            let Some(location) = location.filter(|_| response.status.is_redirection()) else {
                return Ok(response);
            };
            next = next.join(location).map_err(|error| failure(&next, &error))?;
        }
        Err(failure(url, &"too many redirects"))
    }

    /// Gets `path` below `base` with the user's token for `host`, and fails unless that succeeds.
    pub fn get_below(&self, host: &str, base: &Url, path: &[&str]) -> Result<Response> {
        let (response, login_hint) = self.get_with_token(host, base, path)?;
        response.success(&login_hint)
    }

    /// Like `get_below`, but `None` if there is no such page.
    pub fn look_below(&self, host: &str, base: &Url, path: &[&str]) -> Result<Option<Response>> {
        let (response, login_hint) = self.get_with_token(host, base, path)?;
        (response.status != StatusCode::NOT_FOUND)
            .then(|| response.success(&login_hint))
            .transpose()
    }

    /// Also returns the hint for a refusal.
    fn get_with_token(&self, host: &str, base: &Url, path: &[&str]) -> Result<(Response, String)> {
        let mut url = base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        let variable = credentials::variable(host);
        let token = credentials::token(&self.environment, host);
        let login_hint = match token {
            Some(_) => format!("check that your token for {host} is valid; `{variable}` sets it"),
            None => format!("set `{variable}` to a token for {host}"),
        };
        Ok((self.get(&url, token.as_deref())?, login_hint))
    }

    fn retrying(&self, url: &Url, authorization: Option<&str>) -> Result<Response> {
        for pause in RETRY_DELAYS {
            let response = self.request(url, authorization)?;
            if !matches!(response.status.as_u16(), 429 | 500 | 502..=504) {
                return Ok(response);
            }
            thread::sleep(pause);
        }
        self.request(url, authorization)
    }

    fn request(&self, url: &Url, authorization: Option<&str>) -> Result<Response> {
        let mut request = self.agent.get(redact::anonymous(url).as_str());
        // With none of Go's variables, ureq still reads `ALL_PROXY`.
        if !self.proxies.is_empty() {
            let proxy = request.uri_ref().and_then(|uri| self.proxies.choose(uri));
            let proxy = proxy.map(for_ureq).transpose().map_err(|error| failure(url, &error))?;
            request = request.config().proxy(proxy).build();
        }
        if let Some(authorization) = authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let (head, body) = request.call().map_err(|error| failure(url, &error))?.into_parts();
        Ok(Response { url: url.clone(), status: head.status, headers: head.headers, body })
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().filter(|value| !value.is_empty())
    }

    /// Fails unless the status is 2xx. `login_hint` is the hint for an authentication error.
    pub fn success(self, login_hint: &str) -> Result<Self> {
        let error =
            Diagnostic::error(format!("{} answered {}", redact::url(&self.url), self.status));
        match self.status.as_u16() {
            200..=299 => Ok(self),
            401 | 403 => Err(error.hint(login_hint)),
            404 => Err(error.hint(format!("check the address; if it is private, {login_hint}"))),
            _ => Err(error),
        }
    }

    pub fn bytes(self, max_mebibytes: u64) -> Result<Vec<u8>> {
        self.bytes_with_progress(max_mebibytes, |_| {})
    }

    /// Calls `progress` now and then with the count of bytes so far.
    pub fn bytes_with_progress(
        self,
        max_mebibytes: u64,
        progress: impl Fn(u64),
    ) -> Result<Vec<u8>> {
        let (mut body, mut bytes) = (self.body.into_reader(), vec![]);
        loop {
            let read = body.by_ref().take(1 << 18).read_to_end(&mut bytes);
            if read.map_err(|error| failure(&self.url, &error))? == 0 {
                return Ok(bytes);
            }
            if bytes.len() as u64 > max_mebibytes << 20 {
                let cause = format!("it is larger than the limit of {max_mebibytes} MiB");
                return Err(failure(&self.url, &cause));
            }
            progress(bytes.len() as u64);
        }
    }

    /// `kind` is what the server should be, such as a "module registry".
    pub fn json<T: DeserializeOwned>(self, kind: &str) -> Result<T> {
        let url = redact::url(&self.url);
        serde_json::from_slice(&self.bytes(MAX_PAGE_MEBIBYTES)?).map_err(|error| {
            Diagnostic::error(format!("{url} does not answer as a {kind} does"))
                .note(redact::message(&error.to_string()))
        })
    }
}

fn for_ureq(Proxy { address, login }: &Proxy) -> std::result::Result<ureq::Proxy, ureq::Error> {
    let protocol = match address.scheme_str() {
        Some("socks5" | "socks5h") => ProxyProtocol::Socks5h,
        Some("https") => ProxyProtocol::Https,
        _ => ProxyProtocol::Http,
    };
    let proxy = ureq::Proxy::builder(protocol).host(address.host().unwrap_or_default());
    let proxy = address.port_u16().into_iter().fold(proxy, |proxy, port| proxy.port(port));
    login
        .iter()
        .fold(proxy, |proxy, (user, password)| proxy.username(user).password(password))
        .build()
}

fn login_of(url: &Url) -> Option<String> {
    let parts = [url.username(), url.password().unwrap_or_default()];
    let login = parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
    (parts != ["", ""]).then(|| basic(login))
}

fn basic(login: [String; 2]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(login.join(":")))
}

fn failure(url: &Url, cause: &dyn std::fmt::Display) -> Diagnostic {
    let cause = redact::message(cause.to_string().trim_start_matches("io: "));
    let error = Diagnostic::error(format!("no usable answer from {}: {cause}", redact::url(url)));
    if cause.contains("certificate") {
        return error.hint("to trust a private authority, name its PEM file in `SSL_CERT_FILE`");
    }
    error
}
