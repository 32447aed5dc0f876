//! Following one object until it is ready, and looking at it again.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use super::first_start;
use super::history::{Hide, History};
use super::stall::StallDetector;
use crate::cluster::Api;
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt, ObjectId};
use crate::provider::{Check, Verdict};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::{is_custom, observation, pods_of};
use crate::providers::kubernetes::observe::{Observer, Seen};
use crate::providers::kubernetes::readiness::{Criteria, Observation, pods};

/// When a wait has begun, and how long it may last.
#[derive(Clone, Copy)]
pub struct Clock {
    pub began: Instant,
    /// The block's own, if it has one.
    pub timeout: Option<Duration>,
    /// Otherwise the object is as the plan saw it.
    pub is_after_write: bool,
}

/// An object that the apply has written or kept, and now follows.
pub struct Applied {
    api: Api,
    pub id: ObjectId,
    pub object: Arc<Json>,
    pub clock: Clock,
    /// The object before the run came to it.
    before: Option<Arc<Json>>,
    /// What it has met, and when.
    met: Option<(Criteria, Instant)>,
    /// A wait has it to itself, while the rest is read beside it.
    observer: Mutex<Observer>,
}

/// One wait for an object.
struct Wait<'a> {
    context: &'a ClusterContext,
    criteria: &'a Criteria,
    /// Until then, its controller may not have seen it.
    grace_ends: Instant,
    /// The object is newer than the plan.
    is_fresh: bool,
}

impl Applied {
    pub fn new(
        observer: Observer,
        (before, object): (Option<Arc<Json>>, Arc<Json>),
        clock: Clock,
    ) -> Self {
        let (api, id) = (observer.api.clone(), observer.id.clone());
        // It is kept to the end of the run, and only a status is of use.
        let before = before.filter(|it| it.uid() == object.uid() && it["status"].is_object());
        Self { api, id, object, clock, before, met: None, observer: observer.into() }
    }

    /// Returns the caveat, if it is ready with one. An error comes with its cause.
    pub async fn until_ready(
        &mut self,
        context: &ClusterContext,
        criteria: Criteria,
        hide: Hide<'_>,
    ) -> Result<Option<String>, Diagnostic> {
        let mut stall = StallDetector::new(context, self.clock.timeout);
        match self.follow(context, &criteria, &mut stall).await {
            Ok(caveat) => {
                (self.met, self.before) = (Some((criteria, Instant::now())), None);
                Ok(caveat)
            }
            Err(error) => Err(stall.history.explain(error, context, &self.object, hide).await),
        }
    }

    /// Whether it has been ready, and could stop being so.
    pub fn can_fail_later(&self) -> bool {
        self.met
            .as_ref()
            .is_some_and(|(it, _)| it.can_be_lost_by(&self.object, is_custom(&self.api)))
    }

    /// If it is no longer ready, it is waited for anew.
    pub async fn check_again(
        &mut self,
        context: &ClusterContext,
        check: Check,
        hide: Hide<'_>,
    ) -> Result<(), Diagnostic> {
        let Some((criteria, since)) = self.met.clone().filter(|_| self.can_fail_later()) else {
            return Ok(());
        };
        let id = self.id.clone();
        if check == Check::Ready && self.clock.is_after_write && criteria.reads_pods(&self.object) {
            first_start::await_unreported_exit(context, &self.object, since).await;
        }
        match self.observer.get_mut().current(context, &self.object).await? {
            Seen::Present(object) => self.object = object,
            // Many a controller deletes a resource that has done its work.
            Seen::Gone(_) if is_custom(&self.api) => return Ok(()),
            Seen::Gone(_) => return Err(Diagnostic::error(format!("{id} was ready, and is gone"))),
        }
        let pods = &self.pods(context, &criteria).await;
        let seen = Observation { pods, ..observation(&context.cluster, &self.api, &self.object) };
        if check == Check::NoRestart && pods::restarting(pods, seen.now) > 0 {
            let error = Diagnostic::error(format!("{id} was ready, but did not stay up"));
            return Err(History::default().explain(error, context, &self.object, hide).await);
        }
        if criteria.judge_again(seen).is_ready() {
            return Ok(());
        }
        self.clock.began = Instant::now();
        let waited = self.until_ready(context, criteria, hide).await;
        waited.map(drop).map_err(|error| error.note("it was ready earlier in this run"))
    }

