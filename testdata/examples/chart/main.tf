# A Helm release with a generated password, and an object that waits for its rollout.

variable "namespace" {
  default = "chart"
}

variable "chart" {
  default = "../../charts/shop"
}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.namespace
  }
}

resource "random_password" "login" {
  length  = 20
  special = false
}

resource "helm_release" "shop" {
  name          = "shop"
  namespace     = kubernetes_namespace_v1.this.id
  chart         = var.chart
  values        = [yamlencode({ image = "nginx:1.27" })]
  set_sensitive = [{ name = "login", value = random_password.login.result }]
}

resource "kubernetes_config_map_v1" "released" {
  metadata {
    name      = "released"
    namespace = helm_release.shop.namespace
  }
  data = { revision = helm_release.shop.metadata.revision }
}
