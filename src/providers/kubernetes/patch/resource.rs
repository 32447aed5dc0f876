//! One patch on its way through a plan or an apply.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::desired::Desired;
use super::member::PatchMember;
use super::plan::{PlannedPatch, plan};
use super::taints;
use crate::cluster::{ApiError, Mode};
use crate::config::{Findings, RecordedResource, ResourceBlock};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::manifest::{Observed, merge_taints};
use crate::object::{Json, JsonExt, Managers};
use crate::plan::{Action, Change, Diff, ResourceId, Unchecked};
use crate::provider::{AttemptError, Context, Exported, Member, Resource, Retry, WritePermit};
use crate::providers::kubernetes::context::{ClusterContext, Shared};
use crate::providers::kubernetes::inventory::LiveObject;
use crate::providers::kubernetes::object::{could_be, set_managers};
use crate::providers::kubernetes::{fields, next_manager};
use crate::state::Entry;
use crate::value::{Block, Value};

/// A `resource` block that sets some fields of an object.
pub struct FieldPatch {
    shared: Rc<Shared>,
    desired: Desired,
    /// The target, if it needs no more change.
    settled: Option<Arc<Json>>,
    /// What the last plan found, if that is to be replaced.
    existing: Option<Rc<PatchMember>>,
    /// The body that would undo the last update.
    previous: Option<Json>,
    /// Until then, the fields that it names may be another's.
    is_applied: bool,
}

impl FieldPatch {
    pub fn new(
        shared: Rc<Shared>,
        block: &ResourceBlock,
        content: &Block,
        findings: &mut Findings,
    ) -> Option<Self> {
        let desired = Desired::new(block, content, findings)?;
        Some(Self {
            shared,
            desired,
            settled: None,
            existing: None,
            previous: None,
            is_applied: false,
        })
    }

    async fn plan_against(
        &mut self,
        context: &ClusterContext,
        may_recall: bool,
    ) -> Outcome<Change> {
        let mut change = plan(&self.desired, context, may_recall).await?;
        self.settled = change.live.clone().filter(|_| change.diff.before == change.diff.after);
        if let (Some(replacement), Some(object)) = (context.replace, change.live.clone())
            && let Some(PlannedPatch { api, id, .. }) = change.private()
            && Managers::of(&object).0.iter().any(|it| it.name == context.stack.name.manager_of(id))
        {
            let (cluster, target) =
                (context.cluster.clone(), LiveObject { api: api.clone(), object });
            self.existing = Some(Rc::new(PatchMember { cluster, id: id.clone(), target }));
            (change.action, change.forced_by) = (Action::Replace, vec![replacement.cause()]);
            self.settled = None;
        }
        Ok(change)
    }

    fn retry(&self, context: &Context, obstacle: String) -> AttemptError {
        let error = Diagnostic::error(format!("cannot apply {}: {obstacle}", context.address));
        context.waiting_for(obstacle);
        AttemptError::Retry(Retry {
            patience: context.policy.timeout_or_default(self.desired.patch.timeouts.create),
            errors: error.at(&self.desired.header).into(),
        })
    }

    async fn write(
        &mut self,
        context: &ClusterContext,
        PlannedPatch { api, id, ownership }: &PlannedPatch,
        change: &Change,
        live: &Json,
    ) -> Result<Json, ApiError> {
        let manager = &context.stack.name.manager_of(id);
        let mut version = live.resource_version().to_owned();
        if !self.desired.patch.taints.is_empty() {
            let patch =
                json!({"metadata": {"resourceVersion": version}, "spec": change.body["spec"]});
            return context.cluster.patch_as(manager, api, live, &patch, Mode::Write).await;
        }
        if let Some(managers) = ownership {
            version = set_managers(&context.cluster, api, live, managers).await?;
        }
        let mut body = Json::clone(&change.body);
        (body["metadata"]["uid"], body["metadata"]["resourceVersion"]) =
            (live.uid().into(), version.into());
        let written = context.cluster.apply(api, &body, manager, Mode::Write).await?;
        let managers =
            [ownership.clone().unwrap_or_else(|| Managers::of(live)), Managers::of(&written)];
        let owned: Vec<_> =
            managers.iter().map(|managers| managers.fields(|it| it.applies_as(manager))).collect();
        self.previous = (change.action == Action::Update)
            .then(|| fields::as_body(&owned.iter().collect(), live));
        Ok(written)
    }
}

