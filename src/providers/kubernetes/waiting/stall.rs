//! Telling a rollout that is slow from one that is stuck.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use tokio::time::Instant;

use super::history::History;
use crate::cluster::{Api, Cluster};
use crate::object::{Json, JsonExt};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::pods_of;
use crate::providers::kubernetes::readiness::{Container, Outlook, pods};

/// Most objects are ready sooner, and then their events are never read.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// The longest that a Deployment is taken to be queued behind the run's other objects.
const TIME_IN_QUEUE: Duration = Duration::from_secs(10);

/// Reports what one wait is waiting for, and knows when to give it up.
pub struct StallDetector {
    pub history: History,
    pub next_look: Instant,
    began: Instant,
    /// With a timeout of the user's, only a hopeless case ends the wait early.
    has_timeout: bool,
    progress: String,
    /// A crash loop goes back and forth between two of these, which is no progress.
    reached: HashSet<String>,
    stuck_since: Option<Instant>,
    is_job_ending: bool,
}

impl StallDetector {
    pub fn new(context: &ClusterContext, timeout: Option<Duration>) -> Self {
        Self {
            history: History::default(),
            next_look: Instant::now() + LOOK_INTERVAL,
            began: Instant::now(),
            has_timeout: timeout.or(context.policy.timeout).is_some(),
            progress: String::new(),
            reached: HashSet::default(),
            stuck_since: None,
            is_job_ending: false,
        }
    }

    pub fn note(&mut self, context: &ClusterContext, object: &Json, progress: String) {
        // The Job's pods are being deleted, and their logs with them.
        if object.condition("FailureTarget").is_some() && !self.is_job_ending {
            (self.is_job_ending, self.next_look) = (true, Instant::now());
        }
        if self.reached.insert(progress.clone()) {
            context.run.note_progress();
            self.stuck_since = None;
        }
        if progress != self.progress {
            self.progress = progress;
            self.emit(context);
        }
    }

    fn emit(&self, context: &ClusterContext) {
        let cause = self.history.current().map(|cause| format!("; {}", cause.text));
        context.waiting_for(format!("{}{}", self.progress, cause.unwrap_or_default()));
    }

    /// Returns whether more waiting is of no use.
    pub async fn look(&mut self, context: &ClusterContext, object: &Json) -> bool {
        let is_queued = object.is_kind("Deployment.apps") && {
            let standstill = context.run.last_progress.get().unwrap_or(self.began).elapsed();
            is_queued(&pods_of(&context.cluster, object).await, self.began.elapsed(), standstill)
        };
        // Its diagnosis watches all ReplicaSets of the namespace, which slows a busy server down.
        if !is_queued {
            self.history.update(&context.cluster, object).await;
        }
        self.next_look = Instant::now() + LOOK_INTERVAL;
        self.emit(context);
        let Some(cause) = self.history.current() else { return false };
        if cause.outlook != Outlook::Stuck || self.has_timeout {
            return cause.outlook == Outlook::Fatal;
        }
        let since = *self.stuck_since.get_or_insert_with(Instant::now);
        if since.max(context.run.last_progress.get().unwrap_or(since)).elapsed()
            < context.policy.patience
        {
            return false;
        }
        // The kubelet tries a mount again only every two minutes.
        if cause.lacks_volume_source && has_volume_sources(&context.cluster, object).await {
            self.stuck_since = None;
            return false;
        }
        true
    }
}

/// Whether a workload seems only to wait its turn: the run moves on, and no container is in doubt.
fn is_queued(pods: &[Arc<Json>], waited: Duration, standstill: Duration) -> bool {
    waited < TIME_IN_QUEUE
        && standstill < LOOK_INTERVAL
        && pods::active(pods)
            .flat_map(Container::all)
            .all(|it| it.status.ready && it.last_exit().is_none())
}

/// Whether each ConfigMap, Secret and key that a workload's volumes require is seen to exist.
async fn has_volume_sources(cluster: &Cluster, workload: &Json) -> bool {
    let pod = workload.pod_template().map_or(&Json::Null, |template| &template["spec"]);
    let volumes = pod["volumes"].items().iter();
    let sources = volumes.flat_map(|it| it["projected"]["sources"].items().iter().chain([it]));
    let kinds =
        [("configMap", Api::built_in("v1", "ConfigMap", "configmaps")), ("secret", Api::secrets())];
    for (source, api) in sources.flat_map(|it| kinds.iter().map(|(field, api)| (&it[field], api))) {
        let name = source["name"].as_str().or(source["secretName"].as_str());
        let Some(name) = name.filter(|_| source["optional"] != true) else { continue };
        let Ok(Some(object)) = cluster.get(api, workload.namespace(), name).await else {
            return false;
        };
        let has =
            |key: &str| object["data"][key].is_string() || object["binaryData"][key].is_string();
        if !source["items"].items().iter().all(|item| has(item["key"].text())) {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(statuses: &[Json]) -> Arc<Json> {
        let spec = json!({ "containers": [{ "name": "main" }] });
        json!({ "spec": spec, "status": { "containerStatuses": statuses } }).into()
    }

    #[test]
    fn a_diagnosis_is_put_off_only_while_nothing_looks_wrong() {
        let (moment, second) = (Duration::from_millis(10), Duration::from_secs(1));
        let ready = pod(&[json!({ "name": "main", "ready": true })]);
        assert!(is_queued(&[], second, moment));
        assert!(is_queued(&[pod(&[]), ready.clone()], second, moment));

        assert!(!is_queued(&[], second, second), "the run stands still");
        assert!(!is_queued(&[], 11 * second, moment), "it has had its turn");
        let exit = json!({ "terminated": { "exitCode": 1 } });
        for status in [
            json!({ "name": "main", "ready": false }),
            json!({ "name": "main", "ready": true, "lastState": exit }),
        ] {
            assert!(!is_queued(&[ready.clone(), pod(&[status])], second, moment));
        }
    }
}
