//! YAML, as Terraform and its Kubernetes provider each read and write it.

mod read;
mod scalar;
mod style;
mod write;

use std::sync::LazyLock;

use regex::Regex;

use super::argument::Text;
use super::signature::{Answer, Fault, Function, bad, function};
use crate::eval::limits::Limit;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// `0644` is 644, and every string is written in quotes.
    Terraform,
    /// That of kubectl: `0644` is 420, and quotes are written only where needed.
    Kubernetes,
}

pub fn functions() -> Vec<Function> {
    vec![
        function("yamlencode(value)", |value: Value| write::document(&value, Dialect::Terraform))
            .nullable(),
        function("yamldecode(string)", |text: Text| {
            only(read::documents(&text, Dialect::Terraform)?)
        }),
        function("provider::kubernetes::manifest_decode(string)", |text: Text| {
            only(manifests(&text)?)
        }),
        function("provider::kubernetes::manifest_decode_multi(string)", |text: Text| {
            manifests(&text).map(Value::tuple)
        }),
        function("provider::kubernetes::manifest_encode(manifest)", encode_manifests),
    ]
}

/// The documents of a file, as kubectl reads them.
pub fn kubernetes_documents(text: &str) -> Result<Vec<Value>, String> {
    read::documents(text, Dialect::Kubernetes).map_err(|fault| match fault {
        Fault::Refusal { why, .. } => why.into_owned(),
        Fault::Limit(Limit(excess)) => excess,
        Fault::Template(_) => "invalid YAML".to_owned(),
    })
}

/// As kubectl writes it.
pub fn kubernetes_yaml(value: &Value) -> String {
    write::document(value, Dialect::Kubernetes)
}

fn only(mut documents: Vec<Value>) -> Answer {
    match documents.pop() {
        Some(document) if documents.is_empty() => Ok(document),
        Some(_) => Err(bad(
            0,
            "it holds several documents: see `provider::kubernetes::manifest_decode_multi`",
        )),
        None => Err(bad(0, "it holds no document")),
    }
}

fn manifests(text: &str) -> Answer<Vec<Value>> {
    // The provider cuts the text first, which takes the last line break off a document's last string.
    static SEPARATOR: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?:^|\s*\n)---\s*").ok());
    let mut manifests = vec![];
    for part in SEPARATOR.iter().flat_map(|separator| separator.split(text)) {
        for document in
            read::documents(part, Dialect::Kubernetes)?.iter().filter(|it| !it.is_null())
        {
            manifests.push(checked(document)?.clone());
        }
    }
    Ok(manifests)
}

fn checked(manifest: &Value) -> Answer<&Value> {
    let is_whole = manifest.attributes().is_some_and(|fields| {
        ["apiVersion", "kind", "metadata"].iter().all(|key| fields.contains_key(*key))
    });
    is_whole
        .then_some(manifest)
        .ok_or(bad(0, "a manifest is an object with `apiVersion`, `kind` and `metadata`"))
}

fn encode_manifests(value: Value) -> Answer<String> {
    let encode = |manifest| Ok(write::document(checked(manifest)?, Dialect::Kubernetes));
    match value.elements() {
        Some(manifests) => manifests
            .iter()
            .map(|manifest| encode(manifest).map(|text| format!("---\n{text}")))
            .collect(),
        None => encode(&value),
    }
}
