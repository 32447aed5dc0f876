//! The object that a block asks for.

use std::sync::Arc;

use super::refusal::{curable, faults, hide_secrets};
use crate::cluster::{Api, ApiError, Cluster};
use crate::config::{Findings, ResourceBlock};
use crate::diagnostic::{Diagnostic, Span};
use crate::manifest::{Manifest, api_path};
use crate::object::{GroupKind, Json, JsonExt, ObjectId, PART_OF_LABEL, Path, digest};
use crate::plan::{Action, Change, Refusal, Unchecked};
use crate::schema::{ResourceType, is_namespaced};
use crate::state::StackName;
use crate::value::Block;

/// A decoded block, with the settings that say how its object is kept.
pub struct Desired {
    pub manifest: Manifest,
    pub header: Span,
    /// `ignore_changes`, in the object's spelling.
    pub ignored: Vec<Path>,
    /// Any change of its block replaces it.
    pub force_new: bool,
    /// It is forgotten where another would be deleted.
    pub is_never_deleted: bool,
    /// Its dependents are deleted before it.
    pub is_deleted_in_foreground: bool,
    /// The scalars of a custom resource get the types that its definition gives them.
    pub converts_scalars: bool,
    /// A field that the cluster's schema lacks is left out, and is no error.
    pub drops_unknown_fields: bool,
    pub(super) waits_for_address: bool,
    /// For a Job that deletes itself: a digest of its body, before any name was made up.
    pub(super) definition: Option<String>,
    /// For a rollback: what is applied in place of the block's own body.
    pub(super) restored: Option<Json>,
}

impl Desired {
    /// `ignore_changes` is in the spelling of `content`.
    pub fn new(
        ty: &'static ResourceType,
        block: &ResourceBlock,
        content: &Block,
        ignore_changes: &[(Path, Span)],
        findings: &mut Findings,
    ) -> Option<Self> {
        let translate = |(path, span): &(Path, Span)| {
            findings.diagnostics.take(api_path(ty, path).map_err(|error| error.or_at(span)))?
        };
        let ignored = ignore_changes.iter().filter_map(translate).collect();
        let mut manifest = findings.diagnostics.take(Manifest::new(ty, content))?;
        findings.add(&manifest.warnings, manifest.old_syntax.as_ref());
        manifest.read_fields = block.uses.object_fields.clone();
        let has_switch = content.entries.iter().any(|entry| entry.name == "wait_for_load_balancer");
        let mut desired = Self { ignored, converts_scalars: true, ..Self::of(manifest, block) };
        desired.waits_for_address |= block.uses.address && !has_switch;
        Some(desired)
    }

    /// The manifest as it is, with none of the settings.
    pub fn of(mut manifest: Manifest, block: &ResourceBlock) -> Self {
        let body = &manifest.body;
        let expires =
            !body["spec"]["ttlSecondsAfterFinished"].is_null() && body.is_kind("Job.batch");
        let definition = expires.then(|| digest(body));
        // Other blocks of the revision hold the name that was generated for it.
        if let Some(name) = block.restored_state().filter(|it| it.is_string()) {
            Path::of(&["metadata", "name"]).set(manifest.body_mut(), name.clone());
        }
        Self {
            waits_for_address: manifest.wait.load_balancer,
            definition,
            manifest,
            header: block.header.clone(),
            ignored: vec![],
            force_new: false,
            is_never_deleted: false,
            is_deleted_in_foreground: false,
            converts_scalars: false,
            drops_unknown_fields: false,
            restored: None,
        }
    }

    /// `namespaced` is `None` for a kind that is not known, whose scope is taken from the block.
    pub(super) fn id(&self, namespaced: Option<bool>) -> Option<ObjectId> {
        let body = &self.manifest.body;
        let namespaced = namespaced.unwrap_or(body["metadata"].get("namespace").is_some());
        let namespace = match body["metadata"].get("namespace") {
            _ if !namespaced => None,
            Some(written) => Some(written.as_str()?),
            None => Some("default"),
        };
        Some(ObjectId::new(GroupKind::of(body)?, namespace, body.name()?))
    }

