//! What labels cannot say about a stack: addresses, order, protection, origin and history.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{History, Origin};
use crate::graph::{Graph, NodeId};
use crate::object::{FieldDigests, Json, Path};
use crate::plan::ResourceId;

/// Beyond this many needs, a shared set of them is stored once, as a step with no member. That
/// keeps `depends_on` between two large modules linear.
const WIDEST_INLINED: usize = 8;
/// A saved plan that is older than this many others is no longer known to have been applied.
const MOST_APPLIED_PLANS: usize = 100;

/// The part of a state that is not secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Where the members come from. There are several if a run from elsewhere has added some.
    pub origins: Vec<Origin>,
    /// The addresses whose stored values were lost, until they have values again.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub lost_values: BTreeSet<String>,
    /// It took the place of a lost one, and no run has gone through the whole configuration since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
    /// The ids of the saved plans that have been applied, the latest last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    applied_plans: Vec<String>,
    /// The further clusters that hold a part of this stack: what tells each apart, and its server.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub clusters: BTreeMap<String, String>,
    /// Only the stack's home has one.
    #[serde(skip_serializing_if = "History::is_empty")]
    pub history: History,
    /// Each step comes after those that it needs.
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<Entry>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    needs: BTreeSet<usize>,
}

/// What the record says of one member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub address: String,
    pub id: ResourceId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prevent_destroy: bool,
    /// Which fields to mask when they are shown going away. Never their values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sensitive: Vec<Path>,
    /// Which fields its block has declared, and which of them admission has altered. It covers
    /// nothing that is sensitive.
    #[serde(default, skip_serializing_if = "FieldDigests::is_empty")]
    pub fields: FieldDigests,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delete_timeout_seconds: Option<u64>,
    /// What else its type needs in order to delete it. It is not secret.
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub private: Json,
    /// It is forgotten where another would be deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_never_deleted: bool,
    /// The cluster that holds this record is this resource, or is made from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_the_state: bool,
}

impl Entry {
    pub fn new(address: String, id: ResourceId) -> Self {
        Self {
            address,
            id,
            prevent_destroy: false,
            sensitive: vec![],
            fields: FieldDigests::default(),
            delete_timeout_seconds: None,
            private: Json::Null,
            is_never_deleted: false,
            holds_the_state: false,
        }
    }
}

