//! The `kubectl_*` types: objects that are written in YAML, and the data sources that cut YAML into
//! documents. A `kubectl_manifest` is an object like any other, so `kubernetes` does the rest.

mod attributes;
mod documents;
mod manifest;
mod paths;
mod query;

use std::rc::Rc;

use async_trait::async_trait;
use attributes::Attributes;

use super::builtin::{LocalData, Reader};
use super::kubernetes::{Desired, Object, Shared};
use crate::config::{Findings, Mode, ResourceBlock};
use crate::diagnostic::Outcome;
use crate::environment::Environment;
use crate::manifest::{Arguments, Manifest};
use crate::object::{Json, Path};
use crate::provider::{DecodeRequest, Decoded, Found, Provider, Search};
use crate::schema::ResourceType;

const READERS: &[(&str, Reader)] = &[
    ("kubectl_file_documents", Reader::Function(documents::of_text)),
    ("kubectl_filename_list", Reader::Function(documents::file_names)),
    ("kubectl_path_documents", Reader::Function(documents::of_files)),
];

/// The provider of the `kubectl_*` types.
pub struct Kubectl {
    shared: Rc<Shared>,
    environment: Environment,
}

impl Kubectl {
    pub fn new(shared: Rc<Shared>, environment: Environment) -> Self {
        Self { shared, environment }
    }

    fn object(
        &self,
        block: &ResourceBlock,
        arguments: Arguments,
        findings: &mut Findings,
    ) -> Option<Object> {
        let content = findings.diagnostics.take(manifest::as_manifest(&arguments))??;
        let read = Manifest::with_repeats(ResourceType::named("kubernetes_manifest")?, &content);
        let mut desired = Desired::of(findings.diagnostics.take(read)?, block);
        // The made-up block writes its blocks as attributes, which is not the user's old syntax.
        findings.add(&desired.manifest.warnings, None);
        let mut ignored = block.lifecycle.ignore_changes.iter();
        let ignores_all =
            ignored.any(|(path, _)| path.is_empty() || *path == Path::of(&["yaml_body"]));
        let fields = |name, resolve: fn(&str, &Json) -> Vec<Path>| -> Vec<Path> {
            let texts = arguments.texts(name).into_iter();
            texts.flat_map(|text| resolve(text, &desired.manifest.body)).collect()
        };
        let [ignored, sensitive] =
            ["ignore_fields", "sensitive_fields"].map(|name| fields(name, paths::resolve));
        let masked = fields("mask_paths", paths::resolve_pattern);
        desired.ignored = ignored.into_iter().chain(ignores_all.then(Path::default)).collect();
        desired.manifest.sensitive.extend(sensitive.into_iter().chain(masked));
        desired.drops_unknown_fields = arguments.get("validate_schema").as_bool() == Some(false);
        desired.is_deleted_in_foreground =
            findings.diagnostics.take(manifest::is_deleted_in_foreground(&arguments))?;
        desired.manifest.wait.until_ready = arguments.flag("wait_for_rollout");
        desired.force_new = arguments.flag("force_new");
        desired.is_never_deleted = arguments.flag("apply_only");
        let is_of_original = block.provider_address.namespace == "gavinbunney";
        let attributes = Box::new(Attributes { arguments, is_of_original });
        Some(Object::new(self.shared.clone(), desired, Some(attributes)))
    }
}

#[async_trait(?Send)]
impl Provider for Kubectl {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        match mode {
            Mode::Managed => vec!["kubectl_manifest"],
            Mode::Data => {
                READERS.iter().map(|(name, _)| *name).chain(["kubectl_manifest"]).collect()
            }
            Mode::Ephemeral => vec![],
        }
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        let arguments = request.arguments(findings)?;
        Some(match READERS.iter().find(|(name, _)| *name == request.block.type_name.text) {
            Some((_, reader)) => Decoded::DataSource(Box::new(LocalData::new(
                self.environment.clone(),
                *reader,
                arguments,
            ))),
            None if request.block.mode == Mode::Data => Decoded::DataSource(Box::new(
                query::ManifestQuery::new(self.shared.clone(), arguments),
            )),
            None => Decoded::Resource(Box::new(self.object(request.block, arguments, findings)?)),
        })
    }

    fn allows_move(&self, from: &str, to: &str) -> bool {
        [from, to].iter().all(|ty| *ty == "kubectl_manifest" || ty.starts_with("kubernetes_"))
    }

    /// `kubernetes` finds its objects.
    async fn find_members(&self, _: &Search<'_>) -> Outcome<Found> {
        Ok(Found::default())
    }
}
