resource "kubernetes_endpoints_v1" "rich" {
  metadata {
    name = "rich"
  }
  subset {
    address {
      ip       = "192.0.2.1"
      hostname = "one"
    }
    address {
      ip = "192.0.2.2"
    }
    address {
      ip = "192.0.2.3"
    }
    not_ready_address {
      ip = "192.0.2.9"
    }
    port {
      name = "http"
      port = 80
    }
    port {
      name     = "dns"
      port     = 53
      protocol = "UDP"
    }
  }
}

resource "kubernetes_endpoint_slice_v1" "rich" {
  metadata {
    name = "slice"
  }
  address_type = "IPv4"
  endpoint {
    addresses = ["192.0.2.4"]
    hostname  = "four"
    zone      = "a"
    condition {
      ready = true
    }
    target_ref {
      name = "four"
    }
  }
  endpoint {
    addresses = ["192.0.2.5"]
  }
  port {
    name         = "http"
    port         = "80"
    app_protocol = "http"
  }
}
