resource "kubernetes_network_policy" "deny" {
  metadata {
    name = "deny"
  }
  spec {
    pod_selector {}
    policy_types = ["Ingress", "Egress"]
    egress {}
  }
}

resource "kubernetes_network_policy_v1" "rich" {
  metadata {
    name = "rich"
  }
  spec {
    pod_selector {
      match_labels = { app = "shop" }
    }
    policy_types = ["Ingress"]
    ingress {
      ports {
        port = "http"
      }
      ports {
        port     = 8000
        end_port = 8100
        protocol = "UDP"
      }
      from {
        namespace_selector {}
        pod_selector {
          match_labels = { app = "front" }
        }
      }
      from {
        ip_block {
          cidr   = "192.0.2.0/24"
          except = ["192.0.2.128/25"]
        }
      }
    }
  }
}