    async fn follow(
        &mut self,
        context: &ClusterContext,
        criteria: &Criteria,
        stall: &mut StallDetector,
    ) -> Result<Option<String>, Diagnostic> {
        let Clock { began, timeout, is_after_write } = self.clock;
        let timeout = context.policy.timeout_or_default(timeout);
        let grace = if is_after_write { context.policy.status_grace } else { Duration::ZERO };
        let (deadline, grace_ends) = (began + timeout, Instant::now() + grace);
        let mut wait = Wait { context, criteria, grace_ends, is_fresh: is_after_write };
        let (id, mut is_gone) = (self.id.clone(), false);
        loop {
            let obstacle = match self.judge(&wait).await {
                Verdict::Ready => return Ok(None),
                Verdict::ReadyBut(caveat) => return Ok(Some(caveat)),
                Verdict::Failed(reason) => {
                    return Err(Diagnostic::error(format!("{id} failed: {reason}")));
                }
                Verdict::Waiting(_) if is_gone => {
                    return Err(Diagnostic::error(format!("{id} was deleted before it was ready")));
                }
                Verdict::Waiting(obstacle) => obstacle,
            };
            if Instant::now() >= deadline {
                let waited = jiff::SignedDuration::try_from(timeout).unwrap_or_default();
                let error = format!("{id} is not ready after {waited:#}: {obstacle}");
                return Err(Diagnostic::error(error).hint(
                    "if it only needs more time, raise --timeout or the block's `timeouts`",
                ));
            }
            stall.note(context, &self.object, obstacle);
            let wake =
                if Instant::now() < grace_ends { grace_ends.min(deadline) } else { deadline };
            let seen = tokio::select! {
                seen = async { self.observer.lock().await.next(context, &self.object).await } => seen?,
                () = sleep_until(wake) => continue,
                outcome = self.watch_pods(&wait, stall) => match outcome {
                    Ok(()) => continue,
                    Err(error) => return Err(error),
                },
            };
            match seen {
                Seen::Present(object) => (self.object, wait.is_fresh) = (object, true),
                Seen::Gone(last) => {
                    (self.object, is_gone) = (last.unwrap_or(self.object.clone()), true)
                }
            }
        }
    }

    /// Pods and time can end a wait without any change to the object itself.
    async fn watch_pods(
        &self,
        wait: &Wait<'_>,
        stall: &mut StallDetector,
    ) -> Result<(), Diagnostic> {
        loop {
            sleep_until(stall.next_look).await;
            let Verdict::Waiting(obstacle) = self.judge(wait).await else { return Ok(()) };
            stall.note(wait.context, &self.object, obstacle.clone());
            if stall.look(wait.context, &self.object).await {
                return Err(Diagnostic::error(format!("{} is stuck: {obstacle}", self.id)));
            }
        }
    }

    async fn judge(&self, &Wait { context, criteria, grace_ends, is_fresh }: &Wait<'_>) -> Verdict {
        // An old failure stands unless a write, or something else in the run, may mend it.
        let may_recover =
            self.clock.is_after_write || self.clock.began.elapsed() < context.policy.patience;
        let seen = Observation {
            pods: &self.pods(context, criteria).await,
            before: self.before.as_deref().filter(|_| may_recover),
            is_past_grace: Instant::now() >= grace_ends,
            ..observation(&context.cluster, &self.api, &self.object)
        };
        match criteria.judge(seen) {
            Verdict::Failed(reason) if !is_fresh => Verdict::Waiting(reason),
            verdict => verdict,
        }
    }

    async fn pods(&self, context: &ClusterContext, criteria: &Criteria) -> Vec<Arc<Json>> {
        match criteria.reads_pods(&self.object) {
            true => pods_of(&context.cluster, &self.object).await,
            false => vec![],
        }
    }
}
