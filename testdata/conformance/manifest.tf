resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata = {
      name      = "untyped"
      namespace = "default"
      labels    = { version = 1 }
    }
    data = { port = 8080, debug = true }
  }
}

resource "kubernetes_manifest" "service" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "untyped", namespace = "default" }
    spec = {
      selector = { app = "untyped" }
      ports    = [{ port = "80", targetPort = "http" }]
    }
  }
  computed_fields = ["spec.clusterIP"]
  field_manager {
    name = "shop"
  }
  wait {
    fields = { "spec.clusterIP" = "*" }
  }
}
