//! Asks registries and network mirrors what they have.

use itertools::Itertools;

use super::folder::is_version;
use super::network_mirror::Mirror;
use super::offer::Offer;
use super::registry::{self, Registry};
use super::settings::Source;
use crate::config::ProviderAddress;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::download::{Http, Result, Service};
use crate::environment::Environment;

/// A client of registries and network mirrors.
pub struct Servers {
    pub http: Http,
    registries: Service,
}

/// A version that a server has.
pub struct Listed {
    pub source: Source,
    /// The host under which it has the provider.
    pub host: String,
    pub version: String,
}

impl Servers {
    pub fn new(environment: &Environment) -> Self {
        let registries = Service::new("providers.v1", registry::KIND);
        Self { http: Http::new(environment.clone()), registries }
    }

    /// The versions of each of `sources` in turn, up to the first that has the `wanted` one.
    pub fn list(
        &mut self,
        sources: &[(&Source, &str)],
        address: &ProviderAddress,
        wanted: Option<&str>,
        warnings: &mut Diagnostics,
    ) -> Result<Vec<Listed>> {
        let mut listed: Vec<Listed> = vec![];
        for &(source, host) in sources {
            if listed.iter().any(|it| Some(&*it.version) == wanted) {
                break;
            }
            let versions = match source {
                Source::NetworkMirror(url) => {
                    Mirror { http: &self.http, url, host, address }.versions()?
                }
                Source::Direct => {
                    let listing = self.registry(address)?.listing()?;
                    warnings.extend(listing.warnings.into_iter().flatten().map(|text| {
                        Diagnostic::warning(format!("{host} says of {address}: {text}"))
                    }));
                    listing.versions.into_iter().flatten().map(|it| it.version).collect_vec()
                }
                Source::FilesystemMirror(_) => vec![],
                Source::OciMirror => {
                    return Err(Diagnostic::error("an `oci_mirror` is not supported")
                        .hint("run `tofu init`; hullform uses what that installs"));
                }
            };
            let versions = versions.into_iter().filter(|version| is_version(version));
            listed.extend(versions.map(|version| Listed {
                source: source.clone(),
                host: host.to_owned(),
                version,
            }));
        }
        Ok(listed)
    }

    pub fn offer(&mut self, address: &ProviderAddress, listed: &Listed) -> Result<Offer> {
        let Listed { source, host, version } = listed;
        match source {
            Source::NetworkMirror(url) => {
                Mirror { http: &self.http, url, host, address }.offer(version)
            }
            _ => self.registry(address)?.offer(version),
        }
    }

    fn registry<'a>(&'a mut self, address: &'a ProviderAddress) -> Result<Registry<'a>> {
        let service = self.registries.find(&self.http, address.registry())?;
        Ok(Registry { http: &self.http, service, address })
    }
}
