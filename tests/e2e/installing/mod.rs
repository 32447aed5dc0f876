//! `init` installs provider plugins, from servers on loopback. Terraform runs beside it.

mod lock_file;
mod refusals;
mod sources;

use std::fs;

use serde_json::Value;
use xtask::plugin_registry::{platform, publish};
use xtask::sandbox::Website;

use crate::support::{Invocation, Output, Project};

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// A project with a server that stands for every registry.
struct Setup {
    project: Project,
    website: Website,
}

impl Setup {
    /// The server has `acme/demo`, and the project uses it under the server's own name.
    fn new(version: &str) -> Self {
        let setup = Self { project: Project::offline(), website: Website::start().unwrap() };
        setup.publish(|_| {});
        setup.configure_cli("");
        setup.require(&setup.source(), version);
        setup
    }

    fn source(&self) -> String {
        format!("{}/acme/demo", self.website.host)
    }

    fn publish(&self, edit: impl Fn(&mut Value)) {
        publish(&self.website, "acme", edit).unwrap();
    }

    fn require(&self, source: &str, version: &str) {
        let demo = format!("demo = {{ source = {source:?}, version = {version:?} }}");
        let settings = format!("terraform {{\n  required_providers {{\n    {demo}\n  }}\n}}");
        self.project.configure(&[&settings, r#"resource "demo_thing" "this" {}"#]);
    }

    fn configure_cli(&self, settings: &str) {
        let services =
            format!("services = {{ \"providers.v1\" = {:?} }}", self.website.url("/v1/"));
        let hosts = ["registry.opentofu.org", "registry.terraform.io"]
            .map(|host| format!("host {host:?} {{\n  {services}\n}}\n"));
        fs::write(self.project.home().join(".terraformrc"), hosts.concat() + settings).unwrap();
    }

    fn command(&self, flags: &[&str]) -> Invocation<'_> {
        let init = self.project.command(&[&["init"], flags].concat());
        init.env("SSL_CERT_FILE", self.website.authority())
    }

    #[track_caller]
    fn init(&self, flags: &[&str]) -> Output {
        self.command(flags).run()
    }

    #[track_caller]
    fn terraform_init(&self, flags: &[&str]) -> Output {
        let init = self.project.terraform(&[&["init", "-no-color"], flags].concat());
        init.env("SSL_CERT_FILE", self.website.authority()).run().success()
    }

    /// The lock file without its comments.
    fn locked(&self) -> String {
        let text = self.project.read(LOCK_FILE);
        text[text.find("provider \"").unwrap()..].to_owned()
    }

    /// Removes what a fresh checkout lacks.
    fn uninstall(&self) {
        fs::remove_dir_all(self.project.directory().join(".terraform")).unwrap();
    }

    fn unlock(&self) {
        fs::remove_file(self.project.directory().join(LOCK_FILE)).unwrap();
    }

    /// How many packages were asked for since the last call.
    fn downloads(&self) -> usize {
        self.website.take_visits().iter().filter(|visit| visit.target.ends_with(".zip")).count()
    }
}

/// The path of a version's binary below `root`.
fn binary(root: &str, source: &str, version: &str) -> String {
    format!("{root}/{source}/{version}/{}/terraform-provider-demo_v{version}", platform())
}
