resource "kubernetes_namespace" "limited" {
  metadata {
    name        = "limits"
    labels      = { tier = "small" }
    annotations = { owner = "platform" }
  }
  wait_for_default_service_account = true
}

resource "kubernetes_limit_range_v1" "rich" {
  metadata {
    name      = "rich"
    namespace = kubernetes_namespace.limited.id
  }
  spec {
    limit {
      type                    = "Container"
      default                 = { cpu = "0.5" }
      default_request         = { cpu = "0.1" }
      max                     = { cpu = 2 }
      max_limit_request_ratio = { cpu = 10 }
    }
    limit {
      type = "PersistentVolumeClaim"
      min  = { storage = "1024Ki" }
    }
  }
}

resource "kubernetes_resource_quota_v1" "scoped" {
  metadata {
    name      = "scoped"
    namespace = kubernetes_namespace.limited.id
  }
  spec {
    hard   = { pods = 10 }
    scopes = ["NotTerminating", "NotBestEffort"]
    scope_selector {
      match_expression {
        scope_name = "PriorityClass"
        operator   = "In"
        values     = ["low", "middle", "high"]
      }
    }
  }
}

resource "kubernetes_resource_quota" "quantities" {
  metadata {
    name      = "quantities"
    namespace = kubernetes_namespace.limited.id
  }
  spec {
    hard = {
      for index, quantity in [
        "0", "0Gi", "0.5", ".25", "3.", "1000", "1500", "2000m", "1000000k", "0.001G", "007",
        "1024Mi", "1.5Gi", "0.5Ki", "1536Ki", "1000Ki", "0.1Mi", "1Ei", "1e3", "12e2", "1.5E6", "10e-1",
      ] : "hugepages-${index + 1}Mi" => quantity
    }
  }
}
