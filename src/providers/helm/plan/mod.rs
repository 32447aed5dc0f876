//! Planning one release. `planner` decides whether it needs a new revision, and `plan_parts` what happens
//! to each object. Nothing here writes.

pub mod assessment;
pub mod diff;
pub mod findings;
pub mod ignore;
pub mod inputs;
mod plan_parts;
pub mod planner;
mod preview;
pub mod recorded;
mod unchanged;
