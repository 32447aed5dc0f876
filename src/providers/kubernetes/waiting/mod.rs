//! Waiting for an object, whether a block or a release has written it.
//!
//! [`Applied`] follows one object until it is ready, and looks at it again later. [`History`] keeps
//! the causes and logs that the closing error needs. Nothing here knows of blocks or releases.

mod applied;
mod excerpt;
mod first_start;
mod history;
mod stall;
mod termination;

pub use applied::{Applied, Clock};
pub use history::{Hide, History};
pub use termination::until_pods_are_gone;
