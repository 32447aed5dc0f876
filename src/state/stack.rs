//! A stack as a plan sees it.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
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
    /// Each entry's position in the record.
    recorded: HashMap<ResourceId, usize>,
    by_address: OnceCell<HashMap<String, Vec<ResourceId>>>,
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
        let recorded = state.record.positions().map(|(id, at)| (id.clone(), at)).collect();
        let by_address = OnceCell::new();
        Self { name, location, state, source, was_lost, members, recorded, by_address }
    }

    /// For a data source that needs no state.
    pub fn empty(name: StackName) -> Self {
        Self::new(name, Location::default(), State::default(), HashSet::default(), None, false)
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
        match self.recorded.get(id) {
            Some(&position) => self.state.record.entry_at(position),
            None => self.source.as_ref()?.entry(id),
        }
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
        let by_address = self.by_address.get_or_init(|| {
            let entries = self.source.iter().flat_map(|it| it.living()).chain(self.living());
            let ids = entries.map(|entry| (entry.address.clone(), entry.id.clone()));
            HashMap::from_iter(ids.into_group_map())
        });
        by_address.get(address).map_or(&[], Vec::as_slice)
    }

    /// The entries of the members that exist.
    fn living(&self) -> impl Iterator<Item = &Entry> {
        self.state.record.entries().filter(|entry| self.is_member(&entry.id))
    }
}
