//! Installs a tool into the cache exactly once, however many processes ask for it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::{SearchPath, Tool, stdout_of};

const CONDA_CLIENTS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// Returns the tool's folder in `cache`, filling it first unless an earlier run has.
pub(super) fn once(tool: &Tool, cache: &Path, path: &SearchPath) -> Result<PathBuf> {
    into(tool.folder, cache, |prefix| install(tool, prefix, path))
}

/// The same for any folder, which `fill` is to make.
pub(super) fn into(
    folder: &str,
    cache: &Path,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let prefix = cache.join(folder);
    // A conda prefix cannot be renamed into place, so a marker written last commits it.
    let marker = prefix.join(".installed");
    if marker.exists() {
        return Ok(prefix);
    }
    fs::create_dir_all(cache).with_context(|| {
        format!("cannot create {}; set HULLFORM_CACHE to another folder", cache.display())
    })?;
    let lock = File::create(cache.join(format!("{folder}.lock")))?;
    lock.lock()?;
    if !marker.exists() {
        eprintln!("Installing {}", prefix.display());
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        fill(&prefix).with_context(|| format!("cannot install {folder}"))?;
        File::create(marker)?;
    }
    Ok(prefix)
}

fn install(tool: &Tool, prefix: &Path, path: &SearchPath) -> Result<()> {
    if let Some(conda) = CONDA_CLIENTS.iter().find_map(|client| path.find(client)) {
        let mut create = Command::new(conda);
        create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
        stdout_of(create.arg("--prefix").arg(prefix).args(tool.conda_packages))?;
        return Ok(());
    }
    let Some(downloads) = tool.downloads else {
        bail!("it comes from conda-forge: put one of {} on PATH", CONDA_CLIENTS.join(", "));
    };
    downloads()?.iter().try_for_each(|download| download.install(&prefix.join("bin")))
}
