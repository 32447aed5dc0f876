//! What a resource is, whatever its block is called.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::object::{GroupKind, ObjectId};

/// Identifies a resource, or something that a resource contains, within one cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceId {
    Object(ObjectId),
    Patch(PatchId),
    Release(ReleaseId),
    /// A resource with no name of its own, such as a password. Its address identifies it.
    Addressed(String),
    /// What `create_before_destroy` has replaced at an address, until it is deleted.
    Deposed(String),
    /// A file that a resource writes, by its path from the configuration's directory.
    File(String),
}

/// Some fields of an object that belongs to someone else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PatchId {
    pub target: ObjectId,
    /// A digest of the fields' names.
    pub fields: String,
}

/// The namespace and name of a Helm release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReleaseId {
    pub namespace: String,
    pub name: String,
}

/// How a block's resource is identified. It is known before the id itself is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    #[default]
    Object,
    Patch,
    Release,
    Addressed,
    /// A data source, which has no id and leaves nothing behind.
    Data,
}

impl ResourceId {
    pub fn addressed(address: &impl ToString) -> Self {
        Self::Addressed(address.to_string())
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Object(_) => Family::Object,
            Self::Patch(_) => Family::Patch,
            Self::Release(_) => Family::Release,
            Self::Addressed(_) | Self::Deposed(_) | Self::File(_) => Family::Addressed,
        }
    }

    pub fn as_object(&self) -> Option<&ObjectId> {
        if let Self::Object(id) = self { Some(id) } else { None }
    }

    pub fn as_address(&self) -> Option<&str> {
        if let Self::Addressed(address) = self { Some(address) } else { None }
    }

    /// The object that it is, or that it sets fields of.
    pub fn written_object(&self) -> Option<&ObjectId> {
        if let Self::Patch(patch) = self { Some(&patch.target) } else { self.as_object() }
    }

    pub fn namespace(&self) -> Option<&str> {
        match self {
            Self::Release(release) => Some(&release.namespace),
            _ => self.written_object()?.namespace.as_deref(),
        }
    }

    /// The namespace and name that every plan shows of it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let name = match self {
            Self::Release(release) => Some(&release.name),
            _ => self.written_object().map(|object| &object.name),
        };
        self.namespace().into_iter().chain(name.map(String::as_str))
    }

    /// Whether a new one in its place would lack what this one holds: data, or other objects.
    pub fn holds_data(&self) -> bool {
        let kinds = [GroupKind::CLAIM, "PersistentVolume", GroupKind::NAMESPACE, GroupKind::CRD];
        self.as_object().is_some_and(|id| id.kind.is_any(&kinds))
    }
}

impl From<ObjectId> for ResourceId {
    fn from(id: ObjectId) -> Self {
        Self::Object(id)
    }
}

impl From<PatchId> for ResourceId {
    fn from(id: PatchId) -> Self {
        Self::Patch(id)
    }
}

impl From<ReleaseId> for ResourceId {
    fn from(id: ReleaseId) -> Self {
        Self::Release(id)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Object(id) => id.fmt(f),
            Self::Patch(id) => id.fmt(f),
            Self::Release(id) => id.fmt(f),
            Self::Addressed(_) => f.write_str("a stored value"),
            Self::Deposed(_) => f.write_str("a deposed object"),
            Self::File(path) => write!(f, "file {path}"),
        }
    }
}

impl fmt::Display for PatchId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "fields of {}", self.target)
    }
}

impl fmt::Display for ReleaseId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Helm release {}/{}", self.namespace, self.name)
    }
}
