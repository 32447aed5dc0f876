//! Looking again at all that an apply has waited for, before it reports success.

use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, sleep_until};

use super::event::Event;
use super::executor::Executor;
use super::tally::Tally;
use super::walk::Written;
use crate::diagnostic::{Diagnostics, Outcome};
use crate::plan::Action;
use crate::provider::Check;

const INTERVAL: Duration = Duration::from_millis(500);

/// The resources of a run that were ready, and can still fail.
pub struct Awaited<'a> {
    pub executor: &'a Executor<'a>,
    pub tally: &'a Tally<'a>,
    pub resources: Vec<Rc<Written<'a>>>,
}

impl Awaited<'_> {
    /// Checks them once, and then for as long as `--settle` asks, if the run has changed anything.
    pub async fn settle(&self) -> Diagnostics {
        let (services, mut errors) = (self.executor.services, self.check(Check::Ready, true).await);
        let duration = services.options.settle;
        let is_needed = !self.resources.is_empty() && !self.tally.summary().ready.is_empty();
        if errors.has_errors() || duration.is_zero() || !is_needed {
            return errors;
        }
        services.emit(Event::Settling(duration));
        let end = Instant::now() + duration;
        while !errors.has_errors() && Instant::now() < end {
            sleep_until(end.min(Instant::now() + INTERVAL)).await;
            errors = self.check(Check::NoRestart, true).await;
        }
        errors
    }

    /// Nothing is undone now, since an earlier version may need what has been deleted.
    pub async fn check_after_pruning(&self) -> Diagnostics {
        self.check(Check::Ready, false).await
    }

    async fn check(&self, check: Check, may_undo: bool) -> Diagnostics {
        let all = self.resources.iter().map(|written| self.check_one(written, check, may_undo));
        join_all(all).await.into_iter().filter_map(Result::err).flatten().collect()
    }

    async fn check_one(&self, written: &Written<'_>, check: Check, may_undo: bool) -> Outcome {
        let (target, mut resource) = (&written.target, written.resource.lock().await);
        let subject = target.context.address.to_string();
        let Err(mut errors) = resource.check_again(&target.context, check).await else {
            // It may have been shown as waiting again.
            self.executor
                .services
                .emit(Event::Finished { subject: &subject, action: Action::Keep });
            return Ok(());
        };
        if may_undo {
            errors = Box::pin(self.executor.undo(&mut **resource, target, errors)).await;
        }
        self.tally.failed_later(subject, written.action);
        Err(errors)
    }
}
