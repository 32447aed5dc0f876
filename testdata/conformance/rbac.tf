resource "kubernetes_namespace_v1" "team" {
  metadata {
    name = "rbac"
  }
}

resource "kubernetes_service_account_v1" "robot" {
  metadata {
    name      = "robot"
    namespace = kubernetes_namespace_v1.team.id
  }
  image_pull_secret {
    name = "first"
  }
  image_pull_secret {
    name = "second"
  }
  image_pull_secret {
    name = "third"
  }
  secret {
    name = "mounted"
  }
}

resource "kubernetes_service_account" "tokenless" {
  metadata {
    name      = "tokenless"
    namespace = kubernetes_namespace_v1.team.id
  }
  automount_service_account_token = false
}

resource "kubernetes_role_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = kubernetes_namespace_v1.team.id
  }
  rule {
    api_groups     = ["", "apps"]
    resources      = ["pods", "deployments"]
    resource_names = ["shop"]
    verbs          = ["get", "list", "watch", "create"]
  }
}

resource "kubernetes_role_binding_v1" "reader" {
  metadata {
    name      = "reader"
    namespace = kubernetes_namespace_v1.team.id
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.reader.metadata[0].name
  }
  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account_v1.robot.metadata[0].name
    namespace = kubernetes_service_account_v1.robot.metadata[0].namespace
  }
  subject {
    kind = "User"
    name = "ada"
  }
}

resource "kubernetes_cluster_role" "monitor" {
  metadata {
    name   = "conformance:monitor"
    labels = { "example.com/aggregate" = true }
  }
  rule {
    non_resource_urls = ["/metrics", "/healthz"]
    verbs             = ["get"]
  }
  rule {
    api_groups = [""]
    resources  = ["nodes"]
    verbs      = ["get", "list", "watch"]
  }
}

resource "kubernetes_cluster_role_v1" "aggregated" {
  metadata {
    name = "conformance:aggregated"
  }
  aggregation_rule {
    cluster_role_selectors {
      match_labels = { "example.com/aggregate" = "true" }
    }
  }
  depends_on = [kubernetes_cluster_role.monitor]
}

resource "kubernetes_cluster_role_binding_v1" "monitor" {
  metadata {
    name = "conformance:monitor"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = kubernetes_cluster_role.monitor.id
  }
  subject {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Group"
    name      = "monitors"
  }
  subject {
    api_group = ""
    kind      = "ServiceAccount"
    name      = "absent"
  }
}
