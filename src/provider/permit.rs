//! Proof that a step has passed the engine's guards.
//!
//! Only the executor grants permits: `.clippy.toml` forbids the constructors everywhere else.

use std::rc::Rc;

use foldhash::HashSet;

use crate::diagnostic::Diagnostic;
use crate::object::Json;
use crate::plan::ResourceId;
use crate::state::{Entry, StateKey, Values, Writer};

/// Allows one resource to be written, and its values to be stored.
pub struct WritePermit {
    writer: Rc<Writer>,
    deletable: HashSet<ResourceId>,
}

/// Allows one member to be deleted, and all that a [`WritePermit`] does.
pub struct DeletePermit(WritePermit);

impl WritePermit {
    /// `deletable` are the parts of the resource that may be deleted.
    pub fn grant(writer: Rc<Writer>, deletable: HashSet<ResourceId>) -> Self {
        Self { writer, deletable }
    }

    /// A part that this does not cover must stay, even if the change's effects delete it.
    pub fn may_delete_part(&self, part: &ResourceId) -> bool {
        self.deletable.contains(part)
    }

    /// Some of the record's entries as they are now, with what this run has added.
    pub fn entries(&self, is_chosen: impl Fn(&ResourceId) -> bool) -> Vec<Entry> {
        self.writer.state().record.entries().filter(|it| is_chosen(&it.id)).cloned().collect()
    }

    /// A stored value as it is now, with what this run has changed.
    pub fn stored(&self, subject: &str, key: StateKey) -> Option<Json> {
        self.writer.state().values.get(subject, key).cloned()
    }

    /// Returns once the value is stored.
    pub async fn store(&self, subject: &str, key: StateKey, value: Json) -> Result<(), Diagnostic> {
        self.writer.set(subject, key, value).await
    }

    /// Stores all of a change in one write. `change` returns whether it changed anything.
    pub async fn change_values(
        &self,
        change: impl FnOnce(&mut Values) -> bool,
    ) -> Result<(), Diagnostic> {
        self.writer.change_values(change).await
    }
}

impl DeletePermit {
    pub fn grant(permit: WritePermit) -> Self {
        Self(permit)
    }
}

impl std::ops::Deref for DeletePermit {
    type Target = WritePermit;

    fn deref(&self) -> &WritePermit {
        &self.0
    }
}
