# A definition and its custom resources in one run, with no `depends_on`.

variable "namespace" {
  default = "backups"
}

locals {
  group = "${var.namespace}.example.com"
}

resource "kubernetes_manifest" "backup" {
  for_each = { hourly = "0 * * * *", nightly = "0 3 * * *" }
  manifest = {
    apiVersion = "${local.group}/v1"
    kind       = "Backup"
    metadata   = { name = each.key, namespace = var.namespace }
    spec       = { schedule = each.value }
  }
}

resource "kubectl_manifest" "definition" {
  yaml_body = templatefile("${path.module}/definition.yaml", { group = local.group })
}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.namespace
  }
}
