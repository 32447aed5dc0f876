resource "kubernetes_config_map_v1" "rich" {
  metadata {
    name = "rich"
    labels = {
      "app.kubernetes.io/name" = "rich"
      "kubernetes.io/written"  = "yes"
      version                  = 2
    }
    annotations = {
      empty   = ""
      dropped = null
    }
  }
  data = {
    "a.conf" = "one\ntwo\n"
    number   = 1.50
    flag     = true
    empty    = ""
  }
  binary_data = { blob = "AAEC/w==" }
  immutable   = true
}

resource "kubernetes_config_map" "empty" {
  metadata {
    name   = "empty"
    labels = {}
  }
  data = {}
}
