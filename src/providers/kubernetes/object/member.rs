//! An object that exists, and may have to be deleted or forgotten.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::delete;
use crate::cluster::{Cluster, Mode, Propagation};
use crate::diagnostic::Outcome;
use crate::object::{FIELD_MANAGER, GroupKind, Json, JsonExt, Managers, ObjectId, PART_OF_LABEL};
use crate::plan::{Action, Change, Diff, LAST_APPLIED, ResourceId};
use crate::provider::{Context, DeletePermit, Health, Member, WritePermit};
use crate::providers::kubernetes::contents::{self, is_system_namespace};
use crate::providers::kubernetes::context::{ClusterContext, Shared};
use crate::providers::kubernetes::health::health;
use crate::providers::kubernetes::inventory::LiveObject;
use crate::providers::kubernetes::next_manager;
use crate::providers::kubernetes::readiness::Criteria;
use crate::providers::kubernetes::release_labels::release_of;
use crate::state::Entry;
use crate::value::Value;

/// Their pods would otherwise outlive them, and with them the ConfigMaps and Secrets that they use.
const DELETED_AFTER_THEIR_PODS: &[&str] = &[
    "CronJob.batch",
    "DaemonSet.apps",
    "Deployment.apps",
    "Job.batch",
    "ReplicaSet.apps",
    "ReplicationController",
    "StatefulSet.apps",
];

/// Notes that the object's dependents are to be deleted before it.
pub fn record_foreground(entry: &mut Entry) {
    entry.private["cascade"] = json!(Propagation::Foreground);
}

fn is_foreground(entry: &Entry) -> bool {
    entry.private["cascade"] == json!(Propagation::Foreground)
}

/// A whole object of the stack.
pub struct ObjectMember {
    pub shared: Rc<Shared>,
    pub cluster: Arc<Cluster>,
    pub id: ObjectId,
    pub live: LiveObject,
    /// `None` unless it goes to make room for an object of the same name.
    pub replacement: Option<Replacing>,
}

/// How an object is replaced under the same name.
#[derive(Clone, Copy)]
pub struct Replacing {
    /// It is not a member yet.
    pub adopts: bool,
    /// Its pods stay, for the new object to take in.
    pub keeps_pods: bool,
}

impl ObjectMember {
    fn keeps_pods(&self) -> bool {
        self.replacement.is_some_and(|it| it.keeps_pods)
    }

    /// A claim stays while a pod uses it, and the pod's owner waits for the new claim.
    fn restarts_pods(&self) -> bool {
        self.replacement.is_some() && self.id.kind.is(GroupKind::CLAIM)
    }

    /// Only a member can be deleted.
    async fn adopt(&self, context: &ClusterContext) -> Outcome<Arc<Json>> {
        let LiveObject { api, object } = &self.live;
        let metadata = json!({
            "name": self.id.name,
            "namespace": self.id.namespace,
            "uid": object.uid(),
            "labels": {PART_OF_LABEL: context.stack.name.id()},
        });
        let body =
            json!({"apiVersion": api.api_version, "kind": api.kind.kind, "metadata": metadata});
        let adopted = self.cluster.apply(api, &body, FIELD_MANAGER, Mode::Write).await;
        Ok(adopted.map_err(|error| error.while_trying_to(format!("adopt {}", self.id)))?.into())
    }
}

#[async_trait(?Send)]
impl Member for ObjectMember {
    fn id(&self) -> ResourceId {
        self.id.clone().into()
    }

    fn draft(&self, action: Action) -> Change {
        Change { live: Some(self.live.object.clone()), ..Change::removal(self.id(), action) }
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let (context, object) = (&self.shared.context(context).await?, &self.live.object);
        let mut change = self.draft(Action::Delete);
        change.diff = Diff::replacement(object, change.marks(context.was_sensitive(&change)));
        if !self.keeps_pods() {
            change.effects.extend(contents::of_deletion(context, object).await?);
        }
        if self.restarts_pods() {
            delete::restartable_users(&self.cluster, &self.id).await?;
        }
        Ok(change)
    }

    async fn delete(&self, context: &Context, _: &Change, _: &DeletePermit) -> Outcome {
        let context = &self.shared.context(context).await?;
        let mut live = self.live.clone();
        if self.replacement.is_some_and(|it| it.adopts) {
            live.object = self.adopt(context).await?;
        }
        let propagation = match self.keeps_pods() {
            true => Propagation::Orphan,
            false if self.id.kind.is_any(DELETED_AFTER_THEIR_PODS) => Propagation::Foreground,
            false if context.stack.entry(&self.id()).is_some_and(is_foreground) => {
                Propagation::Foreground
            }
            false => Propagation::Background,
        };
        let delete =
            async |object: &Json| self.cluster.delete(&live.api, object, propagation).await;
        if delete::while_ours(context, &self.id, &live, "delete", delete).await?.unwrap_or(true) {
            return Ok(());
        }
        if self.restarts_pods() {
            delete::restart_users(&self.cluster, &self.id).await?;
        }
        delete::until_gone(context, &self.id, &live).await
    }

    async fn forget(&self, context: &Context, _: &WritePermit) -> Outcome {
        let id = &self.id();
        let forget = async |object: &Json| {
            // A release that has taken it in writes it client-side, and needs none of our fields.
            let next = release_of(object).is_none().then(|| next_manager::name(context, id));
            let mut managers = Managers::of(object);
            next.inspect(|next| managers.transfer(FIELD_MANAGER, next));
            managers.0.retain(|manager| !manager.is_ours());
            let mut patch = json!({"metadata": {
                "resourceVersion": object.resource_version(),
                "labels": {PART_OF_LABEL: null},
                "managedFields": managers.to_patch(),
            }});
            if let Some(text) = next.and_then(|_| next_manager::last_applied(context, id, object)) {
                patch["metadata"]["annotations"] = json!({LAST_APPLIED: text});
            }
            let writer = next.unwrap_or(FIELD_MANAGER);
            self.cluster.patch_as(writer, &self.live.api, object, &patch, Mode::Write).await
        };
        let context = &self.shared.context(context).await?;
        Ok(delete::while_ours(context, &self.id, &self.live, "forget", forget).await.map(drop)?)
    }

    fn value(&self) -> Value {
        let ObjectId { namespace, name, .. } = &self.id;
        let id = namespace.as_ref().map_or(name.clone(), |namespace| format!("{namespace}/{name}"));
        named_value(&id, namespace.as_deref(), name)
    }

    fn object(&self) -> Option<&Json> {
        Some(&self.live.object)
    }

    fn is_never_deleted(&self) -> bool {
        is_system_namespace(&self.id)
    }

    fn waits_for_its_users(&self) -> bool {
        self.id.kind.is_any(&[GroupKind::CLAIM, "PersistentVolume"])
    }

    async fn health(&self, entry: Option<&Entry>) -> Health {
        let criteria = entry.and_then(|it| Criteria::deserialize(&it.private).ok());
        health(
            &self.cluster,
            &self.live.api,
            &self.live.object,
            Some(&criteria.unwrap_or_default()),
        )
        .await
    }
}

/// What `self` is to the destroy provisioner of something that has a name in a cluster.
pub fn named_value(id: &str, namespace: Option<&str>, name: &str) -> Value {
    Value::from_json(&json!({
        "id": id,
        "name": name,
        "namespace": namespace,
        "metadata": [{"name": name, "namespace": namespace}],
    }))
}
