//! hullform applies Terraform-style HCL to Kubernetes.
//!
//! The command line is the interface; `docs/architecture.md` describes the modules.

mod config;
mod diagnostic;
mod eval;
mod manifest;
mod object;
mod schema;
mod syntax;
mod value;
