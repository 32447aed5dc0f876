//! Produces HCL: today's form of an old file, and the blocks that stand for YAML manifests.

mod convert;
mod upgrade;

pub use convert::convert;
pub use upgrade::Upgrade;
