//! The module registry protocol: list the versions, and ask where one is.

use serde::Deserialize;

use super::address::Package;
use super::registry_address::RegistryAddress;
use super::web::POINTER_HEADER;
use crate::download::{Http, Response, Result, Service};

const KIND: &str = "module registry";

/// A client of module registries.
pub struct Registry(Service);

impl Default for Registry {
    fn default() -> Self {
        Self(Service::new("modules.v1", KIND))
    }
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
        let listing: Listing = self.get(http, module, &["versions"])?.json(KIND)?;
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
            None => Package::named_by(&page, &response.json::<Pointer>(KIND)?.location),
        }
    }

    fn get(&mut self, http: &Http, module: &RegistryAddress, path: &[&str]) -> Result<Response> {
        let RegistryAddress { host, namespace, name, system, .. } = module;
        let service = self.0.find(http, host).map_err(|error| {
            error
                .note("a source of three or four names with `/` between them is a registry address")
        })?;
        http.get_below(host, &service, &[&[&**namespace, name, system], path].concat())
    }
}
