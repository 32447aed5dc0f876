//! Development support for hullform: the programs it is tested against, and the sandbox cluster.

pub mod bench;
mod binary;
pub mod conformance;
pub mod demo;
pub mod dist;
pub mod expressions;
pub mod formats;
pub mod generated;
pub mod helm;
pub mod install;
pub mod node;
pub mod offline;
pub mod plugin_registry;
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

/// Cargo in the checkout, without the variables that `cargo run` gave this program. Build scripts
/// watch those, so they would cause a rebuild now and another on the next plain `cargo test`.
fn cargo() -> std::process::Command {
    as_cargo(std::process::Command::new(env!("CARGO")))
}

fn as_cargo(mut cargo: std::process::Command) -> std::process::Command {
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(workspace_root());
    cargo
}
