resource "kubernetes_namespace_v1" "data" {
  metadata {
    name = "stateful-set"
  }
}

resource "kubernetes_stateful_set" "plain" {
  metadata {
    name      = "plain"
    namespace = kubernetes_namespace_v1.data.id
  }
  spec {
    service_name = "plain"
    selector {
      match_labels = { app = "plain" }
    }
    template {
      metadata {
        labels = { app = "plain" }
      }
      spec {
        container {
          name  = "db"
          image = "db:1"
        }
      }
    }
  }
}

resource "kubernetes_stateful_set_v1" "rich" {
  metadata {
    name      = "rich"
    namespace = kubernetes_namespace_v1.data.id
  }
  spec {
    service_name          = "rich"
    replicas              = 0
    min_ready_seconds     = 5
    pod_management_policy = "Parallel"
    selector {
      match_labels = { app = "rich" }
    }
    update_strategy {
      rolling_update {
        partition = 1
      }
    }
    persistent_volume_claim_retention_policy {
      when_deleted = "Delete"
    }
    template {
      metadata {
        labels = { app = "rich" }
      }
      spec {
        container {
          name  = "db"
          image = "db:1"
          volume_mount {
            name       = "data"
            mount_path = "/data"
          }
        }
      }
    }
    volume_claim_template {
      metadata {
        name   = "data"
        labels = { backup = "daily" }
      }
      spec {
        access_modes = ["ReadWriteOnce", "ReadOnlyMany"]
        resources {
          requests = { storage = "1024Mi" }
        }
      }
    }
  }
  wait_for_rollout = false
}
