//! The module registry protocol: find the service, list the versions, ask where one is.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::address::Package;
use super::error::Result;
use super::http::{Http, Response};
use super::registry_address::RegistryAddress;
use super::web::{MAX_PAGE_MEBIBYTES, POINTER_HEADER};
use super::{credentials, redact};
use crate::diagnostic::Diagnostic;

/// A client of module registries, which caches the URL of each host's module service.
#[derive(Default)]
pub struct Registry(HashMap<String, Url>);

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "modules.v1")]
    modules: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    modules: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    versions: Option<Vec<Release>>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

#[derive(Deserialize)]
struct Pointer {
    location: String,
}

impl Registry {
    pub fn versions(&mut self, http: &Http, module: &RegistryAddress) -> Result<Vec<String>> {
        let listing: Listing = json(self.get(http, module, &["versions"])?)?;
        let releases = listing.modules.into_iter().next().and_then(|first| first.versions);
        Ok(releases.into_iter().flatten().map(|release| release.version).collect())
    }

    /// The package of one version, and the subdirectory in it.
    pub fn package(
        &mut self,
        http: &Http,
        module: &RegistryAddress,
        version: &str,
    ) -> Result<(Package, String)> {
        let response = self.get(http, module, &[version, "download"])?;
        let page = response.url.clone();
        match response.header(POINTER_HEADER) {
            Some(pointer) => Package::named_by(&page, pointer),
            None => Package::named_by(&page, &json::<Pointer>(response)?.location),
        }
    }

    fn get(&mut self, http: &Http, module: &RegistryAddress, path: &[&str]) -> Result<Response> {
        let RegistryAddress { host, namespace, name, system, .. } = module;
        let mut url = match self.0.get(host) {
            Some(service) => service.clone(),
            None => discover(http, host)?,
        };
        self.0.insert(host.clone(), url.clone());
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend([namespace, name, system]).extend(path);
        }
        get_with_token(http, host, &url)
    }
}

fn discover(http: &Http, host: &str) -> Result<Url> {
    let is_no_registry = || Diagnostic::error(format!("{host} is not a module registry"));
    let url = Url::parse(&format!("https://{host}/.well-known/terraform.json"));
    let services =
        get_with_token(http, host, &url.map_err(|_| is_no_registry())?).and_then(|response| {
            let page = response.url.clone();
            let service =
                json::<Services>(response)?.modules.and_then(|path| page.join(&path).ok());
            service.ok_or_else(is_no_registry)
        });
    services.map_err(|error| {
        error.note("a source of three or four names with `/` between them is a registry address")
    })
}

fn get_with_token(http: &Http, host: &str, url: &Url) -> Result<Response> {
    let variable = credentials::variable(host);
    let token = credentials::token(&http.environment, host);
    let login_hint = match token {
        Some(_) => format!("check that your token for {host} is valid; `{variable}` sets it"),
        None => format!("set `{variable}` to a token for {host}"),
    };
    http.get(url, token.as_deref())?.success(&login_hint)
}

fn json<T: DeserializeOwned>(response: Response) -> Result<T> {
    let url = redact::url(&response.url);
    serde_json::from_slice(&response.bytes(MAX_PAGE_MEBIBYTES)?).map_err(|error| {
        Diagnostic::error(format!("{url} does not answer as a module registry does"))
            .note(redact::message(&error.to_string()))
    })
}
