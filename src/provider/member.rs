//! A resource that exists, seen without its block.

use async_trait::async_trait;

use super::{Context, DeletePermit, Exported, WritePermit};
use crate::diagnostic::Outcome;
use crate::object::Json;
use crate::plan::{Action, Change, ResourceId};
use crate::state::Entry;
use crate::value::Value;

/// Why a rollback leaves a member that [is external](Member::is_external).
pub const EXTERNAL: &str = "a rollback changes neither the resources of plugins nor local files";

/// Something that a stack holds. Pruning, destroying and replacing all delete through this.
///
/// The engine itself drops the stored value of a member that its address identifies.
#[async_trait(?Send)]
pub trait Member {
    fn id(&self) -> ResourceId;

    /// The change that deletes or forgets it, with no diff and no effects.
    fn draft(&self, action: Action) -> Change {
        Change::removal(self.id(), action)
    }

    /// Plans to delete it. The effects must name all that would go with it.
    async fn plan_delete(&self, context: &Context) -> Outcome<Change>;

    /// Carries out what `plan_delete` has just returned, and returns once the member is gone.
    async fn delete(&self, context: &Context, change: &Change, permit: &DeletePermit) -> Outcome;

    /// Takes the stack's marks off it, hands its fields on, and leaves it where it is.
    async fn forget(&self, _context: &Context, _permit: &WritePermit) -> Outcome {
        Ok(())
    }

    /// Its present parts. It is asked only of a member that stays and was not planned.
    async fn contained(&self, _context: &Context) -> Outcome<Vec<ResourceId>> {
        Ok(vec![])
    }

    /// Whether its stack still holds it, now that `--adopt-from` has written resources with other ids.
    async fn is_still_held(&self, _context: &Context) -> Outcome<bool> {
        Ok(true)
    }

    /// What `self` is to a destroy provisioner.
    fn value(&self) -> Value;

    /// The Kubernetes object that it is, or that it sets fields of.
    fn object(&self) -> Option<&Json> {
        None
    }

    /// What `state show` prints if it has no `object`, with its secrets masked.
    fn attributes(&self) -> Option<Json> {
        None
    }

    /// What `state pull` prints of it if it has no block. Only deposed objects can be several.
    fn export(&self) -> Vec<Exported> {
        vec![]
    }

    /// Whether it lives outside the cluster and the stack's state. A rollback leaves such a member.
    fn is_external(&self) -> bool {
        false
    }

    /// Whether it is forgotten where another would be deleted.
    fn is_never_deleted(&self) -> bool {
        false
    }

    /// Whether it cannot go while it is in use, so that its replacement has to come first.
    fn waits_for_its_users(&self) -> bool {
        false
    }

    /// By the rule that an apply waits by. `entry` has what its block last said of that.
    async fn health(&self, _entry: Option<&Entry>) -> Health {
        Verdict::Ready.into()
    }
}

/// A member that exists only in the stack's state, so that deleting it takes nothing more.
pub struct StoredValue {
    pub address: String,
    pub value: Value,
}

#[async_trait(?Send)]
impl Member for StoredValue {
    fn id(&self) -> ResourceId {
        ResourceId::addressed(&self.address)
    }

    async fn plan_delete(&self, _: &Context) -> Outcome<Change> {
        Ok(self.draft(Action::Delete))
    }

    async fn delete(&self, _: &Context, _: &Change, _: &DeletePermit) -> Outcome {
        Ok(())
    }

    fn value(&self) -> Value {
        self.value.clone()
    }
}

/// How a resource is doing, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Health {
    pub verdict: Verdict,
    pub cause: Option<String>,
    /// How each of its parts is doing.
    pub parts: Vec<(ResourceId, Health)>,
}

/// Whether a resource is ready.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Ready,
    /// As ready as it will get, with something that the user should know.
    ReadyBut(String),
    /// With how far it has come: `2/3 ready`.
    Waiting(String),
    /// It will not become ready without a change.
    Failed(String),
}

impl Verdict {
    pub fn is_ready(&self) -> bool {
        matches!(self, Self::Ready | Self::ReadyBut(_))
    }

    pub fn ready_if(ready: bool, obstacle: impl FnOnce() -> String) -> Self {
        if ready { Self::Ready } else { Self::Waiting(obstacle()) }
    }
}

impl From<Verdict> for Health {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, cause: None, parts: vec![] }
    }
}
