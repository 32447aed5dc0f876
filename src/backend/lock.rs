//! The Lease that keeps two runs of one stack apart.
//!
//! No two clocks are ever compared. Another holder is dead when its Lease has not changed for a whole
//! term on our clock, and we write only within a shorter term from the start of our last renewal.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use k8s_openapi::api::coordination::v1::LeaseSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use serde_json::json;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};

use super::home::{Home, leases};
use crate::cluster::{ApiError, LockValidity, Mode, Propagation};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::object::{Json, JsonExt};
use crate::state::{Lock, LockTimes, author};

/// The Lease of a stack, which is renewed until it is released.
pub struct LeaseLock {
    lease: Arc<Lease>,
    renewal: JoinHandle<()>,
}

struct Lease {
    home: Home,
    environment: Environment,
    holder: String,
    term: Duration,
}

fn holder_of(lease: &Json) -> &str {
    lease["spec"]["holderIdentity"].text()
}

impl LeaseLock {
    /// `on_wait` is given the name of a holder that has to be waited for.
    pub async fn acquire(
        home: Home,
        environment: Environment,
        times: LockTimes,
        on_wait: impl Fn(&str),
    ) -> Result<Self, Diagnostic> {
        let lease =
            Arc::new(Lease { home, holder: own_name(&environment), environment, term: times.term });
        let started = Instant::now();
        let mut last_change: Option<(String, Instant)> = None;
        let mut current = None;
        let (held, since) = loop {
            let is_free = match &current {
                None => true,
                Some(other) if holder_of(other) == lease.holder || holder_of(other).is_empty() => {
                    true
                }
                Some(other) => match &last_change {
                    Some((version, seen)) if version == Json::resource_version(other) => {
                        seen.elapsed() >= term_of(other, times.term)
                    }
                    Some(_) if started.elapsed() >= times.patience.max(times.term) => {
                        return Err(lease.busy(other));
                    }
                    earlier => {
                        if earlier.is_none() {
                            on_wait(holder_of(other));
                        }
                        last_change = Some((other.resource_version().to_owned(), Instant::now()));
                        false
                    }
                },
            };
            if is_free {
                let since = Instant::now();
                match lease.write(current.as_ref()).await {
                    Ok(held) => break (held, since),
                    Err(error)
                        if error.is_conflict() || current.is_some() && error.is_not_found() => {}
                    Err(error) => {
                        return Err(lease.home.error(
                            error,
                            "take",
                            &leases(),
                            &lease.home.name.object_name(),
                        ));
                    }
                }
            } else {
                sleep(times.term / 40).await;
            }
            current = lease.read().await?;
        };
        let (sender, validity) = watch::channel(lease.tenure_from(since));
        let renewal = tokio::spawn(lease.clone().keep_renewing(held, sender));
        lease.home.cluster.gate.require(validity);
        Ok(Self { lease, renewal })
    }
}

#[async_trait(?Send)]
impl Lock for LeaseLock {
    async fn release(&self) {
        self.renewal.abort();
        let delete = async {
            // A renewal may still be on its way, and then the first attempt conflicts.
            while let Ok(Some(lease)) = self.lease.read().await
                && holder_of(&lease) == self.lease.holder
                && let Err(error) =
                    self.lease.home.cluster.delete(&leases(), &lease, Propagation::Background).await
                && error.is_conflict()
            {}
        };
        drop(timeout(self.lease.term, delete).await);
    }
}

impl Lease {
    async fn read(&self) -> Result<Option<Json>, Diagnostic> {
        self.home.read(&leases(), &self.home.name.object_name()).await
    }

    /// Makes us the holder, provided that the Lease is still `current`.
    async fn write(&self, current: Option<&Json>) -> Result<Json, ApiError> {
        let now = MicroTime(self.environment.now());
        let is_renewal = current.is_some_and(|lease| holder_of(lease) == self.holder);
        let mut lease = self.home.object(&leases(), &self.home.name.object_name());
        lease["spec"] = json!(LeaseSpec {
            holder_identity: Some(self.holder.clone()),
            lease_duration_seconds: i32::try_from(
                self.term.as_secs() + u64::from(self.term.subsec_nanos() > 0)
            )
            .ok(),
            acquire_time: (!is_renewal).then(|| now.clone()),
            renew_time: Some(now),
            ..LeaseSpec::default()
        });
        let Some(current) = current else {
            return self.home.cluster.create(&leases(), &lease, Mode::Write).await;
        };
        lease["metadata"]["resourceVersion"] = current.resource_version().into();
        self.home.cluster.patch(&leases(), current, &lease, Mode::UrgentWrite).await
    }

    async fn keep_renewing(self: Arc<Self>, mut held: Json, validity: watch::Sender<LockValidity>) {
        sleep(self.term / 4).await;
        loop {
            let since = Instant::now();
            match self.write(Some(&held)).await {
                Ok(renewed) => {
                    held = renewed;
                    validity.send_replace(self.tenure_from(since));
                    tokio::time::sleep_until(since + self.term / 4).await;
                }
                // The reply to an earlier renewal may have been lost.
                Err(error) => match self.read().await {
                    Ok(Some(lease)) if error.is_conflict() && holder_of(&lease) == self.holder => {
                        held = lease
                    }
                    _ => return validity.send_modify(|validity| *validity = LockValidity::Lost),
                },
            }
        }
    }

    /// Leaves a margin for writes that are still on their way.
    fn tenure_from(&self, since: Instant) -> LockValidity {
        LockValidity::Until(since + self.term * 3 / 4)
    }

    fn busy(&self, other: &Json) -> Diagnostic {
        Diagnostic::error(format!(
            "stack `{}` is locked by {}",
            self.home.name.name,
            holder_of(other)
        ))
        .note(format!(
            "that run began at {} and is still at work",
            other["spec"]["acquireTime"].text()
        ))
        .hint("wait for it with --lock-timeout, such as --lock-timeout 10m")
    }
}

fn term_of(other: &Json, default: Duration) -> Duration {
    let seconds = other["spec"]["leaseDurationSeconds"].as_u64();
    seconds.map_or(default, Duration::from_secs)
}

fn own_name(environment: &Environment) -> String {
    let (unique, ..) = uuid::Uuid::new_v4().as_fields();
    format!("{} (process {}, run {unique:08x})", author::account(environment), std::process::id())
}
