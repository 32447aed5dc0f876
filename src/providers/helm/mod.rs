//! Helm releases, made by the user's own `helm`.
//!
//! [`Helm`] is the provider. A `ReleaseSpec` is what a `block` asks for, and a `Revision` is what Helm's
//! `record` holds. `plan` compares the two and the live `parts`, and `write` and `wait` carry the change
//! out. The objects inside a release are reported as effects, so the engine guards them as it does a
//! block's; `kubernetes` knows what they hold and when they are ready.

mod attributes;
mod block;
mod chart;
mod context;
mod dependents;
mod health;
mod member;
mod parts;
mod plan;
mod program;
mod progress;
mod provider;
mod record;
mod release;
mod template;
mod wait;
mod write;

pub use provider::Helm;
