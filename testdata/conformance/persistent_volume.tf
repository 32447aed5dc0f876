resource "kubernetes_persistent_volume_v1" "local" {
  metadata {
    name = "local"
  }
  spec {
    capacity           = { storage = "2048Mi" }
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "local"
    claim_ref {
      name = "absent"
    }
    node_affinity {
      required {
        node_selector_term {
          match_expressions {
            key      = "disk"
            operator = "Exists"
          }
        }
      }
    }
    persistent_volume_source {
      local {
        path = "/mnt/disk"
      }
    }
  }
}

resource "kubernetes_persistent_volume" "csi" {
  metadata {
    name = "csi"
  }
  spec {
    capacity                         = { storage = "1Gi" }
    access_modes                     = ["ReadWriteMany", "ReadOnlyMany"]
    storage_class_name               = "csi"
    mount_options                    = ["hard", "noatime", "vers=4"]
    persistent_volume_reclaim_policy = "Delete"
    persistent_volume_source {
      csi {
        driver            = "disk.example.com"
        volume_handle     = "disk-1"
        volume_attributes = { tier = 1 }
        node_stage_secret_ref {
          name      = "stage"
          namespace = "default"
        }
      }
    }
  }
}

resource "kubernetes_persistent_volume_v1" "rbd" {
  metadata {
    name = "rbd"
  }
  spec {
    capacity           = { storage = "1Gi" }
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "rbd"
    persistent_volume_source {
      rbd {
        ceph_monitors = ["127.0.0.1:6789", "127.0.0.2:6789"]
        rbd_image     = "disk"
      }
    }
  }
}
