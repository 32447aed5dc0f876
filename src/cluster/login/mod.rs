//! Gets a user's credentials, and gets them again when they expire or are refused.

mod credentials;
mod oidc;
mod plugin;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

pub use self::credentials::Credentials;
use self::credentials::Issued;
use super::entries::{ClusterEntry, UserEntry, pem};
use super::kubeconfig::{UserOrigin, read_text};
use crate::environment::Environment;

/// How long a file of credentials is taken to be unchanged. The kubelet rotates a pod's token.
const FILE_LIFETIME: SignedDuration = SignedDuration::from_secs(60);
/// A plugin that fails, or whose answer has already expired, is not run for each request.
const MIN_LIFETIME: SignedDuration = SignedDuration::from_secs(2);

/// Why there are no credentials.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoginError(pub String);

/// The source of one user's credentials. The provider blocks that name the same user share it.
pub struct Login {
    environment: Environment,
    cluster: ClusterEntry,
    origin: Option<UserOrigin>,
    state: Mutex<State>,
}

struct State {
    /// An OIDC provider's tokens change in it.
    user: UserEntry,
    /// The last attempt, and when the next is due.
    last: Option<(Result<Arc<Credentials>, LoginError>, Timestamp)>,
}

impl Login {
    pub fn new(
        environment: Environment,
        cluster: ClusterEntry,
        user: UserEntry,
        origin: Option<UserOrigin>,
    ) -> Self {
        Self { environment, cluster, origin, state: Mutex::new(State { user, last: None }) }
    }

    /// It may wait for a person to log in, so no deadline may cover it.
    pub async fn credentials(&self) -> Result<Arc<Credentials>, LoginError> {
        let State { user, last } = &mut *self.state.lock().await;
        if let Some((outcome, due)) = last
            && self.environment.now() < *due
            && !outcome.as_ref().is_ok_and(|credentials| credentials.is_refused())
        {
            return outcome.clone();
        }
        // Every request holds this future, and few get this far, so its large state is kept apart.
        let outcome = Box::pin(self.issue(user)).await.and_then(|it| Credentials::new(it, user));
        let outcome = outcome.map(Arc::new).map_err(|error| LoginError(format!("{error:#}")));
        // As in client-go, a file may be removed once it has been read.
        let earlier = last.take().and_then(|(it, _)| it.ok()).filter(|_| user.is_at_hand());
        let outcome = outcome.or_else(|error| earlier.ok_or(error));
        let expiry =
            outcome.as_ref().map_or(Some(Timestamp::MIN), |it| it.issued.expiration_timestamp);
        let due = expiry.unwrap_or(Timestamp::MAX).max(self.environment.now() + MIN_LIFETIME);
        last.insert((outcome, due)).0.clone()
    }

    /// The user's entry for one run of another program, which then need not log in again. `folder`
    /// is private to that run.
    pub async fn handed_over(&self, folder: &Path) -> Result<UserEntry, LoginError> {
        let credentials = self.credentials().await?;
        let mut user = self.state.lock().await.user.clone();
        user.exec =
            user.exec.map(|exec| plugin::answering_first_with(&credentials.issued, exec, folder));
        Ok(user)
    }

    async fn issue(&self, user: &mut UserEntry) -> Result<Issued> {
        if let Some(exec) = &user.exec {
            return plugin::run(&self.environment, exec, &self.cluster).await;
        }
        let mut issued = self.read(user)?;
        if let Some(provider) = user.auth_provider.as_mut().filter(|it| it.name == "oidc") {
            let token = oidc::id_token(&self.environment, provider, self.origin.as_ref()).await;
            let (token, expiry) = token.context("cannot renew the OIDC token")?;
            (issued.token, issued.expiration_timestamp) = (token, Some(expiry));
        }
        Ok(issued)
    }

    /// The credentials that the entry holds, or names the files of.
    fn read(&self, user: &UserEntry) -> Result<Issued> {
        let environment = &self.environment;
        let mut issued = Issued { token: user.token.clone(), ..Issued::default() };
        if !user.token_file.is_empty() {
            // As in client-go, the file wins as long as it has a token.
            match read_text(environment, user.token_file.as_ref()) {
                Ok(text) if !text.trim().is_empty() => issued.token = text,
                Err(error) if user.token.is_empty() => {
                    return Err(error.context(format!("cannot read {}", user.token_file)));
                }
                _ => ensure!(!user.token.is_empty(), "{} holds no token", user.token_file),
            }
        }
        if user.has_certificate() {
            issued.client_certificate_data =
                pem(environment, &user.client_certificate, &user.client_certificate_data)
                    .context("invalid client certificate")?;
            issued.client_key_data = pem(environment, &user.client_key, &user.client_key_data)
                .context("invalid client key")?;
        }
        let has_files = !user.token_file.is_empty() || !user.client_certificate.is_empty();
        issued.expiration_timestamp = has_files.then(|| environment.now() + FILE_LIFETIME);
        Ok(issued)
    }
}
