resource "kubernetes_persistent_volume_claim_v1" "rich" {
  metadata {
    name = "rich"
  }
  spec {
    access_modes       = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteOnce"]
    storage_class_name = "absent"
    volume_mode        = "Block"
    resources {
      requests = { storage = "1.5Gi" }
      limits   = { storage = "2048Mi" }
    }
    selector {
      match_labels = { tier = "absent" }
    }
  }
  wait_until_bound = false
}

resource "kubernetes_persistent_volume_claim" "classless" {
  metadata {
    name = "classless"
  }
  spec {
    access_modes       = ["ReadWriteOncePod"]
    storage_class_name = ""
    resources {
      requests = { storage = "1G" }
    }
  }
  wait_until_bound = false
}
