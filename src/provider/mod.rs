//! The interface between the engine and all that a configuration can hold.
//!
//! A [`Provider`] decodes a block into a [`Resource`] or a [`DataSource`], and finds the
//! [`Member`]s that a stack already has. They plan, write and delete, and hold no policy: whether a
//! step may be taken is for the engine to say, with a permit. Nothing here knows an implementation.

mod context;
mod exported;
mod member;
mod permit;
mod plugin_host;
mod registry;
mod resource;
mod review;
mod service;
mod take_over;

pub use context::{Context, Policy, Progress, Replacement, RunState};
pub use exported::{Exported, PluginState};
pub use member::{EXTERNAL, Health, Member, StoredValue, Verdict};
pub use permit::{DeletePermit, WritePermit};
pub use plugin_host::PluginHost;
pub use registry::Registry;
pub use resource::{AttemptError, Check, DataSource, Decoded, Resource, Retry, Undo};
pub use review::{Dependency, Instance, RemovalOrder, Review};
pub use service::{DecodeRequest, Expected, Found, Provider, Search};
pub use take_over::TakeOverState;
