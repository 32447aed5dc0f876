//! Service discovery: where a registry's host has its API.

use foldhash::HashMap;
use url::{Position, Url};

use super::cli_config::{self, Setting};
use super::error::Result;
use super::http::Http;
use crate::diagnostic::Diagnostic;
use crate::object::Json;

/// The host of an address that names none. The terms of Terraform's registry limit it to Terraform.
pub const DEFAULT_HOST: &str = "registry.opentofu.org";
pub const TERRAFORMS_HOST: &str = "registry.terraform.io";

/// A written host in lower case, with its port unless that is 443.
pub fn host_name(written: &str) -> Option<String> {
    let is_plain = !written.contains(['@', '?', '#', '\\', '/']) && !written.starts_with('.');
    let url = Url::parse(&format!("https://{written}")).ok().filter(|_| is_plain)?;
    Some(url[Position::BeforeHost..Position::AfterPort].into())
}

/// One protocol of registries, with the URL at which each host that was asked serves it.
pub struct Service {
    id: &'static str,
    /// What a host with this service is called.
    kind: &'static str,
    found: HashMap<String, Url>,
}

impl Service {
    pub fn new(id: &'static str, kind: &'static str) -> Self {
        Self { id, kind, found: HashMap::default() }
    }

    pub fn find(&mut self, http: &Http, host: &str) -> Result<Url> {
        let known = self.found.get(host).cloned().or_else(|| self.configured(http, host));
        let url = known.map_or_else(|| self.discover(http, host), Ok)?;
        self.found.insert(host.to_owned(), url.clone());
        Ok(url)
    }

    /// The URL in a `host` block of the CLI configuration.
    fn configured(&self, http: &Http, host: &str) -> Option<Url> {
        cli_config::files(&http.environment).iter().find_map(|path| {
            let file = Setting::read(&http.environment, path).ok()?;
            let mut hosts = file.all("host").flat_map(|it| &it.children);
            let block = hosts.find(|it| it.name.eq_ignore_ascii_case(host))?;
            block.all("services").find_map(|it| it.text_of(self.id))?.parse().ok()
        })
    }

    fn discover(&self, http: &Http, host: &str) -> Result<Url> {
        let is_no_registry = || Diagnostic::error(format!("{host} is not a {}", self.kind));
        let root = Url::parse(&format!("https://{host}")).map_err(|_| is_no_registry())?;
        let response = http.get_below(host, &root, &[".well-known", "terraform.json"])?;
        let page = response.url.clone();
        let services: HashMap<String, Json> = response.json(self.kind)?;
        let path = services.get(self.id).and_then(Json::as_str);
        path.and_then(|path| page.join(path).ok()).ok_or_else(is_no_registry)
    }
}
