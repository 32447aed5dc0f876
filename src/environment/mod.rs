//! Everything that a run takes from its process, as one value: [`Environment`].
//!
//! It includes the [`Journal`] of file reads and the [`KnownSecrets`]. Nothing below `cli` asks the
//! process for its directory or its variables. This module must not know about HCL or Kubernetes.

mod decoding;
mod journal;
mod search;
mod secrets;
mod watch;
mod watchdog;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::*;
use foldhash::HashMap;
use jiff::Timestamp;
pub use journal::Journal;
use regex::Regex;
pub use secrets::KnownSecrets;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use watch::Reach;
use watch::Stamps;
pub use watchdog::Watchdog;

/// The working directory, environment variables, clock, file journal and known secrets of one
/// run. Its clones share all that, and two runs share nothing.
#[derive(Clone)]
pub struct Environment {
    run: Arc<Run>,
    is_recorded: bool,
    records_failures: bool,
}

struct Run {
    directory: PathBuf,
    variables: BTreeMap<OsString, OsString>,
    started_at: Timestamp,
    journal: Mutex<Option<Journal>>,
    stamps: Mutex<Option<Stamps>>,
    /// The files that `hold` was given, as they were then.
    held: Mutex<Stamps>,
    secrets: KnownSecrets,
    patterns: Mutex<HashMap<String, Arc<Regex>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Variable names are case-insensitive on Windows.
fn variable_key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}

impl Environment {
    /// `directory` must be absolute.
    pub fn new(
        directory: PathBuf,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let run = Run {
            directory,
            variables: variables.into_iter().collect(),
            started_at: Timestamp::now(),
            journal: Mutex::default(),
            stamps: Mutex::default(),
            held: Mutex::default(),
            secrets: KnownSecrets::default(),
            patterns: Mutex::default(),
        };
        Self { run: Arc::new(run), is_recorded: true, records_failures: true }
    }

    /// A new environment with the same directory and variables, and no other state of this run.
    pub fn for_next_run(&self) -> Self {
        Self::new(self.run.directory.clone(), self.run.variables.clone())
    }

    /// The working directory, after `--chdir`.
    pub fn directory(&self) -> &Path {
        &self.run.directory
    }

