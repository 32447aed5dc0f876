//! The `oidc` auth provider. kube's needs a client secret, knows no private authority, and forgets a
//! refresh token that the issuer has replaced.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Bytes;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use url::form_urlencoded;

use crate::cluster::entries::{AuthProvider, pem, typed};
use crate::cluster::kubeconfig::UserOrigin;
use crate::environment::Environment;
use crate::network::{Connector, HttpClient, Proxies, Trust};
use crate::object::{Json, JsonExt};

/// A token is renewed this early, so that Helm seldom has to, with a copy of the refresh token.
const MARGIN: SignedDuration = SignedDuration::from_secs(60);
const TIMEOUT: Duration = Duration::from_secs(30);

/// Returns a token, and when to ask again. New tokens go to `provider` and to its kubeconfig.
pub async fn id_token(
    environment: &Environment,
    provider: &mut AuthProvider,
    origin: Option<&UserOrigin>,
) -> Result<(String, Timestamp)> {
    // kubectl may have spent the refresh token since the kubeconfig was read.
    if let Some(mut user) = origin.and_then(|origin| origin.read(environment))
        && let Ok(stored) = typed::<AuthProvider>("user", user["auth-provider"].take())
        && stored.expiry() >= provider.expiry()
    {
        *provider = stored;
    }
    let spent = provider.setting("refresh-token").to_owned();
    if provider.expiry() < environment.now() + MARGIN && !spent.is_empty() {
        let tokens = tokio::time::timeout(TIMEOUT, refresh(environment, provider)).await;
        let tokens = tokens.context("the issuer does not answer")??;
        ensure!(!tokens["id_token"].text().is_empty(), "the issuer gave no `id_token`");
        for (field, setting) in [("id_token", "id-token"), ("refresh_token", "refresh-token")] {
            let token = tokens[field].as_str().filter(|token| !token.is_empty());
            provider.config.extend(token.map(|token| (setting.to_owned(), token.to_owned())));
        }
        let stored = origin.map_or(Ok(()), |it| it.store(environment, json!(provider.config)));
        // A kubeconfig that is read-only does no harm, as long as its refresh token still works.
        if provider.setting("refresh-token") != spent {
            stored.context("cannot save the new refresh token in the kubeconfig")?;
        }
    }
    let token = provider.setting("id-token");
    ensure!(!token.is_empty(), "the kubeconfig has no `id-token` and no `refresh-token`");
    Ok((token.to_owned(), provider.expiry().saturating_sub(MARGIN)?))
}

impl AuthProvider {
    fn setting(&self, name: &str) -> &str {
        self.config.get(name).map_or("", |text| text.trim())
    }

    /// A token that does not tell counts as expired.
    fn expiry(&self) -> Timestamp {
        let claimed = || {
            let claims = self.setting("id-token").split('.').nth(1)?.trim_end_matches('=');
            let claims: Json =
                serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).ok()?).ok()?;
            Timestamp::from_second(claims["exp"].as_f64()? as i64).ok()
        };
        claimed().unwrap_or(Timestamp::UNIX_EPOCH)
    }
}

async fn refresh(environment: &Environment, provider: &AuthProvider) -> Result<Json> {
    let client = client(environment, provider).context("invalid `idp-certificate-authority`")?;
    let issuer = provider.setting("idp-issuer-url").trim_end_matches('/');
    let discovery = Request::get(format!("{issuer}/.well-known/openid-configuration"));
    let discovery = discovery.body(Bytes::new()).context("invalid `idp-issuer-url`")?;
    let (status, metadata) = exchange(&client, discovery).await?;
    let Some(endpoint) = metadata["token_endpoint"].as_str() else {
        bail!("{issuer} names no token endpoint ({status})");
    };
    let login = ["client-id", "client-secret"].map(|name| provider.setting(name));
    // Issuers differ on where the client's login goes, so Go tries a header and then the form.
    let mut refusal = String::new();
    for is_in_header in [true, false] {
        let request =
            token_request(endpoint, provider.setting("refresh-token"), login, is_in_header);
        match exchange(&client, request?).await? {
            (status, tokens) if status.is_success() => return Ok(tokens),
            (status, answer) => refusal = format!("{status} {}", answer["error"].text()),
        }
    }
    bail!("{issuer} answered {}; log in again", refusal.trim_end())
}

fn client(environment: &Environment, provider: &AuthProvider) -> Result<HttpClient> {
    let [file, data] = ["idp-certificate-authority", "idp-certificate-authority-data"];
    let trust = match pem(environment, provider.setting(file), provider.setting(data))? {
        none if none.is_empty() => Trust::system(),
        authority => Trust::only(&authority)?,
    };
    Ok(HttpClient::new(Connector::new(Proxies::of(environment), trust, None)?))
}

fn token_request(
    endpoint: &str,
    refresh_token: &str,
    [id, secret]: [&str; 2],
    is_in_header: bool,
) -> Result<Request<Bytes>> {
    let mut request =
        Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
    let mut form = vec![("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
    if is_in_header {
        let login = [id, secret]
            .map(|it| String::from_iter(form_urlencoded::byte_serialize(it.as_bytes())));
        request = request
            .header(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(login.join(":"))));
    } else {
        form.extend(
            [("client_id", id), ("client_secret", secret)]
                .into_iter()
                .filter(|it| !it.1.is_empty()),
        );
    }
    Ok(request
        .body(form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into())?)
}

async fn exchange(client: &HttpClient, request: Request<Bytes>) -> Result<(StatusCode, Json)> {
    let host = request.uri().host().unwrap_or_default().to_owned();
    let response = client.send(request).await.map_err(anyhow::Error::from_boxed);
    let (head, body) = response.with_context(|| format!("cannot reach {host}"))?.into_parts();
    Ok((head.status, serde_json::from_slice(&body.collect().await?.to_bytes()).unwrap_or_default()))
}
