//! `kubectl_manifest`: an object like any other, written in YAML.

use crate::diagnostic::Diagnostic;
use crate::eval::{kubernetes_documents, kubernetes_yaml};
use crate::manifest::{Arguments, as_block, parse_path};
use crate::object::{Json, JsonExt, Path};
use crate::value::{Block, Value};

/// The provider's name for an object, which makes the plural by a rule of thumb.
pub fn self_link(object: &Json) -> String {
    let version = object["apiVersion"].text();
    let root = if version.contains('/') { "apis" } else { "api" };
    let namespace =
        object.namespace().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    let kind = object["kind"].text().to_lowercase();
    let ending = if kind.ends_with('s') { "es" } else { "s" };
    format!("/{root}/{version}{namespace}/{kind}{ending}/{}", object.name().unwrap_or_default())
}

/// What names the object stays in sight, even if something in the text is sensitive.
fn manifest(arguments: &Arguments) -> Result<Value, Diagnostic> {
    let (Some(text), namespace) =
        (arguments.text("yaml_body"), arguments.get("override_namespace"))
    else {
        return Ok(Value::unknown());
    };
    let is_secret = arguments.get("yaml_body").is_sensitive();
    let documents = kubernetes_documents(text).map_err(|why| {
        arguments.invalid("yaml_body", if is_secret { "it is not YAML" } else { &why })
    })?;
    let mut fields = match &documents.iter().filter(|it| !it.is_null()).collect::<Vec<_>>()[..] {
        [only] if let Some(fields) = only.attributes() => fields.clone(),
        _ => {
            return Err(arguments.invalid("yaml_body", "it must hold one object").hint(
                "cut several apart with `data \"kubectl_file_documents\"`, and use `for_each`",
            ));
        }
    };
    // Exported manifests often have one.
    fields.remove("status");
    for (name, value) in &mut fields {
        match (name.as_str(), value.attributes()) {
            ("apiVersion" | "kind", _) => {}
            ("metadata", Some(metadata)) => {
                let mut metadata = metadata.clone();
                metadata
                    .entry("annotations".to_owned())
                    .and_modify(|it| *it = it.clone().sensitive_if(is_secret));
                metadata.extend(
                    (!namespace.is_null() && namespace.as_str() != Some(""))
                        .then(|| ("namespace".to_owned(), namespace.clone())),
                );
                *value = Value::object(metadata);
            }
            _ => *value = value.clone().sensitive_if(is_secret),
        }
    }
    Ok(Value::object(fields))
}

/// The regular expression that a `field` of `wait_for` stands for.
pub fn pattern_of(field: &Arguments) -> Option<String> {
    let (value, is_pattern) = (field.text("value")?, field.text("value_type") == Some("regex"));
    Some(if is_pattern { value.to_owned() } else { format!("^{}$", regex::escape(value)) })
}

/// The `kubernetes_manifest` that says the same.
pub fn as_manifest(arguments: &Arguments) -> Result<Option<Block>, Diagnostic> {
    let waits = arguments.blocks("wait_for");
    let fields = waits.iter().flat_map(|it| it.blocks("field")).filter_map(|field| {
        Some((field.text("key")?.replace(".[", "["), Value::from(pattern_of(field)?)))
    });
    let conditions =
        waits.iter().flat_map(|it| it.blocks("condition")).map(|it| it.with_results(None));
    let wait =
        Value::object([("fields", Value::object(fields)), ("condition", Value::tuple(conditions))]);
    let entries = [
        ("manifest", manifest(arguments)?),
        ("wait", wait),
        ("timeouts", arguments.get("timeouts")),
        ("field_manager", Value::object([("name", arguments.get("field_manager"))])),
    ];
    let block = as_block(&Value::object(entries), arguments.span("yaml_body"));
    Ok(block.map(|block| Block { span: arguments.header.clone(), ..block }))
}

/// A key with dots in it is written like any path, so `body` decides where it ends.
pub fn paths(arguments: &Arguments, name: &str, body: &Json) -> Vec<Path> {
    let read = |text: &str| {
        let in_map = ["metadata.annotations.", "metadata.labels.", "data.", "stringData."]
            .into_iter()
            .find_map(|map| Some((map, text.strip_prefix(map)?)));
        match in_map {
            Some((map, key)) => Some(Path::parse(&map.replace("stringData", "data")).join(key)),
            None => parse_path(if text == "stringData" && body.is_kind("Secret") {
                "data"
            } else {
                text
            }),
        }
    };
    arguments.texts(name).into_iter().filter_map(read).collect()
}

/// `live` is `None` until the object is there.
pub fn read_back(arguments: &Arguments, body: &Json, live: Option<&Json>) -> Value {
    let text = |text: Option<&str>| text.map(Value::from);
    arguments.read_back(|name| match name {
        "api_version" => text(body["apiVersion"].as_str()),
        "kind" => text(body["kind"].as_str()),
        "name" => text(body.name()),
        "namespace" => body.name().map(|_| text(body.namespace()).unwrap_or_else(Value::null)),
        "id" => Some(self_link(live?).into()),
        "yaml_body_parsed" => Some(
            kubernetes_yaml(&manifest(arguments).ok().filter(|it| !it.contains_unknown())?).into(),
        ),
        _ => text(live.map(JsonExt::uid)),
    })
}
