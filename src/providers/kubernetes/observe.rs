//! Following one object as it changes.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::context::ClusterContext;
use crate::cluster::{Api, ApiError, Subscription, WatchState};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt, ObjectId};

/// For a user who may read the object but not watch it.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The answer to a write comes before the watch's event for it.
const USUAL_LAG: Duration = Duration::from_secs(1);

/// The next thing that is seen of an object.
pub enum Seen {
    Present(Arc<Json>),
    /// With its last state, if the watch saw it go.
    Gone(Option<Arc<Json>>),
}

/// Watches one object, or polls it for a user who may not watch. It asks nobody until it is used.
pub struct Observer {
    pub api: Api,
    pub id: ObjectId,
    selector: String,
    source: Source,
    /// For this long, a watch that does not show the object is taken to be behind.
    lag: Duration,
    /// When to ask the server itself.
    doubt: Option<Instant>,
}

enum Source {
    Unused,
    Watch(Subscription),
    /// The server has refused to let us watch.
    Polling,
}

impl Observer {
    pub fn new(context: &ClusterContext, api: &Api, id: &ObjectId) -> Self {
        Self::selecting(api, id, context.stack.name.selector())
    }

    /// For an object that has other labels than the stack's.
    pub fn selecting(api: &Api, id: &ObjectId, selector: String) -> Self {
        let (api, id, source) = (api.clone(), id.clone(), Source::Unused);
        Self { api, id, selector, source, lag: USUAL_LAG, doubt: None }
    }

    /// For an object that is on its way out.
    pub fn expecting_absence(self) -> Self {
        Self { lag: Duration::ZERO, ..self }
    }

    fn subscription(&mut self, context: &ClusterContext) -> Option<&mut Subscription> {
        if let Source::Unused = self.source {
            let ObjectId { namespace, name, .. } = &self.id;
            let watch =
                context.cluster.subscribe(&self.api, namespace.as_deref(), &self.selector, name);
            self.source = Source::Watch(watch);
        }
        if let Source::Watch(subscription) = &mut self.source { Some(subscription) } else { None }
    }

    /// From here on, not even an object that comes and goes at once is missed.
    pub async fn establish(&mut self, context: &ClusterContext) {
        if let Some(subscription) = self.subscription(context) {
            subscription.established().await;
            self.lag = Duration::MAX;
        }
    }

    /// The present state of `known`.
    pub async fn current(
        &mut self,
        context: &ClusterContext,
        known: &Json,
    ) -> Result<Seen, Diagnostic> {
        if let Some(subscription) = self.subscription(context)
            && timeout(USUAL_LAG, subscription.established()).await.is_ok()
            && let WatchState::Present(object) = subscription.peek()
            && is_current(&object, known)
        {
            return Ok(Seen::Present(object));
        }
        self.ask(context, known).await
    }

    /// The next state of `known` that is not older than it.
    pub async fn next(
        &mut self,
        context: &ClusterContext,
        known: &Json,
    ) -> Result<Seen, Diagnostic> {
        loop {
            let doubt = self.doubt;
            let Some(subscription) = self.subscription(context) else {
                tokio::time::sleep(POLL_INTERVAL).await;
                return self.ask(context, known).await;
            };
            let watch_state = match doubt {
                Some(doubt) => timeout_at(doubt, subscription.next()).await.ok(),
                None => Some(subscription.next().await),
            };
            match watch_state {
                Some(WatchState::Present(object)) if is_current(&object, known) => {
                    self.doubt = None;
                    return Ok(Seen::Present(object));
                }
                // The watch also says this of an object that merely lost our label.
                Some(WatchState::Deleted(last)) if is_current(&last, known) => {
                    return Ok(match self.ask(context, known).await? {
                        Seen::Gone(_) => Seen::Gone(Some(last)),
                        present => present,
                    });
                }
                Some(WatchState::Refused) => self.source = Source::Polling,
                Some(WatchState::Pending) => {}
                // Either the watch is behind, or the object went before the watch began.
                Some(_) => self.doubt = self.doubt.or(Instant::now().checked_add(self.lag)),
                None => match self.ask(context, known).await? {
                    gone @ Seen::Gone(_) => return Ok(gone),
                    Seen::Present(_) => self.doubt = None,
                },
            }
        }
    }

    async fn ask(&self, context: &ClusterContext, known: &Json) -> Result<Seen, Diagnostic> {
        let ObjectId { namespace, name, .. } = &self.id;
        let object = context.cluster.get(&self.api, namespace.as_deref(), name).await;
        let object =
            object.map_err(|error: ApiError| error.while_trying_to(format!("read {}", self.id)))?;
        Ok(object
            .filter(|object| object.uid() == known.uid())
            .map_or(Seen::Gone(None), |object| Seen::Present(object.into())))
    }
}

fn is_current(object: &Json, known: &Json) -> bool {
    object.uid() == known.uid() && object.generation() >= known.generation()
}
