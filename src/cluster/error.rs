//! The ways in which a request fails.

use itertools::Itertools;
use kube::core::Status;
use kube::core::response::StatusCause;

use crate::diagnostic::Diagnostic;

/// The server answers these mistakes in an apply body with a 500.
const BAD_BODY: &[&str] = &[
    "failed to create typed patch object",
    "failed to convert new object",
    "field not declared in schema",
];

/// Why a request to the API server failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    #[error("cannot reach the cluster at {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("cannot trust the cluster at {server}: {cause}")]
    Untrusted { server: String, cause: String },
    #[error("cannot log in to the cluster at {server}: {cause}")]
    Credentials { server: String, cause: String },
    #[error("lost the lock on the stack")]
    LockLost,
}

impl ApiError {
    pub(super) fn from_reply(code: u16, body: &[u8]) -> Self {
        let status =
            serde_json::from_slice::<Status>(body).ok().filter(|status| !status.message.is_empty());
        let status = status.unwrap_or_else(|| {
            let text: String = String::from_utf8_lossy(body).trim().chars().take(200).collect();
            Status::failure(format!("the server answered {code} {text}").trim_end(), "")
        });
        Self::Refused(Box::new(Status { code, ..status }))
    }

    pub fn status(&self) -> Option<&Status> {
        if let Self::Refused(status) = self { Some(status) } else { None }
    }

    fn code(&self) -> Option<u16> {
        self.status().map(|status| status.code)
    }

    fn message_contains(&self, words: &str) -> bool {
        self.status().is_some_and(|status| status.message.contains(words))
    }

    pub fn causes(&self) -> &[StatusCause] {
        self.status()
            .and_then(|status| status.details.as_ref())
            .map_or(&[], |details| &details.causes)
    }

    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }

    /// Forbidden to this user, and not by an admission rule.
    pub fn is_denied_by_rbac(&self) -> bool {
        self.is_forbidden()
            && self.message_contains("\" cannot ")
            && self.message_contains(" resource \"")
    }

    pub(super) fn is_expired(&self) -> bool {
        self.code() == Some(410)
    }

    pub fn is_unavailable(&self) -> bool {
        self.code() == Some(503)
    }

    pub fn is_not_found(&self) -> bool {
        self.code() == Some(404)
    }

    /// The object is not the one that the request was made for. An apply with another uid is
    /// reported as a change to an immutable field.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409) || self.causes().iter().any(|cause| cause.field == "metadata.uid")
    }

    /// The object is invalid, whoever sends it.
    pub fn is_invalid(&self) -> bool {
        matches!(self.code(), Some(400 | 422))
            || BAD_BODY.iter().any(|words| self.message_contains(words))
    }

    /// The object is invalid by its kind's own validation, and not by an admission policy.
    pub fn is_malformed(&self) -> bool {
        let names_fields = self.causes().iter().any(|cause| !cause.field.is_empty());
        self.is_invalid() && (names_fields || self.message_contains(" cannot be handled as a "))
    }

    pub fn is_webhook_down(&self) -> bool {
        self.code() == Some(500) && self.message_contains("failed calling webhook")
    }

    /// Whether the same request is worth retrying.
    pub(super) fn is_transient(&self) -> bool {
        match self {
            Self::Refused(status) if status.code == 500 => {
                !self.is_invalid() && !self.is_webhook_down()
            }
            Self::Refused(status) => matches!(status.code, 429 | 502..=504),
            Self::Unreachable { .. } => true,
            Self::Untrusted { .. } | Self::Credentials { .. } | Self::LockLost => false,
        }
    }

    /// Turns the error into a diagnostic. `doing` is a phrase such as "read the stack's record".
    pub fn while_trying_to(self, doing: impl std::fmt::Display) -> Diagnostic {
        match self {
            Self::Refused(_) => Diagnostic::error(format!("cannot {doing}: {self}")),
            Self::LockLost => Diagnostic::error(self.to_string())
                .hint("run again once the cluster is reachable and no other run is at work"),
            Self::Unreachable { .. } => Diagnostic::error(self.to_string()).hint(
                "check that the cluster is running, or choose another with --kubeconfig or \
                 --context",
            ),
            Self::Untrusted { .. } => Diagnostic::error(self.to_string()).hint(
                "check the certificate authority and the server's name in the provider block or \
                 the kubeconfig",
            ),
            Self::Credentials { .. } => Diagnostic::error(self.to_string())
                .hint("check the credentials in the provider block or the kubeconfig"),
        }
    }
}

/// An error and its sources on one line, without the repeats.
pub(super) fn causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    chain.dedup_by(|outer, inner| outer.contains(inner.as_str())).join(": ")
}
