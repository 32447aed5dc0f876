//! Which proxy a connection goes through, by the rules of Go's `httpproxy`.

use std::net::IpAddr;

use anyhow::{Context, Result};
use base64::prelude::*;
use http::{HeaderValue, Uri};
use ipnet::IpNet;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::environment::Environment;

/// The proxies of a run, or the one that a setting names.
#[derive(Clone)]
pub enum Proxies {
    /// Every connection goes through it, to loopback too.
    Always(Proxy),
    ByVariables {
        http: Option<Proxy>,
        https: Option<Proxy>,
        no_proxy: String,
    },
}

/// A proxy server, and the login for it.
#[derive(Clone)]
pub struct Proxy {
    /// With its port, and without the login.
    pub address: Uri,
    pub login: Option<(String, String)>,
}

impl Proxies {
    /// Reads `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. As in Go, a proxy that is no URL is none.
    pub fn of(environment: &Environment) -> Self {
        let variable = |name: &str| {
            environment.text_variable(name).or(environment.text_variable(&name.to_lowercase()))
        };
        let proxy = |name| Proxy::parse(variable(name)?);
        Self::ByVariables {
            http: proxy("HTTP_PROXY"),
            https: proxy("HTTPS_PROXY"),
            no_proxy: variable("NO_PROXY").unwrap_or_default().to_lowercase(),
        }
    }

    pub fn none() -> Self {
        Self::ByVariables { http: None, https: None, no_proxy: String::new() }
    }

    pub fn always(url: &str) -> Result<Self> {
        let is_known =
            |it: &Proxy| it.is_socks() || matches!(it.address.scheme_str(), Some("http" | "https"));
        // The URL is not quoted, since it may hold a password.
        let proxy = Proxy::parse(url).filter(is_known);
        proxy.map(Self::Always).context("the proxy's URL must be of `http`, `https` or `socks5`")
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::ByVariables { http: None, https: None, .. })
    }

    /// `None` for a direct connection.
    pub fn choose(&self, target: &Uri) -> Option<&Proxy> {
        let (http, https, no_proxy) = match self {
            Self::Always(proxy) => return Some(proxy),
            Self::ByVariables { http, https, no_proxy } => (http, https, no_proxy),
        };
        let (proxy, usual_port) = match target.scheme_str() {
            Some("http") => (http.as_ref()?, 80),
            _ => (https.as_ref()?, 443),
        };
        let host = target.host()?.trim_matches(['[', ']']).to_lowercase();
        let port = target.port_u16().unwrap_or(usual_port);
        let is_exempt = no_proxy.split(',').any(|entry| covers(entry.trim(), &host, port));
        (!is_loopback(target) && !is_exempt).then_some(proxy)
    }
}

pub fn is_loopback(target: &Uri) -> bool {
    let host = target.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
}

/// Whether an entry of `NO_PROXY` names this host and port.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    let address = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let (name, only_port) = match entry.rsplit_once(':') {
        Some((name, port)) if entry.parse::<IpAddr>().is_err() => (name, port),
        _ => (entry, ""),
    };
    let is_named = match (address, name.strip_prefix("*.").or(name.strip_prefix('.'))) {
        (Some(address), _) => name.trim_matches(['[', ']']).parse() == Ok(address),
        (None, Some(parent)) => host.ends_with(&format!(".{parent}")),
        (None, None) => !name.is_empty() && format!(".{host}").ends_with(&format!(".{name}")),
    };
    entry == "*" || is_named && (only_port.is_empty() || only_port == port.to_string())
}

impl Proxy {
    fn parse(text: &str) -> Option<Self> {
        let assumed = if text.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{assumed}{}", text.trim())).ok()?;
        let port = url.port_or_known_default().unwrap_or(1080);
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = (decoded(url.username()), decoded(url.password().unwrap_or_default()));
        Some(Self {
            address: format!("{}://{}:{port}", url.scheme(), url.host_str()?).parse().ok()?,
            login: Some(login).filter(|login| *login != Default::default()),
        })
    }

    pub(super) fn is_socks(&self) -> bool {
        matches!(self.address.scheme_str(), Some("socks5" | "socks5h"))
    }

    /// Whether it is sent the requests for `target`, and not asked for a tunnel.
    pub(super) fn forwards_to(&self, target: &Uri) -> bool {
        !self.is_socks() && target.scheme_str() == Some("http")
    }

    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        let (user, password) = self.login.as_ref()?;
        format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))).parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(variables: &[(&str, &str)], target: &str) -> Option<String> {
        let variables = variables.iter().map(|(name, value)| (name.into(), value.into()));
        let proxies = Proxies::of(&Environment::new("/".into(), variables));
        proxies.choose(&target.parse().unwrap()).map(|proxy| proxy.address.to_string())
    }

    /// The end-to-end tests compare with kubectl, but may name no host beyond this machine.
    #[test]
    fn no_proxy_is_read_as_go_documents_it() {
        for (no_proxy, target, is_direct) in [
            ("corp.test", "corp.test", true),
            ("corp.test", "api.corp.test", true),
            ("corp.test", "megacorp.test", false),
            (".corp.test", "api.corp.test", true),
            (".corp.test", "corp.test", false),
            ("*.corp.test", "api.corp.test", true),
            ("*.corp.test", "corp.test", false),
            (" other , ,CORP.test,", "API.corp.test", true),
            ("corp.test:6443", "api.corp.test:6443", true),
            ("corp.test:6443", "api.corp.test", false),
            ("corp.test:443", "api.corp.test", true),
            ("other,*", "192.0.2.1", true),
            ("192.0.2.0/24", "192.0.2.1:6443", true),
            ("192.0.2.0/24", "198.51.100.1", false),
            ("192.0.2.1:6443", "192.0.2.1:6443", true),
            ("192.0.2.1:6443", "192.0.2.1", false),
            (".2.1", "192.0.2.1", false),
            ("2001:db8::1", "[2001:db8:0::1]:6443", true),
            ("[2001:db8::1]:6443", "[2001:db8::1]:6443", true),
            ("2001:db8::/32", "[2001:db8::1]", true),
            ("https://corp.test,<local>,:443", "corp.test", false),
            ("", "corp.test.", false),
            ("", "localhost", true),
            ("", "127.0.0.2", true),
            ("", "[::1]:6443", true),
        ] {
            let variables = [("HTTPS_PROXY", "proxy"), ("no_proxy", no_proxy)];
            let proxy = chosen(&variables, &format!("https://{target}"));
            assert_eq!(proxy.is_none(), is_direct, "{target} under {no_proxy}");
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        let variables =
            [("http_proxy", "a:1"), ("HTTPS_PROXY", "socks5://b"), ("https_proxy", "c")];
        assert_eq!(chosen(&variables, "http://corp.test").unwrap(), "http://a:1/");
        assert_eq!(chosen(&variables, "https://corp.test").unwrap(), "socks5://b:1080/");
        assert_eq!(chosen(&variables[..1], "https://corp.test"), None);
    }
}
