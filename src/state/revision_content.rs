//! What a successful revision applied, for a rollback to apply again. All of it may be secret.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outputs, Record};
use crate::config::RecordedResource;
use crate::plan::ResourceId;

/// A stack's configuration as one revision evaluated it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RevisionContent {
    /// Which resource waits for which. Each entry's id is its address.
    pub order: Record,
    /// By address.
    pub resources: BTreeMap<String, AppliedResource>,
    pub outputs: Outputs,
}

/// One instance in a revision.
#[derive(Clone, Serialize, Deserialize)]
pub struct AppliedResource {
    pub id: ResourceId,
    /// The address of the provider block that led to its location.
    pub provider: String,
    pub is_at_home: bool,
    /// The error says why a rollback leaves it as it is.
    pub block: Result<RecordedResource, String>,
}
