# A module installs a server that takes a while to start, and two resources need it running.
# One apply converges: both are created only after the server's rollout is available.

terraform {
  required_providers {
    kubernetes = {
      source  = "hashicorp/kubernetes"
      version = "~> 3.1"
    }
  }
}

variable "namespace" {
  description = "The namespace that holds everything."
  type        = string
  default     = "rollout-order"
}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.namespace
  }
}

module "tiller" {
  source = "./modules/tiller"

  namespace = kubernetes_namespace_v1.this.metadata[0].name
}

# Waits for the whole module.
resource "kubernetes_job_v1" "install_charts" {
  depends_on = [module.tiller]

  metadata {
    name      = "install-charts"
    namespace = var.namespace
  }

  spec {
    template {
      metadata {}

      spec {
        restart_policy = "Never"

        container {
          name  = "helm"
          image = "sandbox.hullform.dev/helm:2"
          args  = ["install", "stable/redis", "--host", module.tiller.address]
        }
      }
    }
  }
}

# Waits for the Deployment, because it reads an output that is taken from it.
resource "kubernetes_config_map_v1" "helm_settings" {
  metadata {
    name      = "helm-settings"
    namespace = var.namespace
  }

  data = {
    TILLER_DEPLOYMENT = module.tiller.deployment_name
  }
}

output "tiller_address" {
  value = module.tiller.address
}
