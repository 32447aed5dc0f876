//! Waiting for a release's objects, and saying why they are not ready.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::try_join_all;
use tokio::time::timeout;

use super::block::spec::ReleaseSpec;
use super::dependents::Dependents;
use super::health::{Waits, first_unready};
use super::parts::{Observed, Part};
use super::progress::{Unready, is_slow, observe};
use super::record::revision::Revision;
use super::record::{hooks, objects};
use crate::config::Stage;
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Json, ObjectId};
use crate::plan::ReleaseId;
use crate::provider::{Check, Health, Progress, Verdict};
use crate::providers::kubernetes::health::{is_custom, waits_for_a_consumer};
use crate::providers::kubernetes::readiness::Criteria;
use crate::providers::kubernetes::release_labels::MANAGED_BY_HELM;
use crate::providers::kubernetes::waiting::{Applied, Clock};
use crate::providers::kubernetes::{ClusterContext, Observer, is_custom_kind};

/// What the waits of one run know of a release's objects.
#[derive(Default)]
pub struct Followed {
    /// As they were before Helm wrote.
    before: BTreeMap<ObjectId, Arc<Json>>,
    /// Those that are ready, and can still fail.
    ready: BTreeMap<ObjectId, Applied>,
}

impl Followed {
    pub fn new(parts: &[Observed]) -> Self {
        let awaited = parts.iter().filter(|it| is_slow(&it.part) || it.part.is_custom());
        let live =
            awaited.filter_map(|it| Some((it.part.id.clone(), it.present()?.clone().into())));
        Self { before: live.collect(), ready: BTreeMap::new() }
    }

    pub fn can_fail_later(&self) -> bool {
        !self.ready.is_empty()
    }
}

/// A release as its block waits for it.
pub struct Rollout<'a> {
    pub context: &'a ClusterContext,
    pub spec: &'a ReleaseSpec,
    pub id: &'a ReleaseId,
    pub revision: &'a Revision,
}

impl Rollout<'_> {
    fn hide(&self, text: &str) -> String {
        self.spec.hide(&objects::secrets(&self.revision.release).hide(text))
    }

    fn located(&self, error: Diagnostic) -> Diagnostic {
        error.or_at(&self.spec.arguments.header)
    }

    /// A context whose progress names the object.
    fn context_of(&self, id: &ObjectId) -> ClusterContext {
        let name = format!("{} {}", id.kind.kind, id.name);
        let (mut context, emit) = (self.context.clone(), self.context.emit.clone());
        context.base.emit = Rc::new(move |progress| match progress {
            Progress::Waiting(state) => emit(Progress::Waiting(format!("{name}: {state}"))),
            other => emit(other),
        });
        context
    }

    /// Returns the stage reached. What depends on the release goes on at `Ready`, and so before any
    /// custom resource that may be waiting for it.
    pub async fn reach(
        &self,
        until: Stage,
        clock: Clock,
        dependents: &Dependents,
        followed: &mut Followed,
    ) -> Result<Stage, Diagnostic> {
        let (address, patience) = (&self.context.address, self.context.policy.patience);
        let is_of_custom_kind =
            |it: &&Json| GroupKind::of(it).is_some_and(|it| is_custom_kind(&it));
        let mut custom = self.revision.objects().iter().filter(is_of_custom_kind);
        if until == Stage::Ready {
            self.wait(is_slow, clock, Criteria::default(), followed).await?;
        }
        // The others may in turn need the one that names a dependent.
        if custom.any(|it| dependents.are_named_by(address, it)) {
            return Ok(Stage::Settled);
        }
        if until == Stage::Ready && dependents.has_any(address) {
            let lenient = Criteria { may_lack_controller: true, ..Criteria::default() };
            let waited =
                timeout(patience, self.wait(Part::is_custom, clock, lenient, followed)).await;
            waited.unwrap_or(Ok(()))?;
            return Ok(Stage::Ready);
        }
        let is_after_write = clock.is_after_write && until == Stage::Ready;
        self.wait(
            Part::is_custom,
            Clock { is_after_write, ..clock },
            Criteria::default(),
            followed,
        )
        .await?;
        Ok(Stage::Settled)
    }

    async fn wait(
        &self,
        is_chosen: fn(&Part) -> bool,
        clock: Clock,
        criteria: Criteria,
        Followed { before, ready }: &mut Followed,
    ) -> Result<(), Diagnostic> {
        let one = async |observed: &Observed| {
            let (Some((api, object)), id) =
                (observed.api.as_ref().zip(observed.present()), &observed.part.id)
            else {
                return Ok(None);
            };
            let has_no_status = observed.part.is_custom() && !is_custom(api);
            if has_no_status || waits_for_a_consumer(&self.context.cluster, object).await {
                return Ok(None);
            }
            let selector = format!("{}={}", MANAGED_BY_HELM.0, MANAGED_BY_HELM.1);
            let object = Arc::new(object.clone());
            let before = Some(before.get(id).unwrap_or(&object).clone());
            let mut applied =
                Applied::new(Observer::selecting(api, id, selector), (before, object), clock);
            applied
                .until_ready(&self.context_of(id), criteria.clone(), &|it| self.hide(it))
                .await?;
            Ok(Some(applied).filter(Applied::can_fail_later))
        };
        let is_chosen = |part: &Part| is_chosen(part) && Waits::of(self.spec).covers(part);
        let all = observe(self.context, self.id, self.revision.objects(), is_chosen).await?;
        let all = try_join_all(all.iter().map(one)).await.map_err(|error| self.located(error))?;
        ready.extend(all.into_iter().flatten().map(|applied| (applied.id.clone(), applied)));
        Ok(())
    }

    pub async fn check_again(
        &self,
        followed: &mut Followed,
        check: Check,
    ) -> Result<(), Diagnostic> {
        let one = async |(id, applied): (&ObjectId, &mut Applied)| {
            applied.check_again(&self.context_of(id), check, &|it| self.hide(it)).await
        };
        let checked = try_join_all(followed.ready.iter_mut().map(one)).await;
        checked.map(drop).map_err(|error| self.located(error))
    }

    /// Adds the cause to an error of Helm's.
    pub async fn explain_failure(&self, mut error: Diagnostic, unready: Unready) -> Diagnostic {
        let objects = [&hooks::all(&self.revision.release), self.revision.objects()].concat();
        error.notes = error.notes.iter().map(|note| self.hide(note)).collect();
        self.located(
            unready.explain(error, self.context, (self.id, &objects), &|it| self.hide(it)).await,
        )
    }

    pub async fn warn_if_unhealthy(&self, parts: &[Observed]) {
        let is_judged =
            |part: &Part| (is_slow(part) || part.is_custom()) && Waits::of(self.spec).covers(part);
        let awaited = parts.iter().filter(|it| is_judged(&it.part));
        if let Some((
            _,
            Health { verdict: Verdict::Waiting(state) | Verdict::Failed(state), cause, .. },
        )) = first_unready(&self.context.cluster, awaited).await
        {
            let warning =
                Diagnostic::warning(format!("{} is unchanged, but not ready: {state}", self.id));
            let cause = cause.map(|it| self.hide(&it));
            self.context.warn(self.located(cause.into_iter().fold(warning, Diagnostic::note)));
        }
    }
}
