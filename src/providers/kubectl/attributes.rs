//! The attributes of a `kubectl_manifest`, for references and for `state pull`.

use std::collections::BTreeMap;

use itertools::Itertools;
use sha2::Sha256;

use super::manifest::{manifest, self_link};
use crate::eval::kubernetes_yaml;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt, Path, hexadecimal};
use crate::plan::{LAST_APPLIED, SENSITIVE};
use crate::provider::Exported;
use crate::providers::kubernetes::OwnAttributes;
use crate::value::Value;

/// The fields of `metadata` that the provider never compares.
const UNCOMPARED: [&str; 7] = [
    "creationTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "uid",
];

/// The arguments of one block.
pub struct Attributes {
    pub arguments: Arguments,
    /// Its provider is gavinbunney/kubectl, and not the fork by alekc.
    pub is_of_original: bool,
}

impl OwnAttributes for Attributes {
    fn read_back(&self, body: &Json, live: Option<&Json>) -> Value {
        let text = |text: Option<&str>| text.map(Value::from);
        self.arguments.read_back(|name| match name {
            "api_version" => text(body["apiVersion"].as_str()),
            "kind" => text(body["kind"].as_str()),
            "name" => text(body.name()),
            "namespace" => body.name().map(|_| text(body.namespace()).unwrap_or_else(Value::null)),
            "id" => Some(self_link(live?).into()),
            "yaml_body_parsed" => Some(
                kubernetes_yaml(
                    &manifest(&self.arguments).ok().filter(|it| !it.contains_unknown())?,
                )
                .into(),
            ),
            // Both stand for the declared fields, which are equal once the block is applied.
            "yaml_incluster" | "live_manifest_incluster" => {
                live.map(|_| hexadecimal::<Sha256>(body.to_string().as_bytes()).into())
            }
            "drift" => Some("".into()),
            _ => text(live.map(JsonExt::uid)),
        })
    }

    fn export(&self, body: &Json, live: &Json) -> Exported {
        let written = manifest(&self.arguments).map(|it| it.to_json()).unwrap_or_default();
        let mut exported = Exported::of(&self.read_back(body, Some(live)), &[])
            .with_default("field_manager", "kubectl")
            .with_default("force_conflicts", false)
            .with_default("server_side_apply", false);
        for name in ["yaml_incluster", "live_manifest_incluster"] {
            exported.attributes[name] = self.fingerprint(&written, live).into();
        }
        exported.attributes["yaml_body_parsed"] = self.masked_yaml(written).into();
        exported
    }
}

impl Attributes {
    /// The provider plans an update unless its state has this digest of the written fields' live values.
    fn fingerprint(&self, written: &Json, live: &Json) -> String {
        let mut skipped = UNCOMPARED.map(|name| format!("metadata.{name}")).to_vec();
        skipped.push(format!("metadata.annotations.{LAST_APPLIED}"));
        skipped.extend(self.arguments.texts("ignore_fields").into_iter().map(str::to_owned));
        let is_compared = |key: &String| {
            let mut rests = skipped.iter().filter_map(|it| key.strip_prefix(it));
            !rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let as_stored = |key: String| match key.strip_prefix("stringData.") {
            Some(rest) if written.is_kind("Secret") => format!("data.{rest}"),
            _ => key,
        };
        let (keys, live) = (flattened(written).into_keys().map(as_stored), flattened(live));
        let keys = keys.filter(is_compared).sorted().dedup();
        let pairs = keys.filter_map(|key| Some((live.get(&key)?.trim(), key)));
        let digest = |text: &str| hexadecimal::<Sha256>(text.as_bytes());
        match self.is_of_original {
            true => digest(&pairs.map(|(value, key)| format!("{key}={value}")).join(",")),
            false => pairs.map(|(value, key)| format!("{key}={}", digest(value))).join("\n"),
        }
    }

    fn masked_yaml(&self, mut written: Json) -> String {
        let mut secret = self.arguments.texts("sensitive_fields");
        if secret.is_empty() && written.is_kind("Secret") {
            secret = vec!["data", "stringData"];
        }
        for path in secret.into_iter().map(|it| Path::of(&it.split('.').collect_vec())) {
            path.find_mut(&mut written).into_iter().for_each(|it| *it = SENSITIVE.into());
        }
        kubernetes_yaml(&Value::from_json(&written))
    }
}

/// Each scalar under its dotted path, and each list's length under `#`.
fn flattened(json: &Json) -> BTreeMap<String, String> {
    let fields = json.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items = json.items().iter().enumerate().map(|(index, it)| (index.to_string(), it));
    let mut all =
        BTreeMap::from_iter(json.as_array().map(|it| ("#".to_owned(), it.len().to_string())));
    for (key, value) in fields.chain(items) {
        match value {
            Json::Null => {}
            Json::String(text) => _ = all.insert(key, text.clone()),
            Json::Bool(_) | Json::Number(_) => _ = all.insert(key, value.to_string()),
            _ => all.extend(
                flattened(value).into_iter().map(|(rest, it)| (format!("{key}.{rest}"), it)),
            ),
        }
    }
    all
}
