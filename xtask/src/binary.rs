//! Building hullform, and running it on a sandbox.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::tools;

/// A command with only the sandbox's variables, since one such as KUBE_HOST could select a real
/// cluster.
pub fn isolated(program: &Path, sandbox: &Sandbox) -> Command {
    let inherited = ["PATH", "TERM", "LANG", "NO_COLOR"].into_iter();
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))))
        .env("HOME", sandbox.folder())
        .env("KUBECONFIG", sandbox.kubeconfig());
    command
}

/// Returns the binary's path, wherever Cargo is set up to put it.
pub fn build(profile: &str) -> Result<PathBuf> {
    build_with(crate::cargo(), &["--profile", profile])
}

pub fn build_with(mut cargo: Command, flags: &[&str]) -> Result<PathBuf> {
    cargo.args(["build", "--bin=hullform", "--message-format=json-render-diagnostics"]).args(flags);
    let messages = tools::stdout_of(cargo.stderr(Stdio::inherit()))?;
    let messages = messages.lines().flat_map(serde_json::from_str::<Value>);
    let mut executables =
        messages.filter_map(|message| Some(message["executable"].as_str()?.into()));
    executables.next_back().context("cargo built no hullform binary")
}