    /// For the start of a sentence, whether or not its name is known.
    pub(super) fn described(&self) -> String {
        let body = &self.manifest.body;
        self.draft_id().map_or_else(
            || format!("the {}", body["kind"].as_str().unwrap_or("object")),
            |it| it.to_string(),
        )
    }

    pub(super) fn draft_id(&self) -> Option<ObjectId> {
        let body = &self.manifest.body;
        self.id(is_namespaced(body["apiVersion"].as_str()?, body["kind"].as_str()?))
    }

    pub(super) fn draft(&self) -> Change {
        let Manifest { body, unknown, sensitive, .. } = &self.manifest;
        let metadata = &body["metadata"];
        Change {
            action: Action::Create,
            id: self.draft_id().map(Into::into),
            has_generated_name: metadata.get("namespace").is_none_or(Json::is_string)
                && metadata.get("name").is_none()
                && metadata["generateName"].is_string(),
            body: body.clone(),
            unknown: unknown.clone(),
            sensitive: sensitive.clone(),
            unchecked: (!unknown.is_empty()).then_some(Unchecked::UnknownValues),
            ..Change::default()
        }
    }

    /// The draft, as a member of the stack under this id.
    pub(super) fn creation(&self, stack: &StackName, id: &ObjectId) -> Change {
        let mut change = Change { id: Some(id.clone().into()), ..self.draft() };
        stamp(Arc::make_mut(&mut change.body), stack, id);
        change
    }

    /// `None` if the cluster does not serve the kind, or the kind is not known yet.
    pub(super) async fn api(&self, cluster: &Cluster) -> Result<Option<Api>, Diagnostic> {
        let body = &self.manifest.body;
        let Some((api_version, kind)) = body["apiVersion"].as_str().zip(body["kind"].as_str())
        else {
            return Ok(None);
        };
        cluster.api(api_version, kind).await.map_err(|error| self.refusal(&error, &Json::Null))
    }

    /// The server's refusal, with each reason at its place in the block.
    pub(super) fn refusal(&self, error: &ApiError, live: &Json) -> Diagnostic {
        let Some(status) = error.status() else {
            return error.clone().while_trying_to("reach the cluster");
        };
        let hide = |text: &str| self.hide(text, live);
        let mut refusal = Diagnostic::error(format!("the server refuses {}", self.described()));
        for (field, reason) in faults(error) {
            refusal = match self.manifest.locate(&field) {
                Some((span, attribute)) => {
                    refusal.label(&span, format!("{attribute}: {}", hide(&reason)))
                }
                None if field.is_empty() => refusal.note(hide(&reason)),
                None => refusal.note(format!("{field}: {}", hide(&reason))),
            };
        }
        if refusal.labels.is_empty() && refusal.notes.is_empty() {
            refusal = refusal.note(hide(&status.message));
        }
        refusal.or_at(&self.header)
    }

    /// The same for a write of `body`. The `Err` is one that no other step could cure.
    pub(super) fn curable(
        &self,
        error: &ApiError,
        body: &Json,
        live: &Json,
    ) -> Result<Refusal, Diagnostic> {
        curable(error, body, self.refusal(error, live))
    }

    pub(super) fn hide(&self, text: &str, live: &Json) -> String {
        hide_secrets(text, &[&self.manifest.body, live], &self.manifest.sensitive)
    }
}

/// Gives a body its scope and the mark of membership.
pub fn stamp(body: &mut Json, stack: &StackName, id: &ObjectId) {
    let namespace = Path::of(&["metadata", "namespace"]);
    match &id.namespace {
        Some(name) => namespace.set(body, name.as_str().into()),
        None => drop(namespace.remove(body)),
    }
    Path::of(&["metadata", "name"]).set(body, id.name.as_str().into());
    Path::of(&["metadata", "labels", PART_OF_LABEL]).set(body, stack.id().into());
}
