//! A change that was made outside hullform, as opposed to one in the files.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::object::{ObjectId, Path};

/// What someone else has done to a resource since it was last applied.
#[derive(Clone, Debug)]
pub struct Drift {
    pub kind: DriftKind,
    /// The object of a release that it was done to. `None` for the resource itself.
    pub part: Option<ObjectId>,
    /// The field managers that did it. A removal or a deletion leaves none behind.
    pub managers: Vec<String>,
    /// In the live object.
    pub fields: Vec<Path>,
    /// The apply undoes it.
    pub is_reverted: bool,
}

/// What was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriftKind {
    /// Declared fields have other values.
    Changed,
    /// There are fields that nothing declares.
    Added,
    /// Declared fields are gone.
    Removed,
    /// The whole object is gone.
    Deleted,
}

impl Drift {
    /// Drift that the apply undoes.
    pub fn new(kind: DriftKind, mut managers: Vec<String>, fields: Vec<Path>) -> Self {
        // The server lists them by time, to the second.
        managers.sort();
        Self { kind, part: None, managers, fields, is_reverted: true }
    }

    /// The same, or `None` if there are no fields.
    pub fn of_fields(kind: DriftKind, managers: Vec<String>, fields: Vec<Path>) -> Option<Self> {
        (!fields.is_empty()).then(|| Self::new(kind, managers, fields))
    }

    pub fn deleted() -> Self {
        Self::new(DriftKind::Deleted, vec![], vec![])
    }
}

/// It follows "puts back" or "leaves", and names no field.
impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let who = if self.managers.is_empty() {
            "someone".to_owned()
        } else {
            self.managers.join(" and ")
        };
        match (&self.part, self.kind) {
            (None, DriftKind::Changed) => write!(f, "what {who} changed"),
            (None, DriftKind::Added) => write!(f, "what {who} added"),
            (None, DriftKind::Removed) => write!(f, "what was removed"),
            (None, DriftKind::Deleted) => write!(f, "what was deleted outside hullform"),
            (Some(id), DriftKind::Changed) => write!(f, "{id}, which {who} changed"),
            (Some(id), DriftKind::Added) => write!(f, "what {who} added to {id}"),
            (Some(id), DriftKind::Removed) => write!(f, "{id}, which was edited"),
            (Some(id), DriftKind::Deleted) => write!(f, "{id}, which is missing"),
        }
    }
}