impl Record {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.steps.iter().filter_map(|step| step.member.as_ref())
    }

    /// Where `entry_at` finds each member.
    pub(super) fn positions(&self) -> impl Iterator<Item = (&ResourceId, usize)> {
        (0..self.steps.len()).filter_map(|at| Some((&self.entry_at(at)?.id, at)))
    }

    pub(super) fn entry_at(&self, position: usize) -> Option<&Entry> {
        self.steps.get(position)?.member.as_ref()
    }

    /// For a record that would be too large. The field managers tell most of what is left out.
    pub fn without_field_digests(&self) -> Self {
        let mut record = self.clone();
        let entries = record.steps.iter_mut().filter_map(|step| step.member.as_mut());
        entries.for_each(|entry| entry.fields = FieldDigests::default());
        record
    }

    pub fn order(&self) -> Graph<Option<Entry>> {
        let mut graph = Graph::default();
        for (index, step) in self.steps.iter().enumerate() {
            let node = graph.add(step.member.clone());
            for &need in step.needs.range(..index) {
                graph.require(node, NodeId::new(need));
            }
        }
        graph
    }

    /// Records the `members` of `graph`, and which of them need which through its other nodes.
    pub fn set_order<N>(&mut self, graph: &Graph<N>, mut members: HashMap<NodeId, Entry>) {
        let mut roots: Vec<_> = members.keys().copied().collect();
        roots.sort_by_key(|node| &members[node].address);
        let mut stands_for: HashMap<NodeId, BTreeSet<usize>> = HashMap::default();
        self.steps.clear();
        for node in graph.sorted(roots) {
            let mut needs: BTreeSet<_> = graph
                .needs(node)
                .filter_map(|need| stands_for.get(&need))
                .flatten()
                .copied()
                .collect();
            let member = members.remove(&node);
            if member.is_some() || needs.len() > WIDEST_INLINED {
                self.steps.push(Step { member, needs });
                needs = BTreeSet::from([self.steps.len() - 1]);
            }
            stands_for.insert(node, needs);
        }
    }

    /// Adds the entries of `old` that are `kept`, each still after the members that it needed.
    pub fn inherit(&mut self, old: &Record, kept: impl Fn(&Entry) -> bool) {
        let mut graph = self.order();
        let entry_at = |node| Some((node, graph[node].clone()?));
        let mut members: HashMap<_, _> = graph.ids().filter_map(entry_at).collect();
        let current: HashMap<_, _> =
            members.iter().map(|(node, entry)| (entry.id.clone(), *node)).collect();
        let (offset, count) = (self.steps.len(), members.len());
        // Edges lead only from the old steps to the new, so there can be no cycle.
        for (index, step) in old.steps.iter().enumerate() {
            let node = graph.add(None);
            for need in step.needs.range(..index) {
                graph.require(node, NodeId::new(offset + need));
            }
            match step.member.as_ref().map(|entry| (entry, current.get(&entry.id))) {
                Some((_, Some(&successor))) => graph.require(node, successor),
                Some((entry, None)) if kept(entry) => drop(members.insert(node, entry.clone())),
                _ => {}
            }
        }
        if members.len() > count {
            self.set_order(&graph, members);
        }
    }

    /// For a member whose name was not known when the run began.
    pub(super) fn append(&mut self, entry: Entry) {
        self.steps.push(Step { member: Some(entry), needs: BTreeSet::new() });
    }

    pub(super) fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.steps.iter_mut().filter_map(|step| step.member.as_mut())
    }

    /// The same record with no members.
    pub fn without_members(&self) -> Self {
        Self {
            origins: self.origins.clone(),
            lost_values: self.lost_values.clone(),
            is_incomplete: self.is_incomplete,
            applied_plans: self.applied_plans.clone(),
            clusters: self.clusters.clone(),
            history: self.history.clone(),
            steps: vec![],
        }
    }

    pub fn has_applied(&self, plan: &str) -> bool {
        self.applied_plans.iter().any(|applied| applied == plan)
    }

    pub fn add_applied(&mut self, plan: &str) {
        self.applied_plans.push(plan.to_owned());
        self.applied_plans.drain(..self.applied_plans.len().saturating_sub(MOST_APPLIED_PLANS));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str) -> Entry {
        Entry::new(name.to_owned(), ResourceId::addressed(&name))
    }

    /// Every member of a layer needs every member of the one before, through one shared node.
    fn layers(layers: &[Vec<String>]) -> Record {
        let (mut graph, mut members) = (Graph::default(), HashMap::default());
        let mut before = graph.add(());
        for layer in layers {
            let done = graph.add(());
            for name in layer {
                let node = graph.add(());
                graph.require(node, before);
                graph.require(done, node);
                members.insert(node, entry(name));
            }
            before = done;
        }
        let mut record = Record::default();
        record.set_order(&graph, members);
        record
    }

    fn needs(record: &Record, name: &str) -> BTreeSet<String> {
        let graph = record.order();
        let node = graph.ids().find(|node| graph[*node] == Some(entry(name))).unwrap();
        graph
            .sorted(graph.needs(node))
            .into_iter()
            .filter_map(|need| Some(graph[need].clone()?.address))
            .collect()
    }

    #[test]
    fn one_large_module_after_another_stays_linear() {
        let names =
            |prefix: &str| (0..100).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>();
        let record = layers(&[names("a"), names("b")]);
        assert_eq!(record.steps.iter().map(|step| step.needs.len()).sum::<usize>(), 200);
        assert_eq!(needs(&record, "b7"), names("a").into_iter().collect());
    }

    #[test]
    fn a_member_that_awaits_pruning_keeps_its_place() {
        let chain = |names: &[&str]| {
            layers(&names.iter().map(|name| vec![name.to_string()]).collect::<Vec<_>>())
        };
        let mut record = chain(&["base"]);
        record.inherit(&chain(&["base", "gone", "leftover"]), |entry| entry.address == "leftover");
        assert_eq!(record.entries().count(), 2);
        assert_eq!(needs(&record, "leftover"), BTreeSet::from(["base".to_owned()]));
    }
}
