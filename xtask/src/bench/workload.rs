//! The stack that is measured, in a folder beside a fresh cluster.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::binary::isolated;
use crate::sandbox::Sandbox;
use crate::tools::stdout_of;

pub const APPS: usize = 200;
pub const NAMESPACE: &str = "default";

/// What differs from the stack as it was created.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    None,
    EveryObject,
    OneConfigMap,
}

/// The five objects of one app. `name` and `namespace` are put in quotes.
pub fn app(label: &str, name: &str, namespace: &str, edition: u8, setting: u8) -> String {
    let metadata = format!(
        "metadata {{\n    name      = \"{name}\"\n    namespace = \"{namespace}\"\n    labels    = {{ edition = \"{edition}\" }}\n  }}"
    );
    format!(
        r#"
resource "kubernetes_config_map_v1" "{label}" {{
  {metadata}
  data = {{ setting = "{setting}" }}
}}
resource "kubernetes_secret_v1" "{label}" {{
  {metadata}
  data = {{ password = "secret-of-{name}" }}
}}
resource "kubernetes_service_account_v1" "{label}" {{
  {metadata}
}}
resource "kubernetes_service_v1" "{label}" {{
  {metadata}
  spec {{
    selector = {{ app = "{name}" }}
    port {{ port = 80 }}
  }}
}}
resource "kubernetes_deployment_v1" "{label}" {{
  {metadata}
  spec {{
    replicas = 1
    selector {{ match_labels = {{ app = "{name}" }} }}
    template {{
      metadata {{ labels = {{ app = "{name}" }} }}
      spec {{
        service_account_name = kubernetes_service_account_v1.{label}.metadata[0].name
        container {{
          name  = "main"
          image = "nginx"
          env_from {{
            config_map_ref {{ name = kubernetes_config_map_v1.{label}.metadata[0].name }}
          }}
          env_from {{
            secret_ref {{ name = kubernetes_secret_v1.{label}.metadata[0].name }}
          }}
        }}
      }}
    }}
  }}
}}
"#
    )
}

pub fn apps(count: usize, edit: Edit) -> String {
    let one = |number| {
        let name = format!("app-{number}");
        app(
            &name,
            &name,
            NAMESPACE,
            (edit == Edit::EveryObject).into(),
            (edit == Edit::OneConfigMap && number == 0).into(),
        )
    };
    (0..count).map(one).collect()
}

/// Apps without pods, since 2,000 of them would measure the simulated kubelet.
pub fn idle_apps(count: usize) -> String {
    apps(count, Edit::None).replace("replicas = 1", "replicas = 0")
}

pub struct Workspace {
    pub sandbox: Sandbox,
    pub folder: PathBuf,
}

impl Workspace {
    pub fn new() -> Result<Self> {
        let sandbox = Sandbox::start()?;
        let folder = sandbox.folder().join("bench");
        fs::create_dir(&folder)?;
        Ok(Self { sandbox, folder })
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, text)?)
    }

    pub fn command(&self, program: &Path, line: &str) -> Command {
        let mut command = isolated(program, &self.sandbox);
        command.args(line.split(' ')).current_dir(&self.folder);
        command
    }

    /// Writes the workload as HCL, and returns it as one JSON list.
    pub fn configure(&self, hullform: &Path, edit: Edit) -> Result<String> {
        self.write("main.tf", &apps(APPS, edit))?;
        stdout_of(&mut self.command(hullform, "render --json --show-sensitive"))
    }

    /// The same, as the list's items.
    pub fn objects(&self, hullform: &Path, edit: Edit) -> Result<Vec<Value>> {
        let mut list: Value = self.configure(hullform, edit)?.parse()?;
        Ok(serde_json::from_value(list["items"].take())?)
    }
}

/// Lets the controllers finish what the last step gave them to do.
pub fn settle() {
    std::thread::sleep(std::time::Duration::from_secs(3));
}
