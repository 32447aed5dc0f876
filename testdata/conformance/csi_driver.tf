resource "kubernetes_csi_driver_v1" "rich" {
  metadata {
    name = "rich.example.com"
  }
  spec {
    attach_required        = false
    pod_info_on_mount      = true
    volume_lifecycle_modes = ["Persistent", "Ephemeral"]
  }
}

resource "kubernetes_csi_driver_v1" "plain" {
  metadata {
    name = "plain.example.com"
  }
  spec {
    attach_required = true
  }
}
