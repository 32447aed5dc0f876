//! Plays back what a real node reported of a workload in `testdata/pods`.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::object::{Json, JsonExt};
use crate::provider::Verdict;
use crate::providers::kubernetes::readiness::{
    Cause, Criteria, Observation, RelatedObjects, diagnose, pods, rule_for,
};

/// The workload, and all around it, just after something has changed.
pub struct Moment {
    pub workload: Arc<Json>,
    pub related: RelatedObjects,
}

pub fn play(name: &str) -> Vec<Moment> {
    let path = format!("{}/testdata/pods/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let mut objects = BTreeMap::<String, Arc<Json>>::new();
    let moment = |line: &str| {
        let (now, uid, fields): (Timestamp, String, BTreeMap<String, Json>) =
            serde_json::from_str(line).unwrap();
        let object = Arc::make_mut(objects.entry(uid).or_default());
        fields.into_iter().for_each(|(key, value)| object[key] = value);
        let of = |kind: &str| objects.values().filter(|it| it["kind"] == kind).cloned().collect();
        let (pods, replica_sets, events) = (of("Pod"), of("ReplicaSet"), of("Event"));
        let workload = objects.values().find(|it| it.name() == Some("web"))?.clone();
        Some(Moment { workload, related: RelatedObjects { pods, replica_sets, events, now } })
    };
    std::fs::read_to_string(path).unwrap().lines().filter_map(moment).collect()
}

impl Moment {
    pub fn observation(&self) -> Observation<'_> {
        let RelatedObjects { pods, now, .. } = &self.related;
        assert!(pods.iter().all(|pod| pods::is_pod_of(pod, &self.workload)));
        let object = &self.workload;
        Observation { object, is_custom: false, pods, now: *now, before: None, is_past_grace: true }
    }

    pub fn verdict(&self) -> Verdict {
        Criteria::default().judge(self.observation())
    }

    /// What `kubectl rollout status` would say.
    pub fn seems_ready(&self) -> bool {
        rule_for(&self.workload).unwrap()(&self.workload).is_ready()
    }

    pub fn cause(&self) -> Option<Cause> {
        diagnose(&self.workload, &self.related)
    }

    pub fn restarts(&self) -> i64 {
        let counts = self
            .related
            .pods
            .iter()
            .map(|it| &it["status"]["containerStatuses"][0]["restartCount"]);
        counts.filter_map(Json::as_i64).max().unwrap_or(0)
    }
}
