# Written as for Terraform 0.11 with provider 1.x and its sl1pm4t fork.

provider "kubernetes" {
  version          = "~> 1.5"
  load_config_file = true
}

variable "namespace" {
  type    = "string"
  default = "legacy"
}

variable "flags" {
  type    = "list"
  default = ["--verbose", "--port=80"]
}

variable "labels" {
  default {
    app = "web"
    "app.kubernetes.io/part-of" = "shop"
  }
}

locals {
  all_flags = "${concat(var.flags, list("--color"))}"
  env       = ["${map("name", "MODE", "value", "old")}"]
}

resource "kubernetes_namespace" "this" {
  metadata = {
    name = "${var.namespace}", // one per team
    labels { team = "a" tier = "b" }
  }
}

resource "kubernetes_config_map" "files" {
  count = 2

  metadata {
    name      = "files-${count.index}"
    namespace = "${kubernetes_namespace.this.metadata.0.name}"
  }

  data {
    # Served as it is.
    index.html = "<h1>Hello</h1>"
  }

  data {
    robots.txt = ""
  }
}

resource "kubernetes_deployment" "web" {
  depends_on = ["kubernetes_config_map.files"]

  metadata {
    name      = "web"
    namespace = "${var.namespace}"
    labels    = "${var.labels}"
  }

  spec {
    selector {
      app = "web"
    }

    template {
      metadata {
        labels = "${var.labels}"
      }

      spec {
        dns_config {
          options {
            ndots = "2"
          }
        }

        container {
          name    = "web"
          image   = "nginx:${var.labels["app"]}"
          args    = ["serve", "${local.all_flags}"]
          command = ["${var.namespace}"]
          env     = ["${local.env}"]

          port = [
            { container_port = 80 },  # plain
            { container_port = 443 }, # TLS
          ]

          resources {
            limits {
              cpu    = "0.5"
              memory = "512Mi"
            }
          }
        }

        volume {
          name = "files"

          config_map {
            name         = "${element(kubernetes_config_map.files.*.metadata.0.name, 0)}"
            default_mode = 0644
          }
        }
      }
    }
  }

  lifecycle {
    ignore_changes = ["spec.0.replicas", "metadata.0.annotations.example.com/owner"]
  }
}

resource "kubernetes_service" "web" {
  metadata {
    name      = "web"
    namespace = "${kubernetes_deployment.web.metadata.0.namespace}"
  }

  spec {
    type = "LoadBalancer"
    selector { app = "web" }
    port { port = 80, target_port = 80 }
  }
}

resource "kubernetes_ingress" "web" {
  metadata {
    name      = "web"
    namespace = "${var.namespace}"
  }

  spec {
    rule {
      http {
        path {
          path_regex = "/"
          backend = { service_name = "web", service_port = 80 }
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "db" {
  metadata {
    name      = "db"
    namespace = "${var.namespace}"
  }

  spec {
    replicas     = 0
    service_name = "db"
    selector     = { app = "db" }

    template {
      metadata { labels { app = "db" } }
      spec { container { name = "db" image = "postgres" } }
    }

    volume_claim_templates {
      wait_until_bound = false
      metadata { name = "data" }

      spec {
        access_modes = ["ReadWriteOnce"]
        resources { requests { storage = "1Gi" } }
      }
    }
  }
}

output "address" {
  value = "${kubernetes_service.web.load_balancer_ingress.0.ip}"
}
