//! Records what the real provider makes of each configuration in `testdata/conformance`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::sandbox::Sandbox;
use crate::schema::kubectl;
use crate::tools::{Terraform, stdout_of};

/// How often to read again while controllers are still changing the objects.
const ATTEMPTS: usize = 6;

/// A configuration, `<name>.tf`. Its recording is `recorded/<name>.json`.
pub struct Case {
    pub name: String,
    pub text: String,
}

/// One resource, after an apply and a refresh.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    /// What the API server holds.
    pub object: Json,
    /// What references see.
    pub state: Json,
}

/// By resource address.
pub type Recording = BTreeMap<String, Recorded>;

fn folder() -> PathBuf {
    crate::workspace_root().join("testdata/conformance")
}

impl Case {
    pub fn all() -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for entry in fs::read_dir(folder())? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".tf") {
                cases.push(Self { name: name.into(), text: fs::read_to_string(entry.path())? });
            }
        }
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cases)
    }

    pub fn recording(&self) -> Result<Recording> {
        let text = fs::read_to_string(self.recording_path())
            .with_context(|| format!("{} has no recording; run `cargo xtask conformance`", self.name))?;
        Ok(serde_json::from_str(&text)?)
    }

    fn recording_path(&self) -> PathBuf {
        folder().join(format!("recorded/{}.json", self.name))
    }
}

/// Applies all the cases in one run, each as a module.
pub fn record() -> Result<()> {
    let (sandbox, terraform, cases) = (Sandbox::start()?, Terraform::find()?, Case::all()?);
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    for Case { name, text } in &cases {
        fs::create_dir(directory.join(name))?;
        fs::write(directory.join(name).join("main.tf"), text)?;
        let call = format!("module \"{name}\" {{ source = \"./{name}\" }}\n");
        fs::write(directory.join(format!("{name}.tf")), call)?;
    }
    let run = |arguments: &[&str]| {
        let mut command = terraform.command(directory);
        stdout_of(command.env("KUBE_CONFIG_PATH", sandbox.kubeconfig()).args(arguments))
    };
    run(&["init"])?;
    run(&["apply", "-auto-approve", "-no-color"])?;

    for _ in 0..ATTEMPTS {
        run(&["apply", "-refresh-only", "-auto-approve", "-no-color"])?;
        let mut recordings = read(&sandbox, &directory.join("terraform.tfstate"))?;
        if recordings.values().flat_map(Recording::values).all(Recorded::is_of_one_moment) {
            fs::create_dir_all(folder().join("recorded"))?;
            for case in &cases {
                let recording = recordings.remove(&case.name).unwrap_or_default();
                fs::write(case.recording_path(), lay_out(&recording)?)?;
            }
            return Ok(());
        }
    }
    bail!("the objects never stopped changing")
}

/// The recording of each module.
fn read(sandbox: &Sandbox, state: &Path) -> Result<BTreeMap<String, Recording>> {
    let objects = all_objects(sandbox)?;
    let state: Json = serde_json::from_str(&fs::read_to_string(state)?)?;
    let mut recordings: BTreeMap<String, Recording> = BTreeMap::new();
    for resource in state["resources"].as_array().context("the state has no resources")? {
        let text = |key: &str| resource[key].as_str().unwrap_or_default();
        let address = format!("{}.{}", text("type"), text("name"));
        let mut state = resource["instances"][0]["attributes"].clone();
        // The state keeps a value of any type beside that type.
        for name in ["manifest", "object"] {
            if let Some(typed) = state.get_mut(name) {
                *typed = typed["value"].take();
            }
        }
        let object = objects.iter().find(|object| is_object_of(&state, object));
        let object = object.with_context(|| format!("{address} has no object"))?.clone();
        let module = text("module").trim_start_matches("module.").to_owned();
        recordings.entry(module).or_default().insert(address, Recorded { object, state });
    }
    Ok(recordings)
}

/// Every object in the cluster, in the preferred version of its kind.
fn all_objects(sandbox: &Sandbox) -> Result<Vec<Json>> {
    let kinds = kubectl(sandbox, &["api-resources", "--verbs=list,create", "--output=name"])?;
    let kinds = kinds.lines().collect::<Vec<_>>().join(",");
    let list = kubectl(sandbox, &["get", &kinds, "-A", "--output=json", "--show-managed-fields"])?;
    Ok(serde_json::from_value(serde_json::from_str::<Json>(&list)?["items"].take())?)
}

fn is_object_of(state: &Json, object: &Json) -> bool {
    let identity = ["/kind", "/metadata/namespace", "/metadata/name"];
    match state.get("manifest") {
        Some(manifest) => identity.iter().all(|at| manifest.pointer(at) == object.pointer(at)),
        None => metadata(state)["uid"] == object["metadata"]["uid"],
    }
}

fn metadata(state: &Json) -> &Json {
    state["metadata"].get(0).unwrap_or(&state["metadata"])
}

impl Recorded {
    fn is_of_one_moment(&self) -> bool {
        let version = &metadata(&self.state)["resource_version"];
        version.is_null() || *version == self.object["metadata"]["resourceVersion"]
    }
}

/// JSON with a line for each top-level field, which keeps the files short and their diffs local.
fn lay_out(recording: &Recording) -> Result<String> {
    fn write(json: &Json, depth: usize) -> String {
        let Some(fields) = json.as_object().filter(|_| depth < 3) else { return json.to_string() };
        let indent = "  ".repeat(depth);
        let line = |(key, value): (&String, _)| format!("{indent}  {key:?}: {}", write(value, depth + 1));
        format!("{{\n{}\n{indent}}}", fields.iter().map(line).collect::<Vec<_>>().join(",\n"))
    }
    Ok(write(&serde_json::to_value(recording)?, 0) + "\n")
}
