//! Development support for hullform: the programs it is tested against, and the sandbox cluster.

pub mod bench;
mod binary;
pub mod conformance;
pub mod demo;
pub mod expressions;
pub mod generated;
pub mod install;
pub mod sandbox;
pub mod schema;
pub mod soak;
pub mod syntax;
pub mod tools;
pub mod versions;

/// The root of the checkout that this crate was built from.
pub fn workspace_root() -> &'static std::path::Path {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}
