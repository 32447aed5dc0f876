//! The cluster and the user that were chosen from a kubeconfig. An empty field is an absent one.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::kubeconfig::read_text;
use crate::environment::Environment;
use crate::object::Json;
use crate::syntax::decode;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ClusterEntry {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: String,
    pub certificate_authority_data: String,
    pub proxy_url: String,
    pub disable_compression: bool,
    pub extensions: Vec<Json>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct UserEntry {
    pub token: String,
    #[serde(rename = "tokenFile")]
    pub token_file: String,
    pub username: String,
    pub password: String,
    pub client_certificate: String,
    pub client_certificate_data: String,
    pub client_key: String,
    pub client_key_data: String,
    pub exec: Option<Exec>,
    pub auth_provider: Option<AuthProvider>,
    /// `as` and its like, which kube reads.
    #[serde(flatten)]
    pub impersonation: serde_json::Map<String, Json>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub install_hint: String,
    pub interactive_mode: InteractiveMode,
    pub provide_cluster_info: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum InteractiveMode {
    Never,
    #[default]
    IfAvailable,
    Always,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

impl ClusterEntry {
    /// Helm is given a copy, and its client refuses the contradictions that this resolves.
    pub fn read(entry: Json) -> Result<Self> {
        let mut cluster: Self = typed("cluster", entry)?;
        if cluster.insecure_skip_tls_verify {
            cluster.certificate_authority.clear();
            cluster.certificate_authority_data.clear();
        }
        prefer_data(&mut cluster.certificate_authority, &mut cluster.certificate_authority_data);
        Ok(cluster)
    }

    /// The certificates to trust, in PEM. It is empty if the system's are.
    pub fn authority(&self, environment: &Environment) -> Result<String> {
        pem(environment, &self.certificate_authority, &self.certificate_authority_data)
    }
}

impl UserEntry {
    /// Keeps only the credentials that client-go would use, so that Helm reads its copy alike.
    pub fn read(entry: Json) -> Result<Self> {
        let mut user: Self = typed("user", entry)?;
        user.token = user.token.trim().to_owned();
        prefer_data(&mut user.client_certificate, &mut user.client_certificate_data);
        prefer_data(&mut user.client_key, &mut user.client_key_data);
        let has_token = !user.token.is_empty() || !user.token_file.is_empty();
        if has_token || user.username.is_empty() {
            (user.username, user.password) = Default::default();
        }
        if has_token || !user.username.is_empty() {
            (user.exec, user.auth_provider) = (None, None);
        }
        if user.has_certificate() || user.auth_provider.is_some() {
            user.exec = None;
        }
        Ok(user)
    }

    /// Whether its credentials need no other program or server.
    pub fn is_at_hand(&self) -> bool {
        self.exec.is_none() && self.auth_provider.is_none()
    }

    pub fn has_certificate(&self) -> bool {
        !self.client_certificate.is_empty() || !self.client_certificate_data.is_empty()
    }
}

pub fn typed<T: DeserializeOwned>(kind: &str, entry: Json) -> Result<T> {
    serde_json::from_value(entry).map_err(|error| {
        // The start of serde's message quotes the value, which may be a secret.
        let message = error.to_string();
        let expected = message.rsplit_once("expected ").map_or("another type", |(_, it)| it);
        anyhow::anyhow!("a field of the kubeconfig's {kind} is not {expected}")
    })
}

fn prefer_data(file: &mut String, data: &mut String) {
    data.retain(|letter| !letter.is_whitespace());
    if !data.is_empty() {
        file.clear();
    }
}

/// The text of a pair of fields such as `client-key` and `client-key-data`.
pub fn pem(environment: &Environment, file: &str, data: &str) -> Result<String> {
    if data.is_empty() && !file.is_empty() {
        return read_text(environment, file.as_ref())
            .with_context(|| format!("cannot read {file}"));
    }
    let data: String = data.split_whitespace().collect();
    Ok(decode(&BASE64.decode(data).ok().context("its data is not in base64")?)?)
}
