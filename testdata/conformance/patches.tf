# The targets ignore what the patches change, and each patch has a field manager of its own.

resource "kubernetes_namespace_v1" "target" {
  metadata {
    name = "patches"
  }
  lifecycle {
    ignore_changes = [metadata[0].labels]
  }
}

resource "kubernetes_manifest" "config_map" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "patched", namespace = "default" }
  }
  computed_fields = ["data", "metadata.labels"]
}

resource "kubernetes_secret_v1" "target" {
  metadata {
    name      = "patched"
    namespace = kubernetes_namespace_v1.target.id
  }
  lifecycle {
    ignore_changes = [data]
  }
}

resource "kubernetes_deployment_v1" "target" {
  metadata {
    name      = "patched"
    namespace = kubernetes_namespace_v1.target.id
  }
  spec {
    replicas = 0
    selector {
      match_labels = { app = "patched" }
    }
    template {
      metadata {
        labels = { app = "patched" }
      }
      spec {
        init_container {
          name  = "prepare"
          image = "prepare:1"
        }
        container {
          name  = "app"
          image = "app:1"
        }
      }
    }
  }
  lifecycle {
    ignore_changes = [metadata[0].annotations, spec[0].template]
  }
}

resource "kubernetes_cron_job_v1" "target" {
  metadata {
    name      = "patched"
    namespace = kubernetes_namespace_v1.target.id
  }
  spec {
    schedule = "0 0 29 2 *"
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
  lifecycle {
    ignore_changes = [spec[0].job_template]
  }
}

resource "kubernetes_labels" "namespace" {
  api_version = "v1"
  kind        = "Namespace"
  metadata {
    name = kubernetes_namespace_v1.target.id
  }
  labels = { team = "shop", tier = 1 }
}

resource "kubernetes_labels" "config_map" {
  api_version = "v1"
  kind        = "ConfigMap"
  metadata {
    name = kubernetes_manifest.config_map.manifest.metadata.name
  }
  labels        = { team = "shop" }
  field_manager = "labels"
  force         = true
}

resource "kubernetes_config_map_v1_data" "settings" {
  metadata {
    name = kubernetes_manifest.config_map.manifest.metadata.name
  }
  data          = { mode = "fast", empty = "" }
  field_manager = "data"
}

resource "kubernetes_secret_v1_data" "login" {
  metadata {
    name      = kubernetes_secret_v1.target.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  data = { password = "café" }
}

resource "kubernetes_annotations" "deployment" {
  api_version = "apps/v1"
  kind        = "Deployment"
  metadata {
    name      = kubernetes_deployment_v1.target.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  annotations          = { owner = "shop" }
  template_annotations = { scrape = true }
  field_manager        = "annotations"
}

resource "kubernetes_annotations" "cron_job" {
  api_version = "batch/v1"
  kind        = "CronJob"
  metadata {
    name      = kubernetes_cron_job_v1.target.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  template_annotations = { scrape = false }
  field_manager        = "annotations"
}

resource "kubernetes_env" "app" {
  api_version = "apps/v1"
  kind        = "Deployment"
  metadata {
    name      = kubernetes_annotations.deployment.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  container     = "app"
  field_manager = "env"
  env {
    name  = "PORT"
    value = 8080
  }
  env {
    name = "PASSWORD"
    value_from {
      secret_key_ref {
        name = "patched"
        key  = "password"
      }
    }
  }
}

resource "kubernetes_env" "prepare" {
  api_version = "apps/v1"
  kind        = "Deployment"
  metadata {
    name      = kubernetes_env.app.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  init_container = "prepare"
  field_manager  = "init-env"
  env {
    name  = "STEP"
    value = "first"
  }
}

resource "kubernetes_env" "task" {
  api_version = "batch/v1"
  kind        = "CronJob"
  metadata {
    name      = kubernetes_annotations.cron_job.metadata[0].name
    namespace = kubernetes_namespace_v1.target.id
  }
  container     = "task"
  field_manager = "env"
  env {
    name  = "MODE"
    value = "nightly"
  }
}

resource "kubernetes_node_taint" "reserved" {
  metadata {
    name = "sandbox"
  }
  taint {
    key    = "reserved"
    value  = "shop"
    effect = "PreferNoSchedule"
  }
  taint {
    key    = "slow"
    value  = ""
    effect = "PreferNoSchedule"
  }
}

resource "kubernetes_default_service_account_v1" "pulling" {
  metadata {
    namespace = kubernetes_namespace_v1.target.id
    labels    = { team = "shop" }
  }
  image_pull_secret {
    name = "registry"
  }
  automount_service_account_token = false
}
