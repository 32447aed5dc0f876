resource "kubernetes_priority_class_v1" "batch" {
  metadata {
    name = "batch"
  }
  value             = -10
  description       = "Runs when nothing else wants to."
  global_default    = false
  preemption_policy = "Never"
}

resource "kubernetes_priority_class" "plain" {
  metadata {
    name = "plain"
  }
  value = 0
}

resource "kubernetes_runtime_class_v1" "sandboxed" {
  metadata {
    name = "sandboxed"
  }
  handler = "runsc"
}
