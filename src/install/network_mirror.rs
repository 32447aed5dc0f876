//! The protocol of a `network_mirror`: a list of versions, and a list of each version's packages.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use url::{Position, Url};

use super::folder::platform;
use super::offer::{self, Offer};
use crate::config::ProviderAddress;
use crate::download::{Http, Response, Result};

const KIND: &str = "provider mirror";

/// One provider at a mirror.
pub struct Mirror<'a> {
    pub http: &'a Http,
    pub url: &'a Url,
    /// The registry whose copy is asked for.
    pub host: &'a str,
    pub address: &'a ProviderAddress,
}

#[derive(Deserialize)]
struct Index {
    versions: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Release {
    archives: BTreeMap<String, Archive>,
}

#[derive(Deserialize)]
struct Archive {
    url: String,
    hashes: Option<Vec<String>>,
}

impl Mirror<'_> {
    /// None if the mirror does not have the provider.
    pub fn versions(&self) -> Result<Vec<String>> {
        let index = self.get("index.json")?.map(|it| it.json::<Index>(KIND)).transpose()?;
        Ok(index.into_iter().flat_map(|index| index.versions.into_keys()).collect())
    }

    pub fn offer(&self, version: &str) -> Result<Offer> {
        let missing = || offer::not_for_this_platform(version);
        let response = self.get(&format!("{version}.json"))?.ok_or_else(missing)?;
        let page = response.url.clone();
        let archive = response.json::<Release>(KIND)?.archives.remove(&platform().join("_"));
        let Archive { url, hashes } = archive.ok_or_else(missing)?;
        Ok(Offer {
            url: offer::link(&page, &url)?,
            checksums: hashes.unwrap_or_default(),
            of_all_platforms: vec![],
            signed_by: None,
        })
    }

    fn get(&self, file: &str) -> Result<Option<Response>> {
        let Self { http, url, host, address } = self;
        let own_host = &url[Position::BeforeHost..Position::AfterPort];
        http.look_below(own_host, url, &[host, &address.namespace, &address.type_name, file])
    }
}