#[async_trait(?Send)]
impl Resource for FieldPatch {
    fn value(&self) -> Value {
        self.desired
            .patch
            .read_back(self.settled.as_deref().map_or(Observed::Absent, Observed::Live))
    }

    fn draft(&self) -> Change {
        self.desired.draft()
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        self.plan_against(&self.shared.context(context).await?, true).await
    }

    async fn replan(
        &mut self,
        context: &Context,
        _: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        let context = &self.shared.context(context).await?;
        let change = self.plan_against(context, false).await?;
        let error = match (&change.unchecked, &change.live) {
            (None, Some(live)) => {
                context.check_namespace(live.namespace()).await?;
                return Ok(change);
            }
            (Some(Unchecked::Awaits(missing)), _) => {
                return Err(self.retry(context, missing.to_string()));
            }
            (Some(Unchecked::Forbidden(reason)), _) => reason.clone(),
            _ => format!("{} has a value that is still unknown", context.address),
        };
        Err(Diagnostic::error(error).at(&self.desired.header).into())
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        Some(self.existing.clone()?)
    }

    async fn apply(
        &mut self,
        context: &Context,
        change: &Change,
        _: &WritePermit,
    ) -> Result<(), AttemptError> {
        self.is_applied = change.action == Action::Keep;
        let planned = change.private::<PlannedPatch>().filter(|_| change.action != Action::Keep);
        let Some((planned, live)) = planned.zip(change.live.as_ref()) else { return Ok(()) };
        let context = &self.shared.context(context).await?;
        // After a replacement has removed the fields, this conflicts, and the next attempt writes them.
        match self.write(context, planned, change, live).await {
            Ok(written) => (self.settled, self.is_applied) = (Some(written.into()), true),
            Err(error) if error.is_conflict() || error.is_not_found() => {
                return Err(self.retry(context, "it keeps changing".to_owned()));
            }
            Err(error) => {
                return Err(AttemptError::Refused(vec![self.desired.curable(&error, live)?]));
            }
        }
        Ok(())
    }

    fn prepare_rollback(&mut self) -> bool {
        self.desired.restored = self.previous.take();
        self.desired.restored.is_some()
    }

    fn record(&self, content: &Block) -> Result<RecordedResource, &'static str> {
        Ok(RecordedResource::new(content, Json::Null))
    }

    fn export(&self, change: &Change) -> Option<Exported> {
        let value = self.desired.patch.read_back(Observed::Live(change.live.as_ref()?));
        Some(Exported::of(&value, &[]).with_default("field_manager", fields::TERRAFORM_APPLY))
    }

    fn complete_entry(&self, entry: &mut Entry) {
        let Desired { patch, ignored, .. } = &self.desired;
        if self.is_applied {
            entry.fields = fields::declared_fields(&patch.body, &patch.sensitive, ignored);
        }
        taints::record(&patch.taints, entry);
        if patch.taints.is_empty() {
            next_manager::record(patch.field_manager.as_deref(), entry);
        }
    }

    fn could_be(&self, member: &ResourceId) -> bool {
        member.written_object().is_some_and(|id| could_be(&self.desired.patch.body, id))
    }

    /// It takes over the fields of its predecessor as it writes its own.
    fn succeed(&self, context: &Context, change: &Change, removal: &Change) -> Option<Change> {
        let Some(ResourceId::Patch(old)) = &removal.id else { return None };
        let is_successor =
            change.action == Action::Update && change.target.as_ref() == Some(&old.target);
        let mut change = is_successor.then(|| change.clone())?;
        // Only the whole plan shows which of the old taints another block takes over.
        let (wanted, entry) =
            (&self.desired.patch.taints, context.stack.entry(&old.clone().into()));
        if let Some((entry, live)) = entry.zip(change.live.clone()).filter(|_| !wanted.is_empty()) {
            let going = taints::held_only_by(entry, &context.staying_patches);
            let mut after = (*live).clone();
            after["spec"]["taints"] = merge_taints(&live, &going, wanted);
            let was_sensitive = context.stack.was_sensitive_in(&old.target);
            change.diff = Diff::update(&live, &after, change.marks(&was_sensitive));
        }
        Some(change)
    }
}
