//! The schemas of the Kubernetes API and the provider, joined into the layout of each block.
//!
//! A [`ResourceType`] or [`BlockType`] has a [`Layout`] of [`Member`]s, each paired with a field of
//! an [`ApiType`]. `api.txt` and `provider.txt` are generated; `naming` has the rule that pairs
//! them, and `quirks` and `defaults` list the exceptions. This module must not know about any one
//! configuration, and never contacts a cluster.

mod api;
mod block_type;
mod defaults;
mod family;
mod layout;
mod naming;
mod openapi;
mod plain;
mod position;
mod provider;
mod quirks;
mod resource_type;
mod served;
mod text;
mod versions;

pub use api::{ApiType, Element, Field, Scalar, is_built_in, is_namespaced};
pub use block_type::BlockType;
pub use defaults::ServerDefault;
pub use family::Family;
pub use layout::{Layout, Member, Place};
pub use naming::snake_case;
pub use openapi::path as openapi_path;
pub use plain::{Attribute, Flag, plain_type};
pub use quirks::Condition;
pub use resource_type::ResourceType;
pub use served::ServedSchema;
pub use text::Collection;
pub use versions::schema_version;

#[cfg(test)]
mod listing;
#[cfg(test)]
mod tests;
