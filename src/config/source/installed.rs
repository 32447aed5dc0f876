//! The modules that `terraform init` or `tofu init` has installed.

use std::path::PathBuf;

use serde::Deserialize;

use super::address::{Address, Location};
use crate::download::{Constraints, data_directory};
use crate::environment::Environment;
use crate::syntax::decode;

/// Terraform's list of the modules that it has installed.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Manifest {
    modules: Vec<Installed>,
}

/// The copy of a module for one call.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls from the root on, with dots between them.
    key: String,
    source: String,
    pub version: String,
    /// Relative to the root module.
    pub dir: PathBuf,
}

impl Manifest {
    /// One that is missing or damaged lists nothing.
    pub fn read(environment: &Environment) -> Self {
        let data = data_directory(environment);
        let bytes = std::fs::read(environment.path(data.join("modules/modules.json"))).ok();
        let mut manifest: Self =
            bytes.and_then(|it| serde_json::from_str(&decode(&it).ok()?).ok()).unwrap_or_default();
        manifest.modules.retain(|module| environment.path(&module.dir).is_dir());
        manifest
    }

    /// The copy for the call at `address`, unless its source or its constraints have changed since.
    pub fn find(
        &self,
        address: &str,
        source: &str,
        constraints: &Constraints,
    ) -> Option<&Installed> {
        let key: Vec<_> = address.split('.').skip(1).step_by(2).collect();
        let module = self.modules.iter().find(|module| module.key == key.join("."))?;
        let fits = module.version.is_empty()
            || constraints.newest(std::slice::from_ref(&module.version)).is_ok();
        (fits && is_same(source, &module.source)).then_some(module)
    }
}

/// Terraform notes a source in full, with its registry's host or its `git::`.
fn is_same(written: &str, noted: &str) -> bool {
    let (Ok(one), Ok(other)) = (Address::parse(written), Address::parse(noted)) else {
        return written == noted;
    };
    one.subdirectory == other.subdirectory
        && match (one.location, other.location) {
            (Location::Registry(one), Location::Registry(other)) => {
                one.spellings().contains(&other.to_string())
            }
            (Location::Package(one), Location::Package(other)) => {
                one.identity() == other.identity()
            }
            _ => false,
        }
}
