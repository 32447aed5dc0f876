//! What a client needs to reach an API server.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::{Client, Config};
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};

/// An API server, and an identity on it.
#[derive(Clone)]
pub struct Access {
    pub url: String,
    pub ca_pem: String,
    pub token: String,
}

impl Access {
    /// The text of a kubeconfig whose one context is called `sandbox`.
    pub fn kubeconfig_text(&self) -> String {
        let authority = BASE64_STANDARD.encode(&self.ca_pem);
        let cluster = json!({ "server": self.url, "certificate-authority-data": authority });
        kubeconfig_text(cluster, json!({ "token": self.token }))
    }

    /// A client that passes answers on as they are, with no retries. It needs a Tokio runtime.
    pub fn client(&self) -> Result<Client> {
        let mut config = Config::new(self.url.parse()?);
        let authority = CertificateDer::from_pem_slice(self.ca_pem.as_bytes())?;
        config.root_cert = Some(vec![authority.to_vec()]);
        config.auth_info.token = Some(self.token.clone().into());
        config.default_retry = false;
        config.disable_compression = true;
        Ok(config.try_into()?)
    }
}

pub(super) fn kubeconfig_text(cluster: Value, user: Value) -> String {
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{ "name": "sandbox", "cluster": cluster }],
        "users": [{ "name": "sandbox", "user": user }],
        "contexts": [{ "name": "sandbox", "context": { "cluster": "sandbox", "user": "sandbox" } }],
        "current-context": "sandbox",
    });
    format!("{kubeconfig:#}\n")
}
