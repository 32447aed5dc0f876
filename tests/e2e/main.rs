//! End-to-end tests: the real binary on a real control plane. One test binary, so one cluster.

// Helpers outside `#[test]` functions fail a test by panicking too.
#![allow(clippy::unwrap_used)]

mod support;

mod bad_input;
mod commands;
mod connection;
mod converge;
mod convert;
mod fmt;
mod language;
mod module_sources;
mod prune;
mod sandbox;
mod saved_files;
mod update;
