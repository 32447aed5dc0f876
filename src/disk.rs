//! All that a configuration reads from the disk. A saved plan embeds the answers and is given them
//! again, and `apply --watch` learns from the questions what to watch.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use base64::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

/// Each answer by its question.
pub type Journal = BTreeMap<String, serde_json::Value>;

/// How much of the disk an answer depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    File,
    /// The names in a directory.
    Names,
    Tree,
}

type Stamp = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// The evaluator reads files far from anything that knows of the command, so this is global.
static STATE: Mutex<State> = Mutex::new(State { journal: None, is_aside: false, stamps: None });

struct State {
    journal: Option<Journal>,
    is_aside: bool,
    stamps: Option<BTreeMap<(PathBuf, Reach), Stamp>>,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on a question is answered from `journal`, and added to it if it is new.
pub fn keep_journal(journal: Journal) {
    state().journal = Some(journal);
}

pub fn journal() -> Journal {
    state().journal.clone().unwrap_or_default()
}

/// For what must be fresh, or must not be saved.
pub fn off_the_record<T>(read: impl FnOnce() -> T) -> T {
    let before = std::mem::replace(&mut state().is_aside, true);
    let answer = read();
    state().is_aside = before;
    answer
}

pub fn recall<T: DeserializeOwned>(question: &str, path: &Path, reach: Reach) -> Option<T> {
    let mut state = state();
    if let Some(stamps) = &mut state.stamps {
        stamps.entry((path.to_owned(), reach)).or_insert_with(|| stamp(path, reach));
    }
    let answer = state.journal.as_ref().filter(|_| !state.is_aside)?.get(&key(question, path))?;
    T::deserialize(answer).ok()
}

/// `answer` is asked for only if a journal is kept.
pub fn note<T: Serialize>(question: &str, path: &Path, answer: impl FnOnce() -> T) {
    if let State { journal: Some(journal), is_aside: false, .. } = &mut *state() {
        journal.extend(serde_json::to_value(answer()).map(|answer| (key(question, path), answer)));
    }
}

fn key(question: &str, path: &Path) -> String {
    format!("{question} {}", path.display())
}

pub fn consult<T: Serialize + DeserializeOwned, E>(
    question: &str,
    path: &Path,
    reach: Reach,
    ask: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    recall(question, path, reach)
        .map_or_else(|| ask().inspect(|answer| note(question, path, || answer)), Ok)
}

/// Stops one byte past the limit, so that an endless file is an error and not a hang.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    if let Some(encoded) = recall::<String>("read", path, Reach::File) {
        return BASE64_STANDARD.decode(encoded).map_err(io::Error::other);
    }
    let mut bytes = vec![];
    std::fs::File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    note("read", path, || BASE64_STANDARD.encode(&bytes));
    Ok(bytes)
}

/// A broken link counts, so that reading it can say what is wrong.
pub fn exists(path: &Path) -> bool {
    consult("exists", path, Reach::File, || Ok::<_, ()>(path.symlink_metadata().is_ok()))
        == Ok(true)
}

/// Forgets what was read so far.
pub fn begin_watching() {
    state().stamps = Some(BTreeMap::new());
}

/// Something that has changed since it was read.
pub fn changed() -> Option<PathBuf> {
    let state = state();
    state
        .stamps
        .iter()
        .flatten()
        .find(|((path, reach), then)| stamp(path, *reach) != **then)
        .map(|((path, _), _)| path.clone())
}

fn stamp(path: &Path, reach: Reach) -> Stamp {
    let depth = match reach {
        Reach::Nothing => return vec![],
        Reach::File => 0,
        Reach::Names => 1,
        Reach::Tree => usize::MAX,
    };
    let walk =
        WalkDir::new(path).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let shown = walk
        .filter_entry(|it| it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.'))
        .flatten();
    shown
        .map(|entry| {
            let facts = entry.metadata().ok().filter(|it| it.is_file() && reach != Reach::Names);
            (entry.into_path(), facts.and_then(|it| Some((it.modified().ok()?, it.len()))))
        })
        .collect()
}
