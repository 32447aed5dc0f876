//! How long a write is worth trying again.

use std::time::Duration;

use tokio::time::Instant;

use super::desired::Desired;
use super::refusal::prerequisite;
use crate::cluster::ApiError;
use crate::diagnostic::Diagnostic;
use crate::object::Json;
use crate::plan::{Action, Change, Prerequisite, Unchecked};
use crate::provider::{AttemptError, Retry};
use crate::providers::kubernetes::context::ClusterContext;

/// For something missing that nothing in the plan provides. Controllers make a few such things.
const BRIEF_WAIT: Duration = Duration::from_secs(10);
/// The server takes a moment to go by a new role binding.
const RBAC_LAG: Duration = Duration::from_secs(3);

/// The attempts at one write.
#[derive(Clone)]
pub struct Attempts {
    pub began: Instant,
    /// The block's own, if it has one.
    pub timeout: Option<Duration>,
    /// Why the plan could not check the change.
    unchecked: Option<Unchecked>,
}

impl Attempts {
    pub fn begin(desired: &Desired, planned: Option<&Change>) -> Self {
        let is_new = |change: &Change| matches!(change.action, Action::Create | Action::Replace);
        let timeouts = desired.manifest.timeouts;
        let is_new = planned.map_or(desired.restored.is_none(), is_new);
        Self {
            began: Instant::now(),
            timeout: if is_new { timeouts.create } else { timeouts.update },
            unchecked: planned.and_then(|planned| planned.unchecked.clone()),
        }
    }

    pub fn after_write_error(
        &self,
        desired: &Desired,
        context: &ClusterContext,
        change: &Change,
        error: &ApiError,
    ) -> AttemptError {
        match prerequisite(error, &change.body) {
            Some(missing) => self.awaiting(desired, context, &missing),
            None if error.is_conflict() => self.outdated(desired, context),
            None => {
                let live = change.live.as_deref().unwrap_or(&Json::Null);
                match desired.curable(error, &change.body, live) {
                    Ok(refusal) => AttemptError::Refused(vec![refusal]),
                    Err(refusal) if error.is_denied_by_rbac() => self.forbidden(refusal),
                    Err(refusal) => refusal.into(),
                }
            }
        }
    }

    /// If the plan has met that too, an earlier step was to grant the permission.
    pub fn forbidden(&self, error: Diagnostic) -> AttemptError {
        match self.unchecked {
            Some(Unchecked::Forbidden(_)) => {
                AttemptError::Retry(Retry { patience: RBAC_LAG, errors: error.into() })
            }
            _ => error.into(),
        }
    }

    pub fn outdated(&self, desired: &Desired, context: &ClusterContext) -> AttemptError {
        retry(desired, "it keeps changing", context.policy.timeout_or_default(self.timeout))
    }

    pub fn awaiting(
        &self,
        desired: &Desired,
        context: &ClusterContext,
        missing: &Prerequisite,
    ) -> AttemptError {
        context.waiting_for(missing.to_string());
        let is_coming = match missing {
            Prerequisite::Object(id) => (context.is_wanted)(&id.clone().into()),
            Prerequisite::Kind { .. } => {
                context.cluster.rediscover();
                self.unchecked.is_some()
            }
            Prerequisite::Deletion | Prerequisite::Rendering | Prerequisite::Webhook(_) => true,
        };
        let timeout = context.policy.timeout_or_default(self.timeout);
        retry(
            desired,
            &missing.to_string(),
            if is_coming { timeout } else { timeout.min(BRIEF_WAIT) },
        )
    }
}

fn retry(desired: &Desired, obstacle: &str, patience: Duration) -> AttemptError {
    let error = Diagnostic::error(format!("cannot write {}: {obstacle}", desired.described()));
    AttemptError::Retry(Retry { patience, errors: error.at(&desired.header).into() })
}
