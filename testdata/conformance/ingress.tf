resource "kubernetes_ingress_class_v1" "edge" {
  metadata {
    name = "edge"
  }
  spec {
    controller = "example.com/edge"
    parameters {
      api_group = "example.com"
      kind      = "Settings"
      name      = "edge"
    }
  }
}

resource "kubernetes_ingress_v1" "rich" {
  metadata {
    name = "rich"
  }
  spec {
    ingress_class_name = kubernetes_ingress_class_v1.edge.id
    default_backend {
      resource {
        api_group = "example.com"
        kind      = "Bucket"
        name      = "assets"
      }
    }
    tls {
      hosts       = ["shop.example.com"]
      secret_name = "shop"
    }
    tls {}
    rule {
      host = "shop.example.com"
      http {
        path {
          path      = "/api"
          path_type = "Prefix"
          backend {
            service {
              name = "api"
              port {
                number = 80
              }
            }
          }
        }
        path {
          backend {
            service {
              name = "web"
              port {
                name = "http"
              }
            }
          }
        }
      }
    }
  }
}
