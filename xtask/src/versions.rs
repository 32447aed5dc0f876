//! Records which version of a module the real Terraform picks from a registry on loopback.

use std::fs;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::sandbox::{Page, Website};
use crate::tools::Terraform;

/// Fills in the value of each constraint in `testdata/module-versions.json`.
pub fn record() -> Result<()> {
    let path = crate::workspace_root().join("testdata/module-versions.json");
    let mut table: Value = serde_json::from_slice(&fs::read(&path)?)?;
    let offered: Vec<String> = serde_json::from_value(table["offered"].clone())?;
    let (terraform, registry) = (Terraform::find()?, Website::start()?);
    let offered: Vec<_> = offered.iter().map(String::as_str).collect();
    registry.publish("acme/web/kubernetes", &offered, |_| registry.url("/empty.tar.gz"));
    registry.serve("/empty.tar.gz", Page::of(one_empty_file()?));
    for (constraint, choice) in table["chosen"].as_object_mut().context("no `chosen`")? {
        *choice = chosen(&terraform, &registry, constraint)?;
    }
    Ok(fs::write(path, serde_json::to_string_pretty(&table)? + "\n")?)
}

/// A version, or `no match`, or `invalid`.
fn chosen(terraform: &Terraform, registry: &Website, constraint: &str) -> Result<Value> {
    let directory = tempfile::tempdir()?;
    let source = format!("{}/acme/web/kubernetes", registry.host);
    let call = json!({ "module": { "web": { "source": source, "version": constraint } } });
    fs::write(directory.path().join("main.tf.json"), call.to_string())?;
    let mut get = terraform.command(directory.path());
    let output =
        get.args(["get", "-no-color"]).env("SSL_CERT_FILE", registry.authority()).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let visits = registry.take_visits();
    let download = visits.iter().find_map(|visit| visit.target.strip_suffix("/download"));
    Ok(match download {
        Some(path) if output.status.success() => path.rsplit('/').next().into(),
        _ if errors.contains("Unresolvable module version constraint") => "no match".into(),
        _ if errors.contains("Invalid version constraint") => "invalid".into(),
        _ => bail!("terraform failed on {constraint:?}: {errors}"),
    })
}

fn one_empty_file() -> Result<Vec<u8>> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("main.tf"), "")?;
    let mut tar = std::process::Command::new("tar");
    Ok(tar.current_dir(&directory).args(["-czf", "-", "main.tf"]).output()?.stdout)
}
