//! Reads a cluster's own OpenAPI v3 document, for fields newer than the embedded schema.
//!
//! Layouts hold `'static` references to their types, so what is read here is never freed.

use serde_json::Value as Json;

use super::api::{ApiType, Element, Field, Types};
use super::text::Collection;

const KINDS: &str = "x-kubernetes-group-version-kind";

/// Where a cluster serves the document of a group version.
pub fn path(api_version: &str) -> String {
    let prefix = if api_version.contains('/') { "apis" } else { "api" };
    format!("/openapi/v3/{prefix}/{api_version}")
}

/// The name of a kind's type in the document.
pub fn type_of<'a>(document: &'a Json, api_version: &str, kind: &str) -> Option<&'a str> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let is_it = |of: &Json| of["group"] == group && of["version"] == version && of["kind"] == kind;
    let mut types = members(&document["components"]["schemas"]);
    types.find(|(_, ty)| items(&ty[KINDS]).any(is_it)).map(|(name, _)| name.as_str())
}

/// The name of the type that a property refers to.
pub fn reference(property: &Json) -> Option<&str> {
    property["$ref"].as_str().or(property["allOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

/// Every type in the document, and the one of the kind. `None` if it has no such kind.
pub fn read(
    document: &Json,
    api_version: &str,
    kind: &str,
) -> Option<(&'static Types, &'static ApiType)> {
    let definitions = &document["components"]["schemas"];
    let root = type_of(document, api_version, kind)?;
    let types = members(definitions).map(|(name, definition)| {
        let name = keep(name);
        let is_implied =
            |field| matches!(field, "apiVersion" | "kind") && definition[KINDS].is_array();
        let fields = members(&definition["properties"])
            .filter(|(name, _)| !is_implied(name.as_str()))
            .map(|(name, property)| {
                let required = items(&definition["required"]).any(|other| other == name);
                field(name, property, required, definitions)
            });
        (name, ApiType::new(name, fields))
    });
    let types: &'static Types = Box::leak(Box::new(types.collect()));
    Some((types, types.get(root)?))
}

fn field(name: &str, property: &Json, required: bool, definitions: &Json) -> Field {
    let is_set = property["x-kubernetes-list-type"] == "set";
    let (collection, inner) = match (property.get("items"), property.get("additionalProperties")) {
        (Some(item), _) => (if is_set { Collection::Set } else { Collection::List }, item),
        (_, Some(member)) => (Collection::Map, member),
        _ => (Collection::One, property),
    };
    let element = Element::within(collection, element_name(inner, definitions));
    let keys = items(&property["x-kubernetes-list-map-keys"]).filter_map(Json::as_str);
    Field { name: keep(name), collection, element, required, keys: keys.map(keep).collect() }
}

/// The name of a property's element type, as in the embedded schema.
fn element_name(property: &Json, definitions: &Json) -> &'static str {
    let definition = match reference(property) {
        Some(name) if name.ends_with(".Quantity") => return "quantity",
        Some(name) if definitions[name]["properties"].is_object() => return keep(name),
        Some(name) => &definitions[name],
        None => property,
    };
    match (definition["type"].as_str(), definition["format"].as_str()) {
        (_, Some(format @ ("int-or-string" | "int32" | "int64" | "byte"))) => keep(format),
        (Some("string"), _) => "string",
        (Some("boolean"), _) => "bool",
        _ => "any",
    }
}

fn keep(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}
