//! Runs kubectl and hullform on one kubeconfig.

use crate::support::chart::config_map_template;
use crate::support::{Invocation, Output, Project, sandbox};

/// The fields of a cluster and of a user that work.
pub const CLUSTER: &str = "server: 'SERVER', certificate-authority: ../ca.crt";
pub const USER: &str = "token: TOKEN";

/// A project whose kubeconfig is `access/config`, in another folder than the programs run in.
pub struct Trial {
    pub project: Project,
}

impl Trial {
    pub fn new() -> Self {
        let project = Project::new();
        project.write("ca.crt", &sandbox().admin().ca_pem);
        project.configure(&[]);
        Self { project }
    }

    /// Its plan also runs `helm`, which must then reach the cluster.
    pub fn with_helm() -> Self {
        let project = Self::new().project.with_helm_3();
        project.write_chart("shop", &[&config_map_template("a")]);
        let template = "name = \"it\"\n chart = \"./shop\"\n validate = true";
        project.configure(&[&format!("data \"helm_template\" \"it\" {{\n {template}\n}}")]);
        Self { project }
    }

    /// Writes a file in which `SERVER`, `PORT` and `TOKEN` stand for the sandbox's.
    pub fn write(&self, path: &str, text: &str) {
        let admin = sandbox().admin();
        let text = text.replace("SERVER", &admin.url).replace("TOKEN", &admin.token);
        self.project.write(path, &text.replace("PORT", port_of(&admin.url)));
    }

    pub fn choose(&self, cluster: &str, user: &str) -> &Self {
        self.write("access/config", &kubeconfig(cluster, user));
        self
    }

    pub fn kubectl(&self, variables: &[(&str, &str)]) -> Invocation<'_> {
        with(
            self.project.kubectl_command(&["get", "--raw", "/api/v1/namespaces/default"]),
            variables,
        )
    }

    pub fn hullform(&self, variables: &[(&str, &str)]) -> Invocation<'_> {
        with(self.project.command(&["plan"]), variables)
    }

    #[track_caller]
    pub fn both_connect(&self, variables: &[(&str, &str)]) {
        self.describe(variables);
        self.kubectl(variables).run().success();
        self.hullform(variables).run().success();
    }

    /// Returns hullform's refusal.
    #[track_caller]
    pub fn both_refuse(&self, variables: &[(&str, &str)]) -> Output {
        self.describe(variables);
        self.kubectl(variables).run().failure();
        self.hullform(variables).run().failure().lacks(&sandbox().admin().token)
    }

    /// The last of these in a failed test's output is the row at fault.
    fn describe(&self, variables: &[(&str, &str)]) {
        let text = std::fs::read(self.project.directory().join("access/config"));
        println!("{variables:?}\n{}", String::from_utf8_lossy(&text.unwrap_or_default()));
    }
}

fn with<'a>(run: Invocation<'a>, variables: &[(&str, &str)]) -> Invocation<'a> {
    let run = run.env("KUBECONFIG", "access/config");
    variables.iter().fold(run, |run, (name, value)| run.env(name, value))
}

pub fn kubeconfig(cluster: &str, user: &str) -> String {
    format!(
        "current-context: it\ncontexts: [{{name: it, context: {{cluster: it, user: it}}}}]\n\
         clusters: [{{name: it, cluster: {{{cluster}}}}}]\nusers: [{{name: it, user: {{{user}}}}}]\n"
    )
}

pub fn port_of(url: &str) -> &str {
    url.rsplit_once(':').unwrap().1
}
