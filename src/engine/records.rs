//! Keeping each location's record in step with a run.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::open_stack::OpenStack;
use super::options::Options;
use super::origins;
use super::plan::{Goal, Plan};
use super::stacks::Stacks;
use crate::config::Node;
use crate::diagnostic::Outcome;
use crate::graph::{Graph, NodeId};
use crate::memo::Memo;
use crate::plan::ResourceId;
use crate::provider::Instance;
use crate::state::{Entry, History, Origin, Record, State, Writer};

/// What a run has added to its stack and taken out of it, and the writers that store that.
pub struct Records<'a> {
    stacks: &'a Stacks,
    options: &'a Options,
    writers: Memo<Rc<Writer>>,
    /// By location.
    changes: RefCell<HashMap<String, Changes>>,
}

#[derive(Default)]
struct Changes {
    /// Those of the declared instances.
    entries: HashMap<NodeId, Entry>,
    removed: HashSet<ResourceId>,
}

pub fn entry_for(instance: &Instance) -> Option<Entry> {
    let mut entry = Entry {
        prevent_destroy: instance.block.lifecycle.prevent_destroy,
        sensitive: instance.change.sensitive.clone(),
        holds_the_state: instance.change.holds_the_state,
        ..Entry::new(instance.address.to_string(), instance.change.id.clone()?)
    };
    instance.resource?.complete_entry(&mut entry);
    Some(entry)
}

impl<'a> Records<'a> {
    /// Prepares what each location must store before the first write to a resource there.
    pub async fn begin(
        stacks: &'a Stacks,
        options: &'a Options,
        plan: &Plan<'_>,
        graph: &Graph<Node>,
        history: History,
    ) -> Outcome<Self> {
        let records =
            Self { stacks, options, writers: Memo::default(), changes: RefCell::default() };
        for declared in plan.declared.iter().filter(|declared| !declared.address.is_placeholder()) {
            if let Some((stack, entry)) =
                declared.stack.as_ref().zip(entry_for(&declared.as_instance()))
            {
                records.enter(stack, declared.node, entry);
            }
        }
        for stack in plan.stacks.iter().filter(|it| plan.goal == Goal::Converge || it.exists()) {
            let is_home = plan.home.as_ref().is_some_and(|home| home.key() == stack.key());
            let mut intended = records.record(stack, is_home, graph, false);
            if is_home {
                intended.history = history.clone();
            }
            // The home must know of the other locations, and of a saved plan, before they see a write.
            let is_urgent = intended.clusters != stack.record().clusters
                || is_home && options.saved_plan.is_some();
            let writer = records.open(stack, || intended).await?;
            if is_urgent {
                writer.flush().await?;
            }
        }
        Ok(records)
    }

    pub async fn writer(&self, stack: &OpenStack) -> Outcome<Rc<Writer>> {
        // The plan did not know this location.
        let record = || {
            let mut record = stack.record().clone();
            record.origins = self.origins(stack, true);
            record.is_incomplete = stack.stack.was_lost;
            record
        };
        self.open(stack, record).await
    }

    async fn open(&self, open: &OpenStack, record: impl FnOnce() -> Record) -> Outcome<Rc<Writer>> {
        let begin = async || {
            let (lock, home) = (self.stacks.lock(open).await?, &open.stack.name.home);
            let State { scope, values, .. } = &open.stack.state;
            let mut state =
                State { record: record(), scope: scope.clone(), values: values.clone() };
            state.widen(open.members.keys(), home);
            Ok(Writer::new(open.store.clone(), &*lock, home, state).into())
        };
        self.writers.get(open.key(), begin).await
    }

    fn with_changes<T>(&self, stack: &OpenStack, work: impl FnOnce(&mut Changes) -> T) -> T {
        work(self.changes.borrow_mut().entry(stack.key().to_owned()).or_default())
    }

    /// Until `confirm`, a member's fields are still those that were last written.
    pub fn enter(&self, stack: &OpenStack, node: NodeId, mut entry: Entry) {
        if let Some(old) = stack.stack.entry(&entry.id).filter(|old| !old.fields.is_empty()) {
            entry.fields = old.fields.clone();
        }
        self.with_changes(stack, |changes| changes.entries.insert(node, entry));
    }

