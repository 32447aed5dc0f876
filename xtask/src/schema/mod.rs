//! Generates the two schemas that hullform embeds, from a real API server and the real provider.

mod api;
mod provider;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value as Json;

use crate::sandbox::Sandbox;
use crate::tools::{Terraform, program, stdout_of};

/// Writes `api.txt` and `provider.txt`.
pub fn generate() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let get = |path: &str| Ok(serde_json::from_str(&kubectl(&sandbox, &["get", "--raw", path])?)?);
    let folder = crate::workspace_root().join("src/schema");
    fs::write(folder.join("api.txt"), api::describe(get)?)?;
    fs::write(folder.join("provider.txt"), describe_provider()?)?;
    Ok(())
}

/// Runs kubectl as the sandbox's administrator, and returns its stdout.
pub(crate) fn kubectl(sandbox: &Sandbox, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(program("kubectl")?);
    command.env("HOME", sandbox.folder()).env("KUBECONFIG", sandbox.kubeconfig());
    stdout_of(command.args(arguments))
}

fn describe_provider() -> Result<String> {
    const SOURCE: &str = "registry.terraform.io/hashicorp/kubernetes";
    let terraform = Terraform::find()?;
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("main.tf"), "provider \"kubernetes\" {}\n")?;
    let run = |arguments: &[&str]| stdout_of(terraform.command(directory.path()).args(arguments));
    run(&["init"])?;
    let versions: Json = serde_json::from_str(&run(&["version", "-json"])?)?;
    let version = versions["provider_selections"][SOURCE].as_str().context("no provider")?;
    let schemas: Json = serde_json::from_str(&run(&["providers", "schema", "-json"])?)?;
    provider::describe(version, &schemas["provider_schemas"][SOURCE])
}

/// The members of an object; none of anything else.
fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

/// An indented line: a name, a type, and the flags that are on.
fn line(name: &str, ty: &str, flags: &[(&str, bool)]) -> String {
    let flags = flags.iter().filter(|(_, on)| *on).map(|(flag, _)| format!(" {flag}"));
    format!("  {name} {ty}{}\n", flags.collect::<String>())
}
