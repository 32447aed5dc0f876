//! Blocks that many tests need. Each object is in the namespace `TEST_NAME`, and named as its block.

use indoc::{formatdoc, indoc};

pub const NAMESPACE: &str = indoc! {r#"
    resource "kubernetes_namespace_v1" "this" {
      metadata { name = "TEST_NAME" }
    }
"#};

/// `ty` is written without its `kubernetes_`.
pub fn resource(ty: &str, name: &str, body: &str) -> String {
    formatdoc! {r#"
        resource "kubernetes_{ty}" "{name}" {{
          metadata {{
            name      = "{name}"
            namespace = "TEST_NAME"
          }}
          {body}
        }}
    "#}
}

/// Named `TEST_NAME`, and addressed as `this`.
pub fn cluster_wide(ty: &str, body: &str) -> String {
    format!(
        "resource \"kubernetes_{ty}\" \"this\" {{\n  metadata {{ name = \"TEST_NAME\" }}\n  {body}\n}}\n"
    )
}

pub fn config_map(name: &str, value: &str) -> String {
    resource("config_map_v1", name, &format!("data = {{ key = {value} }}"))
}

pub fn service(name: &str, spec: &str) -> String {
    resource("service_v1", name, &format!("spec {{\n    port {{ port = 80 }}\n    {spec}\n  }}"))
}

pub fn deployment(name: &str, image: &str) -> String {
    workload("deployment_v1", name, image)
}

/// The comments mark the places that `With` fills.
pub fn workload(ty: &str, name: &str, image: &str) -> String {
    let selector = if ty == "job_v1" {
        String::new()
    } else {
        format!("selector {{\n      match_labels = {{ app = \"{name}\" }}\n    }}")
    };
    let spec = formatdoc! {r#"
        spec {{
            # spec
            {selector}
            template {{
              metadata {{
                labels = {{ app = "{name}" }}
                # template
              }}
              spec {{
                # pod
                container {{
                  name  = "main"
                  image = "{image}"
                  # container
                }}
              }}
            }}
          }}"#};
    resource(ty, name, &spec)
}

pub trait With {
    /// Adds lines to a workload's `spec`, `template` metadata, `pod` or `container`.
    fn with(&self, place: &str, lines: &str) -> String;

    /// Adds lines to the end of the resource.
    fn and(&self, lines: &str) -> String;
}

impl With for str {
    fn with(&self, place: &str, lines: &str) -> String {
        let mark = format!("# {place}\n");
        assert!(self.contains(&mark), "there is no place `{place}`");
        self.replace(&mark, &format!("{lines}\n{mark}"))
    }

    fn and(&self, lines: &str) -> String {
        format!("{}  {lines}\n}}\n", self.strip_suffix("}\n").unwrap())
    }
}
