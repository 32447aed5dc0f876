//! Two objects to a [`Change`]. Nothing here talks to a cluster.

mod change;
mod command;
mod diff;
mod ignore;
mod immutable;
mod merge;
mod order;
mod ownership;
mod secrets;
mod settled;
mod stand_in;

pub use change::{Action, Change, Prerequisite, Role, Unchecked};
pub use command::Command;
pub use diff::{Diff, LAST_APPLIED, Marks, SENSITIVE, UNKNOWN, secret_fields};
pub use ignore::{keep_ignored, keep_replicas, replicas_path};
pub use immutable::{
    can_keep_pods, changes_immutable, could_force_replacement, holds_data, narrowed, says_immutable,
};
pub use merge::{merge, merge_patch};
pub use order::{Milestone, environment_sources, infer_order, named_by};
pub use ownership::{
    TERRAFORM_APPLY, as_body, claim_stale_fields, differs, hand_additions, leave_defaults,
    outside_editors, take_over,
};
pub use secrets::Secrets;
pub use settled::is_settled;
pub use stand_in::{is_inert, with_stand_ins};

#[cfg(test)]
mod tests;
