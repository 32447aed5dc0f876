resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "deployment"
  }
}

resource "kubernetes_deployment" "plain" {
  metadata {
    name      = "plain"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    selector {
      match_labels = { app = "plain" }
    }
    template {
      metadata {
        labels = { app = "plain" }
      }
      spec {
        container {
          name  = "app"
          image = "app:1"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "recreate" {
  metadata {
    name      = "recreate"
    namespace = kubernetes_namespace_v1.shop.metadata.0.name
  }
  spec {
    replicas = 0
    selector {
      match_labels = { app = "recreate" }
    }
    strategy {
      type = "Recreate"
    }
    template {
      metadata {
        labels = { app = "recreate" }
      }
      spec {
        container {
          name  = "app"
          image = "app:1"
        }
      }
    }
  }
}

resource "kubernetes_deployment_v1" "rich" {
  metadata {
    name        = "rich"
    namespace   = kubernetes_namespace_v1.shop.metadata[0].name
    labels      = { app = "rich" }
    annotations = { owner = "shop" }
  }
  spec {
    replicas                  = "2"
    min_ready_seconds         = 3
    progress_deadline_seconds = 120
    revision_history_limit    = 0
    selector {
      match_expressions {
        key      = "app"
        operator = "In"
        values   = ["rich", "richer", "richest"]
      }
    }
    strategy {
      rolling_update {
        max_surge = 2
      }
    }
    template {
      metadata {
        labels = { app = "rich" }
      }
      spec {
        service_account_name             = "absent"
        automount_service_account_token  = false
        termination_grace_period_seconds = 0
        hostname                         = "rich"
        subdomain                        = "shop"
        priority_class_name              = ""
        node_selector                    = { "kubernetes.io/os" = "linux" }
        os {
          name = "linux"
        }
        image_pull_secrets {
          name = "registry"
        }
        readiness_gate {
          condition_type = "example.com/warm"
        }
        host_aliases {
          ip        = "127.0.0.2"
          hostnames = ["b.local", "a.local"]
        }
        dns_config {
          nameservers = ["127.0.0.53"]
          searches    = ["shop.local"]
          option {
            name  = "ndots"
            value = 2
          }
          option {
            name = "edns0"
          }
        }
        security_context {
          run_as_user            = 0
          run_as_group           = ""
          fs_group               = "2000"
          fs_group_change_policy = "OnRootMismatch"
          supplemental_groups    = [5, 300, 41]
          seccomp_profile {}
          sysctl {
            name  = "net.ipv4.tcp_syncookies"
            value = 1
          }
        }
        toleration {
          key                = "spot"
          value              = true
          effect             = "NoExecute"
          toleration_seconds = 0
        }
        toleration {
          key      = "node.kubernetes.io/unreachable"
          operator = "Exists"
        }
        topology_spread_constraint {
          topology_key     = "topology.kubernetes.io/zone"
          match_label_keys = ["pod-template-hash", "tier"]
          label_selector {
            match_labels = { app = "rich" }
          }
        }
        affinity {
          node_affinity {
            required_during_scheduling_ignored_during_execution {
              node_selector_term {
                match_expressions {
                  key      = "kubernetes.io/arch"
                  operator = "In"
                  values   = ["amd64", "arm64", "riscv64"]
                }
              }
            }
            preferred_during_scheduling_ignored_during_execution {
              weight = 5
              preference {
                match_fields {
                  key      = "metadata.name"
                  operator = "NotIn"
                  values   = ["small"]
                }
              }
            }
          }
          pod_anti_affinity {
            preferred_during_scheduling_ignored_during_execution {
              weight = 100
              pod_affinity_term {
                topology_key = "kubernetes.io/hostname"
                namespaces   = ["a", "b", "c"]
                namespace_selector {}
                label_selector {
                  match_labels = { app = "rich" }
                }
              }
            }
          }
        }
        init_container {
          name           = "migrate"
          image          = "migrate:1"
          command        = ["migrate", "", 3]
          restart_policy = "Always"
        }
        container {
          name        = "app"
          image       = "app:1"
          args        = []
          working_dir = "/srv"
          stdin       = false
          tty         = true
          port {
            name           = "dns"
            container_port = 53
          }
          port {
            container_port = 53
            protocol       = "UDP"
          }
          resources {
            requests = { cpu = 0.5, memory = "1024Mi" }
            limits   = { cpu = "2000m", "example.com/gpu" = 1 }
          }
          env {
            name  = "EMPTY"
            value = ""
          }
          dynamic "env" {
            for_each = { B = 2, A = true }
            content {
              name  = env.key
              value = env.value
            }
          }
          env {
            name = "POD"
            value_from {
              field_ref {
                field_path = "metadata.name"
              }
            }
          }
          env {
            name = "CPU"
            value_from {
              resource_field_ref {
                resource = "limits.cpu"
              }
            }
          }
          env {
            name = "TOKEN"
            value_from {
              secret_key_ref {
                name = "token"
                key  = "value"
              }
            }
          }
          env {
            name = "MODE"
            value_from {
              config_map_key_ref {
                name     = "settings"
                key      = "mode"
                optional = true
              }
            }
          }
          env_from {
            prefix = "APP_"
            config_map_ref {
              name = "settings"
            }
          }
          env_from {
            secret_ref {
              name = "token"
            }
          }
          liveness_probe {
            initial_delay_seconds = 0
            http_get {
              port = "dns"
              http_header {
                name  = "X-Probe"
                value = "live"
              }
            }
          }
          readiness_probe {
            period_seconds = 5
            tcp_socket {
              port = "53"
            }
          }
          startup_probe {
            failure_threshold = 30
            grpc {
              port = 9000
            }
          }
          lifecycle {
            pre_stop {
              exec {
                command = ["sleep", "5"]
              }
            }
            post_start {
              http_get {
                path   = "/warm"
                port   = 8443
                scheme = "HTTPS"
              }
            }
          }
          security_context {
            run_as_non_root = true
            run_as_user     = 1000
            capabilities {
              drop = ["ALL"]
            }
            se_linux_options {
              level = "s0"
            }
            seccomp_profile {
              type              = "RuntimeDefault"
              localhost_profile = "unused.json"
            }
          }
          volume_mount {
            name       = "scratch"
            mount_path = "/tmp"
            read_only  = false
          }
          volume_mount {
            name       = "scratch"
            mount_path = "/cache"
            sub_path   = "cache"
            read_only  = true
          }
        }
        volume {
          name = "scratch"
          empty_dir {}
        }
      }
    }
  }
  wait_for_rollout = false
  timeouts {
    create = "1m30s"
  }
}
