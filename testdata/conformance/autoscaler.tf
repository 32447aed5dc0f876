resource "kubernetes_horizontal_pod_autoscaler" "cpu" {
  metadata {
    name = "cpu"
  }
  spec {
    max_replicas                      = 4
    target_cpu_utilization_percentage = 60
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "absent"
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    max_replicas = 4
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "StatefulSet"
      name        = "absent"
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "metrics" {
  metadata {
    name = "metrics"
  }
  spec {
    min_replicas = 2
    max_replicas = 9
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "ReplicaSet"
      name        = "absent"
    }
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 70
          average_value       = "1"
        }
      }
    }
    metric {
      type = "ContainerResource"
      container_resource {
        container = "app"
        name      = "memory"
        target {
          type          = "AverageValue"
          average_value = "1024Mi"
        }
      }
    }
    metric {
      type = "Pods"
      pods {
        metric {
          name = "requests"
        }
        target {
          type          = "AverageValue"
          average_value = 0.25
        }
      }
    }
    metric {
      type = "Object"
      object {
        described_object {
          api_version = "networking.k8s.io/v1"
          kind        = "Ingress"
          name        = "front"
        }
        metric {
          name = "hits"
        }
        target {
          type  = "Value"
          value = 2000
        }
      }
    }
    metric {
      type = "External"
      external {
        metric {
          name = "queue"
          selector {
            match_labels = { queue = "mail" }
          }
        }
        target {
          type  = "Value"
          value = "0.0001"
        }
      }
    }
    behavior {
      scale_down {
        select_policy = "Min"
        policy {
          type           = "Percent"
          value          = 10
          period_seconds = 60
        }
      }
    }
  }
}
