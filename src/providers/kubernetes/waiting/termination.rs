//! Waiting for the pods of workloads that another program has deleted.

use std::time::Duration;

use itertools::Itertools;
use tokio::time::{Instant, sleep};

use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::pods_of;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Each of `workloads` needs only its kind, namespace and name.
pub async fn until_pods_are_gone(
    context: &ClusterContext,
    workloads: &[Json],
    deadline: Instant,
) -> Result<(), Diagnostic> {
    for workload in workloads.iter().filter(|it| !it.is_kind("Pod")) {
        loop {
            let pods = pods_of(&context.cluster, workload).await;
            if pods.is_empty() {
                break;
            }
            let obstacle = format!(
                "pods still terminating: {}",
                pods.iter().filter_map(|it| it.name()).join(", ")
            );
            if Instant::now() >= deadline {
                return Err(Diagnostic::error(format!("time has run out, with {obstacle}"))
                    .hint("their deletion goes on; run again once they are gone"));
            }
            context.waiting_for(obstacle);
            sleep(POLL_INTERVAL).await;
        }
    }
    Ok(())
}
