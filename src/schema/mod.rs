//! The API's types and the provider's quirks, joined into the layout of each block.
//!
//! `api.txt` and `provider.txt` are generated. `layout` pairs their names by the one rule in
//! `naming`; `quirks` and `defaults` list where the provider departs from it.

mod api;
mod block_type;
mod defaults;
mod layout;
mod member;
mod naming;
mod openapi;
mod plain;
mod provider;
mod quirks;
mod resource_type;
mod text;

pub use api::{ApiType, Element, Field, Scalar, is_built_in, is_namespaced};
pub use block_type::{BlockType, Family};
pub use defaults::ServerDefault;
pub use layout::Layout;
pub use member::{Member, Place};
pub use naming::snake_case;
pub use plain::{Attribute, Flag, plain_type, plain_type_names};
pub use quirks::Condition;
pub use resource_type::ResourceType;
pub use text::Collection;

#[cfg(test)]
mod listing;
#[cfg(test)]
mod tests;
