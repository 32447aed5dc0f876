# Every rule here names a group that does not exist, so nothing is ever called.

resource "kubernetes_mutating_webhook_configuration_v1" "rich" {
  metadata {
    name = "rich"
  }
  webhook {
    name                      = "mutate.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    reinvocation_policy       = "IfNeeded"
    client_config {
      url       = "https://127.0.0.1:1/mutate"
      ca_bundle = "not a certificate\n"
    }
    object_selector {
      match_labels = { mutate = true }
    }
    rule {
      api_groups   = ["absent.example.com"]
      api_versions = ["v1"]
      operations   = ["UPDATE", "CREATE"]
      resources    = ["things"]
    }
  }
}

resource "kubernetes_validating_webhook_configuration" "rich" {
  metadata {
    name = "rich"
  }
  webhook {
    name                      = "validate.example.com"
    admission_review_versions = ["v1", "v1beta1"]
    side_effects              = "None"
    failure_policy            = "Ignore"
    timeout_seconds           = 3
    client_config {
      service {
        name      = "absent"
        namespace = "default"
        path      = "/validate"
      }
    }
    rule {
      api_groups   = ["absent.example.com"]
      api_versions = ["*"]
      operations   = ["*"]
      resources    = ["things"]
      scope        = "Namespaced"
    }
  }
}

resource "kubernetes_validating_admission_policy_v1" "rich" {
  metadata = {
    name = "rich"
  }
  spec = {
    failure_policy = "Fail"
    match_constraints = {
      resource_rules = [{
        api_groups   = ["absent.example.com"]
        api_versions = ["v1"]
        operations   = ["CREATE"]
        resources    = ["things"]
      }]
      object_selector = {
        label_selector = { match_labels = { checked = "yes" } }
      }
    }
    variables         = [{ name = "size", expression = "object.spec.size" }]
    validations       = [{ expression = "variables.size < 5", message = "too large" }]
    audit_annotations = [{ key = "size", value_expression = "string(variables.size)" }]
  }
}
