//! Kubernetes objects as plain JSON: identity, field paths and managed fields.
//!
//! An [`ObjectId`] names an object, a [`Path`] a field, and [`Managers`] hold the [`FieldSet`] of
//! each field manager. This module must not know about HCL, and never contacts a cluster.

mod digests;
mod field_set;
mod id;
mod kind;
mod managers;
mod metadata;
mod packed;
mod path;

pub use digests::{FieldDigest, FieldDigests};
pub use field_set::{FieldSet, Member};
pub use id::ObjectId;
pub use kind::GroupKind;
pub use managers::{FIELD_MANAGER, Manager, Managers};
pub use metadata::{JsonExt, PART_OF_LABEL, digest, hexadecimal};
pub use packed::parse_packed_list;
pub use path::{Path, Segment};
pub use serde_json::Value as Json;
