//! Text to tree. This is the only user of hcl-rs.

mod tree;

pub use tree::*;
