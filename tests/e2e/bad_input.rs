//! Bad input gets an error with its place, and no request is sent.

use indoc::indoc;
use insta::assert_snapshot;

use crate::support::hcl::config_map;
use crate::support::{Fault, Project, proxy};

#[test]
fn all_errors_are_reported_at_once() {
    let project = Project::new();
    project.write("broken.tf", "locals {\n  greeting = \"hello\n}\n");
    project.write(
        "main.tf",
        indoc! {r#"
        variable "region" {}

        locals {
          a = local.b
          b = local.a
        }

        resource "kubernetes_confg_map" "typo" {}

        resource "kubernetes_service_v1" "web" {
          metadata {
            name   = "web"
            lables = {}
          }
          spec {
            port { port = "eighty" }
          }
        }
    "#},
    );
    project.write(
        "twice.tf",
        &(config_map("one", "1") + &config_map("one", "2").replace(r#"" "one""#, r#"" "two""#)),
    );
    let proxy = proxy(|_| Fault::Pass);
    assert_snapshot!(project.command(&["apply", "--auto-approve"]).via(&proxy).run().failure());
    assert_eq!(proxy.requests().len(), 0);
}

#[test]
fn a_reference_to_nothing_gets_a_suggestion() {
    let project = Project::offline();
    project.write("app/main.tf", "variable \"size\" {}\noutput \"address\" { value = var.size }");
    project.configure(&[
        &config_map("settings", "1"),
        indoc! {r#"
        variable "region" { default = "a" }
        module "app" {
          source = "./app"
          sise   = 1
        }
        output "a" { value = var.regoin }
        output "b" { value = module.app.adress }
        output "c" { value = kubernetes_config_map_v1.setings.id }
        output "d" { value = kubernetes_config_map_v1.settings.metadata[0].nmae }
        output "e" { value = uper(count.index) }
    "#},
    ]);
    assert_snapshot!(project.run(&["validate"]).failure());
}

#[test]
fn each_missing_plugin_gets_one_error() {
    let project = Project::offline();
    project.configure(&[
        indoc! {r#"
        provider "aws" { region = "eu-west-1" }
        resource "aws_s3_bucket" "logs" {}
        data "google_client_config" "this" {}
    "#},
        &config_map("settings", "aws_s3_bucket.logs.arn"),
    ]);
    assert_snapshot!(project.plan().failure());
}

#[test]
fn a_fractional_index_suggests_floor() {
    let project = Project::offline();
    project.command(&["console"]).stdin(r#"["a", "b"][3 / 2]"#).run().failure().mentions("floor");
}

#[test]
fn a_state_with_an_unknown_mode_is_refused() {
    let project = Project::offline();
    project.configure(&["resource \"random_password\" \"a\" { length = 8 }"]);
    let resource =
        r#"{"mode": "Managed", "type": "random_password", "name": "a", "instances": []}"#;
    project.write("terraform.tfstate", &format!(r#"{{"version": 4, "resources": [{resource}]}}"#));
    project.plan().failure().mentions("the `mode` of random_password.a is \"Managed\"");
}
