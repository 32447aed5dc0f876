//! `kubectl_manifest`: an object like any other, written in YAML.

use crate::diagnostic::Diagnostic;
use crate::eval::kubernetes_documents;
use crate::manifest::{Arguments, as_block};
use crate::object::{Json, JsonExt};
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

/// The objects of a YAML document: none if it is empty, the items of a list, or else itself.
pub fn objects_in(document: Value) -> Vec<Value> {
    let field = |name: &str| document.attributes()?.get(name);
    let is_named =
        field("metadata").and_then(Value::attributes).is_some_and(|it| it.contains_key("name"));
    let item_kind = field("kind").and_then(Value::as_str).and_then(|it| it.strip_suffix("List"));
    let Some((kind, items)) = item_kind.zip(field("items")).filter(|_| !is_named) else {
        return Vec::from_iter((!document.is_null()).then_some(document));
    };
    // The server leaves these out of the items of a typed list, such as a `RoleList`.
    let implied = [("apiVersion", field("apiVersion").cloned()), ("kind", Some(kind.into()))];
    let complete = |item: &Value| {
        let Some(mut fields) = item.attributes().filter(|_| !kind.is_empty()).cloned() else {
            return item.clone();
        };
        for (name, value) in &implied {
            fields.entry((*name).to_owned()).or_insert(value.clone().unwrap_or_else(Value::null));
        }
        Value::object(fields)
    };
    items.elements().into_iter().flatten().map(complete).flat_map(objects_in).collect()
}

/// What names the object stays in sight, even if something in the text is sensitive.
pub fn manifest(arguments: &Arguments) -> Result<Value, Diagnostic> {
    let (Some(text), namespace) =
        (arguments.text("yaml_body"), arguments.get("override_namespace"))
    else {
        return Ok(Value::unknown());
    };
    let is_secret = arguments.get("yaml_body").is_sensitive();
    let documents = kubernetes_documents(text).map_err(|why| {
        arguments.invalid("yaml_body", if is_secret { "it is not YAML" } else { &why })
    })?;
    let mut fields = match &documents.into_iter().flat_map(objects_in).collect::<Vec<_>>()[..] {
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

/// Whether the object's dependents are deleted before it.
pub fn is_deleted_in_foreground(arguments: &Arguments) -> Result<bool, Diagnostic> {
    match arguments.setting("delete_cascade") {
        None => Ok(arguments.flag("wait")),
        Some(policy @ ("Foreground" | "Background")) => Ok(policy == "Foreground"),
        Some(_) => Err(arguments.invalid("delete_cascade", "it must be Background or Foreground")),
    }
}
