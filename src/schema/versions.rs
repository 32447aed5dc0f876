//! The version of each native type's schema, which Terraform's state gives with each instance.

const VERSIONS: &[(&str, i64)] = &[
    ("helm_release", 2),
    ("kubectl_manifest", 1),
    ("kubernetes_cron_job", 1),
    ("kubernetes_daemon_set_v1", 1),
    ("kubernetes_daemonset", 1),
    ("kubernetes_deployment", 1),
    ("kubernetes_deployment_v1", 1),
    ("kubernetes_ingress", 1),
    ("kubernetes_job", 1),
    ("kubernetes_job_v1", 1),
    ("kubernetes_manifest", 1),
    ("kubernetes_pod", 1),
    ("kubernetes_pod_v1", 1),
    ("kubernetes_replication_controller", 1),
    ("kubernetes_replication_controller_v1", 1),
    ("kubernetes_service", 1),
    ("kubernetes_service_v1", 1),
    ("kubernetes_stateful_set", 1),
    ("kubernetes_stateful_set_v1", 1),
    ("random_password", 3),
    ("random_string", 2),
    ("tls_private_key", 1),
];

pub fn schema_version(type_name: &str) -> i64 {
    VERSIONS.iter().find(|(name, _)| *name == type_name).map_or(0, |(_, version)| *version)
}
