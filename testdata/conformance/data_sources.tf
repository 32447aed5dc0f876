# Each data source reads an object that is made here, and then one that is not there.
# The provider fails on a missing `resource` or `persistent_volume_v1`, so those are not asked for.

resource "kubernetes_namespace_v1" "read" {
  metadata {
    name   = "data-sources"
    labels = { read = "yes" }
  }
}

resource "kubernetes_config_map_v1" "read" {
  metadata {
    name        = "read"
    namespace   = kubernetes_namespace_v1.read.id
    labels      = { read = "yes" }
    annotations = { "kubernetes.io/description" = "Shown, since a data source hides nothing." }
  }
  data        = { mode = "fast" }
  binary_data = { blob = "AAEC/w==" }
}

resource "kubernetes_secret_v1" "read" {
  metadata {
    name      = "read"
    namespace = kubernetes_namespace_v1.read.id
  }
  data        = { password = "café" }
  binary_data = { key = "AAEC/w==" }
}

resource "kubernetes_service_account_v1" "read" {
  metadata {
    name = "read"
  }
  image_pull_secret {
    name = "registry"
  }
}

resource "kubernetes_service_v1" "read" {
  metadata {
    name = "read"
  }
  spec {
    type = "LoadBalancer"
    port {
      port = 80
    }
  }
}

resource "kubernetes_ingress_v1" "read" {
  metadata {
    name = "read"
  }
  spec {
    default_backend {
      service {
        name = "read"
        port {
          number = 80
        }
      }
    }
  }
  wait_for_load_balancer = true
}

resource "kubernetes_pod_v1" "read" {
  metadata {
    name = "read-pod"
  }
  spec {
    container {
      name  = "app"
      image = "app:1"
    }
  }
}

resource "kubernetes_storage_class_v1" "read" {
  metadata {
    name = "read"
  }
  storage_provisioner = "disk.example.com"
  parameters          = { iops = 3000 }
}

resource "kubernetes_persistent_volume_v1" "read" {
  metadata {
    name = "read"
  }
  spec {
    capacity           = { storage = "1Gi" }
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "unclaimed"
    persistent_volume_source {
      host_path {
        path = "/mnt/read"
      }
    }
  }
}

resource "kubernetes_persistent_volume_claim_v1" "read" {
  metadata {
    name = "read"
  }
  spec {
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "absent"
    resources {
      requests = { storage = "1Gi" }
    }
  }
  wait_until_bound = false
}

resource "kubernetes_endpoints_v1" "read" {
  metadata {
    name = "read-endpoints"
  }
  subset {
    address {
      ip = "192.0.2.1"
    }
    port {
      port = 80
    }
  }
}

resource "kubernetes_endpoint_slice_v1" "read" {
  metadata {
    name = "read"
  }
  address_type = "IPv4"
  endpoint {
    addresses = ["192.0.2.4"]
  }
  port {
    port         = "80"
    app_protocol = "http"
  }
}

resource "kubernetes_mutating_webhook_configuration" "read" {
  metadata {
    name = "read"
  }
  webhook {
    name                      = "read.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      url = "https://127.0.0.1:1/never-called"
    }
  }
}

data "kubernetes_namespace" "found" {
  metadata {
    name = kubernetes_namespace_v1.read.id
  }
}

data "kubernetes_namespace_v1" "found" {
  metadata {
    name = kubernetes_namespace_v1.read.id
  }
}

data "kubernetes_config_map" "found" {
  metadata {
    name      = kubernetes_config_map_v1.read.metadata[0].name
    namespace = kubernetes_namespace_v1.read.id
  }
}

data "kubernetes_config_map_v1" "found" {
  metadata {
    name      = kubernetes_config_map_v1.read.metadata[0].name
    namespace = kubernetes_namespace_v1.read.id
  }
}

data "kubernetes_secret" "found" {
  metadata {
    name      = kubernetes_secret_v1.read.metadata[0].name
    namespace = kubernetes_namespace_v1.read.id
  }
  binary_data = { key = "", absent = "" }
}

