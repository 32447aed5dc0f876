//! `cargo xtask check-install`: each way of installing gives one binary that does the main job.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::sandbox::Sandbox;
use crate::tools::stdout_of;
use crate::{demo, dist, workspace_root};

/// Debug builds in one folder, so that the dependencies are compiled once.
fn cargo(arguments: &[&str]) -> Result<()> {
    let mut cargo = crate::cargo();
    cargo
        .args(arguments)
        .arg("--locked")
        .env("CARGO_TARGET_DIR", workspace_root().join("target/install"));
    ensure!(cargo.status()?.success(), "`cargo {}` failed", arguments.join(" "));
    Ok(())
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().context("a path is not UTF-8")
}

/// Where a user can get hullform from.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Way {
    Path,
    Git,
    Crate,
    Archive,
}

/// With no `ways`, it checks them all.
pub fn check(ways: &[Way]) -> Result<()> {
    let outside = tempfile::tempdir()?;
    let example = workspace_root().join(demo::EXAMPLE);
    stdout_of(Command::new("cp").arg("-R").arg(example).arg(outside.path().join("example")))?;
    let sandbox = Sandbox::start()?;
    for way in if ways.is_empty() { Way::value_variants() } else { ways } {
        let root = tempfile::tempdir()?;
        demo::run_lifecycle(&install(*way, root.path())?, &sandbox, outside.path(), "example")?;
        println!("\nInstalling works this way: {way:?}");
    }
    Ok(())
}

/// Returns the path of the binary.
fn install(way: Way, root: &Path) -> Result<PathBuf> {
    let source = match way {
        Way::Archive => {
            let folder = unpack(&dist::build()?, root)?;
            for file in ["hullform.1", "completions/hullform.bash"] {
                ensure!(folder.join(file).is_file(), "the archive lacks {file}");
            }
            return Ok(folder.join("hullform"));
        }
        Way::Path => "--path=.".to_owned(),
        Way::Git => format!("--git=file://{}", workspace_root().display()),
        Way::Crate => format!("--path={}", text(&unpack(&package()?, root)?)?),
    };
    cargo(&["install", "--debug", "--root", text(root)?, &source, "hullform"])?;
    let installed: Vec<_> =
        root.join("bin").read_dir()?.flatten().map(|entry| entry.file_name()).collect();
    ensure!(installed == ["hullform"], "installing this way, {way:?}, gave {installed:?}");
    Ok(root.join("bin/hullform"))
}

fn package() -> Result<PathBuf> {
    cargo(&["package", "--package=hullform", "--no-verify", "--allow-dirty"])?;
    let files = workspace_root().join("target/install/package").read_dir()?.flatten();
    let packages =
        files.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "crate"));
    packages.max().context("no crate was packaged")
}

/// Returns the one folder that the archive holds. `into` must be empty.
fn unpack(archive: &Path, into: &Path) -> Result<PathBuf> {
    stdout_of(Command::new("tar").arg("-xzf").arg(archive).current_dir(into))?;
    Ok(into.read_dir()?.next().context("the archive is empty")??.path())
}
