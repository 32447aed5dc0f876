//! The resource types that stand for one plain object.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{LazyLock, OnceLock};

use serde_json::Value as Json;

use super::api::ApiType;
use super::layout::Layout;
use super::openapi;
use super::position::Position;
use super::provider::Shape;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// A type whose own API version is gone is listed under the version that replaced it.
const KINDS: &[(&str, &str, &[&str])] = &[
    (
        "apiregistration.k8s.io/v1",
        "APIService",
        &["kubernetes_api_service", "kubernetes_api_service_v1"],
    ),
    (RBAC, "ClusterRole", &["kubernetes_cluster_role", "kubernetes_cluster_role_v1"]),
    (
        RBAC,
        "ClusterRoleBinding",
        &["kubernetes_cluster_role_binding", "kubernetes_cluster_role_binding_v1"],
    ),
    ("v1", "ConfigMap", &["kubernetes_config_map", "kubernetes_config_map_v1"]),
    ("batch/v1", "CronJob", &["kubernetes_cron_job", "kubernetes_cron_job_v1"]),
    ("storage.k8s.io/v1", "CSIDriver", &["kubernetes_csi_driver", "kubernetes_csi_driver_v1"]),
    ("apps/v1", "DaemonSet", &["kubernetes_daemonset", "kubernetes_daemon_set_v1"]),
    ("apps/v1", "Deployment", &["kubernetes_deployment", "kubernetes_deployment_v1"]),
    ("discovery.k8s.io/v1", "EndpointSlice", &["kubernetes_endpoint_slice_v1"]),
    ("v1", "Endpoints", &["kubernetes_endpoints", "kubernetes_endpoints_v1"]),
    (
        "autoscaling/v1",
        "HorizontalPodAutoscaler",
        &["kubernetes_horizontal_pod_autoscaler", "kubernetes_horizontal_pod_autoscaler_v1"],
    ),
    (
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        &[
            "kubernetes_horizontal_pod_autoscaler_v2",
            "kubernetes_horizontal_pod_autoscaler_v2beta2",
        ],
    ),
    ("networking.k8s.io/v1", "Ingress", &["kubernetes_ingress", "kubernetes_ingress_v1"]),
    (
        "networking.k8s.io/v1",
        "IngressClass",
        &["kubernetes_ingress_class", "kubernetes_ingress_class_v1"],
    ),
    ("batch/v1", "Job", &["kubernetes_job", "kubernetes_job_v1"]),
    ("v1", "LimitRange", &["kubernetes_limit_range", "kubernetes_limit_range_v1"]),
    (
        ADMISSION,
        "MutatingWebhookConfiguration",
        &[
            "kubernetes_mutating_webhook_configuration",
            "kubernetes_mutating_webhook_configuration_v1",
        ],
    ),
    ("v1", "Namespace", &["kubernetes_namespace", "kubernetes_namespace_v1"]),
    (
        "networking.k8s.io/v1",
        "NetworkPolicy",
        &["kubernetes_network_policy", "kubernetes_network_policy_v1"],
    ),
    (
        "v1",
        "PersistentVolume",
        &["kubernetes_persistent_volume", "kubernetes_persistent_volume_v1"],
    ),
    (
        "v1",
        "PersistentVolumeClaim",
        &["kubernetes_persistent_volume_claim", "kubernetes_persistent_volume_claim_v1"],
    ),
    ("v1", "Pod", &["kubernetes_pod", "kubernetes_pod_v1"]),
    (
        "policy/v1",
        "PodDisruptionBudget",
        &["kubernetes_pod_disruption_budget", "kubernetes_pod_disruption_budget_v1"],
    ),
    (
        "scheduling.k8s.io/v1",
        "PriorityClass",
        &["kubernetes_priority_class", "kubernetes_priority_class_v1"],
    ),
    (
        "v1",
        "ReplicationController",
        &["kubernetes_replication_controller", "kubernetes_replication_controller_v1"],
    ),
    ("v1", "ResourceQuota", &["kubernetes_resource_quota", "kubernetes_resource_quota_v1"]),
    (RBAC, "Role", &["kubernetes_role", "kubernetes_role_v1"]),
    (RBAC, "RoleBinding", &["kubernetes_role_binding", "kubernetes_role_binding_v1"]),
    ("node.k8s.io/v1", "RuntimeClass", &["kubernetes_runtime_class_v1"]),
    ("v1", "Secret", &["kubernetes_secret", "kubernetes_secret_v1"]),
    ("v1", "Service", &["kubernetes_service", "kubernetes_service_v1"]),
    ("v1", "ServiceAccount", &["kubernetes_service_account", "kubernetes_service_account_v1"]),
    ("apps/v1", "StatefulSet", &["kubernetes_stateful_set", "kubernetes_stateful_set_v1"]),
    (
        "storage.k8s.io/v1",
        "StorageClass",
        &["kubernetes_storage_class", "kubernetes_storage_class_v1"],
    ),
    (ADMISSION, "ValidatingAdmissionPolicy", &["kubernetes_validating_admission_policy_v1"]),
    (
        ADMISSION,
        "ValidatingWebhookConfiguration",
        &[
            "kubernetes_validating_webhook_configuration",
            "kubernetes_validating_webhook_configuration_v1",
        ],
    ),
];

static TYPES: LazyLock<BTreeMap<&str, ResourceType>> = LazyLock::new(|| {
    let typed = KINDS.iter().flat_map(|&(api_version, kind, names)| {
        names.iter().map(move |&name| (name, Some((api_version, kind))))
    });
    (typed.chain([("kubernetes_manifest", None)]))
        .map(|(name, kind)| (name, ResourceType { name, kind, layout: OnceLock::new() }))
        .collect()
});

/// A resource type of the Kubernetes provider that manages one whole object.
pub struct ResourceType {
    pub name: &'static str,
    /// The API version and kind. `kubernetes_manifest` has none of its own.
    pub kind: Option<(&'static str, &'static str)>,
    layout: OnceLock<Layout>,
}

impl ResourceType {
    pub fn named(name: &str) -> Option<&'static Self> {
        TYPES.get(name)
    }

    /// All resource types, sorted by name.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        TYPES.values()
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let api = self.kind.and_then(|(version, kind)| ApiType::of_kind(version, kind));
            Layout::new(&Position { api, ..self.position() })
        })
    }

    fn position(&self) -> Position {
        Position {
            shape: Shape::of_type("resource", self.name),
            kind: self.kind.map_or("", |(_, kind)| kind),
            ..Position::default()
        }
    }

    /// Where a cluster serves the document that `as_served` takes.
    pub fn openapi_path(&self) -> Option<String> {
        self.kind.map(|(api_version, _)| openapi::path(api_version))
    }

    /// This type with a cluster's fields in place of the embedded ones. It is never freed, so call
    /// this once per run. `None` if the document does not describe the kind.
    pub fn as_served(&self, document: &Json) -> Option<&'static Self> {
        let (api_version, kind) = self.kind?;
        let (types, api) = openapi::read(document, api_version, kind)?;
        let layout =
            Layout::new(&Position { api: Some(api), served: Some(types), ..self.position() });
        Some(Box::leak(Box::new(Self { name: self.name, kind: self.kind, layout: layout.into() })))
    }

    /// The type to use in place of this one when the block has `metric` or `behavior` blocks.
    pub fn with_metrics(&self) -> Option<&'static Self> {
        let is_versionless = self.name == "kubernetes_horizontal_pod_autoscaler";
        is_versionless.then(|| Self::named("kubernetes_horizontal_pod_autoscaler_v2"))?
    }
}

impl PartialEq for ResourceType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for ResourceType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
