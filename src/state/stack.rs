//! A stack as a plan sees it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;

use super::{Entry, Location, StackName, State};
use crate::object::{ObjectId, Path};
use crate::plan::ResourceId;

/// A stack at one location, as it was read at one moment. It can only be read.
pub struct Stack {
    pub name: StackName,
    pub location: Location,
    /// With the configuration's moves applied, and with the values that the source stack offers.
    pub state: State,
    /// The stack that `--adopt-from` names.
    pub source: Option<Rc<Stack>>,
    /// The stack has no complete record, so its members were found by their label.
    pub was_lost: bool,
    members: HashSet<ResourceId>,
    recorded: HashMap<ResourceId, Entry>,
    by_address: HashMap<String, Vec<ResourceId>>,
}

impl Stack {
    /// `members` are the resources that were found to exist.
    pub fn new(
        name: StackName,
        location: Location,
        state: State,
        members: HashSet<ResourceId>,
        source: Option<Rc<Self>>,
        was_lost: bool,
    ) -> Self {
        let was_lost = was_lost || state.record.is_incomplete;
        let entries = || state.record.entries();
        let living = entries().filter(|entry| members.contains(&entry.id));
        let offered = source.iter().flat_map(|source| &source.by_address);
        let by_address = offered
            .flat_map(|(address, ids)| ids.iter().map(|id| (address.clone(), id.clone())))
            .chain(living.map(|entry| (entry.address.clone(), entry.id.clone())))
            .into_group_map();
        let recorded = entries().map(|entry| (entry.id.clone(), entry.clone())).collect();
        Self { name, location, state, source, was_lost, members, recorded, by_address }
    }

    /// For a data source that needs no state.
    pub fn empty(name: StackName) -> Self {
        Self::new(name, Location::default(), State::default(), HashSet::new(), None, false)
    }

    pub fn is_member(&self, id: &ResourceId) -> bool {
        self.members.contains(id)
    }

    /// Whether the resource is known to have been as its block said. After a failed run, an entry may
    /// be that of a resource which was never made.
    pub fn was_applied(&self, id: &ResourceId) -> bool {
        self.recorded.contains_key(id) && self.state.record.history.has_succeeded_last()
    }

    /// This stack's entry, or else the source stack's.
    pub fn entry(&self, id: &ResourceId) -> Option<&Entry> {
        self.recorded.get(id).or_else(|| self.source.as_ref()?.entry(id))
    }

    /// The fields of a member that were sensitive when it was last written.
    pub fn was_sensitive(&self, id: &ResourceId) -> &[Path] {
        self.entry(id).map_or(&[], |entry| &entry.sensitive)
    }

    /// The same for every member that writes to the object.
    pub fn was_sensitive_in(&self, object: &ObjectId) -> Vec<Path> {
        let stacks = [self].into_iter().chain(self.source.as_deref());
        let entries = stacks.flat_map(|stack| stack.state.record.entries());
        let writers = entries.filter(|entry| entry.id.written_object() == Some(object));
        writers.flat_map(|entry| entry.sensitive.clone()).collect()
    }

    /// The members that are recorded at the address, in this stack or the source stack.
    pub fn members_at(&self, address: &str) -> &[ResourceId] {
        self.by_address.get(address).map_or(&[], Vec::as_slice)
    }
}
