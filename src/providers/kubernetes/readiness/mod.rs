//! Decides whether an object is ready, and why not. Nothing here contacts a cluster or reads a clock.
//!
//! [`Criteria`] gives the verdict on an [`Observation`]. [`diagnose`] finds the [`Cause`] in the
//! [`RelatedObjects`].

mod cause;
mod conditions;
mod container;
mod container_cause;
mod criteria;
mod diagnose;
mod kinds;
pub mod pods;
mod simple;
mod status;
mod workload;

pub use cause::{Cause, Log, Outlook, RelatedObjects};
pub use container::Container;
pub use criteria::{Criteria, Observation};
pub use diagnose::diagnose;
pub use kinds::rule_for;

#[cfg(test)]
mod tests;
