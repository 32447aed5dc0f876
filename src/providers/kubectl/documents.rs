//! The kubectl provider's data sources, which split YAML into documents.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;
use sha2::Sha256;

use super::manifest::{objects_in, self_link};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::{Environment, Reach};
use crate::eval::{kubernetes_documents, kubernetes_yaml, split_yaml};
use crate::manifest::Arguments;
use crate::object::{Json, hexadecimal};
use crate::providers::builtin::render;
use crate::syntax;
use crate::value::Value;

fn results(texts: &[(String, String)], arguments: &Arguments, source: &str) -> Outcome<Value> {
    let (mut documents, mut manifests) = (vec![], serde_json::Map::new());
    for (name, text) in texts {
        let failed = |why: String| {
            Diagnostic::error(format!("cannot read {name} as YAML: {why}"))
                .at(arguments.span(source))
        };
        for document in split_yaml::like_kubectl_provider(text) {
            let parsed = kubernetes_documents(&document).map_err(failed)?;
            let Some(whole) = parsed.into_iter().find(|it| !it.is_null()) else { continue };
            for manifest in objects_in(whole.clone()) {
                let (link, text) = (self_link(&manifest.to_json()), kubernetes_yaml(&manifest));
                documents.push(if manifest == whole { &document } else { &text }.trim().to_owned());
                if manifests.insert(link.clone(), text.into()).is_some() {
                    return Err(failed(format!("{link} is there twice")).into());
                }
            }
        }
    }
    let id = hexadecimal::<Sha256>(documents.concat().as_bytes());
    Ok(Value::from_json(&json!({"id": id, "documents": documents, "manifests": manifests})))
}

pub fn of_text(_: &Environment, arguments: &Arguments) -> Outcome<Value> {
    results(
        &[("`content`".to_owned(), arguments.text("content").unwrap_or_default().to_owned())],
        arguments,
        "content",
    )
}

fn matches(environment: &Environment, arguments: &Arguments) -> Result<Vec<PathBuf>, Diagnostic> {
    let pattern = arguments.text("pattern").unwrap_or_default();
    let fixed = pattern
        .split(['*', '?', '['])
        .next()
        .and_then(|start| start.rsplit_once('/'))
        .map_or(".", |(folder, _)| folder);
    environment.journaled(&format!("glob {pattern}"), Path::new(fixed), Reach::Names, || {
        let is_relative = Path::new(pattern).is_relative();
        let directory = if is_relative { environment.directory() } else { Path::new("") };
        let whole = Path::new(&glob::Pattern::escape(&directory.to_string_lossy())).join(pattern);
        let found = glob::glob(&whole.to_string_lossy())
            .map_err(|error| arguments.invalid("pattern", error.msg))?;
        let as_written =
            |path: PathBuf| path.strip_prefix(directory).map_or(path.clone(), Path::to_owned);
        found.map_ok(as_written).try_collect().map_err(|error| arguments.invalid("pattern", error))
    })
}

pub fn of_files(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let mut texts = vec![];
    for path in matches(environment, arguments)? {
        let source = syntax::read_file(environment, &path)
            .map_err(|error| error.or_at(arguments.span("pattern")))?;
        let text = match arguments.flag("disable_template") {
            true => source.text.clone(),
            false => render(
                environment,
                &source.name,
                &source.text,
                arguments,
                &["vars", "sensitive_vars"],
            )?,
        };
        texts.push((source.name.clone(), text));
    }
    results(&texts, arguments, "pattern")
}

pub fn file_names(environment: &Environment, arguments: &Arguments) -> Outcome<Value> {
    let paths = matches(environment, arguments)?;
    let whole = paths.iter().map(|path| path.to_string_lossy()).collect_vec();
    let names: Json =
        paths.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
    Ok(Value::from_json(&json!({
        "id": hexadecimal::<Sha256>(whole.concat().as_bytes()),
        "matches": whole,
        "basenames": names,
    })))
}
