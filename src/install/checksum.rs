//! The checksums of a package, as a lock file has them.
//!
//! `zh:` is that of a zip file, and `h1:` that of the files in it. A plugin can be a gigabyte, so
//! those of a folder are remembered until a file in it changes.

use std::fmt::Write;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context, Digest, SHA256, digest};
use base64::prelude::*;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::download::{Result, cannot};
use crate::environment::Environment;

/// The checksums of an unpacked package.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checksums {
    pub of_files: String,
    /// Known if hullform unpacked it.
    pub of_zip: Option<String>,
}

/// The checksums of a folder, and the sizes and times that its files had then.
#[derive(Serialize, Deserialize)]
struct Remembered {
    stamp: String,
    checksums: Checksums,
}

impl Checksums {
    /// Reads every file.
    pub fn compute(folder: &Path, of_zip: Option<String>) -> Result<Self> {
        let list = describe(folder, |path| Ok(hexadecimal(of_file(path)?)))?;
        let sum = BASE64_STANDARD.encode(digest(&SHA256, list.as_bytes()));
        Ok(Self { of_files: format!("h1:{sum}"), of_zip })
    }

    /// Reads the files only if they have changed since the last time.
    pub fn of(environment: &Environment, folder: &Path) -> Result<Self> {
        let stamp = stamp(folder)?;
        let bytes = note_on(environment, folder).and_then(|path| fs::read(path).ok());
        let known = bytes.and_then(|bytes| serde_json::from_slice::<Remembered>(&bytes).ok());
        if let Some(known) = known.as_ref().filter(|known| known.stamp == stamp) {
            return Ok(known.checksums.clone());
        }
        let computed = Self::compute(folder, None)?;
        // Files that were only touched or copied are still those of the same zip file.
        let known = known.map(|it| it.checksums).filter(|it| it.of_files == computed.of_files);
        let checksums = known.unwrap_or(computed);
        write_note(environment, folder, &Remembered { stamp, checksums: checksums.clone() });
        Ok(checksums)
    }

    pub fn remember(&self, environment: &Environment, folder: &Path) {
        if let Ok(stamp) = stamp(folder) {
            write_note(environment, folder, &Remembered { stamp, checksums: self.clone() });
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        [&self.of_files].into_iter().chain(&self.of_zip)
    }

    /// Whether one of them is among `expected`. An empty list expects nothing.
    pub fn satisfy(&self, expected: &[String]) -> bool {
        expected.is_empty() || self.all().any(|it| expected.contains(it))
    }
}

pub fn of_zip(bytes: &[u8]) -> String {
    format!("zh:{}", hexadecimal(digest(&SHA256, bytes)))
}

fn hexadecimal(digest: Digest) -> String {
    format!("{:02x}", digest.as_ref().iter().format(""))
}

fn of_file(path: &Path) -> io::Result<Digest> {
    let (mut file, mut context) = (File::open(path)?, Context::new(&SHA256));
    let mut buffer = vec![0; 1 << 18];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(context.finish()),
            length => context.update(&buffer[..length]),
        }
    }
}

/// A line for each file, in the order of the names: its `description`, two spaces, and its name.
fn describe(folder: &Path, description: impl Fn(&Path) -> io::Result<String>) -> Result<String> {
    let mut files = vec![];
    for entry in WalkDir::new(folder) {
        let entry = entry.map_err(|error| cannot("read", folder, &error.into()))?;
        if !entry.path().is_dir() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            files.push((name.iter().map(|part| part.display()).join("/"), entry.into_path()));
        }
    }
    files.into_iter().sorted().try_fold(String::new(), |mut list, (name, path)| {
        let description = description(&path).map_err(|error| cannot("read", &path, &error))?;
        _ = writeln!(list, "{description}  {name}");
        Ok(list)
    })
}

fn stamp(folder: &Path) -> Result<String> {
    describe(folder, |path| {
        let file = fs::metadata(path)?;
        Ok(format!("{} {:?} {:?}", file.len(), file.modified()?, last_change(&file)))
    })
}

/// Unlike the time of modification, this cannot be set back.
#[cfg(unix)]
fn last_change(file: &Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (file.ino(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> Option<std::time::SystemTime> {
    file.created().ok()
}

/// The file in the user's cache that remembers the checksums of `folder`. It is not in the working
/// directory, where a checkout could bring one along.
fn note_on(environment: &Environment, folder: &Path) -> Option<PathBuf> {
    let cache = environment.text_variable("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(environment.home()?.join(".cache")))?;
    let name = digest(&SHA256, folder.canonicalize().ok()?.as_os_str().as_encoded_bytes());
    Some(cache.join("hullform/checksums").join(hexadecimal(name)))
}

/// A note that is missing or half written only costs time.
fn write_note(environment: &Environment, folder: &Path, note: &Remembered) {
    if let (Some(path), Ok(bytes)) = (note_on(environment, folder), serde_json::to_vec(note)) {
        _ = path.parent().map(fs::create_dir_all);
        _ = fs::write(path, bytes);
    }
}
