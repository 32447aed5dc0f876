//! `cargo xtask dist`: an archive with a static Linux binary, the completions and the manual page.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::stdout_of;
use crate::{binary, workspace_root};

/// `.github/workflows/release.yml` packs the same files for macOS and Windows.
const FILES: [&str; 6] = [
    "completions",
    "docs/hullform.1",
    "README.md",
    "CHANGELOG.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
];

/// Packed relocations save each run a megabyte of memory. The build needs glibc 2.36 for them.
const FLAGS: &str = "-C target-feature=+crt-static -C link-arg=-Wl,-z,pack-relative-relocs";

/// Returns the path of the archive. It holds one folder, which has the archive's name.
pub fn build() -> Result<PathBuf> {
    ensure!(
        cfg!(target_os = "linux"),
        "the release workflow builds the archives for other systems"
    );
    let architecture = std::env::consts::ARCH;
    // With a target, the flags are not applied to build scripts and macros.
    let target = format!("--target={architecture}-unknown-linux-gnu");
    let mut cargo = crate::cargo();
    cargo.env("RUSTFLAGS", FLAGS);
    let program =
        binary::build_with(cargo, &["--release", "--locked", "--package=hullform", &target])?;
    let libraries = Command::new("ldd").arg(&program).output().context("cannot run ldd")?.stdout;
    let libraries = String::from_utf8_lossy(&libraries);
    ensure!(!libraries.contains(".so"), "the binary is not static:\n{libraries}");

    let version = stdout_of(Command::new(&program).arg("--version"))?;
    let name = format!("{}-linux-{architecture}", version.trim().replace(' ', "-"));
    let (staging, output) = (tempfile::tempdir()?, workspace_root().join("target/dist"));
    let folder = staging.path().join(&name);
    fs::create_dir(&folder)?;
    fs::create_dir_all(&output)?;
    let mut copy = Command::new("cp");
    stdout_of(copy.arg("-R").args(FILES).args([&program, &folder]).current_dir(workspace_root()))?;
    let (file, mut tar) = (format!("{name}.tar.gz"), Command::new("tar"));
    tar.args(["--owner=0", "--group=0", "--sort=name", "-czf"]).arg(output.join(&file));
    stdout_of(tar.arg(&name).current_dir(&staging))?;
    let checksum = stdout_of(Command::new("sha256sum").arg(&file).current_dir(&output))?;
    fs::write(output.join(format!("{file}.sha256")), checksum)?;
    Ok(output.join(file))
}
