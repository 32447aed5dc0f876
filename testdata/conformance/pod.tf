resource "kubernetes_pod_v1" "plain" {
  metadata {
    name = "plain"
  }
  spec {
    container {
      name  = "app"
      image = "app:1"
      resources {
        limits = { cpu = "0.0001" }
      }
    }
  }
}

resource "kubernetes_pod" "volumes" {
  metadata {
    name = "volumes"
  }
  spec {
    scheduler_name = "absent"
    restart_policy = "Never"
    container {
      name  = "app"
      image = "app:1"
      volume_mount {
        name       = "settings"
        mount_path = "/etc/app"
      }
      volume_device {
        name        = "claim"
        device_path = "/dev/data"
      }
    }
    volume {
      name = "settings"
      config_map {
        name = "settings"
        items {
          key  = "a"
          path = "a.conf"
          mode = "0400"
        }
      }
    }
    volume {
      name = "secret"
      secret {
        secret_name  = "token"
        default_mode = "0440"
      }
    }
    volume {
      name = "memory"
      empty_dir {
        medium     = "Memory"
        size_limit = "1024Mi"
      }
    }
    volume {
      name = "claim"
      persistent_volume_claim {
        claim_name = "absent"
      }
    }
    volume {
      name = "host"
      host_path {
        path = "/var/log"
      }
    }
    volume {
      name = "downward"
      downward_api {
        items {
          path = "labels"
          field_ref {
            field_path = "metadata.labels"
          }
        }
      }
    }
    volume {
      name = "projected"
      projected {
        sources {
          service_account_token {
            path = "token"
          }
        }
        sources {
          config_map {
            name = "settings"
          }
        }
        sources {
          secret {
            name = "token"
          }
        }
      }
    }
    volume {
      name = "inline"
      csi {
        driver = "disk.example.com"
      }
    }
    volume {
      name = "ephemeral"
      ephemeral {
        volume_claim_template {
          spec {
            access_modes       = ["ReadWriteOnce"]
            storage_class_name = "absent"
            resources {
              requests = { storage = "1Gi" }
            }
          }
        }
      }
    }
    volume {
      name = "azure"
      azure_disk {
        caching_mode  = "None"
        data_disk_uri = "https://disk.example.com/one.vhd"
        disk_name     = "one"
      }
    }
    volume {
      name = "gluster"
      glusterfs {
        endpoints_name = "gluster"
        path           = "data"
      }
    }
    volume {
      name = "iscsi"
      iscsi {
        target_portal = "127.0.0.1:3260"
        iqn           = "iqn.2001-04.com.example:disk"
      }
    }
    volume {
      name = "nfs"
      nfs {
        server = "127.0.0.1"
        path   = "/data"
      }
    }
  }
  target_state = ["Pending"]
}
