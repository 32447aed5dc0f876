//! What the stack's Secret keeps and drops in a run.

use std::collections::HashSet;

use super::plan::Forgotten;
use super::{Draft, Goal, Options, Plan};
use crate::config::Address;
use crate::graph::NodeId;
use crate::plan::{Action, Change, Role};

/// The remembered values that no block stands for any more.
pub fn forgotten(
    plan: &Plan,
    draft: &Draft,
    left_out: &HashSet<NodeId>,
    options: &Options,
) -> Vec<Forgotten> {
    let set_aside = draft
        .declared
        .iter()
        .filter(|it| plan.goal == Goal::Converge && left_out.contains(&it.node));
    let kept: Vec<_> = plan
        .declared
        .iter()
        .chain(set_aside)
        .filter(|it| it.change.role == Role::Value)
        .map(|it| &it.address)
        .collect();
    let mut forgotten = vec![];
    for site in plan.sites.iter().filter(|site| !(site.stack.was_lost && options.is_unattended)) {
        let addresses = site
            .stack
            .valued()
            .filter_map(|address| plan.refactorings.respell(address).parse::<Address>().ok());
        let is_kept = |address: &Address| {
            kept.iter().any(|it| *it == address || it.is_placeholder() && it.covers(address))
        };
        for address in
            addresses.filter(|address| !is_kept(address) && options.selection.includes(address))
        {
            let change = Change { role: Role::Value, action: Action::Delete, ..Change::default() };
            forgotten.push(Forgotten { address, site: site.clone(), change });
        }
    }
    forgotten
}
