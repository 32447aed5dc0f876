//! Fits an object to the OpenAPI schema that a cluster has for its kind.

use std::rc::Rc;

use serde_json::{Number, Value as Json};

use super::openapi;

/// The schema of one kind at one version, inside the document that holds it.
pub struct ServedSchema {
    document: Rc<Json>,
    /// A JSON pointer into the document.
    root: String,
}

/// Is called with each value, its schema and the way to it. No schema means an unknown field.
/// Returns whether the value stays.
type Visitor<'a> = &'a mut dyn FnMut(&mut Json, Option<&Json>, &[String]) -> bool;

impl ServedSchema {
    pub fn of_definition(definition: Rc<Json>, api_version: &str) -> Option<Self> {
        let (_, version) = api_version.split_once('/')?;
        let versions = definition["spec"]["versions"].as_array()?;
        let position = versions.iter().position(|it| it["name"] == version)?;
        let root = format!("/spec/versions/{position}/schema/openAPIV3Schema");
        Some(Self { document: definition, root })
    }

    pub fn of_document(document: Rc<Json>, api_version: &str, kind: &str) -> Option<Self> {
        let root =
            format!("/components/schemas/{}", openapi::type_of(&document, api_version, kind)?);
        Some(Self { document, root })
    }

    /// Converts as Terraform does. A value that cannot be converted is left for the server to refuse.
    pub fn convert_scalars(&self, object: &mut Json) {
        self.visit(object, &mut |value, schema, _| {
            if let Some(converted) = schema.and_then(|schema| converted(value, schema)) {
                *value = converted;
            }
            true
        });
    }

    /// Returns the paths of the fields that were dropped.
    pub fn drop_unknown_fields(&self, object: &mut Json) -> Vec<String> {
        let mut dropped = vec![];
        self.visit(object, &mut |_, schema, path| {
            dropped.extend(schema.is_none().then(|| path.join(".")));
            schema.is_some()
        });
        dropped
    }

    fn visit(&self, object: &mut Json, visitor: Visitor) {
        if let Some(root) = self.document.pointer(&self.root) {
            self.visit_inside(object, root, &mut vec![], visitor);
        }
    }

    fn visit_inside(
        &self,
        value: &mut Json,
        schema: &Json,
        path: &mut Vec<String>,
        visitor: Visitor,
    ) {
        let is_object = path.is_empty() || schema["x-kubernetes-embedded-resource"] == true;
        let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true
            || schema["additionalProperties"] == true
            // The built-in types that hold anything say no more than that.
            || self.root.starts_with("/components") && schema.get("properties").is_none();
        let mut stays = |key: &str, inner: &mut Json, of_inner: Option<&Json>| {
            let of_inner = of_inner.map(|it| self.resolved(it));
            path.push(key.to_owned());
            let stays = visitor(inner, of_inner, path);
            of_inner.into_iter().for_each(|it| self.visit_inside(inner, it, path, visitor));
            path.pop();
            stays
        };
        match value {
            Json::Array(items) if schema.get("items").is_some() => {
                for (index, item) in items.iter_mut().enumerate() {
                    stays(&index.to_string(), item, schema.get("items"));
                }
            }
            Json::Object(fields) if schema["type"] == "object" => fields.retain(|key, inner| {
                let of_all = schema.get("additionalProperties").filter(|it| it.is_object());
                let of_inner = schema["properties"].get(key).or(of_all);
                // A definition does not describe these in full.
                let is_implied = is_object
                    && ["apiVersion", "kind", "metadata"].contains(&key.as_str())
                    && of_inner.and_then(openapi::reference).is_none();
                is_implied || is_open && of_inner.is_none() || stays(key, inner, of_inner)
            }),
            _ => {}
        }
    }

    fn resolved<'a>(&'a self, schema: &'a Json) -> &'a Json {
        openapi::reference(schema).map_or(schema, |it| &self.document["components"]["schemas"][it])
    }
}

fn converted(value: &Json, schema: &Json) -> Option<Json> {
    let is_either = schema["x-kubernetes-int-or-string"] == true;
    Some(match (if is_either { "integer" } else { schema["type"].as_str()? }, value) {
        ("integer", Json::String(text)) => text.parse::<i64>().ok()?.into(),
        ("number", Json::String(text)) => text.parse::<Number>().ok()?.into(),
        ("boolean", Json::String(text)) if ["true", "1"].contains(&&**text) => true.into(),
        ("boolean", Json::String(text)) if ["false", "0"].contains(&&**text) => false.into(),
        ("string", Json::Number(_) | Json::Bool(_)) => value.to_string().into(),
        ("integer", Json::Number(number)) if is_either && number.is_f64() => {
            value.to_string().into()
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema() -> ServedSchema {
        let of = |ty: &str| json!({"type": ty});
        let spec = json!({"type": "object", "properties": {
            "size": of("integer"), "ratio": of("number"), "on": of("boolean"), "tag": of("string"),
            "limits": {"type": "object", "additionalProperties": {"x-kubernetes-int-or-string": true}},
            "parts": {"type": "array", "items": {"type": "object", "properties": {"n": of("integer")}}},
            "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        }});
        let root =
            json!({"type": "object", "properties": {"metadata": of("object"), "spec": spec}});
        let version = json!({"name": "v1", "schema": {"openAPIV3Schema": root}});
        ServedSchema::of_definition(json!({"spec": {"versions": [version]}}).into(), "a.b/v1")
            .unwrap()
    }

    /// The expected values are what the provider sends.
    #[test]
    fn scalars_get_the_types_of_the_schema() {
        let mut object = json!({"spec": {
            "size": "3", "ratio": "0.5", "on": "1", "tag": 15, "free": {"a": "1"}, "other": "1",
            "limits": {"a": "80", "b": "1Gi", "c": 0.5}, "parts": [{"n": "1"}, {"n": "many"}],
        }});
        schema().convert_scalars(&mut object);
        let expected = json!({
            "size": 3, "ratio": 0.5, "on": true, "tag": "15", "free": {"a": "1"}, "other": "1",
            "limits": {"a": 80, "b": "1Gi", "c": "0.5"}, "parts": [{"n": 1}, {"n": "many"}],
        });
        assert_eq!(object["spec"], expected);
    }

    #[test]
    fn only_fields_that_the_server_would_prune_are_dropped() {
        let object = |part: Json| json!({"kind": "A", "metadata": {"name": "a"}, "spec": {"free": {"a": 1}, "parts": [part]}});
        let mut written = object(json!({"n": 1, "newer": true}));
        assert_eq!(schema().drop_unknown_fields(&mut written), ["spec.parts.0.newer"]);
        assert_eq!(written, object(json!({"n": 1})));
    }
}
