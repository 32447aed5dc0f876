locals {
  name   = "tiller"
  port   = 44134
  labels = { app = local.name }
}

resource "kubernetes_service_account_v1" "this" {
  metadata {
    name      = local.name
    namespace = var.namespace
  }
}

resource "kubernetes_role_v1" "this" {
  metadata {
    name      = local.name
    namespace = var.namespace
  }

  rule {
    api_groups = ["", "apps"]
    resources  = ["configmaps", "deployments", "services"]
    verbs      = ["*"]
  }
}

resource "kubernetes_role_binding_v1" "this" {
  metadata {
    name      = local.name
    namespace = var.namespace
  }

  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubernetes_role_v1.this.metadata[0].name
  }

  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account_v1.this.metadata[0].name
    namespace = var.namespace
  }
}

resource "kubernetes_deployment_v1" "this" {
  depends_on = [kubernetes_role_binding_v1.this]

  metadata {
    name      = local.name
    namespace = var.namespace
    labels    = local.labels
  }

  spec {
    replicas = 1

    selector {
      match_labels = local.labels
    }

    template {
      metadata {
        labels = local.labels
      }

      spec {
        service_account_name = kubernetes_service_account_v1.this.metadata[0].name

        container {
          name  = local.name
          image = var.image

          env {
            name  = "TILLER_NAMESPACE"
            value = var.namespace
          }

          port {
            name           = "grpc"
            container_port = local.port
          }

          readiness_probe {
            tcp_socket {
              port = "grpc"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_service_v1" "this" {
  metadata {
    name      = local.name
    namespace = var.namespace
  }

  spec {
    selector = local.labels

    port {
      port        = local.port
      target_port = "grpc"
    }
  }
}
