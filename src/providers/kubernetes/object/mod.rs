//! A block that stands for one whole Kubernetes object.
//!
//! [`Desired`] is what the block asks for. `plan`, `update` and `replace` compare that with the
//! cluster, `write` and `wait` carry a change out, and [`Object`] holds it together between the steps.

mod admission;
mod client_side;
mod conform;
mod delete;
mod desired;
mod export;
mod fit;
mod generated_name;
mod import;
mod job;
mod member;
mod naming;
mod plan;
mod preview;
mod refusal;
mod replace;
mod resource;
mod retry;
mod successor;
mod update;
mod wait;
mod write;

pub use desired::Desired;
pub use member::{ObjectMember, named_value};
pub use preview::Update;
pub use refusal::{curable, faults, hide_secrets, immutable_fields, obstacle};
pub use resource::{Object, OwnAttributes};
pub use successor::could_be;
pub use write::set_managers;
