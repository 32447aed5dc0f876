resource "kubernetes_api_service_v1" "local" {
  metadata {
    name = "v1.conformance.example.com"
  }
  spec {
    group                  = "conformance.example.com"
    version                = "v1"
    group_priority_minimum = 1000
    version_priority       = 15
  }
}
