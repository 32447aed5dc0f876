//! The language's own blocks, each read into a type.

mod condition;
mod lifecycle;
mod output;
mod provider;
mod provisioner;
mod reader;
mod recorded;
mod refactoring;
mod repetition;
mod resource;
mod variable;

pub use condition::Condition;
pub use lifecycle::{Lifecycle, dotted_path};
pub use output::Output;
pub use provider::{ProviderBlock, ProviderRef};
pub use provisioner::Provisioner;
pub use reader::{Reader, as_attribute};
pub use recorded::{RecordedResource, RestoredResource};
pub use refactoring::{ImportBlock, Move, RefactoringBlocks};
pub use repetition::{Each, Repetition, for_each};
pub use resource::{Mode, ResourceBlock, StateLocation};
pub use variable::Variable;
