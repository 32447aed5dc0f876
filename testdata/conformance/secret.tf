resource "kubernetes_secret_v1" "rich" {
  metadata {
    name = "rich"
  }
  data = {
    password = "correct horse"
    accent   = "café"
    empty    = ""
  }
  binary_data = { key = "AAEC/w==" }
  immutable   = true
}

resource "kubernetes_secret" "login" {
  metadata {
    name = "login"
  }
  type      = "kubernetes.io/basic-auth"
  data      = { username = "ada", password = 1234 }
  immutable = false
}

resource "kubernetes_secret_v1" "write_only" {
  metadata {
    name = "write-only"
  }
  data_wo                 = { password = "kept out of the state" }
  data_wo_revision        = 1
  binary_data_wo          = { key = "AAEC/w==" }
  binary_data_wo_revision = 1
}
