//! What `init` does for a plugin: choose a version, get its package, and lock it.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use super::checksum::{self, Checksums};
use super::folder::{self, Package};
use super::local::{Local, Verified, check_locked};
use super::lock_file::{Entry, LOCK_FILE, LockFile};
use super::offer::Progress;
use super::servers::{Listed, Servers};
use super::settings::Source;
use crate::config::{ProviderAddress, ProviderRequirement};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::download::{Result, redact};
use crate::environment::Environment;

/// What `init` may do to the lock file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    /// Keep to it, and add what it lacks.
    Extend,
    /// Choose every version anew.
    Upgrade,
    ReadOnly,
}

/// Installs plugins into `.terraform/providers`, one after another.
pub struct Installer<'a> {
    local: Local<'a>,
    servers: Servers,
    lock: LockFile,
    mode: LockMode,
    changes: BTreeMap<String, Option<Entry>>,
    pub warnings: Diagnostics,
}

/// A plugin that is ready to run, and where it came from.
pub struct Installed {
    verified: Verified,
    /// The checksums that its registry vouches for.
    vouched: Vec<String>,
    origin: String,
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.verified.package.version, self.origin)
    }
}

impl<'a> Installer<'a> {
    pub fn new(environment: &'a Environment, mode: LockMode) -> Result<Self> {
        Ok(Self {
            local: Local::new(environment)?,
            servers: Servers::new(environment),
            lock: LockFile::read(environment)?,
            mode,
            changes: BTreeMap::new(),
            warnings: Diagnostics::default(),
        })
    }

    /// `None` for a provider that `dev_overrides` names.
    pub fn install(
        &mut self,
        requirement: &ProviderRequirement,
        progress: Progress,
    ) -> Result<Option<Installed>> {
        let ProviderRequirement { address, span, error, .. } = requirement;
        error.clone().map_or(Ok(()), Err)?;
        if let Some(folder) = self.local.settings.dev_override(address) {
            self.warnings.push(self.local.override_warning(address, folder));
            return Ok(None);
        }
        let installed = self.get(requirement, progress).and_then(|installed| {
            let Package { host, version, path } = &installed.verified.package;
            folder::link(path, &folder::place(&self.local.installed, host, address, version))?;
            self.record(requirement, &installed);
            Ok(Some(installed))
        });
        installed.map_err(|mut error| {
            error.message = format!("cannot install {address}: {}", error.message);
            error.or_at(span)
        })
    }

    /// Writes the lock file if it has changed, and returns whether it has.
    pub fn finish(self) -> Result<bool> {
        let has_changed = !self.changes.is_empty() && self.mode != LockMode::ReadOnly;
        if has_changed {
            self.lock.write(self.local.environment, &self.changes)?;
        }
        Ok(has_changed)
    }

    fn get(&mut self, requirement: &ProviderRequirement, progress: Progress) -> Result<Installed> {
        let ProviderRequirement { address, constraints, .. } = requirement;
        let here = self.local.packages(address);
        let locked = match self.mode {
            LockMode::Upgrade => None,
            _ => self.lock.version(requirement)?.map(String::from),
        };
        if self.mode == LockMode::ReadOnly && locked.is_none() {
            return Err(Diagnostic::error(format!("it is not in {LOCK_FILE}, which is read-only"))
                .hint("run `hullform init` without --lockfile, and commit the file"));
        }
        let at_hand = || self.local.version(requirement, &here);
        let chosen = locked.or_else(|| at_hand().filter(|_| self.mode != LockMode::Upgrade));
        let mut listed = None;
        let version = match chosen {
            Some(version) => version,
            None => {
                let remote = listed.insert(self.list(address, None)?).iter().map(|it| &it.version);
                let all = remote.chain(here.iter().map(|it| &it.version)).unique().cloned();
                match all.collect_vec() {
                    none if none.is_empty() => return Err(self.not_found(address, "it")),
                    versions => constraints.newest(&versions)?,
                }
            }
        };
        let refusals = match self.reuse(address, &version, here) {
            Ok(installed) => return Ok(installed),
            Err(refusals) => refusals,
        };
        let listed = listed.map_or_else(|| self.list(address, Some(&version)), Ok);
        let downloaded =
            listed.and_then(|listed| match listed.iter().find(|it| it.version == version) {
                Some(listed) => self.download(address, listed, progress),
                None => Err(self.not_found(address, &format!("version {version}"))),
            });
        match (downloaded, refusals.into_iter().next()) {
            (Err(error), Some(refusal)) => Err(refusal
                .note(format!("no other copy will do: {}", error.message))
                .hint(DISTRUST)),
            (Ok(installed), Some(refusal)) => {
                let warning = format!("{}, so {address} was downloaded", refusal.message);
                self.warnings.push(Diagnostic::warning(warning));
                Ok(installed)
            }
            (outcome, None) => outcome,
        }
    }

    fn list(&mut self, address: &ProviderAddress, wanted: Option<&str>) -> Result<Vec<Listed>> {
        self.servers.list(&self.local.servers(address), address, wanted, &mut self.warnings)
    }

