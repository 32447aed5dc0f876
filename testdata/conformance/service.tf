resource "kubernetes_service" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    selector                          = { app = "absent" }
    allocate_load_balancer_node_ports = false
    load_balancer_class               = "example.com/unused"
    port {
      port      = 80
      node_port = 0
    }
  }
}

resource "kubernetes_service_v1" "balanced" {
  metadata {
    name        = "balanced"
    annotations = { "service.beta.kubernetes.io/internal" = true }
  }
  spec {
    type                        = "LoadBalancer"
    selector                    = { app = "absent" }
    external_traffic_policy     = "Local"
    session_affinity            = "ClientIP"
    load_balancer_source_ranges = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"]
    session_affinity_config {
      client_ip {
        timeout_seconds = 60
      }
    }
    port {
      name         = "http"
      port         = 80
      target_port  = "http"
      app_protocol = "http"
    }
    port {
      name        = "dns"
      port        = 53
      protocol    = "UDP"
      target_port = "5353"
    }
  }
}

resource "kubernetes_service_v1" "headless" {
  metadata {
    name = "headless"
  }
  spec {
    cluster_ip                  = "None"
    publish_not_ready_addresses = true
    selector                    = { app = "absent" }
  }
}

resource "kubernetes_service_v1" "alias" {
  metadata {
    name = "alias"
  }
  spec {
    type          = "ExternalName"
    external_name = "db.example.com"
  }
}
