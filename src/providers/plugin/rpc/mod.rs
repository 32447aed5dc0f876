//! Running a plugin as a child process, and calling it over protocol 5 or 6.

mod grpc;
mod log;
pub mod messages;
mod method;
mod process;
pub mod schema_messages;

pub use method::{Method, Protocol};
pub use process::{Launch, Process};
