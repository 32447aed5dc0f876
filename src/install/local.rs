//! The plugins that are already on this machine.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::checksum::{self, Checksums};
use super::folder::{self, Package};
use super::lock_file::LOCK_FILE;
use super::settings::{Settings, Source};
use crate::config::{ProviderAddress, ProviderRequirement};
use crate::diagnostic::Diagnostic;
use crate::download::{Result, cannot, data_directory};
use crate::environment::Environment;

/// `.terraform/providers`, the plugin cache, and the mirrors that are folders.
pub struct Local<'a> {
    pub environment: &'a Environment,
    pub settings: Settings,
    /// `.terraform/providers`.
    pub installed: PathBuf,
}

/// An unpacked package whose checksums are as expected.
pub struct Verified {
    pub package: Package,
    pub checksums: Checksums,
}

impl<'a> Local<'a> {
    pub fn new(environment: &'a Environment) -> Result<Self> {
        let installed = environment.path(data_directory(environment).join("providers"));
        Ok(Self { environment, settings: Settings::load(environment)?, installed })
    }

    /// Every package of a provider, in the order of preference.
    pub fn packages(&self, address: &ProviderAddress) -> Vec<Package> {
        let own = [&self.installed].into_iter().chain(&self.settings.cache);
        let mirrors = self.settings.sources(address).into_iter().filter_map(|(source, host)| {
            if let Source::FilesystemMirror(root) = source { Some((root, host)) } else { None }
        });
        let places = own.cartesian_product(address.hosts()).chain(mirrors);
        places.flat_map(|(root, host)| folder::packages(root, host, address)).collect()
    }

    /// The servers that may be asked for a provider. One that an implied mirror has is never downloaded.
    pub fn servers<'b>(&'b self, address: &'b ProviderAddress) -> Vec<(&'b Source, &'b str)> {
        let mut sources = self.settings.sources(address);
        let mut is_mirrored = false;
        sources.retain(|(source, host)| {
            let Source::FilesystemMirror(root) = source else { return true };
            is_mirrored |= !folder::packages(root, host, address).is_empty();
            false
        });
        if is_mirrored && self.settings.is_implied { vec![] } else { sources }
    }

    pub fn is_cached(&self, package: &Package) -> bool {
        self.settings.cache.iter().any(|cache| package.path.starts_with(cache))
    }

    pub fn is_installed(&self, package: &Package) -> bool {
        package.path.starts_with(&self.installed)
    }

    /// The version for a provider that is not locked: the newest that is installed, or else the
    /// newest that is here.
    pub fn version(&self, requirement: &ProviderRequirement, here: &[Package]) -> Option<String> {
        [true, false].into_iter().find_map(|is_installed| {
            let packages = here.iter().filter(|it| self.is_installed(it) == is_installed);
            let versions = packages.map(|package| package.version.clone()).collect_vec();
            requirement.constraints.newest(&versions).ok()
        })
    }

    /// Checks a package against the `expected` checksums. A zip file is unpacked for that.
    pub fn verify(
        &self,
        address: &ProviderAddress,
        package: &Package,
        expected: &[String],
    ) -> Result<Verified> {
        let Package { host, version, path } = package;
        let origin = self.shown(path);
        if path.is_file() {
            let zip = fs::read(path).map_err(|error| cannot("read", path, &error))?;
            let check = |checksums: &Checksums| check_locked(checksums, expected, &origin);
            return self.unpack(&self.installed, address, [host, version], &zip, check);
        }
        let checksums = Checksums::of(self.environment, path)?;
        check_locked(&checksums, expected, &origin)?;
        folder::binary(path, address)?;
        Ok(Verified { package: package.clone(), checksums })
    }

    /// Unpacks a zip file at its place below `root`, unless `check` fails.
    pub fn unpack(
        &self,
        root: &Path,
        address: &ProviderAddress,
        [host, version]: [&str; 2],
        zip: &[u8],
        check: impl Fn(&Checksums) -> Result<()>,
    ) -> Result<Verified> {
        let path = folder::place(root, host, address, version);
        let checksums = folder::unpack_at(zip, &path, |unpacked| {
            let checksums = Checksums::compute(unpacked, Some(checksum::of_zip(zip)))?;
            check(&checksums)?;
            folder::make_executable(&folder::binary(unpacked, address)?)?;
            Ok(checksums)
        })?;
        checksums.remember(self.environment, &path);
        let package = Package { host: host.to_owned(), version: version.to_owned(), path };
        Ok(Verified { package, checksums })
    }

    pub fn override_warning(&self, address: &ProviderAddress, folder: &Path) -> Diagnostic {
        Diagnostic::warning(format!("{address} is the development build in {}", self.shown(folder)))
            .note("`dev_overrides` names it, so its version and checksums are not checked")
    }

    /// A path for a message.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.environment.directory()).unwrap_or(path).display().to_string()
    }
}

/// `origin` names the package in the error.
pub fn check_locked(checksums: &Checksums, expected: &[String], origin: &str) -> Result<()> {
    if checksums.satisfy(expected) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{origin} matches none of the checksums in {LOCK_FILE}"))
        .note(format!("it has {}", checksums.all().join(" and "))))
}
