//! Paths that must stay inside a package.

use std::fs;
use std::path::{Component, Path, PathBuf};

use globset::Glob;
use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::download::{Result, cannot};

/// Removes `.` and `..` without reading the disk.
pub fn clean(path: &Path) -> PathBuf {
    let mut kept = Vec::new();
    for component in path.components() {
        match (component, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = kept.pop(),
            _ => kept.push(component),
        }
    }
    if kept.is_empty() { ".".into() } else { kept.into_iter().collect() }
}

/// Joins the `subdirectories` to `package`. A name may be a glob pattern.
pub fn inside(package: &Path, subdirectories: [&str; 2]) -> Result<PathBuf> {
    let written = clean(Path::new(&format!("./{}", subdirectories.join("/"))));
    let mut directory = package.to_owned();
    for component in written.components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) => {
                directory = child(&directory, &name.to_string_lossy())?;
                confine(package, directory.strip_prefix(package).map_err(|_| outside())?)?;
            }
            _ => return Err(outside()),
        }
    }
    Ok(directory)
}

/// Fails if `inner` resolves, through symbolic links, to a path outside the package.
pub fn confine(package: &Path, inner: &Path) -> Result<()> {
    let real = package.canonicalize().map_err(|error| cannot("read", package, &error))?;
    match package.join(inner).canonicalize() {
        Ok(target) if !target.starts_with(real) => Err(outside()),
        _ => Ok(()),
    }
}

pub fn outside() -> Diagnostic {
    Diagnostic::error("this source points outside its package")
        .note("a fetched module reaches only the repository or the archive that it came in")
}

fn child(parent: &Path, name: &str) -> Result<PathBuf> {
    if parent.join(name).is_dir() {
        return Ok(parent.join(name));
    }
    let entries = fs::read_dir(parent).map_err(|error| cannot("read", parent, &error))?;
    let directories = entries.flatten().filter(|entry| entry.path().is_dir());
    let names = directories.filter_map(|entry| entry.file_name().into_string().ok());
    let names: Vec<_> = names.sorted().collect();
    let pattern = Glob::new(name).map(|glob| glob.compile_matcher());
    let matches = names.iter().filter(|name| pattern.as_ref().is_ok_and(|it| it.is_match(name)));
    match matches.collect_vec()[..] {
        [only] => Ok(parent.join(only)),
        [] => Err(Diagnostic::error(format!("the package has no directory `{name}`"))
            .note(format!("it was looked for in `{}`", parent.display()))
            .suggest(name, &names)),
        [first, second, ..] => {
            Err(Diagnostic::error(format!("`{name}` matches both `{first}` and `{second}`"))
                .hint("name one directory after `//`"))
        }
    }
}
