# objects.json holds the cluster's objects after the first release applied this, and saved.plan
# its plan for `--var round=2`. They are never made again: every later release must open them.

variable "round" {
  default = 1
}

resource "random_password" "login" {
  length  = 16
  special = false
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "format-1"
  }
  data = { password = random_password.login.result }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = "format-1"
  }
  data       = { round = var.round }
  depends_on = [kubernetes_secret_v1.login]

  lifecycle {
    prevent_destroy = true
  }
}

resource "kubernetes_labels" "shared" {
  api_version = "v1"
  kind        = "ConfigMap"
  metadata {
    name      = "shared"
    namespace = "format-1"
  }
  labels = { team = "shop" }
}

output "password" {
  value     = random_password.login.result
  sensitive = true
}
