//! `--target` and `--exclude`: a run on a part of the stack.

use foldhash::HashSet;

use crate::config::Address;
use crate::graph::{Graph, NodeId};

/// The addresses that a run is limited to, and those that it leaves out.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub targets: Vec<Address>,
    pub excludes: Vec<Address>,
}

/// A target may name one instance of a block whose instances are not known yet.
fn names(patterns: &[Address], address: &Address) -> bool {
    patterns.iter().any(|pattern| {
        pattern.covers(address) || address.is_placeholder() && address.covers(pattern)
    })
}

impl Selection {
    pub fn is_partial(&self) -> bool {
        !self.targets.is_empty() || !self.excludes.is_empty()
    }

    /// By its own address, whatever it needs.
    pub(super) fn includes(&self, address: &Address) -> bool {
        (self.targets.is_empty() || names(&self.targets, address))
            && !names(&self.excludes, address)
    }

    /// The nodes to leave out. A target takes along what it needs, and an exclusion what needs it.
    /// A member with no address is never selected.
    pub(super) fn left_out<N: Clone>(
        &self,
        graph: &Graph<N>,
        members: &[(NodeId, Option<&Address>)],
    ) -> HashSet<NodeId> {
        if !self.is_partial() {
            return HashSet::default();
        }
        let is_target = |address| self.targets.is_empty() || names(&self.targets, address);
        let targets = members.iter().filter(|(_, address)| address.is_some_and(is_target));
        let wanted: HashSet<_> = graph.sorted(targets.map(|(node, _)| *node)).into_iter().collect();
        let unwanted = members.iter().filter(|(node, address)| {
            !wanted.contains(node) || address.is_some_and(|it| names(&self.excludes, it))
        });
        graph.clone().reversed().sorted(unwanted.map(|(node, _)| *node)).into_iter().collect()
    }
}
