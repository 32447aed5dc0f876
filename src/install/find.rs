//! Chooses the plugin that a run starts. Nothing here uses the network or changes the lock file.

use std::path::PathBuf;

use itertools::Itertools;

use super::checksum::Checksums;
use super::folder;
use super::local::{Local, Verified};
use super::lock_file::LockFile;
use crate::config::ProviderRequirement;
use crate::diagnostic::Diagnostic;
use crate::download::Result;
use crate::environment::Environment;

const RUN_INIT: &str = "run `hullform init`";

/// A provider plugin on this machine, which the constraints and the lock file allow.
#[derive(Clone, Debug)]
pub struct Plugin {
    /// An absolute path.
    pub binary: PathBuf,
    /// The `h1:` checksum of its package, which changes whenever the binary does. It may hold `/`.
    pub checksum: String,
    /// For the run to report.
    pub warning: Option<Diagnostic>,
}

/// The plugin for the root module in the environment's directory. This blocks while it reads a
/// package that is new or has changed.
pub fn find(environment: &Environment, requirement: &ProviderRequirement) -> Result<Plugin> {
    requirement.error.clone().map_or(Ok(()), Err)?;
    choose(environment, requirement).map_err(|error| error.or_at(&requirement.span))
}

fn choose(environment: &Environment, requirement: &ProviderRequirement) -> Result<Plugin> {
    let (local, address) = (Local::new(environment)?, &requirement.address);
    if let Some(folder) = local.settings.dev_override(address) {
        let binary = folder::binary(folder, address)
            .map_err(|error| error.note("`dev_overrides` in the CLI configuration names it"))?;
        // The folder may hold much else, as `~/go/bin` does.
        let checksum = Checksums::of(environment, &binary)?.of_files;
        let warning = Some(local.override_warning(address, folder));
        return Ok(Plugin { binary, checksum, warning });
    }
    let Verified { package, checksums } = verified(&local, requirement)?;
    Ok(Plugin {
        binary: folder::binary(&package.path, address)?,
        checksum: checksums.of_files,
        warning: None,
    })
}

fn verified(local: &Local, requirement: &ProviderRequirement) -> Result<Verified> {
    let ProviderRequirement { address, constraints, .. } = requirement;
    let (lock, here) = (LockFile::read(local.environment)?, local.packages(address));
    let locked = lock.version(requirement)?.map(String::from);
    let Some(version) = locked.or_else(|| local.version(requirement, &here)) else {
        let message = match here.is_empty() {
            true => format!("the provider {address} is not installed"),
            false => format!("no installed version of {address} matches `{constraints}`"),
        };
        return Err(Diagnostic::error(message).hint(RUN_INIT));
    };
    let mut packages = here.iter().filter(|package| package.version == version).collect_vec();
    // If what is installed has been changed, another copy must not hide that.
    if packages.iter().any(|package| local.is_installed(package)) {
        packages.retain(|package| local.is_installed(package));
    }
    let (expected, mut refusal) = (lock.hashes(address, &version), None);
    for package in packages {
        match local.verify(address, package, &expected) {
            Ok(verified) => return Ok(verified),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(match refusal {
        Some(error) => error.hint(format!("{RUN_INIT} to install it again")),
        None => Diagnostic::error(format!("version {version} of {address} is not installed"))
            .hint(RUN_INIT),
    })
}
