resource "kubernetes_pod_disruption_budget_v1" "count" {
  metadata {
    name = "count"
  }
  spec {
    max_unavailable = 0
    selector {
      match_labels = { app = "absent" }
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "share" {
  metadata {
    name = "share"
  }
  spec {
    min_available = "50%"
    selector {
      match_expressions {
        key      = "absent"
        operator = "Exists"
      }
    }
  }
}
