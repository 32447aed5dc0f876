//! Reaches a web server as a Go program does, so that what works for kubectl and Terraform works here.
//!
//! [`Proxies`] chooses the route, [`Trust`] judges the server's certificate, and an [`Identity`] is
//! the client's. A [`Connector`] opens connections with those, and an [`HttpClient`] pools them. This
//! module must not know about Kubernetes or HCL.

mod client;
mod connector;
mod identity;
mod proxy;
mod stream;
mod trust;

pub use client::HttpClient;
pub use connector::Connector;
pub use identity::Identity;
pub use proxy::{Proxies, Proxy, is_loopback};
pub use trust::{Trust, is_untrusted};
