//! Folders of plugins in Terraform's layout: `.terraform/providers`, the cache, and mirrors.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;

use crate::config::ProviderAddress;
use crate::diagnostic::Diagnostic;
use crate::download::{Format, Result, cannot, unpack};

/// The limit on a plugin's size, both packed and unpacked.
pub const MAX_MEBIBYTES: u64 = 4096;

/// One version of a provider for this platform, as a folder or a zip file.
#[derive(Clone, Debug)]
pub struct Package {
    /// The host under which it is kept.
    pub host: String,
    pub version: String,
    pub path: PathBuf,
}

/// The operating system and the architecture, by Go's names.
pub fn platform() -> [&'static str; 2] {
    let architecture = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        "powerpc64" => "ppc64le",
        other => other,
    };
    [if OS == "macos" { "darwin" } else { OS }, architecture]
}

fn of_provider(root: &Path, host: &str, address: &ProviderAddress) -> PathBuf {
    root.join(host).join(&address.namespace).join(&address.type_name)
}

/// Where a version is unpacked below `root`.
pub fn place(root: &Path, host: &str, address: &ProviderAddress, version: &str) -> PathBuf {
    of_provider(root, host, address).join(version).join(platform().join("_"))
}

/// The packages of a provider below `root`, the unpacked ones first.
pub fn packages(root: &Path, host: &str, address: &ProviderAddress) -> Vec<Package> {
    let prefix = format!("terraform-provider-{}_", address.type_name);
    let suffix = format!("_{}.zip", platform().join("_"));
    let folder = of_provider(root, host, address);
    let package = |name: String| {
        let (version, path) = match name.strip_prefix(&prefix) {
            Some(rest) => (rest.strip_suffix(&suffix)?, folder.join(&name)),
            None => (&*name, place(root, host, address, &name)),
        };
        let is_package = is_version(version) && path.exists();
        is_package.then(|| Package { host: host.into(), version: version.into(), path })
    };
    names_in(&folder).filter_map(package).collect()
}

/// A version names a folder, so nothing else that a server offers may pass for one.
pub fn is_version(text: &str) -> bool {
    semver::Version::parse(text).is_ok()
}

/// The plugin's program in an unpacked package.
pub fn binary(folder: &Path, address: &ProviderAddress) -> Result<PathBuf> {
    let prefix = format!("terraform-provider-{}", address.type_name);
    let is_named = |name: &String| {
        name.strip_prefix(&prefix)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
    };
    let mut paths = names_in(folder).filter(is_named).map(|name| folder.join(name));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        Diagnostic::error(format!("{} has no program named `{prefix}`", folder.display()))
    })
}

/// A zip file that was made on Windows has no modes.
#[cfg(unix)]
pub fn make_executable(binary: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(binary, fs::Permissions::from_mode(0o755))
        .map_err(|error| cannot("change the mode of", binary, &error))
}

#[cfg(not(unix))]
pub fn make_executable(_binary: &Path) -> Result<()> {
    Ok(())
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).sorted()
}

/// Unpacks a zip file at `target`, which appears by one rename and only if `check` passes.
pub fn unpack_at<T>(zip: &[u8], target: &Path, check: impl Fn(&Path) -> Result<T>) -> Result<T> {
    let failure = |error| cannot("write to", target, &error);
    // Terraform would take anything deeper than the folder of the type for a package.
    let above = target.ancestors().nth(2).unwrap_or(target);
    fs::create_dir_all(above).map_err(failure)?;
    let staging = tempfile::tempdir_in(above).map_err(failure)?;
    let unpacked = staging.path().join("package");
    unpack(zip, Format::Zip, &unpacked, MAX_MEBIBYTES)
        .map_err(|error| Diagnostic::error(format!("cannot unpack its zip file: {error}")))?;
    let checked = check(&unpacked)?;
    clear(target).map_err(failure)?;
    match fs::rename(&unpacked, target) {
        // Another run shares the folder, and was quicker.
        Err(_) if target.is_dir() => check(target),
        outcome => outcome.map(|()| checked).map_err(failure),
    }
}

/// Makes `target` a link to a package that is kept elsewhere.
pub fn link(package: &Path, target: &Path) -> Result<()> {
    // A folder above `target` may itself be a link to where the package is.
    if package.canonicalize().ok() == target.canonicalize().ok() {
        return Ok(());
    }
    let linked = clear(target).and_then(|()| symlink(package, target));
    // Few users of Windows may make links, and `find` does without.
    linked.or_else(|error| if cfg!(windows) { Ok(()) } else { Err(cannot("make", target, &error)) })
}

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;

/// Makes room for a package at `target`. A link is removed, and not what it leads to.
fn clear(target: &Path) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    match fs::remove_dir_all(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
