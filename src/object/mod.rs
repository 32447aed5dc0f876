//! Kubernetes objects as plain JSON: identity, paths and managed field sets.

mod path;

pub use path::{Path, Segment};
pub use serde_json::Value as Json;
