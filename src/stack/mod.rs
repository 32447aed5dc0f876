//! A stack in one cluster: its members, its record, its lock and the guarded delete.
//!
//! A [`Stack`] can only read. Every write goes through a [`Writer`], which holds the lock.

mod contents;
mod delete;
mod inventory;
mod lock;
mod membership;
mod memory;
mod name;
mod origin;
mod parent;
mod record;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;

pub use contents::is_system_namespace;
pub use inventory::{Expected, LiveMember};
pub use lock::{Lock, LockTimes};
pub use membership::Membership;
pub use memory::{Memory, Output};
pub use name::StackName;
pub use origin::Origin;
pub use record::{Entry, Record};
pub use writer::Writer;

use crate::cluster::Cluster;
use crate::diagnostic::Diagnostic;
use crate::object::Identity;
use inventory::Inventory;
use itertools::Itertools;
use parent::Parent;

/// A stack as it was read at one moment.
pub struct Stack {
    pub cluster: Arc<Cluster>,
    pub name: StackName,
    pub memory: Memory,
    /// The stack has members but no readable record, so they were found by their label.
    pub was_lost: bool,
    recorded: HashMap<Identity, Entry>,
    by_address: HashMap<String, Vec<Identity>>,
    parent: Parent,
    inventory: Inventory,
}

impl Stack {
    /// `expected` is what the configuration is known to hold, so that it can be read in bulk.
    pub async fn open(
        cluster: Arc<Cluster>,
        name: StackName,
        expected: &[Expected],
    ) -> Result<Self, Diagnostic> {
        let (parent, memory) =
            tokio::join!(Parent::read(&cluster, &name), Memory::read(&cluster, &name));
        let parent = parent?;
        let had_parent = matches!(memory, Ok(Some(_)));
        // Someone whose stack has no Secret need not be allowed to read one.
        let memory = match memory {
            Err(error) if parent.has_secret => return Err(error),
            memory => memory.ok().flatten().unwrap_or_default(),
        };
        let mut inventory = Inventory::take(&cluster, &name, &parent.scope, expected).await?;
        let was_lost =
            parent.is_corrupt || !parent.exists() && (had_parent || !inventory.members.is_empty());
        if was_lost && !parent.exists() {
            inventory.search_everywhere(&cluster, &name, expected).await?;
        }
        let recorded =
            parent.record.entries().map(|entry| (entry.identity.clone(), entry.clone())).collect();
        let living =
            parent.record.entries().filter(|entry| inventory.members.contains_key(&entry.identity));
        let by_address =
            living.map(|entry| (entry.address.clone(), entry.identity.clone())).into_group_map();
        Ok(Self { cluster, name, memory, was_lost, recorded, by_address, parent, inventory })
    }

    pub fn recorded(&self, identity: &Identity) -> Option<&Entry> {
        self.recorded.get(identity)
    }

    pub fn members_at(&self, address: &str) -> &[Identity] {
        self.by_address.get(address).map_or(&[], Vec::as_slice)
    }

    pub fn record(&self) -> &Record {
        &self.parent.record
    }

    pub fn exists(&self) -> bool {
        self.parent.exists() || self.was_lost
    }

    /// Whether no other run has written to the stack since it was read.
    pub async fn is_current(&self) -> Result<bool, Diagnostic> {
        Ok(Parent::read(&self.cluster, &self.name).await?.version == self.parent.version)
    }
}
