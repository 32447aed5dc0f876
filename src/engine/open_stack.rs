//! A stack at one location, with its store and its members.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::config::Address;
use crate::plan::ResourceId;
use crate::provider::Member;
use crate::state::{Condition, Outputs, Record, Stack, Store};

/// What a run has read of a stack at one location.
pub struct OpenStack {
    pub stack: Rc<Stack>,
    pub store: Rc<dyn Store>,
    pub members: BTreeMap<ResourceId, Rc<dyn Member>>,
    /// Recorded resources that someone else has made anew, as by restoring a backup.
    pub copies: Vec<ResourceId>,
    pub outputs: Outputs,
    pub condition: Condition,
    /// The store holds just what `stack.state` does: nothing has moved, and its format is current.
    pub is_stored_as_seen: bool,
    /// The stack that `--adopt-from` names.
    pub source: Option<Rc<OpenStack>>,
}

impl OpenStack {
    pub fn key(&self) -> &str {
        &self.stack.location.key
    }

    pub fn record(&self) -> &Record {
        &self.stack.state.record
    }

    pub fn exists(&self) -> bool {
        self.condition != Condition::Absent
    }

    /// `None` for a member that the record lacks.
    pub fn address_of(&self, id: &ResourceId) -> Option<Address> {
        match id {
            ResourceId::Addressed(address) | ResourceId::Deposed(address) => address.parse().ok(),
            _ => self.stack.entry(id)?.address.parse().ok(),
        }
    }
}

/// What messages and events call a member: its address or, if it has none, its id.
pub fn subject(address: Option<&Address>, id: &ResourceId) -> String {
    match (address, id) {
        (Some(address), ResourceId::Deposed(_)) => format!("{address} (deposed)"),
        (Some(address), _) => address.to_string(),
        (None, _) => id.to_string(),
    }
}
