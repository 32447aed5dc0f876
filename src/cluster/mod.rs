//! Connects to an API server and sends requests. This is the only user of kube's client.
//!
//! [`ConnectionSettings`] selects the server, and a [`Cluster`] reads, writes and watches each [`Api`] on it,
//! failing with an [`ApiError`]. This module must not know about stacks, plans or resource types.

mod api;
mod client;
mod connect;
mod discovery;
mod documents;
mod endpoint;
mod entries;
mod error;
mod gate;
mod kubeconfig;
mod list;
mod login;
mod logs;
mod overlay;
mod pin;
mod request;
mod review;
mod settings;
mod transport;
mod untyped;
mod url;
mod verbs;
mod watch;
mod worker;

pub use api::Api;
pub use client::{Cluster, Notice};
pub use error::ApiError;
pub use gate::{Gate, LockValidity};
pub use list::{Detail, Filter};
pub use pin::Pins;
pub use settings::{ClusterOverrides, ConnectionSettings, IgnoredKeys};
pub use verbs::{Mode, Propagation};
pub use watch::{Subscription, WatchCache, WatchState};
use worker::on_a_worker;

#[cfg(test)]
mod tests;
