//! Finds the directory of a called module, fetching it on first use.

mod address;
mod archive;
mod git;
mod installed;
mod path;
mod registry;
mod registry_address;
mod store;
mod web;

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use self::address::{Address, Location, Package};
use self::installed::Manifest;
use self::registry::Registry;
use self::registry_address::RegistryAddress;
use self::store::{Contents, Download, Store};
use crate::diagnostic::{Diagnostic, Span};
use crate::download::{Constraints, Http, Result, redact};
use crate::environment::Environment;

/// The `source` and `version` of a `module` block.
pub struct ModuleSource<'a> {
    /// The call's address, such as `module.a.module.b`.
    pub address: &'a str,
    pub source: &'a str,
    pub source_span: &'a Span,
    pub version: Option<(&'a str, &'a Span)>,
    /// The directory of the calling module.
    pub caller: &'a Path,
}

/// A call of a module that is not local.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fetched {
    pub address: String,
    /// The source without credentials.
    pub source: String,
    /// A commit, a version, or the `sha256:` digest of an archive.
    pub resolved: String,
    /// Whether the module was downloaded in this run.
    pub downloaded: bool,
}

impl Fetched {
    fn of(call: &ModuleSource, resolved: String, downloaded: bool) -> Self {
        Self {
            address: call.address.into(),
            source: redact::source(call.source),
            resolved,
            downloaded,
        }
    }
}

impl std::fmt::Display for Fetched {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { address, source, resolved, downloaded } = self;
        let verb = if *downloaded { "fetched" } else { "reusing" };
        write!(f, "{address}: {verb} {source} at {resolved}")
    }
}

/// Finds the directories of called modules, and downloads those that are not local.
pub struct Fetcher {
    environment: Environment,
    store: Store,
    installed: Manifest,
    http: Http,
    registry: Registry,
    /// A source that failed is not tried again for each of its calls.
    failures: HashMap<String, Diagnostic>,
    fetched: Vec<Fetched>,
}

impl Fetcher {
    /// Creates a fetcher. With `upgrade`, every source is resolved again.
    pub fn new(environment: &Environment, upgrade: bool) -> Self {
        Self {
            environment: environment.clone(),
            store: Store::new(environment.directory(), upgrade),
            installed: if upgrade { Manifest::default() } else { Manifest::read(environment) },
            http: Http::new(environment.clone()),
            registry: Registry::default(),
            failures: HashMap::default(),
            fetched: Vec::new(),
        }
    }

    /// The module's directory relative to the root module, as in `path.module`.
    pub fn directory(&mut self, call: &ModuleSource) -> Result<PathBuf> {
        self.find(call).map_err(|error| {
            let error = self.store.with_relative_paths(error);
            redact::places(error.or_at(call.source_span), call.source_span)
        })
    }

    /// The remote modules so far, in the order of their calls.
    pub fn fetched(&self) -> &[Fetched] {
        &self.fetched
    }

    fn find(&mut self, call: &ModuleSource) -> Result<PathBuf> {
        let constraints = call.version.map_or(Ok(Constraints::default()), |(text, span)| {
            Constraints::parse(text).map_err(|error| error.at(span))
        })?;
        let address = Address::parse(call.source);
        // What this program has chosen, as by `init --upgrade`, stays chosen.
        let kept = address.as_ref().ok().and_then(|it| self.kept(&it.location, &constraints));
        if kept.is_none()
            && let Some(module) = self.installed.find(call.address, call.source, &constraints)
        {
            let place = module.dir.display();
            let resolved = if module.version.is_empty() {
                place.to_string()
            } else {
                format!("{}, in {place}", module.version)
            };
            self.fetched.push(Fetched::of(call, resolved, false));
            return Ok(module.dir.clone());
        }
        let Address { location, subdirectory } = address?;
        let download = match (location, call.version) {
            (Location::Registry(_), _) if let Some(kept) = kept => kept,
            (Location::Registry(module), _) => {
                let key = format!("{module} {constraints}");
                self.once(call, key, |fetcher| fetcher.release(&module, &constraints))?
            }
            (_, Some((_, span))) => {
                return Err(Diagnostic::error("only a module from a registry has a `version`")
                    .at(span)
                    .hint("remove it; a git source names its tag with `?ref=`"));
            }
            (Location::Local(relative), None) => return self.local(call.caller, &relative),
            (Location::Package(package), None) => {
                let key = package.identity();
                self.once(call, key.clone(), |Self { store, http, .. }| {
                    store.download(&key, package.name(), |folder| package.fetch(http, folder))
                })?
            }
        };
        let package = self.store.folder(&download);
        let directory = path::inside(&package, [&download.subdirectory, &subdirectory])?;
        self.fetched.push(Fetched::of(call, download.resolved, download.is_new));
        Ok(self.store.relative(&directory))
    }

    fn kept(&self, location: &Location, constraints: &Constraints) -> Option<Download> {
        match location {
            Location::Local(_) => None,
            Location::Package(package) => self.store.kept(&package.identity()),
            Location::Registry(module) => module.spellings().iter().find_map(|module| {
                let version = self.store.kept_version(&format!("{module} {constraints}"))?;
                self.store.kept(&format!("{module}@{version}"))
            }),
        }
    }

    fn once(
        &mut self,
        call: &ModuleSource,
        key: String,
        fetch: impl FnOnce(&mut Self) -> Result<Download>,
    ) -> Result<Download> {
        let outcome = self.failures.get(&key).cloned().map_or_else(|| fetch(self), Err);
        outcome.map_err(|mut error| {
            self.failures.insert(key, error.clone());
            error.message = format!("cannot fetch `{}`: {}", call.address, error.message);
            error
        })
    }

    /// Downloads the newest allowed version. Constraints that select the same version share a
    /// download.
    fn release(&mut self, module: &RegistryAddress, constraints: &Constraints) -> Result<Download> {
        let Self { store, http, registry, .. } = self;
        let version = store.version(&format!("{module} {constraints}"), || {
            constraints.newest(&registry.versions(http, module)?)
        })?;
        store.download(&format!("{module}@{version}"), &module.name, |folder| {
            let (package, subdirectory) = registry.package(http, module, &version)?;
            let contents = package.fetch(http, folder)?.entering(&subdirectory);
            Ok(Contents { resolved: version.clone(), ..contents })
        })
    }

    fn local(&self, caller: &Path, relative: &Path) -> Result<PathBuf> {
        let directory = path::clean(&caller.join(relative));
        let place = self.environment.path(&directory);
        if let Some(package) = self.store.folder_around(&self.environment.path(caller)) {
            let place = path::clean(&place);
            let inner = place.strip_prefix(&package).map_err(|_| path::outside())?;
            path::confine(&package, inner)?;
        }
        if place.is_dir() {
            return Ok(directory);
        }
        let error = Diagnostic::error(format!("`{}` is not a directory", directory.display()));
        Err(error.hint("a local source is a directory, counted from the module that calls it"))
    }
}

impl Package {
    /// Creates `folder`, and downloads the package into it.
    fn fetch(&self, http: &Http, folder: &Path) -> Result<Contents> {
        let (package, subdirectory) = web::follow(http, self)?;
        let digest = match &package {
            Self::Git(repository) => repository.check_out(&http.environment, folder)?,
            Self::Web(url) => archive::download(http, url, folder)?,
        };
        Ok(Contents::new(digest).entering(&subdirectory))
    }
}

#[cfg(test)]
mod tests;
