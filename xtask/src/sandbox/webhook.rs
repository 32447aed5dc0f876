//! An admission webhook on loopback.

use std::sync::Arc;

use anyhow::{Result, bail};
use base64::prelude::*;
use http::Response;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;

use super::credentials::Credentials;
use super::{background_runtime, server};

pub enum Admission {
    Allow,
    Deny(&'static str),
    /// Allow it with this JSON patch.
    Patch(Value),
    /// Close the connection, as a server that is not up yet would.
    Unreachable,
}

/// Serves until it is dropped.
pub struct Webhook {
    _server: Runtime,
    pub url: String,
    pub ca_pem: String,
}

impl Webhook {
    /// `decide` is given the `request` of each review.
    pub fn start(decide: impl Fn(&Value) -> Admission + Send + Sync + 'static) -> Result<Self> {
        let (runtime, credentials, decide) =
            (background_runtime()?, Credentials::generate()?, Arc::new(decide));
        let handle = move |request: http::Request<Incoming>| {
            let decide = Arc::clone(&decide);
            async move {
                let mut review: Value =
                    serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
                let request = review["request"].take();
                let uid = request["uid"].clone();
                // `decide` may itself ask the cluster, and block.
                review["response"] = match spawn_blocking(move || decide(&request)).await? {
                    Admission::Allow => json!({"allowed": true}),
                    Admission::Deny(reason) => {
                        json!({"allowed": false, "status": {"message": reason}})
                    }
                    Admission::Patch(patch) => {
                        let patch = BASE64_STANDARD.encode(patch.to_string());
                        json!({"allowed": true, "patchType": "JSONPatch", "patch": patch})
                    }
                    Admission::Unreachable => bail!("not up"),
                };
                review["response"]["uid"] = uid;
                Ok(Response::builder()
                    .header("content-type", "application/json")
                    .body(review.to_string())?)
            }
        };
        let port = runtime.block_on(server::spawn(Some(credentials.tls_acceptor()?), handle))?;
        Ok(Self {
            _server: runtime,
            url: format!("https://127.0.0.1:{port}/"),
            ca_pem: credentials.ca_pem,
        })
    }
}
