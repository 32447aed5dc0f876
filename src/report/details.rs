//! What `show --json` has beyond the changes: every resource's own arguments, the variables and the
//! configuration. All of it is masked here.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::diagnostic::Span;
use crate::engine::Plan;
use crate::environment::KnownSecrets;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt, Path};
use crate::plan::{Action, SENSITIVE, UNKNOWN};
use crate::schema::plain_type;
use crate::value::{RecordedBlock, Value};

/// The attributes that hold a whole object, in which nothing marks the data of a Secret.
const WHOLE_OBJECTS: [&str; 3] = ["manifest", "object", "yaml_body"];

/// The part of a saved plan that only `show --json` reads.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// By address.
    pub resources: BTreeMap<String, ResourceDetails>,
    pub variables: BTreeMap<String, Json>,
    /// As the last apply left them.
    pub outputs: BTreeMap<String, Json>,
    pub configuration: Json,
}

/// The attributes of one instance, as its own type has them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceDetails {
    /// The source address of its provider. `None` if its block is gone.
    pub provider: Option<String>,
    pub is_unchanged: bool,
    pub before: Json,
    pub after: Json,
}

impl Details {
    pub async fn of(
        plan: &Plan<'_>,
        config: &Config,
        variables: impl Iterator<Item = (String, Value)>,
        secrets: &KnownSecrets,
    ) -> Self {
        let mut resources = BTreeMap::<_, ResourceDetails>::new();
        // For each type and argument, whether any instance has something sensitive in it.
        let mut is_secret = HashMap::<_, bool>::default();
        for instance in plan.instances() {
            let Some(resource) = instance.resource else { continue };
            let after = attributes(&resource.value(), secrets);
            for (name, value) in after.as_object().into_iter().flatten() {
                let key = (instance.block.type_name.text.clone(), name.clone());
                *is_secret.entry(key).or_default() |= holds_mask(value);
            }
            let details = ResourceDetails {
                provider: Some(instance.block.provider_address.in_terraform()),
                is_unchanged: instance.change.action == Action::Keep,
                before: Json::Null,
                after,
            };
            resources.insert(instance.address.to_string(), details);
        }
        let last =
            if plan.has_changes() { plan.last_arguments().await } else { HashMap::default() };
        for address in plan.steps().iter().filter_map(|step| step.address) {
            let (ty, address) = (address.resource_type(), address.to_string());
            if let Some(arguments) = last.get(&address).and_then(|it| arguments(ty, it)) {
                resources.entry(address).or_default().before = attributes(&arguments, secrets);
            }
        }
        let mut configuration = config.to_json();
        mask_module(&mut configuration["root_module"], &is_secret);
        let outputs =
            plan.stored_outputs().map(|(name, it)| (name, it.value().sensitive_if(it.sensitive)));
        Self {
            resources,
            variables: variables.map(|(name, it)| (name, masked(&it, secrets))).collect(),
            outputs: outputs.map(|(name, it)| (name.clone(), masked(&it, secrets))).collect(),
            configuration: masked(&Value::from_json(&configuration), secrets),
        }
    }
}

/// Only a plain type's schema can tell what is sensitive in a block as it was written.
fn arguments(type_name: &str, block: &RecordedBlock) -> Option<Value> {
    let arguments =
        Arguments::new(plain_type("resource", type_name)?, &block.to_block(&Span::nowhere()));
    Some(Value::object(arguments.ok()?.iter().map(|(it, value)| (it.name, value.clone()))))
}

fn attributes(value: &Value, secrets: &KnownSecrets) -> Json {
    static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"kind\W+Secret\b").ok());
    let (plain, mut all) = (value.to_json(), masked(value, secrets));
    let names_secrets =
        ["sensitive_fields", "mask_paths"].iter().any(|it| !plain[it].items().is_empty());
    for name in WHOLE_OBJECTS.into_iter().filter(|name| !plain[name].is_null()) {
        if names_secrets || SECRET.iter().any(|it| it.is_match(&plain[name].to_string())) {
            all[name] = SENSITIVE.into();
        }
    }
    all
}

fn masked(value: &Value, secrets: &KnownSecrets) -> Json {
    match (value.elements(), value.attributes(), value.as_str()) {
        _ if value.is_unknown() => UNKNOWN.into(),
        _ if value.is_sensitive() && !value.is_null() => SENSITIVE.into(),
        (Some(items), ..) => items.iter().map(|it| masked(it, secrets)).collect(),
        (_, Some(fields), _) => fields.iter().map(|(key, it)| (key, masked(it, secrets))).collect(),
        (.., Some(text)) if secrets.hide(text, SENSITIVE) != text => SENSITIVE.into(),
        _ => value.to_json(),
    }
}

fn holds_mask(json: &Json) -> bool {
    !Path::leaves_where(json, |leaf| leaf == SENSITIVE).is_empty()
}

/// A constant is shown only in an argument that is known to hold nothing sensitive.
fn mask_module(module: &mut Json, is_secret: &HashMap<(String, String), bool>) {
    for resource in module["resources"].as_array_mut().into_iter().flatten() {
        let ty = resource["type"].text().to_owned();
        for (name, expression) in resource["expressions"].as_object_mut().into_iter().flatten() {
            if is_secret.get(&(ty.clone(), name.clone())) != Some(&false) {
                mask_constants(expression);
            }
        }
    }
    let calls = module.get_mut("module_calls").and_then(Json::as_object_mut);
    for call in calls.into_iter().flat_map(|calls| calls.values_mut()) {
        let variables = call["module"]["variables"].clone();
        let arguments = call["expressions"].as_object_mut().into_iter().flatten();
        let secret = arguments.filter(|(name, _)| variables[name]["sensitive"] == true);
        secret.for_each(|(_, expression)| mask_constants(expression));
        mask_module(&mut call["module"], is_secret);
    }
}

fn mask_constants(json: &mut Json) {
    match json {
        Json::Object(fields) if fields.contains_key("constant_value") => {
            fields.insert("constant_value".to_owned(), SENSITIVE.into());
        }
        Json::Object(fields) => fields.values_mut().for_each(mask_constants),
        Json::Array(blocks) => blocks.iter_mut().for_each(mask_constants),
        _ => {}
    }
}