    /// The first package on this machine that the lock file allows, or why each is refused.
    fn reuse(
        &self,
        address: &ProviderAddress,
        version: &str,
        here: Vec<Package>,
    ) -> std::result::Result<Installed, Vec<Diagnostic>> {
        let mut refusals = vec![];
        for package in here.into_iter().filter(|package| package.version == version) {
            let host = self.lock.host_for(address, &package.host, version).to_owned();
            let (expected, package) =
                (self.expected(address, &host, version), Package { host, ..package });
            let origin = match self.local.is_installed(&package) {
                true => "is already installed".to_owned(),
                false => format!("is installed from {}", self.local.shown(&package.path)),
            };
            match self.local.verify(address, &package, &expected) {
                Ok(verified) => return Ok(Installed { verified, vouched: vec![], origin }),
                // A lock file from another platform has no checksum for a folder of this one.
                Err(_) if self.local.is_cached(&package) => {}
                Err(refusal) => refusals.push(refusal),
            }
        }
        Err(refusals)
    }

    fn download(
        &mut self,
        address: &ProviderAddress,
        listed: &Listed,
        progress: Progress,
    ) -> Result<Installed> {
        let (version, offer) = (&listed.version, self.servers.offer(address, listed)?);
        let mut host = self.lock.host_for(address, &listed.host, version);
        // OpenTofu builds HashiCorp's providers itself. For all others, both registries have one file.
        if host != listed.host
            && listed.source == Source::Direct
            && address.namespace == "hashicorp"
            && self.mode != LockMode::ReadOnly
        {
            self.warnings.push(
                Diagnostic::warning(format!("{LOCK_FILE} has {address} from {host}, not {}", listed.host))
                    .note("their builds differ, so the same version gets a second entry, with its own checksums"),
            );
            host = &listed.host;
        }
        let zip = offer.download(&self.servers.http, progress)?;
        // Where the checksum of the zip file decides, a wrong one is not even opened.
        let is_of_zip = |checksum: &String| checksum.starts_with("zh:");
        if offer
            .checksums
            .iter()
            .exactly_one()
            .is_ok_and(|it| is_of_zip(it) && *it != checksum::of_zip(&zip))
        {
            return Err(offer.mismatch());
        }
        let (expected, url) = (self.expected(address, host, version), redact::url(&offer.url));
        let check = |checksums: &Checksums| {
            offer.check(checksums)?;
            check_locked(checksums, &expected, &url).map_err(|error| error.hint(DISTRUST))
        };
        let root = self.local.settings.cache.as_ref().unwrap_or(&self.local.installed);
        let verified = self.local.unpack(root, address, [host, version], &zip, check)?;
        let origin = match (&listed.source, &offer.signed_by) {
            (Source::NetworkMirror(url), _) => format!("is installed from {}", redact::url(url)),
            (_, Some(key)) => format!("is installed from {}, signed by key {key}", listed.host),
            (_, None) => format!("is installed from {}, which has no key for it", listed.host),
        };
        Ok(Installed { verified, vouched: offer.of_all_platforms, origin })
    }

    fn expected(&self, address: &ProviderAddress, host: &str, version: &str) -> Vec<String> {
        let entry = self.lock.entry(address, host).filter(|entry| entry.version == version);
        entry.map(|entry| entry.hashes.clone()).unwrap_or_default()
    }

    fn record(&mut self, requirement: &ProviderRequirement, installed: &Installed) {
        let ProviderRequirement { address, constraints, .. } = requirement;
        let Verified { package: Package { host, version, .. }, checksums } = &installed.verified;
        let earlier = self.expected(address, host, version);
        if earlier.is_empty() && installed.vouched.is_empty() {
            let platform = folder::platform().join("_");
            self.warnings.push(
                Diagnostic::warning(format!("{address} is locked for {platform} only"))
                    .note("only a registry gives the checksums for every platform")
                    .hint("to share the lock file, run `providers lock` of Terraform or OpenTofu"),
            );
        }
        let hashes = earlier.iter().chain(&installed.vouched).chain([&checksums.of_files]);
        let hashes = hashes.sorted().dedup().cloned().collect();
        let entry =
            Entry { version: version.clone(), constraints: constraints.to_string(), hashes };
        if self.lock.entry(address, host) != Some(&entry) {
            self.changes.insert(address.on(host), Some(entry));
        }
        // An entry under an earlier host would overrule this one.
        for other in address.hosts().into_iter().take_while(|other| other != host) {
            if self.lock.entry(address, other).is_some_and(|it| it.version != *version) {
                self.changes.insert(address.on(other), None);
            }
        }
    }

    fn not_found(&self, address: &ProviderAddress, what: &str) -> Diagnostic {
        let sources = self.local.settings.sources(address).into_iter();
        let asked = self.local.servers(address);
        let places = sources.filter_map(|(source, host)| match source {
            Source::FilesystemMirror(folder) => Some(self.local.shown(folder)),
            Source::NetworkMirror(url) => Some(redact::url(url)),
            _ => asked.contains(&(source, host)).then(|| host.to_owned()),
        });
        let error = Diagnostic::error(match places.unique().join(", ") {
            none if none.is_empty() => "`provider_installation` names no source for it".to_owned(),
            places => format!("{what} is not in {places}"),
        });
        error.hint("check its `source` in `required_providers`, and the CLI configuration")
    }
}

const DISTRUST: &str = "if you trust this package, remove the provider's entry from the lock file";
