//! What a stack stores of a plugin's resource.

use std::collections::BTreeMap;

use base64::prelude::*;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rpc::messages::RawState;
use super::values::marks::mark_paths;
use crate::config::{Address, TerraformState};
use crate::object::{Json, JsonExt, Path, Segment};
use crate::state::{StateKey, Values};
use crate::value::Value;

/// The state of one remote object, and all that it takes to delete it without its block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    /// The provider's source address.
    pub provider: String,
    /// The address of its provider block. Without one, the provider took its settings from the
    /// environment.
    pub provider_block: Option<String>,
    #[serde(rename = "type")]
    pub type_name: String,
    pub schema_version: i64,
    /// As in Terraform's state file.
    pub attributes: Json,
    /// In place of `attributes`, from a state file of Terraform 0.11.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub flat_attributes: BTreeMap<String, String>,
    /// In base64. Only the plugin can read it.
    pub private: String,
    /// Its creation failed halfway, so it is to be replaced.
    pub is_tainted: bool,
    pub sensitive: Vec<Path>,
    /// A digest of the arguments that it was last applied with.
    pub arguments: String,
}

impl Stored {
    /// `None` for the value of a native type.
    pub fn from_json(json: &Json) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    pub fn to_json(&self) -> Json {
        json!(self)
    }

    /// What Terraform's state has at an address.
    pub fn in_terraform(state: &TerraformState, address: &str) -> Option<Self> {
        let instance = state.entries.get(address)?;
        let ty = instance["type"].as_str().map(str::to_owned);
        let sensitive = instance["sensitive_attributes"].items().iter().map(|steps| {
            let segment = |step: &Json| {
                Segment::deserialize(step["value"].get("value").unwrap_or(&step["value"])).ok()
            };
            steps.items().iter().map_while(segment).collect()
        });
        Some(Self {
            // It reads `provider["registry.terraform.io/hashicorp/aws"].alias`.
            provider: instance["provider"].text().split('"').nth(1).unwrap_or_default().to_owned(),
            type_name: ty
                .or_else(|| Some(address.parse::<Address>().ok()?.resource_type().into()))?,
            schema_version: instance["schema_version"].as_i64().unwrap_or_default(),
            attributes: instance["attributes"].clone(),
            flat_attributes: Deserialize::deserialize(&instance["attributes_flat"])
                .unwrap_or_default(),
            private: instance["private"].text().to_owned(),
            is_tainted: instance["status"] == "tainted",
            sensitive: sensitive.collect(),
            ..Self::default()
        })
    }

    pub fn raw_state(&self) -> RawState {
        let json =
            if self.attributes.is_null() { String::new() } else { self.attributes.to_string() };
        RawState { json: json.into(), flat: self.flat_attributes.clone() }
    }

    pub fn private_bytes(&self) -> Bytes {
        BASE64_STANDARD.decode(&self.private).unwrap_or_default().into()
    }

    /// With its marks, but without the types that only the schema has.
    pub fn value(&self) -> Value {
        mark_paths(&Value::from_json(&self.attributes), &self.sensitive)
    }
}

/// The objects at an address that have been replaced, and not deleted yet.
pub fn deposed(stored: Option<&Json>) -> Vec<Stored> {
    stored.map(JsonExt::items).unwrap_or_default().iter().filter_map(Stored::from_json).collect()
}

/// Returns whether that changed anything.
pub fn change_deposed(
    values: &mut Values,
    address: &str,
    change: impl FnOnce(&mut Vec<Stored>),
) -> bool {
    let mut all = deposed(values.get(address, StateKey::Deposed));
    change(&mut all);
    match all.is_empty() {
        true => values.remove(address, StateKey::Deposed),
        false => values.set(address, StateKey::Deposed, json!(all)),
    }
}
