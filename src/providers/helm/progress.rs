//! Following a release's objects while `helm` itself waits for them, as it does around hooks.

use std::time::Duration;

use tokio::time::sleep;

use super::health::first_unready;
use super::parts::{self, Observed, Part};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};
use crate::plan::ReleaseId;
use crate::provider::{Health, Verdict};
use crate::providers::kubernetes::waiting::{Hide, History};
use crate::providers::kubernetes::{ClusterContext, readiness};

const INTERVAL: Duration = Duration::from_secs(1);

/// Whether it is of a built-in kind that takes time to be ready.
pub fn is_slow(part: &Part) -> bool {
    readiness::rule_for(&part.object).is_some() && !part.object.is_kind("Secret")
        || part.object.is_kind("Service") && part.object["spec"]["type"] == "LoadBalancer"
}

pub async fn observe(
    context: &ClusterContext,
    release: &ReleaseId,
    objects: &[Json],
    is_chosen: impl Fn(&Part) -> bool,
) -> Result<Vec<Observed>, Diagnostic> {
    let mut parts = parts::locate(&context.cluster, release, objects.to_vec()).await;
    parts.retain(is_chosen);
    parts::observe(&context.cluster, parts).await
}

/// The object that `helm` was last seen to wait for. It may delete a hook that has failed.
#[derive(Default)]
pub struct Unready(Option<(Json, History)>);

impl Unready {
    /// Reports what Helm is waiting for, for as long as it runs.
    pub async fn follow<T>(
        &mut self,
        context: &ClusterContext,
        release: &ReleaseId,
        objects: &[Json],
    ) -> T {
        loop {
            sleep(INTERVAL).await;
            if let Some(Health { verdict: Verdict::Waiting(state), cause, .. }) =
                self.look(context, release, objects).await
            {
                context
                    .waiting_for([state].into_iter().chain(cause).collect::<Vec<_>>().join("; "));
            }
        }
    }

    async fn look(
        &mut self,
        context: &ClusterContext,
        release: &ReleaseId,
        objects: &[Json],
    ) -> Option<Health> {
        let slow = observe(context, release, objects, is_slow).await.unwrap_or_default();
        let Some((object, health)) = first_unready(&context.cluster, &slow).await else {
            let is_ready = |old: &Json| {
                slow.iter()
                    .filter_map(Observed::present)
                    .any(|it| it.uid() == old.uid() && !it.is_terminating())
            };
            self.0.take_if(|(old, _)| is_ready(old));
            return None;
        };
        let old = self.0.take().filter(|(old, _)| old.uid() == object.uid());
        let (_, history) =
            self.0.insert((object.clone(), old.map(|(_, it)| it).unwrap_or_default()));
        history.update(&context.cluster, object).await;
        Some(health)
    }

    /// Helm says only that a hook failed, or that time ran out.
    pub async fn explain(
        mut self,
        error: Diagnostic,
        context: &ClusterContext,
        (release, objects): (&ReleaseId, &[Json]),
        hide: Hide<'_>,
    ) -> Diagnostic {
        let is_there = self.look(context, release, objects).await.is_some();
        let Some((object, mut history)) = self.0 else { return error };
        history.update(&context.cluster, &object).await;
        // A hook that has succeeded can be gone too.
        match is_there || history.has_failure() {
            true => history.explain(error, context, &object, hide).await,
            false => error,
        }
    }
}
