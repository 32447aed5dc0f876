//! Server-side apply as pure functions: who owns a field, what an apply would leave, and which
//! fields cannot change. Nothing here talks to a cluster.

mod alterations;
mod controllers;
mod declared;
mod drift;
mod dropped;
mod immutable;
mod manual;
mod merge;
mod ownership;
mod placeholders;
mod settled;
mod writer;

pub use alterations::{Alteration, alterations};
pub use controllers::{is_placeholder_bundle, leave_to_controllers};
pub use declared::{declared_fields, has_repeated_keys, is_declared};
pub use drift::drift;
pub use dropped::{Declaration, claim_dropped_fields};
pub use immutable::{
    can_keep_pods, changed_fields_under, changes_immutable, could_force_replacement,
    is_immutable_error, kept_by_the_server,
};
pub use manual::{
    added_permissions, authors, claim_added_permissions, claim_fields, manual_additions,
    original_of, removable_additions,
};
pub use merge::{empties_a_field, merge, merge_patch};
pub use ownership::{
    TERRAFORM_APPLY, as_body, claim_stale_fields, differs, leave_defaults, take_over,
};
pub use placeholders::{is_free_text, with_placeholders};
pub use settled::is_settled;
pub use writer::Writer;

#[cfg(test)]
mod tests;
