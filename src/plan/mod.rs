//! The vocabulary of a plan: which resource ([`ResourceId`]), what happens to it ([`Change`]), what
//! else that does ([`Effect`]) and how it may be shown ([`Diff`]). Nothing here talks to a cluster.

mod change;
mod command;
mod diff;
mod drift;
mod effect;
mod id;
mod ignore;
mod refusal;
mod secrets;

pub use change::{Action, Adoption, Change, Prerequisite, Unchecked};
pub use command::Command;
pub use diff::{Diff, LAST_APPLIED, Marks, SENSITIVE, SENSITIVE_CHANGED, UNKNOWN, secret_fields};
pub use drift::{Drift, DriftKind};
pub use effect::{Contents, Effect, Extent};
pub use id::{Family, PatchId, ReleaseId, ResourceId};
pub use ignore::{keep_ignored, keep_replicas, replicas_path};
pub use refusal::{Ground, Refusal};
pub use secrets::Secrets;
