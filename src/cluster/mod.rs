//! Talking to an API server. This is the only user of kube's client.

mod access;
mod client;
mod connect;
mod discovery;
mod error;
mod gate;
mod list;
mod pin;
mod request;
mod review;
mod transport;
mod untyped;
mod url;
mod verbs;
mod watch;
mod worker;

pub use access::{Access, IgnoredKeys, Redirect};
pub use client::{Cluster, Notice};
pub use discovery::Api;
pub use error::ApiError;
pub use gate::{Gate, Tenure};
pub use list::{Detail, Filter};
pub use pin::Pins;
pub use verbs::{Mode, Propagation};
pub use watch::{Sighting, Subscription, Survey};
pub use worker::on_a_worker;
