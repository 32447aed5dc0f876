//! A resource instance as a revision stores it, and as a rollback declares it again.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::config::{Address, ProviderConfig};
use crate::object::{Json, Path};
use crate::value::{Block, RecordedBlock};

/// All that it takes to apply an instance again, without its files.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedResource {
    pub content: RecordedBlock,
    /// What its type made of the block and could not make the same again, such as a password.
    pub state: Json,
    /// Applying it again runs a program again.
    pub is_job: bool,
    pub ignore_changes: Vec<Path>,
    pub prevent_destroy: bool,
    pub create_before_destroy: bool,
    /// The address of its load balancer was read, and so waited for.
    pub has_read_address: bool,
    /// The stored digest of what `replace_triggered_by` named.
    pub triggers: Option<Json>,
}

impl RecordedResource {
    pub fn new(content: &Block, state: Json) -> Self {
        Self { content: RecordedBlock::of(content), state, ..Self::default() }
    }
}

/// An instance that a rollback returns to what was recorded.
#[derive(Clone)]
pub struct RestoredResource {
    pub address: Address,
    pub provider: Rc<ProviderConfig>,
    pub recorded: RecordedResource,
}
