//! Records what the real Terraform makes of the inputs in `testdata/syntax`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::tools::Terraform;

pub fn record() -> Result<()> {
    let terraform = Terraform::find()?;
    fs::create_dir_all(path("recorded"))?;
    let native = read("values.tf")?;
    for (recording, file, text) in [
        ("lf", "main.tf", native.clone()),
        ("crlf", "main.tf", native.replace('\n', "\r\n")),
        ("json", "main.tf.json", read("values.tf.json")?),
    ] {
        let outputs = serde_json::to_string_pretty(&outputs(&terraform, file, &text)?)?;
        fs::write(path(&format!("recorded/values-{recording}.json")), outputs + "\n")?;
    }
    for file in ["messy.cases", "faulty.cases", "old.cases"] {
        let mut recording = String::new();
        for (name, text) in cases(&read(file)?) {
            let input = text.split("# today\n").next().unwrap_or(text);
            recording += &format!("--- {name}\n{}", formatted(&terraform, input)?);
        }
        fs::write(path("recorded").join(file), recording)?;
    }
    Ok(())
}

/// A file of `testdata/syntax`.
pub fn read(file: &str) -> Result<String> {
    fs::read_to_string(path(file)).with_context(|| format!("cannot read {file}"))
}

/// The name and the text of each case of a `.cases` file.
pub fn cases(text: &str) -> Vec<(&str, &str)> {
    text.split("--- ").filter_map(|case| case.split_once('\n')).collect()
}

fn path(file: &str) -> PathBuf {
    crate::workspace_root().join("testdata/syntax").join(file)
}

fn outputs(terraform: &Terraform, file: &str, text: &str) -> Result<BTreeMap<String, Value>> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join(file), text)?;
    let run = |arguments: [&str; 2]| {
        let output = terraform.command(directory.path()).args(arguments).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    };
    run(["apply", "-auto-approve"])?;
    let outputs: BTreeMap<String, Value> = serde_json::from_slice(&run(["output", "-json"])?)?;
    Ok(outputs.into_iter().map(|(name, mut output)| (name, output["value"].take())).collect())
}

/// The text after `terraform fmt`, or the first line of its refusal.
fn formatted(terraform: &Terraform, text: &str) -> Result<String> {
    let directory = tempfile::tempdir()?;
    let file = directory.path().join("main.tf");
    fs::write(&file, text)?;
    let output = terraform.command(directory.path()).args(["fmt", "-no-color"]).output()?;
    if output.status.success() {
        return Ok(fs::read_to_string(file)?);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let first = errors.lines().find(|line| line.starts_with("Error: "));
    Ok(format!("{}\n", first.with_context(|| format!("terraform fmt failed: {errors}"))?))
}
