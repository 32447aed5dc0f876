//! The fields that a patch asks for.

use crate::cluster::ApiError;
use crate::config::{Findings, ResourceBlock};
use crate::diagnostic::{Diagnostic, Span};
use crate::manifest::Patch;
use crate::object::{Json, Path};
use crate::plan::{Action, Change, Family, PatchId, Refusal, Unchecked};
use crate::providers::kubernetes::fields::TERRAFORM_APPLY;
use crate::providers::kubernetes::object::{curable, hide_secrets};
use crate::value::Block;

/// A decoded patch.
pub struct Desired {
    pub patch: Patch,
    pub header: Span,
    pub ignored: Vec<Path>,
    /// For a rollback: what is applied in place of the block's own body.
    pub restored: Option<Json>,
}

impl Desired {
    pub fn new(block: &ResourceBlock, content: &Block, findings: &mut Findings) -> Option<Self> {
        let patch = findings.diagnostics.take(Patch::new(&block.type_name.text, content))?;
        findings.add(&patch.warnings, patch.old_syntax.as_ref());
        let ignored = block.lifecycle.ignore_changes.iter();
        let ignored = ignored.flat_map(|(path, _)| patch.fields_under(path)).collect();
        Some(Self { patch, header: block.header.clone(), ignored, restored: None })
    }

    /// `namespaced` is the cluster's word on the target's kind, once it has been asked.
    pub fn id(&self, namespaced: Option<bool>) -> Option<PatchId> {
        let target = self.patch.target.as_ref()?.identity(namespaced);
        Some(PatchId { target, fields: self.patch.part()? })
    }

    pub fn draft(&self) -> Change {
        let Patch { body, unknown, sensitive, target, .. } = &self.patch;
        Change {
            family: Family::Patch,
            action: Action::Create,
            id: self.id(None).map(Into::into),
            target: target.as_ref().map(|target| target.identity(None)),
            body: body.clone().into(),
            unknown: unknown.clone(),
            sensitive: sensitive.clone(),
            unchecked: (!unknown.is_empty()).then_some(Unchecked::UnknownValues),
            ..Change::default()
        }
    }

    /// The managers under which Terraform applied this block.
    pub fn terraform_managers(&self) -> impl Iterator<Item = &str> {
        [TERRAFORM_APPLY].into_iter().chain(self.patch.field_manager.as_deref())
    }

    /// The `Err` is a refusal that no other step could cure.
    pub fn curable(&self, error: &ApiError, live: &Json) -> Result<Refusal, Diagnostic> {
        curable(error, live, self.refusal(error, live))
    }

    pub fn refusal(&self, error: &ApiError, live: &Json) -> Diagnostic {
        let target = self
            .patch
            .target
            .as_ref()
            .map_or_else(|| "its target".to_owned(), |target| target.identity(None).to_string());
        let Some(status) = error.status() else {
            return error.clone().while_trying_to("reach the cluster");
        };
        let reason =
            hide_secrets(&status.message, &[&self.patch.body, live], &self.patch.sensitive);
        let refusal = Diagnostic::error(format!("the server refuses the change to {target}"))
            .at(&self.header)
            .note(reason);
        if error.is_conflict() {
            refusal.hint("to take these fields from their manager, set `force = true`")
        } else if error.is_malformed() && !self.patch.force {
            refusal.hint("if another manager's field is in the way, set `force = true`")
        } else {
            refusal
        }
    }
}
