resource "kubernetes_service_account_v1" "caller" {
  metadata {
    name = "caller"
  }
}

resource "kubernetes_token_request_v1" "plain" {
  metadata {
    name = kubernetes_service_account_v1.caller.metadata[0].name
  }
}

resource "kubernetes_token_request_v1" "rich" {
  metadata {
    name = kubernetes_service_account_v1.caller.metadata[0].name
  }
  spec {
    audiences          = ["vault"]
    expiration_seconds = 7200
  }
}
