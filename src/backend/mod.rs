//! Keeps each stack in the cluster that holds its resources: a ConfigMap, some Secrets and a Lease.
//!
//! [`Clusters`] implements the `Backend` of `state`. It also holds the run's connections, which the
//! providers share. Nothing here knows what a resource is, beyond its entry in the record.

mod access;
mod clusters;
mod format_1;
mod home;
mod lock;
mod outputs;
mod overview;
mod parent;
mod revisions;
mod sections;
mod store;

pub use access::access;
pub use clusters::{ClusterOptions, Clusters};
pub use home::STORE_LABEL;
pub use store::written_objects;
