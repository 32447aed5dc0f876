//! A chosen cluster and user, checked and made ready for connecting.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use http::Uri;
use kube::config::AuthInfo;
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::entries::{ClusterEntry, UserEntry, typed};
use super::kubeconfig::UserOrigin;
use super::login::{Login, LoginError};
use super::pin::Pins;
use crate::environment::Environment;
use crate::network::{Connector, Proxies, Trust};
use crate::object::Json;

/// The entries that the settings select, as they were written.
pub struct Choice {
    pub context: Option<String>,
    pub cluster: Json,
    pub user: Json,
    pub origin: Option<UserOrigin>,
}

/// A cluster that has been chosen, but not contacted.
pub struct Endpoint {
    pub context: Option<String>,
    /// What is left to kube: the server's path, impersonation and compression.
    pub(super) config: kube::Config,
    pub(super) connector: Connector,
    pub(super) login: Arc<Login>,
    cluster: ClusterEntry,
}

impl Endpoint {
    pub(super) async fn new(
        environment: &Environment,
        choice: Choice,
        pins: &Pins,
    ) -> Result<Self> {
        let Choice { context, cluster, mut user, origin } = choice;
        let mut cluster = ClusterEntry::read(cluster)?;
        let (url, login_in_url) = server_url(&cluster.server)?;
        cluster.server = url.to_string().trim_end_matches('/').to_owned();
        if url.scheme_str() == Some("http") {
            // As in client-go, no credential is read, since it would be sent in the clear.
            user.as_object_mut()
                .into_iter()
                .for_each(|it| it.retain(|name, _| name.starts_with("as")));
            let ClusterEntry { server, proxy_url, disable_compression, .. } = cluster;
            cluster = ClusterEntry { server, proxy_url, disable_compression, ..Default::default() };
        }
        if let Some((name, password)) = login_in_url {
            (user["username"], user["password"]) = (name.into(), password.into());
        }
        let user = UserEntry::read(user)?;
        let mut config = kube::Config::new(url);
        (config.auth_info, config.disable_compression) =
            (for_kube(&user)?, cluster.disable_compression);
        let connector = connector(environment, &cluster)?;

        let is_at_hand = user.is_at_hand();
        let is_for_one_cluster = user.exec.as_ref().is_some_and(|exec| exec.provide_cluster_info);
        let key = json!([user, is_for_one_cluster.then_some(&cluster)]).to_string();
        let new = || Arc::new(Login::new(environment.clone(), cluster.clone(), user, origin));
        let login = pins.logins.borrow_mut().entry(key).or_insert_with(new).clone();
        if is_at_hand {
            // Here, a mistake in them can still be shown at the provider block.
            login.credentials().await?;
        }
        Ok(Self { context, config, connector, login, cluster })
    }

    pub fn server(&self) -> String {
        self.cluster.server.clone()
    }

    /// A kubeconfig with only this cluster and user. See `Login::handed_over`.
    pub(super) async fn kubeconfig(&self, folder: &Path) -> Result<Json, LoginError> {
        Ok(json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "chosen",
            "contexts": [{"name": "chosen", "context": {"cluster": "chosen", "user": "chosen"}}],
            "clusters": [{"name": "chosen", "cluster": self.cluster}],
            "users": [{"name": "chosen", "user": self.login.handed_over(folder).await?}],
        }))
    }
}

/// The server's URL, and the name and password that were in it. With no scheme it is plain HTTP.
fn server_url(text: &str) -> Result<(Uri, Option<(String, String)>)> {
    let invalid = "the server's address must be a URL such as https://example.com:6443";
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let (scheme, written) = (scheme.to_lowercase(), format!("http://{rest}").parse::<Uri>().ok());
    let written = written.filter(|_| scheme == "http" || scheme == "https").context(invalid)?;
    let authority = written.authority().context(invalid)?.as_str();
    let (login, host) =
        authority.rsplit_once('@').map_or((None, authority), |it| (Some(it.0), it.1));
    let url = format!("{scheme}://{host}{}", written.path());
    // `Uri` takes any text for a port.
    ensure!(!host.is_empty() && url::Url::parse(&url).is_ok(), invalid);
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let login = login.map(|login| login.split_once(':').unwrap_or((login, "")));
    Ok((url.parse()?, login.map(|(name, password)| (decoded(name), decoded(password)))))
}

fn connector(environment: &Environment, cluster: &ClusterEntry) -> Result<Connector> {
    let proxies = match &*cluster.proxy_url {
        "" => Proxies::of(environment),
        url => Proxies::always(url)?,
    };
    let trust = cluster.authority(environment).and_then(|authority| match &*authority {
        _ if cluster.insecure_skip_tls_verify => Ok(Trust::Anyone),
        "" => Ok(Trust::system()),
        authority => Trust::only(authority),
    });
    let name = Some(cluster.tls_server_name.clone()).filter(|name| !name.is_empty());
    let name = name.map(TryInto::try_into).transpose().context("invalid TLS server name")?;
    Ok(Connector::new(proxies, trust.context("invalid certificate authority")?, name)?)
}

/// kube impersonates. It also serves the `gcp` provider as gcloud wrote it, which kubectl has dropped.
fn for_kube(user: &UserEntry) -> Result<AuthInfo> {
    let mut fields = user.impersonation.clone();
    if let Some(provider) = user.auth_provider.as_ref().filter(|provider| provider.name != "oidc") {
        let has = |name| provider.config.contains_key(name);
        ensure!(
            provider.name == "gcp" && has("token-key") && has("expiry-key") && !has("id-token"),
            "the auth provider `{}` is not supported; use its `exec` plugin",
            provider.name
        );
        fields.insert("auth-provider".to_owned(), json!(provider));
    }
    typed("user", fields.into())
}
