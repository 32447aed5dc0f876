//! A user's credentials, as they are issued and as they are sent.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use base64::prelude::*;
use http::HeaderValue;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::cluster::entries::UserEntry;
use crate::network::Identity;

/// Credentials as text, in the form of an `ExecCredential`'s status.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Issued {
    pub token: String,
    pub client_certificate_data: String,
    pub client_key_data: String,
    pub expiration_timestamp: Option<Timestamp>,
}

/// What a request is sent with.
pub struct Credentials {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Identity>,
    /// Asking again may give other credentials.
    pub is_renewable: bool,
    pub(super) issued: Issued,
    is_refused: AtomicBool,
}

impl Credentials {
    pub(super) fn new(mut issued: Issued, user: &UserEntry) -> Result<Self> {
        issued.token = issued.token.trim().to_owned();
        let header = match (&*issued.token, &*user.username) {
            ("", "") => None,
            ("", name) => Some(format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{name}:{}", user.password))
            )),
            (token, _) => Some(format!("Bearer {token}")),
        };
        let mut authorization = (header.map(HeaderValue::try_from).transpose().ok())
            .context("the token has a line break or a control character in it")?;
        authorization.iter_mut().for_each(|header| header.set_sensitive(true));
        let has_certificate = user.has_certificate() || !issued.client_certificate_data.is_empty();
        let identity = has_certificate
            .then(|| Identity::from_pem(&issued.client_certificate_data, &issued.client_key_data));
        Ok(Self {
            authorization,
            identity: identity.transpose()?,
            is_renewable: user.exec.is_some() || issued.expiration_timestamp.is_some(),
            issued,
            is_refused: AtomicBool::new(false),
        })
    }

    /// Notes that the server has answered 401, so that the next request gets new credentials.
    pub fn refuse(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }
}
