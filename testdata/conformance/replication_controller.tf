resource "kubernetes_replication_controller_v1" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    selector = { app = "controlled" }
    template {
      metadata {
        labels = { app = "controlled", tier = "old" }
      }
      spec {
        container {
          name  = "app"
          image = "app:1"
        }
      }
    }
  }
}
