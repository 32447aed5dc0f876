//! What the downloads of modules and of provider plugins share.
//!
//! [`Http`] makes requests with the user's tokens, a [`Service`] finds a registry's API, and a
//! [`Setting`] is a part of Terraform's CLI configuration. [`Constraints`] choose a version. This
//! module must not know what is downloaded, or where it is kept.

pub mod cli_config;
mod credentials;
mod error;
mod http;
mod method;
pub mod redact;
mod service;
mod unpack;
mod version;

pub use self::http::{Http, LOGIN_HINT, MAX_PAGE_MEBIBYTES, Response};
pub use cli_config::{Setting, data_directory};
pub use error::{Result, cannot};
pub use method::split_method;
pub use service::{DEFAULT_HOST, Service, TERRAFORMS_HOST, host_name};
pub use unpack::{Format, unpack};
pub use version::Constraints;

#[cfg(test)]
mod tests;