    /// Resolves a path that the user wrote against the working directory.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        match relative.as_ref() {
            // An empty path names no file, and must not resolve to the directory.
            empty if empty.as_os_str().is_empty() => PathBuf::new(),
            path => self.run.directory.join(path),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let wanted = variable_key(name.as_ref());
        let mut all = self.variables();
        all.find(|(name, _)| name.len() == wanted.len() && variable_key(name) == wanted)
            .map(|(_, value)| value)
    }

    /// A variable as text. `None` if it is unset, empty or not UTF-8.
    pub fn text_variable(&self, name: &str) -> Option<&str> {
        self.variable(name)?.to_str().filter(|text| !text.is_empty())
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.run.variables.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The home directory, from the variable or else from the system's user database.
    pub fn home(&self) -> Option<PathBuf> {
        let named = self.variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        named.filter(|it| !it.is_empty()).map(PathBuf::from).or_else(std::env::home_dir)
    }

    /// A child process with this directory and these variables. `.into()` makes it tokio's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.run.directory).env_clear().envs(&self.run.variables);
        command
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    /// When this run began or, for a saved plan, the run that made it.
    pub fn plan_timestamp(&self) -> Timestamp {
        let began = || Ok::<_, ()>(self.run.started_at);
        let recorded = Self { is_recorded: true, ..self.clone() };
        recorded
            .journaled("plantimestamp", Path::new(""), Reach::Nothing, began)
            .unwrap_or(self.run.started_at)
    }

    pub fn secrets(&self) -> &KnownSecrets {
        &self.run.secrets
    }

    /// The regular expressions that this run has compiled, by their text.
    pub fn patterns(&self) -> MutexGuard<'_, HashMap<String, Arc<Regex>>> {
        locked(&self.run.patterns)
    }

    /// From now on, file system operations are replayed from `journal`, and new ones are added to
    /// it.
    pub fn keep_journal(&self, mut journal: Journal) {
        journal.start_in(&self.run.directory, self.home().as_deref());
        *locked(&self.run.journal) = Some(journal);
    }

    pub fn keeps_journal(&self) -> bool {
        self.is_recorded && locked(&self.run.journal).is_some()
    }

    /// Whether the run applies a saved plan.
    pub fn replays_journal(&self) -> bool {
        locked(&self.run.journal).as_ref().is_some_and(|journal| journal.is_replayed)
    }

    pub fn journal(&self) -> Journal {
        locked(&self.run.journal).clone().unwrap_or_default()
    }

    /// The same run without its journal, for what must be fresh or must not be saved.
    pub fn unrecorded(&self) -> Self {
        Self { is_recorded: false, ..self.clone() }
    }

    /// The same run, but failed reads are not recorded: for files that the apply may still create.
    pub fn reading_ahead(&self) -> Self {
        Self { records_failures: false, ..self.clone() }
    }

    /// The recorded result of an operation. Under `--watch`, a change within `reach` of `path`
    /// starts a new run.
    pub fn replay<T: DeserializeOwned>(
        &self,
        operation: &str,
        path: &Path,
        reach: Reach,
    ) -> Option<T> {
        if let Some(stamps) = &mut *locked(&self.run.stamps) {
            stamps.add(path, self.path(path), reach);
        }
        locked(&self.run.journal).as_ref().filter(|_| self.is_recorded)?.get(operation, path)
    }

    /// Records the result of an operation. `result` is called only if a journal is kept.
    pub fn record<T: Serialize>(&self, operation: &str, path: &Path, result: impl FnOnce() -> T) {
        if let Some(result) = self.keeps_journal().then(result)
            && let Some(journal) = &mut *locked(&self.run.journal)
        {
            journal.insert(operation, path, result);
        }
    }

    /// Returns the recorded result of an operation, or else runs `run` and records its result.
    pub fn journaled<T: Serialize + DeserializeOwned, E>(
        &self,
        operation: &str,
        path: &Path,
        reach: Reach,
        run: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.replay(operation, path, reach)
            .map_or_else(|| run().inspect(|result| self.record(operation, path, || result)), Ok)
    }

    /// Reads a file, up to one byte past `limit`, so that an endless file is an error and not a
    /// hang.
    pub fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        if let Some(encoded) = self.replay::<String>("read", path, Reach::File) {
            return BASE64_STANDARD.decode(encoded).map_err(io::Error::other);
        }
        // With `try(file(...), default)`, a plan depends on a file being missing.
        if let Some((is_missing, cause)) = self.replay::<(_, String)>("failed", path, Reach::File) {
            let kind = if is_missing { io::ErrorKind::NotFound } else { io::ErrorKind::Other };
            return Err(io::Error::new(kind, cause));
        }
        let mut bytes = vec![];
        let file = std::fs::File::open(self.path(path));
        file.and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)).inspect_err(
            |error| {
                let is_missing = error.kind() == io::ErrorKind::NotFound;
                if self.records_failures {
                    self.record("failed", path, || (is_missing, error.to_string()));
                }
            },
        )?;
        self.record("read", path, || BASE64_STANDARD.encode(&bytes));
        Ok(bytes)
    }

    /// Puts a file that the apply may rewrite in the journal, if it exists and is within `limit`.
    /// Only `read_held` sees that copy.
    pub fn hold(&self, path: &Path, limit: usize) {
        if self.keeps_journal() {
            locked(&self.run.held).add(path, self.path(path), Reach::File);
            // Reading a pipe would block, or take what the apply is to get.
            let is_wanted = !self.replays_journal() && self.path(path).is_file();
            let bytes = is_wanted.then(|| self.unrecorded().read(path, limit).ok()).flatten();
            if let Some(bytes) = bytes.filter(|bytes| bytes.len() <= limit) {
                self.record("held", path, || BASE64_STANDARD.encode(bytes));
            }
        }
    }

    /// Like `read`, but a held file is the journal's copy only until it changes during this run.
    pub fn read_held(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let has_changed = locked(&self.run.held).has_changed(path);
        let Some(has_changed) = has_changed else { return self.read(path, limit) };
        match self.replay::<String>("held", path, Reach::File).filter(|_| !has_changed) {
            Some(encoded) => BASE64_STANDARD.decode(encoded).map_err(io::Error::other),
            None => self.unrecorded().read(path, limit),
        }
    }

    /// Whether the path exists. A broken link does, so that reading it reports the problem.
    pub fn exists(&self, path: &Path) -> bool {
        let look = || Ok::<_, ()>(self.path(path).symlink_metadata().is_ok());
        self.journaled("exists", path, Reach::File, look) == Ok(true)
    }

    /// Starts tracking the files that the run reads, for `changed`.
    pub fn begin_watching(&self) {
        *locked(&self.run.stamps) = Some(Stamps::default());
    }

    /// A path that has changed since it was read.
    pub fn changed(&self) -> Option<PathBuf> {
        locked(&self.run.stamps).as_ref()?.changed()
    }
}

/// Omits the variables, since they hold credentials.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Environment")
            .field("directory", &self.run.directory)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
impl Environment {
    /// An environment in the package's directory, with no variables.
    pub fn for_tests() -> Self {
        Self::new(env!("CARGO_MANIFEST_DIR").into(), [])
    }
}

#[cfg(test)]
mod tests;
