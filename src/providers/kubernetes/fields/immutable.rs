//! Distinguishes an immutable field from an invalid value. The server answers both with a 422.

use crate::object::{GroupKind, Json, JsonExt, Managers, Member, Path};

/// The phrases in a cause's message which mean that the object must be replaced.
const PHRASES: &[&str] = &[
    "is immutable",
    "may not change once set",
    "cannot change roleRef",
    "may not be changed in an update",
    "updates to statefulset spec for fields other than",
    "pod updates may not",
    "existing toleration can not be modified",
    "only deletion is allowed, but found new scheduling gate",
    "must be less than or equal to previous value",
    "must not update from a positive integer to nil value",
    "updates to parameters are forbidden",
    "updates to provisioner are forbidden",
    "updates to reclaimPolicy are forbidden",
    "can not be less than",
    "self == oldSelf",
];

/// The immutable fields of each kind, for changes that cannot be dry-run because a value is
/// unknown.
const IMMUTABLE_FIELDS: &[(&str, &[&str])] = &[
    ("Deployment.apps", &["spec.selector"]),
    ("DaemonSet.apps", &["spec.selector"]),
    ("ReplicaSet.apps", &["spec.selector"]),
    (
        "StatefulSet.apps",
        &[
            "spec.selector",
            "spec.serviceName",
            "spec.podManagementPolicy",
            "spec.volumeClaimTemplates",
        ],
    ),
    ("Job.batch", &["spec.selector", "spec.template", "spec.completions", "spec.completionMode"]),
    ("Pod", &["spec"]),
    ("Service", &["spec.clusterIP", "spec.clusterIPs", "spec.loadBalancerClass"]),
    ("Secret", &["type"]),
    ("RoleBinding.rbac.authorization.k8s.io", &["roleRef"]),
    ("ClusterRoleBinding.rbac.authorization.k8s.io", &["roleRef"]),
    (
        "StorageClass.storage.k8s.io",
        &["parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"],
    ),
    ("PriorityClass.scheduling.k8s.io", &["value", "preemptionPolicy"]),
    ("IngressClass.networking.k8s.io", &["spec.controller"]),
    ("RuntimeClass.node.k8s.io", &["handler"]),
];

pub fn is_immutable_error(message: &str) -> bool {
    PHRASES.iter().any(|phrase| message.contains(phrase))
}

/// The changed immutable fields under `field`, since the server names only a StatefulSet's whole
/// `spec`.
pub fn changed_fields_under(field: String, body: &Json, live: &Json) -> Vec<String> {
    let listed = IMMUTABLE_FIELDS
        .iter()
        .filter(|(kind, _)| body.is_kind(kind))
        .flat_map(|(_, fields)| *fields);
    let inner = listed.filter(|inner| {
        inner.starts_with(&format!("{field}.")) && !is_unchanged(inner, body, live)
    });
    Some(inner.map(|inner| (*inner).to_owned()).collect::<Vec<_>>())
        .filter(|inner| !inner.is_empty())
        .unwrap_or_else(|| vec![field])
}

pub fn changes_immutable(body: &Json, live: &Json) -> bool {
    let mut listed = IMMUTABLE_FIELDS
        .iter()
        .filter(|(kind, _)| body.is_kind(kind))
        .flat_map(|(_, fields)| *fields);
    listed.any(|field| Path::parse(field).find(body).is_some() && !is_unchanged(field, body, live))
}

/// Whether the configured parts of `field` equal the live ones.
fn is_unchanged(field: &str, body: &Json, live: &Json) -> bool {
    let [body, live] =
        [body, live].map(|object| Path::parse(field).find(object).unwrap_or(&Json::Null));
    body.items().len() == live.items().len()
        && (body.is_null()
            || Path::leaves(body).iter().all(|leaf| leaf.find(body) == leaf.find(live)))
}

/// An immutable setting that `body` has dropped, and that an update would keep without a word.
pub fn kept_by_the_server(body: &Json, live: &Json) -> Option<&'static str> {
    let (spec, route) = (&body["spec"], ["spec", "clusterIP"].map(Member::field));
    let is_dropped = live["spec"]["clusterIP"] == "None"
        && live.is_kind("Service")
        && spec.is_object()
        && ["clusterIP", "clusterIPs"].iter().all(|key| spec.get(key).is_none())
        && spec["type"] != "ExternalName"
        && Managers::of(live).ours().is_some_and(|ours| ours.fields.at(&route).is_some());
    is_dropped.then_some("spec.clusterIP")
}

/// Whether a new StatefulSet would adopt the pods of the old one unchanged.
pub fn can_keep_pods(body: &Json, live: &Json) -> bool {
    body.is_kind("StatefulSet.apps")
        && ["spec.selector", "spec.serviceName"].iter().all(|field| is_unchanged(field, body, live))
}

/// Whether an unknown value could force a replacement. `frozen` is the `immutable` field of a
/// ConfigMap or Secret.
pub fn could_force_replacement(kind: &GroupKind, frozen: bool, unknown: &Path) -> bool {
    let listed =
        IMMUTABLE_FIELDS.iter().filter(|(name, _)| kind.is(name)).flat_map(|(_, fields)| *fields);
    let data = ["data", "binaryData"].iter().filter(|_| frozen);
    listed.chain(data).any(|field| Path::parse(field).overlaps(unknown))
}