data "kubernetes_secret_v1" "found" {
  metadata {
    name      = kubernetes_secret_v1.read.metadata[0].name
    namespace = kubernetes_namespace_v1.read.id
  }
  binary_data = { key = "" }
}

data "kubernetes_service_account" "found" {
  metadata {
    name = kubernetes_service_account_v1.read.metadata[0].name
  }
}

data "kubernetes_service_account_v1" "found" {
  metadata {
    name = kubernetes_service_account_v1.read.metadata[0].name
  }
}

data "kubernetes_service" "found" {
  metadata {
    name = kubernetes_service_v1.read.metadata[0].name
  }
}

data "kubernetes_service_v1" "found" {
  metadata {
    name = kubernetes_service_v1.read.metadata[0].name
  }
}

data "kubernetes_pod" "found" {
  metadata {
    name = kubernetes_pod_v1.read.metadata[0].name
  }
}

data "kubernetes_pod_v1" "found" {
  metadata {
    name = kubernetes_pod_v1.read.metadata[0].name
  }
}

data "kubernetes_storage_class" "found" {
  metadata {
    name = kubernetes_storage_class_v1.read.metadata[0].name
  }
}

data "kubernetes_storage_class_v1" "found" {
  metadata {
    name = kubernetes_storage_class_v1.read.metadata[0].name
  }
}

data "kubernetes_persistent_volume_claim" "found" {
  metadata {
    name = kubernetes_persistent_volume_claim_v1.read.metadata[0].name
  }
}

data "kubernetes_persistent_volume_claim_v1" "found" {
  metadata {
    name = kubernetes_persistent_volume_claim_v1.read.metadata[0].name
  }
}

data "kubernetes_ingress_v1" "found" {
  metadata {
    name = kubernetes_ingress_v1.read.metadata[0].name
  }
}

data "kubernetes_persistent_volume_v1" "found" {
  metadata {
    name = kubernetes_persistent_volume_v1.read.metadata[0].name
  }
}

data "kubernetes_endpoints_v1" "found" {
  metadata {
    name = kubernetes_endpoints_v1.read.metadata[0].name
  }
}

data "kubernetes_endpoint_slice_v1" "found" {
  metadata {
    name = kubernetes_endpoint_slice_v1.read.metadata[0].name
  }
}

data "kubernetes_mutating_webhook_configuration_v1" "found" {
  metadata {
    name = kubernetes_mutating_webhook_configuration.read.metadata[0].name
  }
}

data "kubernetes_resource" "found" {
  metadata {
    name      = kubernetes_config_map_v1.read.metadata[0].name
    namespace = kubernetes_namespace_v1.read.id
  }
  api_version = "v1"
  kind        = "ConfigMap"
}

data "kubernetes_resource" "service" {
  metadata {
    name = kubernetes_service_v1.read.metadata[0].name
  }
  api_version = "v1"
  kind        = "Service"
}

data "kubernetes_resources" "found" {
  api_version    = "v1"
  kind           = "ConfigMap"
  namespace      = kubernetes_config_map_v1.read.metadata[0].namespace
  label_selector = "read=yes"
  field_selector = "metadata.name!=other"
  limit          = 5
}

data "kubernetes_resources" "in_default" {
  api_version    = "v1"
  kind           = "ConfigMap"
  label_selector = "read=yes"
  depends_on     = [kubernetes_config_map_v1.read]
}

data "kubernetes_all_namespaces" "found" {
}

data "kubernetes_nodes" "found" {
  metadata {
    labels = { "kubernetes.io/hostname" = "sandbox" }
  }
}

data "kubernetes_server_version" "found" {
}

data "kubernetes_namespace_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_config_map_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_secret_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_service_account_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_service_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_pod_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_storage_class_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_persistent_volume_claim_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_ingress_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_endpoints_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_endpoint_slice_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_mutating_webhook_configuration_v1" "missing" {
  metadata {
    name = "missing"
  }
}

data "kubernetes_resources" "missing" {
  api_version    = "v1"
  kind           = "ConfigMap"
  label_selector = "missing"
}

data "kubernetes_nodes" "missing" {
  metadata {
    labels = { missing = "yes" }
  }
}