    /// Completes the entry of an instance that has been written.
    pub fn confirm(&self, stack: &OpenStack, node: NodeId, complete: impl FnOnce(&mut Entry)) {
        self.with_changes(stack, |changes| changes.entries.get_mut(&node).map(complete));
    }

    /// The id that an instance has turned out to have.
    pub fn id_at(&self, stack: &OpenStack, node: NodeId) -> Option<ResourceId> {
        self.with_changes(stack, |changes| Some(changes.entries.get(&node)?.id.clone()))
    }

    pub fn is_removed(&self, stack: &OpenStack, id: &ResourceId) -> bool {
        self.with_changes(stack, |changes| changes.removed.contains(id))
    }

    pub fn remove(&self, stack: &OpenStack, id: &ResourceId) {
        self.with_changes(stack, |changes| changes.removed.insert(id.clone()));
    }

    /// The members that the run found, and has not removed.
    pub fn remaining<'s>(&self, stack: &'s OpenStack) -> HashSet<&'s ResourceId> {
        self.with_changes(stack, |it| {
            stack.members.keys().filter(|id| !it.removed.contains(id)).collect()
        })
    }

    /// Every subject under which the declared instances can have stored values.
    pub fn subjects(&self, stack: &OpenStack) -> HashSet<String> {
        let of_entry =
            |entry: &Entry| [Some(entry.address.clone()), entry.id.as_object().map(|it| it.key())];
        self.with_changes(stack, |it| it.entries.values().flat_map(of_entry).flatten().collect())
    }

    pub fn is_empty(&self, stack: &OpenStack) -> bool {
        self.remaining(stack).is_empty() && self.with_changes(stack, |it| it.entries.is_empty())
    }

    /// The record as things stand. `is_final` says that every instance has been written.
    pub fn record(
        &self,
        stack: &OpenStack,
        is_home: bool,
        graph: &Graph<Node>,
        is_final: bool,
    ) -> Record {
        let mut entries = self.with_changes(stack, |changes| changes.entries.clone());
        // Until a resource has been written, what was secret in it still is.
        for entry in entries.values_mut().filter(|_| !is_final) {
            let was_sensitive = stack.stack.was_sensitive(&entry.id);
            entry.sensitive =
                entry.sensitive.iter().chain(was_sensitive).unique().cloned().collect();
        }
        let known = entries.values().filter(|entry| stack.members.contains_key(&entry.id)).count();
        let mut record = stack.record().without_members();
        record.origins = self.origins(stack, known < entries.len());
        record.is_incomplete = stack.stack.was_lost && !is_final;
        let is_first = stack.stack.was_lost && !stack.record().is_incomplete;
        if is_first && known == 0 && !self.remaining(stack).is_empty() {
            // Nothing shows that the members which were found are this configuration's.
            record.origins.push(self.options.origin.unknown_sibling());
        }
        record.set_order(graph, entries);
        let remaining = self.remaining(stack);
        let is_lost = |id: &ResourceId| {
            !is_final && id.as_address().is_some_and(|it| stack.record().lost_values.contains(it))
        };
        record.inherit(stack.record(), |entry| remaining.contains(&entry.id) || is_lost(&entry.id));
        if is_final {
            record.lost_values.clear();
        }
        if is_home {
            self.options.saved_plan.iter().for_each(|saved| record.add_applied(&saved.id));
            for other in self.stacks.opened().iter().filter(|other| other.key() != stack.key()) {
                let server = &other.stack.location.server;
                match self.is_empty(other) {
                    true => record.clusters.remove(other.key()),
                    false => record.clusters.insert(other.key().to_owned(), server.clone()),
                };
            }
        }
        record
    }

    fn origins(&self, stack: &OpenStack, adds_members: bool) -> Vec<Origin> {
        origins::after_run(&stack.record().origins, self.options, adds_members)
    }
}
