//! A release that exists, and may have to be uninstalled or forgotten.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::block::spec::ReleaseSpec;
use super::context::HelmCache;
use super::health::{self, Waits};
use super::parts::{self, Dropped, Live};
use super::plan::diff::{Group, ReleaseDiff};
use super::program::process::HelmCommand;
use super::record::hooks::{self, Hook, Operation};
use super::record::objects;
use super::record::pending::{self, STARTED_LABEL};
use super::record::revision::{self, Revision};
use crate::cluster::Cluster;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, JsonExt, ObjectId};
use crate::plan::{Action, Change, Effect, ReleaseId, ResourceId};
use crate::provider::{Context, DeletePermit, Health, Member, Verdict, WritePermit};
use crate::providers::kubernetes::named_value;
use crate::providers::kubernetes::waiting::until_pods_are_gone;
use crate::state::Entry;
use crate::value::Value;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A Helm release of the stack.
pub struct ReleaseMember {
    pub cache: Rc<HelmCache>,
    pub cluster: Arc<Cluster>,
    pub id: ReleaseId,
    /// It is being replaced, and is not a member yet.
    pub adopts: bool,
    /// Objects that were there before the release, and that uninstalling it must leave.
    pub leaves: HashSet<ObjectId>,
    /// `None` if they are those in the stack's record.
    pub settings: Option<Uninstall>,
}

/// The arguments of a block that hold for its uninstall too, which may come when the block is gone.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uninstall {
    skips_hooks: bool,
    skips_wait: bool,
}

impl Uninstall {
    pub fn of(spec: &ReleaseSpec) -> Self {
        let arguments = &spec.arguments;
        Self {
            skips_hooks: arguments.flag("disable_webhooks"),
            skips_wait: !arguments.flag("wait"),
        }
    }
}

/// What the record keeps of a block. It says nothing of the defaults.
pub fn recorded(spec: &ReleaseSpec) -> Json {
    let all = [json!(Uninstall::of(spec)), json!(Waits::of(spec))];
    let set = all.iter().filter_map(Json::as_object).flatten().filter(|(_, it)| **it == true);
    let set: Json = set.map(|(name, it)| (name, it.clone())).collect();
    if set == json!({}) { Json::Null } else { set }
}

impl ReleaseMember {
    pub fn new(cache: Rc<HelmCache>, cluster: Arc<Cluster>, id: ReleaseId) -> Self {
        Self { cache, cluster, id, adopts: false, leaves: HashSet::default(), settings: None }
    }

    fn settings(&self, context: &Context) -> Uninstall {
        let recorded = || Uninstall::deserialize(&context.stack.entry(&self.id())?.private).ok();
        self.settings.or_else(recorded).unwrap_or_default()
    }

    /// Helm waits for these to go, but not for their pods.
    async fn deleted_workloads(&self, revision: &Revision) -> Result<Vec<Json>, Diagnostic> {
        let workloads = revision.objects().iter().filter(|it| it.pod_template().is_some());
        let parts = parts::locate(&self.cluster, &self.id, workloads.cloned().collect()).await;
        let all = parts::observe(&self.cluster, parts).await?.into_iter();
        Ok(all.filter(|it| matches!(it.live, Live::Missing)).map(|it| it.part.body(None)).collect())
    }

    /// The newest revision, once no other `helm` is at work on it.
    async fn settled(&self, context: &Context) -> Outcome<Option<Revision>> {
        let deadline = Instant::now() + context.delete_timeout(&self.id());
        loop {
            let newest = Revision::newest(&self.cluster, &self.id).await?;
            match newest.as_ref().and_then(|it| pending::other_operation(context, &self.id, it)) {
                None => return Ok(newest),
                Some(error) if Instant::now() >= deadline => return Err(error.into()),
                Some(_) => sleep(POLL_INTERVAL).await,
            }
        }
    }
}

/// The private part of an uninstall.
pub struct PlannedUninstall {
    pub revision: Revision,
    dropped: Dropped,
}

#[async_trait(?Send)]
impl Member for ReleaseMember {
    fn id(&self) -> ResourceId {
        self.id.clone().into()
    }

