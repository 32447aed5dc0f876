//! Unpacks Debian's packages into a folder, so that nothing is installed and no service starts.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::stdout_of;

/// Also unpacks the libraries that they need and the host lacks. `/usr` is merged into `prefix`.
pub(super) fn unpack(packages: &[&str], prefix: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [lists, archives, root] = ["lists", "archives", "root"].map(|it| scratch.path().join(it));
    [&lists, &archives].iter().try_for_each(|it| fs::create_dir_all(it.join("partial")))?;
    let apt = |words: &[&str]| {
        let mut apt = Command::new("apt-get");
        apt.args(["--yes", "-oDebug::NoLocking=1", "-oAPT::Sandbox::User=root"]);
        apt.arg(format!("-oDir::State::Lists={}", lists.display()));
        apt.arg(format!("-oDir::Cache={}", scratch.path().display()));
        stdout_of(apt.args(words)).context("it comes from the packages of Debian or Ubuntu")
    };
    apt(&["update"])?;
    let download = ["install", "--download-only", "--reinstall", "--no-install-recommends"];
    apt(&[&download, packages].concat())?;
    for entry in fs::read_dir(&archives)? {
        let package = entry?.path();
        if package.extension().is_some_and(|it| it == "deb") {
            stdout_of(Command::new("dpkg").arg("--extract").arg(package).arg(&root))?;
        }
    }
    fs::create_dir_all(prefix)?;
    let parts = ["usr/.", "bin", "sbin", "lib"].map(|it| root.join(it));
    for part in parts.iter().filter(|it| it.exists()) {
        stdout_of(Command::new("cp").arg("--archive").arg(part).arg(prefix))?;
    }
    Ok(())
}
