//! What a stack remembers between runs, and the lock on it.
//!
//! A [`Backend`] opens a [`Store`], which reads and writes a [`State`]. Providers see it as a
//! [`Stack`], and every change to it goes through a [`Writer`]. Nothing here knows where a state is
//! kept, or that a cluster exists.

pub mod author;
mod history;
mod moves;
mod name;
mod origin;
mod record;
mod revision_content;
mod snapshot;
mod stack;
mod store;
mod values;
mod writer;

pub use history::{History, Operation, RecordedChange, Revision, RunResult};
pub use moves::BlockedMove;
pub use name::StackName;
pub use origin::Origin;
pub use record::{Entry, Record};
pub use revision_content::{AppliedResource, RevisionContent};
pub use snapshot::{Condition, Scope, Snapshot, State};
pub use stack::Stack;
pub use store::{Backend, Location, Lock, LockTimes, Overview, Store};
pub use values::{Output, Outputs, StateKey, Values};
pub use writer::Writer;