    async fn plan_delete(&self, context: &Context) -> Outcome<Change> {
        let (context, mut change) =
            (&self.cache.context(context).await?, self.draft(Action::Delete));
        let Some(revision) = Revision::newest(&context.cluster, &self.id).await? else {
            return Ok(change);
        };
        // A missing `helm` must show before anything is deleted.
        HelmCommand::new(context, None, &[]).await?;
        // With the record lost, any of its values could be sensitive.
        if !context.stack.was_lost {
            let mut diff = ReleaseDiff::default();
            diff.add_old(Group::Objects, revision.objects());
            change.diff =
                diff.finish(&revision.release, &Json::Null, context.was_sensitive(&change));
        }
        let mut running = hooks::of(&revision.release, Operation::Uninstall);
        running.retain(|_| !self.settings(context).skips_hooks);
        change.notes.extend(running.iter().map(Hook::note));
        let running = running.into_iter().map(|hook| hook.object).collect();
        let running = parts::locate(&context.cluster, &self.id, running).await;
        let dropped = Dropped::by_uninstall(context, &self.id, &revision).await?;
        let is_left = |effect: &&Effect| match effect {
            Effect::Deletes(id) => id.as_object().is_some_and(|id| self.leaves.contains(id)),
            Effect::DeletesContents(contents) => self.leaves.contains(&contents.container),
            _ => false,
        };
        change.effects = dropped.effects.iter().filter(|it| !is_left(it)).cloned().collect();
        change.effects.extend(Dropped::by_hooks(context, &self.id, &running).await?);
        change.private = Some(Rc::new(PlannedUninstall { revision, dropped }));
        Ok(change)
    }

    async fn delete(&self, context: &Context, change: &Change, permit: &DeletePermit) -> Outcome {
        let Some(planned) = change.private::<PlannedUninstall>() else { return Ok(()) };
        let (context, id) = (&self.cache.context(context).await?, &self.id);
        let Some(revision) = &self.settled(context).await? else { return Ok(()) };
        if !self.adopts && revision.owner() != Some(context.stack.name.id()) {
            let error = format!("refusing to uninstall {id}: it is not part of this stack");
            return Err(Diagnostic::error(error).into());
        }
        if revision.number() == planned.revision.number() {
            planned.dropped.limit_to(permit, &context.cluster, id, revision).await?;
        } else {
            let dropped = Dropped::by_uninstall(context, id, revision).await?;
            dropped.limit_to(permit, &context.cluster, id, revision).await?;
        }
        let announced = pending::announcement("uninstalling", revision.number());
        revision.set_label(&context.cluster, STARTED_LABEL, &announced).await?;
        let Uninstall { skips_hooks, skips_wait } = self.settings(context);
        let mut helm = HelmCommand::new(context, None, &["uninstall"]).await?;
        helm.option("namespace", Some(&id.namespace))
            .wait(!skips_wait)
            .switch("no-hooks", skips_hooks);
        let (began, timeout) = (Instant::now(), context.delete_timeout(&self.id()));
        helm.option("timeout", Some(format!("{}s", timeout.as_secs())));
        let passage = context.pass_to_write().await?;
        let failed = |reason: String| {
            Diagnostic::error(format!("cannot uninstall {id}"))
                .note(objects::secrets(&revision.release).hide(&reason))
        };
        helm.run(&[&id.name], &Json::Null).await.map_err(failed)?;
        drop(passage);
        if skips_wait {
            return Ok(());
        }
        Ok(until_pods_are_gone(context, &self.deleted_workloads(revision).await?, began + timeout)
            .await?)
    }

    async fn forget(&self, _: &Context, _: &WritePermit) -> Outcome {
        let forgotten = revision::forget(&self.cluster, &self.id).await;
        Ok(forgotten.map_err(|error| error.while_trying_to(format!("forget {}", self.id)))?)
    }

    async fn contained(&self, _: &Context) -> Outcome<Vec<ResourceId>> {
        let revision = Revision::newest(&self.cluster, &self.id).await?;
        let objects = revision.iter().flat_map(Revision::objects).cloned().collect();
        let parts = parts::locate(&self.cluster, &self.id, objects).await;
        Ok(parts.into_iter().map(|part| part.id.into()).collect())
    }

    fn value(&self) -> Value {
        named_value(&self.id.name, Some(&self.id.namespace), &self.id.name)
    }

    async fn health(&self, entry: Option<&Entry>) -> Health {
        let waits = entry.and_then(|it| Waits::deserialize(&it.private).ok()).unwrap_or_default();
        let health = health::of_release(&self.cluster, &self.id, waits).await;
        health.unwrap_or_else(|error| Verdict::Failed(error.message.clone()).into())
    }
}
