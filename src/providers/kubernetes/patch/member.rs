//! A patch that has been applied. Deleting it removes its fields, and never its target.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::taints;
use crate::cluster::{ApiError, Cluster, Mode};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::manifest::merge_taints;
use crate::object::{FieldDigests, FieldSet, Json, JsonExt, Managers};
use crate::plan::{Action, Change, Diff, PatchId, ResourceId};
use crate::provider::{Context, DeletePermit, Member, WritePermit};
use crate::providers::kubernetes::fields::{self, Declaration, Writer};
use crate::providers::kubernetes::inventory::LiveObject;
use crate::providers::kubernetes::next_manager;
use crate::providers::kubernetes::object::{named_value, set_managers};
use crate::state::Entry;
use crate::value::Value;

const ATTEMPTS: usize = 20;

/// The fields that a stack holds in an object.
pub struct PatchMember {
    pub cluster: Arc<Cluster>,
    pub id: PatchId,
    pub target: LiveObject,
}

impl PatchMember {
    /// The Node's taints without those that only we set, if this patch is one of taints.
    fn other_taints(&self, context: &Context, node: &Json, staying: &[Entry]) -> Option<Json> {
        let entry =
            context.stack.entry(&self.id()).filter(|it| !taints::recorded(it).is_empty())?;
        Some(merge_taints(node, &taints::held_only_by(entry, staying), &[]))
    }

    /// The field managers under which an empty apply removes all that the patch has set.
    fn managers(&self, context: &Context, live: &Json) -> Managers {
        let (mut managers, nothing) = (Managers::of(live), &json!({}));
        let (entry, none) = (context.stack.entry(&self.id()), &FieldDigests::default());
        if entry.is_none_or(|it| taints::recorded(it).is_empty()) {
            let declaration = Declaration {
                writer: Writer::Patch(&context.stack.name.manager_of(&self.id)),
                written: nothing,
                body: nothing,
                recorded: entry.map_or(none, |it| &it.fields),
                is_established: true,
            };
            fields::claim_dropped_fields(&mut managers, declaration, live);
        }
        managers
    }

    async fn current(&self) -> Result<Option<Json>, ApiError> {
        let target = &self.id.target;
        self.cluster.get(&self.target.api, target.namespace.as_deref(), &target.name).await
    }

    async fn remove_fields(&self, context: &Context, staying: &[Entry]) -> Result<(), ApiError> {
        let (cluster, api) = (&self.cluster, &self.target.api);
        let manager = context.stack.name.manager_of(&self.id);
        let Some(live) = self.current().await? else { return Ok(()) };
        let managers = self.managers(context, &live);
        if let Some(taints) = self.other_taints(context, &live, staying) {
            let patch = json!({
                "metadata": {"resourceVersion": live.resource_version()},
                "spec": {"taints": taints},
            });
            cluster.patch_as(&manager, api, &live, &patch, Mode::Write).await?;
        } else if managers.0.iter().any(|it| it.applies_as(&manager)) {
            if managers != Managers::of(&live) {
                set_managers(cluster, api, &live, &managers).await?;
            }
            let mut nothing = fields::as_body(&FieldSet::default(), &live);
            nothing["metadata"]["uid"] = live.uid().into();
            cluster.apply(api, &nothing, &manager, Mode::Write).await?;
        }
        Ok(())
    }

    async fn hand_on_fields(&self, context: &Context) -> Result<(), ApiError> {
        let Some(live) = self.current().await? else { return Ok(()) };
        let (own, mut managers) = (context.stack.name.manager_of(&self.id), Managers::of(&live));
        managers.transfer(&own, next_manager::name(context, &self.id()));
        if managers != Managers::of(&live) {
            set_managers(&self.cluster, &self.target.api, &live, &managers).await?;
        }
        Ok(())
    }

    async fn until_written(
        &self,
        verb: &str,
        write: impl AsyncFn() -> Result<(), ApiError>,
    ) -> Outcome {
        let action = format!("{verb} the {}", self.id);
        for _ in 0..ATTEMPTS {
            match write().await {
                Err(error) if error.is_conflict() || error.is_not_found() => {}
                written => return Ok(written.map_err(|it| it.while_trying_to(action))?),
            }
        }
        Err(Diagnostic::error(format!("cannot {action}: it keeps changing")).into())
    }
}

#[async_trait(?Send)]
impl Member for PatchMember {
    fn id(&self) -> ResourceId {
        self.id.clone().into()
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let (mut change, live) = (self.draft(Action::Delete), &self.target.object);
        let ours = self.managers(context, live).seen_by(&[context.stack.name.manager_of(&self.id)]);
        let mut after = fields::merge(live, &json!({"metadata": {}}), &ours);
        if let Some(taints) = self.other_taints(context, live, &context.staying_patches) {
            after["spec"]["taints"] = taints;
        }
        let was_sensitive = context.stack.was_sensitive_in(&self.id.target);
        change.diff = Diff::update(live, &after, change.marks(&was_sensitive));
        Ok(change)
    }

    async fn delete(&self, context: &Context, _: &Change, permit: &DeletePermit) -> Outcome {
        let staying = permit.entries(|id| *id != self.id() && (context.is_wanted)(id));
        self.until_written("remove", async || self.remove_fields(context, &staying).await).await
    }

    async fn forget(&self, context: &Context, _: &WritePermit) -> Outcome {
        self.until_written("forget", async || self.hand_on_fields(context).await).await
    }

    /// A patch of other fields may have taken its field manager's place.
    async fn is_still_held(&self, context: &Context) -> Outcome<bool> {
        let live = self
            .current()
            .await
            .map_err(|it| it.while_trying_to(format!("read {}", self.id.target)))?;
        let manager = context.stack.name.manager_of(&self.id);
        Ok(live.is_some_and(|live| Managers::of(&live).0.iter().any(|it| it.name == manager)))
    }

    fn value(&self) -> Value {
        let target = &self.id.target;
        named_value(&target.name, target.namespace.as_deref(), &target.name)
    }

    fn object(&self) -> Option<&Json> {
        Some(&self.target.object)
    }
}
