//! YAML manifests to resource blocks.

mod blocks;
mod noise;
mod values;

use std::sync::Arc;

use foldhash::HashSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Source};
use crate::environment::Environment;
use crate::eval::{self, kubernetes_documents};
use crate::manifest::Manifest;
use crate::object::{Json, JsonExt};
use crate::schema::ResourceType;
use crate::syntax;

const ANY_KIND: &str = "kubernetes_manifest";

pub fn convert(sources: &[Arc<Source>]) -> Result<String, Diagnostics> {
    let (mut blocks, mut addresses, mut errors) =
        (vec![], HashSet::default(), Diagnostics::default());
    for mut object in sources.iter().filter_map(|source| errors.take(objects_in(source))).flatten()
    {
        noise::remove(&mut object);
        let (ty, body) = typed(&object).unwrap_or_else(|| (ANY_KIND, untyped(&object)));
        let label = labels(ty, &object)
            .find(|label| addresses.insert((ty, label.clone())))
            .unwrap_or_default();
        blocks.push(format!("resource \"{ty}\" \"{label}\" {{\n{body}}}\n"));
    }
    errors.into_result(())?;
    syntax::format(&Source::new("<converted>", blocks.join("\n")))
}

fn objects_in(source: &Source) -> Result<Vec<Json>, Diagnostic> {
    let error = |why: String| Diagnostic::error(format!("cannot convert {}: {why}", source.name));
    let documents = kubernetes_documents(&source.text).map_err(error)?;
    let mut objects = vec![];
    for (document, number) in
        documents.iter().map(|document| document.to_json()).zip(1..).filter(|(it, _)| !it.is_null())
    {
        let is_list = document["kind"].text().ends_with("List") && document["items"].is_array();
        for object in
            if is_list { document["items"].items() } else { std::slice::from_ref(&document) }
        {
            let name = object.name().or(object["metadata"]["generateName"].as_str());
            if object["apiVersion"].as_str().and(object["kind"].as_str()).and(name).is_none() {
                return Err(error(format!("document {number} is not a Kubernetes object"))
                    .hint("each needs `apiVersion`, `kind` and `metadata.name`"));
            }
            objects.push(object.clone());
        }
    }
    Ok(objects)
}

fn untyped(object: &Json) -> String {
    format!("manifest = {}\n", values::write(object, 1))
}

/// The kind's own resource type and the block's body, if that type can express the whole object.
fn typed(object: &Json) -> Option<(&'static str, String)> {
    let types = ResourceType::all()
        .filter(|ty| ty.kind == Some((object["apiVersion"].text(), object["kind"].text())));
    let ty = types.max_by_key(|ty| ty.name.ends_with("_v1") || ty.name.ends_with("_v2"))?;
    let body = blocks::of_object(ty.layout(), object)?;
    holds(&read(ty.name, &body)?, &read(ANY_KIND, &untyped(object))?, "").then_some((ty.name, body))
}

fn read(ty: &str, body: &str) -> Option<Json> {
    let block =
        syntax::parse(&Source::new("", format!("a {{\n{body}}}\n"))).ok()?.body.blocks.pop()?;
    // What `convert` writes reads no file.
    let environment = Environment::new(Default::default(), []);
    let block =
        eval::outline(&environment, &block.header(), &block.body, &mut Diagnostics::default());
    Some(Arc::unwrap_or_clone(Manifest::new(ResourceType::named(ty)?, &block).ok()?.body))
}

/// Whether `made` contains all of `wanted`. The server treats most zero values as absent.
fn holds(made: &Json, wanted: &Json, key: &str) -> bool {
    match wanted {
        Json::Object(fields) => {
            !made.is_null() && fields.iter().all(|(key, wanted)| holds(&made[key], wanted, key))
        }
        Json::Array(items) => {
            items.len() == made.items().len()
                && made.items().iter().zip(items).all(|(made, wanted)| holds(made, wanted, key))
        }
        _ => {
            made == wanted
                || made.is_null()
                    && key != "storageClassName"
                    && (wanted == "" || wanted == 0 || wanted == false)
        }
    }
}

/// Candidate labels for the block, shortest first.
fn labels(ty: &str, object: &Json) -> impl Iterator<Item = String> {
    let name = object.name().unwrap_or(object["metadata"]["generateName"].text());
    let kind = object["kind"]
        .as_str()
        .filter(|_| ty == ANY_KIND || !name.starts_with(|first: char| first.is_ascii_alphabetic()));
    let identifier = |parts: &[Option<&str>]| {
        let text =
            parts.iter().flatten().copied().collect::<Vec<_>>().join("_").to_ascii_lowercase();
        text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
            .trim_matches('_')
            .to_owned()
    };
    let (short, long) =
        (identifier(&[kind, Some(name)]), identifier(&[kind, Some(name), object.namespace()]));
    [short, long.clone()].into_iter().chain((2..).map(move |number| format!("{long}_{number}")))
}
