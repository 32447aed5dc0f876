//! The small providers, which need no cluster: `random`, `tls`, `time`, `null`, `local`, `template`,
//! `external` and `terraform`.
//!
//! [`Builtin`] serves them all. Their resources are made once and then stored in the stack, and
//! their data sources are [`LocalData`].

mod certificate;
mod chain;
mod data;
mod ephemeral;
mod external;
mod file;
mod generated;
mod key;
mod make;
mod member;
mod p224_key;
pub mod program;
mod provider;
mod random;
mod readers;
mod remote_state;
mod seeded;
mod stored;
mod time;
mod unowned;
mod x509;

pub use data::{LocalData, Reader};
pub use provider::Builtin;
pub use readers::render;
