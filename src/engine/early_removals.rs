//! Removing a member during the walk, because it is in the way of a write.

use foldhash::HashMap;

use super::cures;
use super::executor::{Executor, Target};
use super::plan::{Declared, Plan, Removal};
use super::prune;
use super::retry::{self, Backoff};
use super::tally::Tally;
use crate::config::Address;
use crate::diagnostic::Outcome;
use crate::memo::Memo;
use crate::plan::{Action, Refusal};
use crate::provider::Resource;
use crate::state::Entry;

/// Takes some of a plan's removals before the pruning, each once.
pub struct EarlyRemovals<'a> {
    executor: &'a Executor<'a>,
    tally: &'a Tally<'a>,
    plan: &'a Plan<'a>,
    removed: Memo<()>,
    replaced: Memo<()>,
}

impl<'a> EarlyRemovals<'a> {
    pub fn new(executor: &'a Executor<'a>, tally: &'a Tally<'a>, plan: &'a Plan<'a>) -> Self {
        Self { executor, tally, plan, removed: Memo::default(), replaced: Memo::default() }
    }

    pub async fn remove(&self, removal: &Removal) -> Outcome {
        let key = format!("{} {:?}", removal.stack.key(), removal.id);
        self.removed.get(&key, || prune::remove(self.executor, self.tally, removal)).await
    }

    /// A server may refuse to delete what is in use. So, as in Terraform, the plugins' resources that
    /// depend on a replaced one, and that the plan deletes or replaces too, go before it.
    pub async fn remove_dependents(&self, declared: &Declared<'_>) -> Outcome {
        let Some(stack) = declared.stack.as_ref().filter(|_| goes_before_its_replacement(declared))
        else {
            return Ok(());
        };
        let replaced = self.plan.declared_in(stack).filter(|it| goes_before_its_replacement(it));
        let replaced: HashMap<_, _> =
            replaced.flat_map(|it| Some((it.change.id.as_ref()?, it))).collect();
        let removals = self.plan.removals_in(stack).filter(|it| it.change.plugin.is_some());
        let removals: HashMap<_, _> =
            removals.filter(|it| it.may_go_early()).map(|it| (&it.id, it)).collect();

        let order = stack.record().order().reversed();
        let id_at = |node| order[node].as_ref().map(|entry: &Entry| &entry.id);
        let own = order.ids().filter(|node| id_at(*node) == declared.change.id.as_ref());
        for id in order.sorted(own.flat_map(|node| order.needs(node))).into_iter().filter_map(id_at)
        {
            if let Some(removal) = removals.get(id) {
                self.remove(removal).await?;
            } else if let Some(dependent) = replaced.get(id) {
                let key = dependent.address.to_string();
                self.replaced.get(&key, || self.executor.delete_replaced(dependent)).await?;
            }
        }
        Ok(())
    }

    /// Whether `remove_dependents` has deleted what an instance replaces.
    pub fn has_replaced(&self, address: &Address) -> bool {
        self.replaced.contains(&address.to_string())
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

fn goes_before_its_replacement(Declared { change, .. }: &Declared) -> bool {
    change.plugin.is_some() && change.action == Action::Replace && !change.creates_first
}
