resource "kubernetes_daemon_set_v1" "rolling" {
  metadata {
    name = "rolling"
  }
  spec {
    revision_history_limit = 2
    selector {
      match_labels = { app = "rolling" }
    }
    strategy {
      rolling_update {
        max_unavailable = "10%"
      }
    }
    template {
      metadata {
        labels = { app = "rolling" }
      }
      spec {
        host_network = true
        host_pid     = true
        dns_policy   = "ClusterFirstWithHostNet"
        toleration {
          operator = "Exists"
        }
        container {
          name  = "agent"
          image = "agent:1"
          port {
            container_port = 9100
          }
          security_context {}
        }
      }
    }
  }
}

resource "kubernetes_daemonset" "manual" {
  metadata {
    name = "manual"
  }
  spec {
    selector {
      match_labels = { app = "manual" }
    }
    strategy {
      type = "OnDelete"
      rolling_update {
        max_unavailable = 2
      }
    }
    template {
      metadata {
        labels = { app = "manual" }
      }
      spec {
        security_context {}
        container {
          name  = "agent"
          image = "agent"
        }
      }
    }
  }
  wait_for_rollout = false
}
