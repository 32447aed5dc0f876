//! The downloads in `.hullform/modules/`, and the index of what each source resolved to.
//!
//! A download's folder is named after its contents, appears by one rename and never changes, so
//! only writers take the lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::path;
use crate::diagnostic::Diagnostic;
use crate::download::{Result, cannot};
use crate::object::hexadecimal;

const HOME: &str = ".hullform";
const INDEX: &str = "index.json";

/// The cache of downloaded modules.
pub struct Store {
    home: PathBuf,
    modules: PathBuf,
    upgrade: bool,
    /// The keys that this run has resolved.
    fresh: HashSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The chosen version for each registry address with its constraints.
    versions: BTreeMap<String, String>,
    /// Keyed by a digest of the source, since the source may hold a signature.
    downloads: BTreeMap<String, Download>,
}

impl Index {
    fn download(&self, modules: &Path, digest: &str) -> Option<Download> {
        self.downloads.get(digest).filter(|known| modules.join(&known.folder).is_dir()).cloned()
    }
}

/// One package in the cache.
#[derive(Clone, Serialize, Deserialize)]
pub struct Download {
    folder: String,
    pub resolved: String,
    pub subdirectory: String,
    #[serde(skip)]
    pub is_new: bool,
}

impl Store {
    pub fn new(root: &Path, upgrade: bool) -> Self {
        let home = path::clean(&root.join(HOME));
        Self { modules: home.join("modules"), home, upgrade, fresh: HashSet::default() }
    }

    /// Makes a path in the store relative to the root module's directory.
    pub fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.home)
            .map_or_else(|_| path.to_owned(), |it| Path::new(HOME).join(it))
    }

    pub fn with_relative_paths(&self, mut error: Diagnostic) -> Diagnostic {
        let (home, details) = (self.home.display().to_string(), &mut *error);
        for text in details.notes.iter_mut().chain([&mut details.message]) {
            *text = text.replace(&home, HOME);
        }
        error
    }

    pub fn folder(&self, download: &Download) -> PathBuf {
        self.modules.join(&download.folder)
    }

    /// The folder of the download that `directory` is in, if any.
    pub fn folder_around(&self, directory: &Path) -> Option<PathBuf> {
        let directory = path::clean(directory);
        Some(self.modules.join(directory.strip_prefix(&self.modules).ok()?.iter().next()?))
    }

    /// The download of `key`, if it is there and no upgrade is asked for.
    pub fn kept(&self, key: &str) -> Option<Download> {
        let key = hexadecimal::<Sha256>(key.as_bytes());
        let download = self.read().ok().filter(|_| !self.upgrade)?.download(&self.modules, &key)?;
        Some(Download { is_new: self.fresh.contains(&key), ..download })
    }

    pub fn kept_version(&self, key: &str) -> Option<String> {
        self.read().ok().filter(|_| !self.upgrade)?.versions.remove(key)
    }

    /// The version that was chosen for `key`, or else the one that `choose` returns.
    pub fn version(
        &mut self,
        key: &str,
        choose: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        let recall = |index: &Index| index.versions.get(key).cloned();
        self.remember(key, recall, |index| {
            let version = choose()?;
            index.versions.insert(key.into(), version.clone());
            Ok(version)
        })
    }

    /// The download of `key`. If there is none, `fetch` must create the folder that it is passed.
    pub fn download(
        &mut self,
        key: &str,
        name: &str,
        fetch: impl FnOnce(&Path) -> Result<Contents>,
    ) -> Result<Download> {
        let (key, modules) = (hexadecimal::<Sha256>(key.as_bytes()), self.modules.clone());
        let recall = |index: &Index| index.download(&modules, &key);
        let download = self.remember(&key, recall, |index| {
            let download = install(&modules, name, fetch)?;
            index.downloads.insert(key.clone(), download.clone());
            Ok(download)
        })?;
        Ok(Download { is_new: self.fresh.contains(&key), ..download })
    }

    fn remember<T>(
        &mut self,
        key: &str,
        recall: impl Fn(&Index) -> Option<T>,
        resolve: impl FnOnce(&mut Index) -> Result<T>,
    ) -> Result<T> {
        let may_reuse = !self.upgrade || self.fresh.contains(key);
        let recall = |index: &Index| recall(index).filter(|_| may_reuse);
        if let Some(known) = recall(&self.read()?) {
            return Ok(known);
        }
        let _lock = self.lock().map_err(|error| cannot("write to", &self.home, &error))?;
        // Another run may have done the work while this one waited.
        let mut index = self.read()?;
        if let Some(known) = recall(&index) {
            return Ok(known);
        }
        let resolved = resolve(&mut index)?;
        self.write(&index).map_err(|error| cannot("write to", &self.home, &error))?;
        self.fresh.insert(key.into());
        Ok(resolved)
    }

    fn read(&self) -> Result<Index> {
        let path = self.modules.join(INDEX);
        match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
            Ok(index) => Ok(index),
            Err(error) if self.upgrade || error.kind() == ErrorKind::NotFound => {
                Ok(Index::default())
            }
            Err(error) => Err(cannot("read", &path, &error)
                .hint("run `hullform init --upgrade` to fetch every module anew")),
        }
    }

    fn write(&self, index: &Index) -> io::Result<()> {
        let draft = self.modules.join(".index");
        fs::write(&draft, serde_json::to_string_pretty(index)? + "\n")?;
        fs::rename(draft, self.modules.join(INDEX))
    }

    /// The system frees the lock when the file is closed, however the run ends.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.modules)?;
        let lock = File::create(self.modules.join(".lock"))?;
        lock.lock()?;
        let ignore = self.home.join(".gitignore");
        if !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        Ok(lock)
    }
}

fn install(
    modules: &Path,
    name: &str,
    fetch: impl FnOnce(&Path) -> Result<Contents>,
) -> Result<Download> {
    let staging = modules.join(".staging");
    // A run that was killed leaves this behind.
    remove(&staging)?;
    let installed = fetch(&staging).and_then(|Contents { resolved, digest, subdirectory }| {
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "-_".contains(*letter);
        let name: String = name.chars().filter(is_plain).take(40).collect();
        let name = if name.is_empty() { "module" } else { &name };
        let digest: String = digest.trim_start_matches("sha256:").chars().take(16).collect();
        let folder = format!("{name}-{digest}");
        let target = modules.join(&folder);
        if !target.is_dir() {
            fs::rename(&staging, &target).map_err(|error| cannot("make", &target, &error))?;
        }
        Ok(Download { folder, resolved, subdirectory, is_new: true })
    });
    let removed = remove(&staging);
    installed.and_then(|download| removed.map(|()| download))
}

/// Removes a folder, if it is there.
pub fn remove(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot("remove", folder, &error)),
        _ => Ok(()),
    }
}

/// What was downloaded for a package.
pub struct Contents {
    /// A commit, a version or a digest.
    pub resolved: String,
    /// A commit or a digest, which identifies the files.
    pub digest: String,
    /// The module's directory in the package, according to a registry or a web page.
    pub subdirectory: String,
}

impl Contents {
    pub fn new(digest: String) -> Self {
        Self { resolved: digest.clone(), digest, subdirectory: String::new() }
    }

    pub fn entering(self, subdirectory: &str) -> Self {
        Self { subdirectory: format!("{}/{subdirectory}", self.subdirectory), ..self }
    }
}
