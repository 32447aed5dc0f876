//! A Terraform state file, which is only ever read.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde_json::{Map, json};

use super::Address;
use super::address::Key;
use crate::diagnostic::{Diagnostic, Source};
use crate::environment::Environment;
use crate::object::{Json, JsonExt};
use crate::syntax;
use crate::value::{Type, Value};

/// The resource instances and outputs of a Terraform state file.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct TerraformState {
    pub file: String,
    /// The attributes of each managed instance that is not tainted, by its address.
    pub instances: HashMap<String, Json>,
    /// The same instances and the tainted ones, whole, each with its `type` and `provider`. Those
    /// that are kept in a cluster are left out.
    #[serde(default)]
    pub entries: HashMap<String, Json>,
    #[serde(skip)]
    pub outputs: Vec<(String, Value)>,
}

impl TerraformState {
    /// The path where the local backend stores a workspace's state.
    pub fn default_path(workspace: &str) -> PathBuf {
        match workspace {
            "default" => "terraform.tfstate".into(),
            _ => ["terraform.tfstate.d", workspace, "terraform.tfstate"].iter().collect(),
        }
    }

    /// Reads a file that the user named. An empty one is an error, since its export must have
    /// failed.
    pub fn read(environment: &Environment, path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(&*syntax::read_file(environment, path)?)
    }

    /// Reads a local backend's file, which Terraform empties when it migrates the state.
    pub fn read_local_backend(environment: &Environment, path: &Path) -> Result<Self, Diagnostic> {
        match syntax::read_file(environment, path)? {
            source if source.text.trim().is_empty() => Ok(Self::default()),
            source => Self::parse(&source),
        }
    }

    pub(super) fn parse(source: &Source) -> Result<Self, Diagnostic> {
        let unreadable = |cause: String| {
            Diagnostic::error(format!("{} is not a Terraform state: {cause}", source.name))
                .hint("`terraform state pull > FILE` writes one, whatever the backend")
        };
        let json: Json = match syntax::without_byte_order_mark(&source.text) {
            text if text.trim().is_empty() => return Err(unreadable("it is empty".to_owned())),
            text => serde_json::from_str(text)
                .map_err(|error| unreadable(format!("invalid JSON, {error}")))?,
        };
        let mut state = Self { file: source.name.clone(), ..Self::default() };
        match json["version"].as_u64() {
            Some(4) => state.add_current(&json).map_err(unreadable)?,
            Some(1..=3) => json["modules"].items().iter().for_each(|module| state.add_old(module)),
            _ => return Err(unreadable("it has no `version` from 1 to 4".to_owned())),
        }
        Ok(state)
    }

    fn add_current(&mut self, json: &Json) -> Result<(), String> {
        self.add_outputs(&json["outputs"]);
        for resource in json["resources"].items() {
            let module = resource["module"].text().parse().unwrap_or_else(|_| Address::default());
            let name = format!("{}.{}", resource["type"].text(), resource["name"].text());
            match resource["mode"].as_str() {
                Some("managed") => {}
                Some("data") => continue,
                // Skipping the resource would regenerate its password.
                _ => {
                    let mode = &resource["mode"];
                    return Err(format!(
                        "the `mode` of {name} is {mode}, not \"managed\" or \"data\""
                    ));
                }
            }
            let instances = resource["instances"].items().iter();
            for instance in instances.filter(|it| it.is_object() && it["deposed"].is_null()) {
                let key = match &instance["index_key"] {
                    Json::String(name) => Key::Name(name.clone()),
                    index => index
                        .as_u64()
                        .and_then(|it| it.try_into().ok())
                        .map_or(Key::None, Key::Index),
                };
                let address = module.child(&name, key).to_string();
                if !name.starts_with("kubernetes_") && !name.starts_with("helm_") {
                    let mut entry = instance.clone();
                    for key in ["type", "provider"] {
                        entry[key] = resource[key].clone();
                    }
                    self.entries.insert(address.clone(), entry);
                }
                if instance["status"] == "tainted" {
                    continue;
                }
                let mut attributes = instance["attributes"].clone();
                // A value of any type is stored beside that type.
                for value in attributes
                    .as_object_mut()
                    .into_iter()
                    .flat_map(Map::values_mut)
                    .filter(|_| resource["type"] == "terraform_data")
                {
                    if let Some(inner) = value.get_mut("value") {
                        *value = inner.take();
                    }
                }
                self.instances.insert(address, attributes);
            }
        }
        Ok(())
    }

    /// Reads the format of Terraform 0.11, in which every attribute is a string under a dotted key.
    fn add_old(&mut self, module: &Json) {
        let path = module["path"].items().iter().skip(1);
        let prefix: String = path.map(|name| format!("module.{}.", name.text())).collect();
        if prefix.is_empty() {
            self.add_outputs(&module["outputs"]);
        }
        for (name, resource) in module["resources"].as_object().into_iter().flatten() {
            let attributes = resource["primary"]["attributes"].as_object().into_iter().flatten();
            let attributes =
                unflatten(attributes.map(|(key, value)| (key.as_str(), value)).collect());
            // A block's only instance has no index, even under `count`.
            let addresses =
                match name.rsplit_once('.').filter(|(_, index)| index.parse::<usize>().is_ok()) {
                    Some((block, index)) => vec![format!("{prefix}{block}[{index}]")],
                    None => vec![format!("{prefix}{name}"), format!("{prefix}{name}[0]")],
                };
            let primary = &resource["primary"];
            let entry = json!({
                "type": resource["type"],
                "attributes_flat": primary["attributes"],
                "schema_version": primary["meta"]["schema_version"].text().parse::<i64>().ok(),
                "status": (primary["tainted"] == true).then_some("tainted"),
            });
            self.entries.extend(addresses.iter().map(|address| (address.clone(), entry.clone())));
            self.instances
                .extend(addresses.into_iter().map(|address| (address, attributes.clone())));
        }
    }

    fn add_outputs(&mut self, outputs: &Json) {
        self.outputs.extend(outputs.as_object().into_iter().flatten().map(|(name, output)| {
            let value = Value::from_json(&output["value"]);
            let value = Type::from_json(&output["type"])
                .and_then(|ty| value.convert(&ty).ok())
                .unwrap_or(value);
            (name.clone(), value.sensitive_if(output["sensitive"] == true))
        }));
    }
}

/// Rebuilds nested attributes. `a.#` marks a list, and `a.%` a map, whose keys may hold dots.
fn unflatten(flat: Vec<(&str, &Json)>) -> Json {
    let has = |mark: &str| flat.iter().any(|(key, _)| *key == mark);
    let mut groups: HashMap<&str, Vec<(&str, &Json)>> = HashMap::default();
    for (key, value) in flat.iter().filter(|(key, _)| !["#", "%"].contains(key)) {
        let (first, rest) = key.split_once('.').filter(|_| !has("%")).unwrap_or((key, ""));
        groups.entry(first).or_default().push((rest, value));
    }
    let mut fields: Map<_, _> = groups
        .into_iter()
        .map(|(key, inner)| {
            (
                key.to_owned(),
                match inner[..] {
                    [("", value)] => value.clone(),
                    _ => unflatten(inner),
                },
            )
        })
        .collect();
    if has("#") {
        (0..).map_while(|index: usize| fields.remove(&index.to_string())).collect()
    } else {
        fields.into()
    }
}
