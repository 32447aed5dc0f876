//! The objects of a release: what is live, what an upgrade makes of it, and what has drifted.
//!
//! A [`Part`] is an object of a manifest, and an [`Observed`] has its live state too. `upgrade` and
//! `drift` are pure: each gives the object that a write would ask for. `check` and `repair` take that
//! to the server.

mod check;
mod definitions;
mod drift;
mod dropped;
mod lists;
mod observed;
mod part;
mod repair;
mod restart;
mod upgrade;

pub use check::{Check, Checked};
pub use definitions::{compare_definitions, definitions};
pub use drift::is_edited;
pub use dropped::{Dropped, disown, is_kept_by_upgrade};
pub use observed::{Live, Observed, observe, observe_again};
pub use part::{Part, locate};
pub use repair::{Repair, edits, find_drift, hand_over};
pub use restart::{restart_pods, restartable};
