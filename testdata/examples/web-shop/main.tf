# A web application with its database, a migration, an autoscaler and an Ingress.

variable "namespace" {
  default = "web-shop"
}

variable "image" {
  default = "nginx:1.27"
}

locals {
  namespace = kubernetes_namespace_v1.this.id
}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.namespace
  }
}

resource "random_password" "database" {
  length  = 24
  special = false
}

resource "kubernetes_secret_v1" "database" {
  metadata {
    name      = "database"
    namespace = local.namespace
  }
  data = { POSTGRES_PASSWORD = random_password.database.result }
}

resource "kubernetes_stateful_set_v1" "database" {
  metadata {
    name      = "database"
    namespace = local.namespace
  }
  spec {
    service_name = "database"
    selector {
      match_labels = { app = "database" }
    }
    template {
      metadata {
        labels = { app = "database" }
      }
      spec {
        container {
          name  = "postgres"
          image = "postgres:17"
          env_from {
            secret_ref {
              name = kubernetes_secret_v1.database.metadata[0].name
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_service_v1" "this" {
  for_each = { database = 5432, web = 80 }
  metadata {
    name      = each.key
    namespace = local.namespace
  }
  spec {
    selector = { app = each.key }
    port {
      port = each.value
    }
  }
}

# It runs once the database is ready, and again only when this block changes.
resource "kubernetes_job_v1" "migrate" {
  depends_on = [kubernetes_stateful_set_v1.database, kubernetes_service_v1.this]
  metadata {
    name      = "migrate"
    namespace = local.namespace
  }
  spec {
    ttl_seconds_after_finished = 60
    template {
      metadata {}
      spec {
        container {
          name    = "migrate"
          image   = "postgres:17"
          command = ["pg_isready", "--host=database"]
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "web" {
  depends_on = [kubernetes_job_v1.migrate]
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "web"
          image = var.image
          resources {
            requests = { cpu = "100m" }
          }
        }
      }
    }
  }
}

# The Deployment sets no `replicas`, so no apply ever fights this.
resource "kubernetes_horizontal_pod_autoscaler_v2" "web" {
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    max_replicas = 5
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = kubernetes_deployment_v1.web.metadata[0].name
    }
  }
}

resource "kubernetes_ingress_v1" "web" {
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    default_backend {
      service {
        name = kubernetes_service_v1.this["web"].metadata[0].name
        port {
          number = 80
        }
      }
    }
  }
}
