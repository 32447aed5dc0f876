//! `cargo xtask demo`: takes an example through its whole life on a throw-away cluster.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::{tools, workspace_root};

const EXAMPLE: &str = "testdata/examples/rollout-order";

/// Each must exit with 0, which for the second plan means that nothing is left to change.
const STEPS: [&[&str]; 4] = [
    &["plan"],
    &["apply", "--auto-approve"],
    &["plan", "--detailed-exitcode"],
    &["destroy", "--auto-approve"],
];

pub fn run() -> Result<()> {
    let hullform = build_hullform()?;
    println!("Starting the sandbox cluster");
    let sandbox = Sandbox::start()?;
    for step in STEPS {
        let line = format!("hullform --chdir {EXAMPLE} {}", step.join(" "));
        println!("\n$ {line}");
        // Any other variable, such as KUBE_HOST, could lead to one of the developer's clusters.
        let inherited = ["PATH", "TERM", "LANG", "NO_COLOR"].into_iter();
        let status = Command::new(&hullform)
            .args(["--chdir", EXAMPLE])
            .args(step)
            .current_dir(workspace_root())
            .env_clear()
            .envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))))
            .env("HOME", sandbox.folder())
            .env("KUBECONFIG", sandbox.kubeconfig())
            .status()?;
        ensure!(status.success(), "`{line}` failed ({status})");
    }
    drop(sandbox);
    println!("\nThe sandbox cluster is stopped and removed.");
    Ok(())
}

/// Returns the binary's path, wherever Cargo is set up to put it.
fn build_hullform() -> Result<PathBuf> {
    let messages = tools::stdout_of(
        Command::new(env!("CARGO"))
            .args(["build", "--bin", "hullform", "--message-format", "json-render-diagnostics"])
            .current_dir(workspace_root())
            .stderr(Stdio::inherit()),
    )?;
    let messages = messages.lines().flat_map(serde_json::from_str::<Value>);
    let mut executables =
        messages.filter_map(|message| Some(message["executable"].as_str()?.into()));
    executables.next_back().context("cargo built no hullform binary")
}
