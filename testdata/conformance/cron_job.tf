resource "kubernetes_cron_job_v1" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    schedule                  = "0 0 29 2 *"
    starting_deadline_seconds = 0
    job_template {
      metadata {}
      spec {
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
    }
  }
}

resource "kubernetes_cron_job_v1" "rich" {
  metadata {
    name = "rich"
  }
  spec {
    schedule                      = "*/5 * * * *"
    timezone                      = "Etc/UTC"
    suspend                       = true
    concurrency_policy            = "Forbid"
    starting_deadline_seconds     = 30
    failed_jobs_history_limit     = 0
    successful_jobs_history_limit = 5
    job_template {
      metadata {
        labels = { batch = "nightly" }
      }
      spec {
        backoff_limit              = 0
        parallelism                = 2
        ttl_seconds_after_finished = 0
        template {
          metadata {
            annotations = { note = "kept" }
          }
          spec {
            restart_policy = "OnFailure"
            container {
              name  = "task"
              image = "task:1"
            }
          }
        }
      }
    }
  }
}
