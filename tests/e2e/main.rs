//! End-to-end tests: the real binary on a real control plane. One test binary, so one cluster.

// Helpers outside `#[test]` functions fail a test by panicking too.
#![allow(clippy::unwrap_used)]

mod support;

mod bad_input;
mod commands;
mod conformance;
mod connection;
mod converge;
mod convert;
mod crashes;
mod data;
mod docs;
mod exclusive;
mod failure;
mod faults;
mod fmt;
mod guarantees;
mod harness;
mod helm;
mod helm_parts;
mod helm_provider;
mod helm_sources;
mod installing;
mod jobs;
mod kubeconfigs;
mod kubectl;
mod language;
mod laptop;
mod layering;
mod limits;
mod lock;
mod loss;
mod module_sources;
mod node;
mod opentofu;
mod operators;
mod other_states;
mod patches;
mod pipelines;
mod plugins;
mod pods;
mod privileges;
mod provider;
mod provisioners;
mod prune;
mod readiness;
mod removal;
mod replace;
mod rivals;
mod sandbox;
mod saved_files;
mod saved_plans;
mod secrecy;
mod sequences;
mod small_providers;
mod stored_format;
mod stored_state;
mod take_over;
mod unevaluated;
mod update;
mod utilities;
mod writers;
