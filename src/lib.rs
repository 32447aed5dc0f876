//! hullform applies Terraform-style HCL to Kubernetes.
//!
//! The command line is the interface; `docs/architecture.md` describes the modules.

mod backend;
mod cli;
mod cluster;
mod config;
mod diagnostic;
mod download;
mod engine;
mod environment;
mod eval;
mod graph;
mod install;
mod manifest;
mod memo;
mod network;
mod object;
mod plan;
mod post_renderer;
mod provider;
mod providers;
mod report;
mod rewrite;
mod schema;
mod state;
mod syntax;
mod value;

pub use cli::run;
