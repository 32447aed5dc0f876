resource "kubernetes_job" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    template {
      metadata {
        labels = { task = "plain" }
      }
      spec {
        container {
          name  = "task"
          image = "task:1"
        }
      }
    }
  }
}

resource "kubernetes_job_v1" "indexed" {
  metadata {
    name   = "indexed"
    labels = { task = "indexed" }
  }
  spec {
    completion_mode            = "Indexed"
    completions                = 3
    parallelism                = 2
    active_deadline_seconds    = 600
    ttl_seconds_after_finished = "86400"
    pod_failure_policy {
      rule {
        action = "FailJob"
        on_exit_codes {
          container_name = "task"
          operator       = "In"
          values         = [1, 42]
        }
      }
      rule {
        action = "Ignore"
        on_pod_condition {
          type = "DisruptionTarget"
        }
      }
    }
    template {
      metadata {}
      spec {
        container {
          name  = "task"
          image = "task:1"
        }
      }
    }
  }
  wait_for_completion = false
}
