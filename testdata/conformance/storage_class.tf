resource "kubernetes_storage_class_v1" "rich" {
  metadata {
    name        = "rich"
    annotations = { "storageclass.kubernetes.io/is-default-class" = false }
  }
  storage_provisioner    = "disk.example.com"
  reclaim_policy         = "Retain"
  volume_binding_mode    = "WaitForFirstConsumer"
  allow_volume_expansion = false
  parameters             = { iops = 3000 }
  mount_options          = ["hard", "noatime", "vers=4"]
  allowed_topologies {
    match_label_expressions {
      key    = "topology.kubernetes.io/zone"
      values = ["a", "b", "c"]
    }
  }
}

resource "kubernetes_storage_class" "plain" {
  metadata {
    name = "plain"
  }
  storage_provisioner = "disk.example.com"
}
