//! Removing a member during the walk, because it is in the way of a write.

use super::cures;
use super::executor::{Executor, Target};
use super::plan::{Plan, Removal};
use super::prune;
use super::retry::{self, Backoff};
use super::tally::Tally;
use crate::diagnostic::Outcome;
use crate::memo::Memo;
use crate::plan::Refusal;
use crate::provider::Resource;

/// Takes some of a plan's removals before the pruning, each once.
pub struct EarlyRemovals<'a> {
    executor: &'a Executor<'a>,
    tally: &'a Tally<'a>,
    plan: &'a Plan<'a>,
    removed: Memo<()>,
}

impl<'a> EarlyRemovals<'a> {
    pub fn new(executor: &'a Executor<'a>, tally: &'a Tally<'a>, plan: &'a Plan<'a>) -> Self {
        Self { executor, tally, plan, removed: Memo::default() }
    }

    pub async fn remove(&self, removal: &Removal) -> Outcome {
        let key = format!("{} {:?}", removal.stack.key(), removal.id);
        self.removed.get(&key, || prune::remove(self.executor, self.tally, removal)).await
    }

    /// Removes what causes the refusals. Returns whether anything in the plan does.
    pub async fn make_room(&self, target: &Target<'_>, refusals: &[Refusal]) -> Outcome<bool> {
        let mut has_any = false;
        for refusal in refusals {
            for removal in self.obstacles(target, refusal).await {
                self.remove(removal).await?;
                has_any = true;
            }
        }
        Ok(has_any)
    }

    /// An invalid replacement must delete nothing. So this fails unless the server accepts the
    /// resource, or refuses it only because of what is to be removed.
    pub async fn check(&self, resource: &mut dyn Resource, target: &Target<'_>) -> Outcome {
        let mut backoff = Backoff::new();
        loop {
            let mut uncured = vec![];
            for refusal in resource.plan(&target.context).await?.refusals {
                if self.obstacles(target, &refusal).await.is_empty() {
                    uncured.push(refusal);
                }
            }
            if uncured.is_empty() {
                return Ok(());
            }
            backoff.pause(retry::after_refusals(uncured, &target.context, true)).await?;
        }
    }

    async fn obstacles(&self, target: &Target<'_>, refusal: &Refusal) -> Vec<&'a Removal> {
        let (removals, place) = (&self.plan.removals, (&target.provider, target.stack.key()));
        let found = cures::obstacles(removals, place, refusal, self.executor.services).await;
        let found = found.into_iter().map(|position| &removals[position]);
        found.filter(|it| !self.executor.approval.is_declared(&it.stack, &it.id)).collect()
    }
}
