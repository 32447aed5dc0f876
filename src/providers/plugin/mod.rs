//! Terraform's provider plugins, for every provider that is not native.
//!
//! [`Plugins`] serves their blocks and functions. `rpc` runs a plugin and talks to it, and `values`
//! shapes values by its schema. Nothing here knows any one provider.

mod block;
mod calls;
mod catalog;
mod data;
mod ephemeral;
mod functions;
mod installed;
mod member;
mod planning;
mod problems;
mod provider;
mod resource;
mod rpc;
mod shared;
mod stored;
mod values;
mod warnings;

pub use provider::Plugins;
