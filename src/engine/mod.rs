//! Plans a configuration and applies the plan, so that nothing is lost that the plan did not show.
//!
//! A [`Draft`] is the first walk of the graph, which asks nobody. A [`Run`] makes a [`Plan`] of it and
//! carries that out, and reports what happens as [`Event`]s. Every write and delete goes through the
//! executor. The engine knows the traits of `provider` and `state`, and none of their implementations.

mod admission;
mod advice;
mod apply;
mod approval;
mod ceiling;
mod cures;
mod decoded_objects;
mod destruction;
mod draft;
mod drive;
mod early_removals;
mod event;
mod executor;
mod export;
mod failure_rollback;
mod finish;
mod guards;
mod interruption;
mod local_exec;
mod losses;
mod members;
mod moves;
mod names;
mod open_stack;
mod options;
mod order;
mod origins;
mod outputs;
mod own_cluster;
mod plan;
mod planner;
mod provisioners;
mod prune;
mod recorder;
mod records;
mod removals;
mod retry;
mod review;
mod rollback;
mod rotations;
mod run;
mod saved_plan;
mod selection;
mod services;
mod settle;
mod side_effects;
mod stacks;
mod successors;
mod take_over;
mod tally;
mod walk;
mod wanted;

pub use draft::Draft;
pub use event::{Event, Events, Summary};
pub use members::{ListedMember, healths};
pub use options::Options;
pub use plan::{Goal, OutputChange, Plan, Step};
pub use run::Run;
pub use saved_plan::SavedPlanCheck;
pub use selection::Selection;

#[cfg(test)]
mod tests;
