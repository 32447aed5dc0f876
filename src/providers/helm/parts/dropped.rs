//! Which of a release's objects Helm would delete.

use foldhash::HashSet;
use futures::future::try_join_all;

use super::part::{Part, locate};
use crate::cluster::{Api, Cluster};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Json, JsonExt, ObjectId};
use crate::plan::{Effect, ReleaseId, ResourceId};
use crate::provider::WritePermit;
use crate::providers::helm::record::objects;
use crate::providers::helm::record::revision::Revision;
use crate::providers::kubernetes::release_labels::release_of;
use crate::providers::kubernetes::{ClusterContext, contents};

/// In whichever version the cluster prefers. If it may not be read, the manifest's word is taken.
async fn live(cluster: &Cluster, Part { id, object }: &Part) -> Result<Option<Json>, Diagnostic> {
    let get = async |api: Api| cluster.get(&api, id.namespace.as_deref(), &id.name).await;
    let live = match cluster.preferred_api(&id.kind).await {
        Ok(Some(api)) => get(api).await,
        other => other.map(|_| None),
    };
    match live {
        Err(error) if error.is_forbidden() => Ok(Some(object.clone())),
        live => live.map_err(|error| error.while_trying_to(format!("read {id}"))),
    }
}

/// Unlike an uninstall, an upgrade takes only this very spelling.
pub fn is_kept_by_upgrade(object: &Json) -> bool {
    object.annotation(objects::RESOURCE_POLICY) == Some("keep")
}

/// What Helm is about to delete from a release.
#[derive(Default)]
pub struct Dropped {
    /// All that it would delete if it were left to itself.
    objects: Vec<ObjectId>,
    /// These leave out what belongs to another release by now.
    pub effects: Vec<Effect>,
}

impl Dropped {
    /// An uninstall goes by the resource policy in the manifest.
    pub async fn by_uninstall(
        context: &ClusterContext,
        release: &ReleaseId,
        revision: &Revision,
    ) -> Result<Self, Diagnostic> {
        let objects = objects::uninstalled(revision.release["manifest"].text());
        let parts = locate(&context.cluster, release, objects).await;
        Self::of(context, release, parts.iter(), |_| false).await
    }

    /// An upgrade goes by the resource policy on the live object.
    pub async fn by_upgrade(
        context: &ClusterContext,
        release: &ReleaseId,
        old: &[Part],
        new: &[Part],
    ) -> Result<Self, Diagnostic> {
        let staying: HashSet<_> = new.iter().map(|part| &part.id).collect();
        let leaving = old.iter().filter(|part| !staying.contains(&part.id));
        let mut dropped = Self::of(context, release, leaving, is_kept_by_upgrade).await?;
        for part in new.iter().filter(|part| contents::deletes_claims(&part.object, "whenScaled")) {
            let mut body = part.object.clone();
            // Helm removes a count that the chart no longer sets, and the server then makes it 1.
            let had_count =
                |old: &Part| old.id == part.id && old.object["spec"]["replicas"].is_number();
            if body["spec"]["replicas"].is_null() && old.iter().any(had_count) {
                body["spec"]["replicas"] = 1.into();
            }
            if let Some(live) = live(&context.cluster, part).await? {
                dropped.effects.extend(contents::of_update(context, &live, &body).await?);
            }
        }
        Ok(dropped)
    }

    /// Helm deletes what a hook has left before it runs the hook again. Only data matters there.
    pub async fn by_hooks(
        context: &ClusterContext,
        release: &ReleaseId,
        hooks: &[Part],
    ) -> Result<Vec<Effect>, Diagnostic> {
        let is_lost = |hook: &&Part| {
            let policy = hook.object.annotation("helm.sh/hook-delete-policy");
            ResourceId::from(hook.id.clone()).holds_data()
                && !hook.id.kind.is(GroupKind::CRD)
                && policy.is_none_or(|it| it.contains("before-hook-creation"))
        };
        Ok(Self::of(context, release, hooks.iter().filter(is_lost), |_| false).await?.effects)
    }

    async fn of(
        context: &ClusterContext,
        release: &ReleaseId,
        leaving: impl Iterator<Item = &Part>,
        is_kept: impl Fn(&Json) -> bool,
    ) -> Result<Self, Diagnostic> {
        let found = leaving
            .map(async |part| Ok::<_, Diagnostic>((part, live(&context.cluster, part).await?)));
        let mut dropped = Self::default();
        for (part, live) in try_join_all(found).await? {
            let Some(live) = live.filter(|live| !is_kept(live)) else { continue };
            dropped.objects.push(part.id.clone());
            if release_of(&live).is_none_or(|owner| owner == *release)
                && !context.is_in_another_stack(&live)
            {
                dropped.effects.push(Effect::Deletes(part.id.clone().into()));
                dropped.effects.extend(contents::of_deletion(context, &live).await?);
            }
        }
        Ok(dropped)
    }

    /// Sees to it that Helm deletes only what the permit covers.
    pub async fn limit_to(
        &self,
        permit: &WritePermit,
        cluster: &Cluster,
        release: &ReleaseId,
        revision: &Revision,
    ) -> Result<(), Diagnostic> {
        let kept = self.objects.iter().filter(|id| !permit.may_delete_part(&(*id).clone().into()));
        disown(cluster, release, revision, &kept.cloned().collect()).await
    }
}

/// Makes Helm leave these objects of a revision alone.
pub async fn disown(
    cluster: &Cluster,
    release: &ReleaseId,
    revision: &Revision,
    ids: &HashSet<ObjectId>,
) -> Result<(), Diagnostic> {
    if ids.is_empty() {
        return Ok(());
    }
    let mut parts = locate(cluster, release, revision.objects().to_vec()).await;
    parts.retain(|part| ids.contains(&part.id));
    revision.disown(cluster, |object| parts.iter().any(|part| part.object == *object)).await
}
