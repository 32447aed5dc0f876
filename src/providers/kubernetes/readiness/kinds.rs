//! Which rule holds for which built-in kind.

use super::{simple, workload};
use crate::object::{GroupKind, Json};
use crate::provider::Verdict;

/// The readiness check for one kind of object.
type Rule = fn(&Json) -> Verdict;

const RULES: &[(&str, Rule)] = &[
    ("Deployment.apps", workload::deployment),
    ("StatefulSet.apps", workload::stateful_set),
    ("DaemonSet.apps", workload::daemon_set),
    ("ReplicaSet.apps", workload::replica_set),
    ("ReplicationController", workload::replica_set),
    ("Job.batch", workload::job),
    ("Pod", workload::pod),
    ("PersistentVolumeClaim", simple::claim),
    ("PersistentVolume", simple::volume),
    ("ResourceQuota", simple::quota),
    ("Secret", simple::secret),
    (GroupKind::CRD, simple::definition),
    ("APIService.apiregistration.k8s.io", simple::api_service),
];

/// The rule for a built-in kind that takes time. The other built-in kinds are ready once they exist.
pub fn rule_for(object: &Json) -> Option<Rule> {
    let kind = GroupKind::of(object)?;
    RULES.iter().find(|(name, _)| kind.is(name)).map(|(_, rule)| *rule)
}
