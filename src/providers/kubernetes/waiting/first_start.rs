//! A container that exits at once is sometimes reported as ready before its first exit is.
//!
//! The kubelet looks at its containers once a second. Waiting for its next look would slow every
//! healthy rollout, but a log that is followed ends at once if its container has exited.

use std::time::Duration;

use futures::future::join_all;
use jiff::SignedDuration;
use tokio::time::{Instant, sleep, sleep_until};

use crate::cluster::Api;
use crate::object::{Json, JsonExt};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::pods_of;
use crate::providers::kubernetes::readiness::{Container, pods};

/// By then the kubelet has looked again.
const NEXT_REPORT: Duration = Duration::from_secs(2);
/// The runtime too takes a moment to notice an exit.
const RUNTIME_LAG: Duration = Duration::from_millis(100);
const JUST_STARTED: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// If a container of the workload's newest pod has exited, waits until the pod says so.
pub async fn await_unreported_exit(
    context: &ClusterContext,
    workload: &Json,
    ready_since: Instant,
) {
    if ready_since.elapsed() > NEXT_REPORT {
        return;
    }
    let (cluster, all) = (&context.cluster, pods_of(&context.cluster, workload).await);
    let Some(pod) = pods::active(&all).max_by_key(|it| it["metadata"]["creationTimestamp"].text())
    else {
        return;
    };
    let is_doubtful = |container: &Container| {
        let uptime = container.running_since().map(|it| cluster.now().duration_since(it));
        !container.has_probe()
            && container.status.container_id.is_some()
            && uptime.is_some_and(|it| it < JUST_STARTED)
    };
    let has_exited = async |container: Container| {
        sleep_until(ready_since + RUNTIME_LAG).await;
        cluster.has_log_ended(pod, &container.status.name).await
    };
    if !join_all(Container::all(pod).filter(is_doubtful).map(has_exited)).await.contains(&true) {
        return;
    }
    let deadline = Instant::now() + LONGEST_WAIT;
    while Instant::now() < deadline {
        let current =
            cluster.get(&Api::pods(), pod.namespace(), pod.name().unwrap_or_default()).await;
        // This also gives the watches time to show what the server has.
        sleep(POLL_INTERVAL).await;
        if !current.is_ok_and(|it| it.is_some_and(|it| it["status"] == pod["status"])) {
            return;
        }
    }
}
