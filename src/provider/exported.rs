//! A resource as Terraform's state file would hold it.

use serde_json::json;

use crate::object::Json;
use crate::value::Value;

/// One instance for `state pull`.
#[derive(Default)]
pub struct Exported {
    pub attributes: Json,
    /// What only a plugin's resource has.
    pub plugin: Option<PluginState>,
}

/// What a plugin needs beside the attributes.
pub struct PluginState {
    pub source: String,
    pub provider_block: Option<String>,
    pub schema_version: i64,
    pub private: String,
    pub is_tainted: bool,
}

impl Exported {
    /// The attributes that are `dynamic` take values of any type, which is stored beside each.
    pub fn of(value: &Value, dynamic: &[&str]) -> Self {
        let attribute = |(name, value): (&String, &Value)| {
            let json = match dynamic.contains(&name.as_str()) && !value.is_null() {
                true => json!({"value": value.to_json(), "type": value.ty().to_json()}),
                false => value.to_json(),
            };
            (name.clone(), json)
        };
        let attributes = value.attributes().into_iter().flatten().map(attribute);
        Self { attributes: attributes.collect(), plugin: None }.with_single_block("timeouts")
    }

    /// For a nested block that the provider stores as an object, and not as a list.
    pub fn with_single_block(mut self, name: &str) -> Self {
        if let Some(blocks) = self.attributes.get_mut(name).filter(|it| it.is_array()) {
            *blocks = blocks[0].clone();
        }
        self
    }

    /// For an argument that has a default in the provider, and none here.
    pub fn with_default(mut self, name: &str, default: impl Into<Json>) -> Self {
        if self.attributes[name].is_null() {
            self.attributes[name] = default.into();
        }
        self
    }
}
