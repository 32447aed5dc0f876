//! The `kubernetes_*` types, and all that hullform knows of Kubernetes: dry-runs, field ownership,
//! readiness, what an object holds, and the order that objects imply.
//!
//! [`Kubernetes`] is the provider. `helm` uses this module for the objects inside a release, and
//! `kubectl` makes an [`Object`] of YAML. Nothing here knows of either.

mod advice;
pub mod contents;
mod context;
mod credential;
mod cures;
mod custom;
mod fields;
pub mod health;
mod inventory;
mod membership;
mod next_manager;
mod object;
mod observe;
mod order;
mod patch;
mod permissions;
mod prerequisites;
mod provider;
mod query;
pub mod readiness;
mod references;
pub mod release_labels;
mod schemas;
mod view;
pub mod waiting;

pub use context::{ClusterContext, Shared};
pub use custom::is_custom_kind;
pub use fields::{
    TERRAFORM_APPLY, added_permissions, authors, changed_fields_under, is_placeholder_bundle,
    merge_patch, original_of, removable_additions,
};
pub use object::{
    Desired, Object, OwnAttributes, curable, faults, hide_secrets, immutable_fields, named_value,
    obstacle,
};
pub use observe::Observer;
pub use provider::Kubernetes;
