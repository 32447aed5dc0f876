//! Where plugins come from, and which providers need one.

use std::fs;

use indoc::indoc;
use xtask::plugin_registry::{fixture, mirror, platform, zip_name};
use xtask::sandbox::Page;

use super::{LOCK_FILE, Setup, binary};

const TERRAFORMS: &str = "registry.terraform.io/acme/demo";

#[test]
fn native_providers_need_nothing_whatever_is_required_of_them() {
    let setup = Setup::new("");
    let settings = indoc! {r#"
        terraform {
          required_providers {
            kubernetes = { source = "hashicorp/kubernetes", version = "the latest" }
            kubectl    = { source = "gavinbunney/kubectl", version = var.kubectl }
            random     = "~> 3.0"
          }
        }
        resource "random_pet" "this" {}
    "#};
    setup.project.configure(&[settings]);
    setup.init(&[]).success().lacks("warning");
    setup.project.run(&["validate"]).success();
    assert!(!setup.project.has_file(".terraform") && !setup.project.has_file(LOCK_FILE));
    assert_eq!(setup.website.take_visits(), []);

    setup.project.configure(&[settings, r#"provider "unused" {}"#]);
    setup.init(&[]).success().mentions("no block uses this provider");
}

#[test]
fn a_download_shows_a_bar_and_goes_to_the_cache_for_the_next_directory() {
    let setup = Setup::new("1.0.0");
    setup.website.guard("/v1/", "Bearer SECRET");
    setup.init(&[]).failure().mentions("401");
    let login = format!("credentials {:?} {{ token = \"SECRET\" }}", setup.website.host);
    setup.configure_cli(&format!("plugin_cache_dir = \"$HOME/cache\"\n{login}"));
    setup.command(&[]).typing("").run().success().mentions("demo: downloading [");
    let visits = setup.website.take_visits();
    assert!(
        visits.iter().all(|it| !it.target.starts_with("/files/") || it.authorization.is_none())
    );
    assert!(setup.project.has_file(&binary("../home/cache", &setup.source(), "1.0.0")));

    setup.uninstall();
    setup.init(&[]).success().mentions("home/cache");
    assert!(setup.project.has_file(&binary(".terraform/providers", &setup.source(), "1.0.0")));
    assert_eq!(setup.website.take_visits(), []);
}

#[test]
fn a_network_mirror_gives_what_it_gives_terraform() {
    let setup = Setup::new("");
    setup.require("acme/demo", "~> 1.0");
    mirror(&setup.website, TERRAFORMS).unwrap();
    let url = setup.website.url("/mirror/");
    setup.configure_cli(&format!(
        "provider_installation {{\n  network_mirror {{\n    url = {url:?}\n  }}\n}}"
    ));
    setup.terraform_init(&[]);
    let of_terraform = setup.locked();
    setup.uninstall();
    setup.unlock();
    setup.init(&[]).success().mentions(&url).mentions("is locked for");
    assert_eq!(setup.locked(), of_terraform);
    assert!(setup.website.take_visits().iter().all(|visit| visit.target.starts_with("/mirror/")));

    setup.uninstall();
    setup.unlock();
    let other = Page::of(fs::read(fixture(&zip_name("2.0.0"))).unwrap());
    setup.website.serve(&format!("/mirror/{TERRAFORMS}/{}", zip_name("1.1.0")), other);
    setup.init(&[]).failure().mentions("does not have the checksum");
}

#[test]
fn a_folder_gives_what_it_gives_terraform_and_no_server_is_asked() {
    let setup = Setup::new("");
    let project = &setup.project;
    setup.require("acme/demo", ">= 1.0");
    project.write(binary("terraform.d/plugins", TERRAFORMS, "1.0.0"), "unpacked");
    project.write(format!("packed/{TERRAFORMS}/index.json"), "{}");
    let zip = format!("packed/{TERRAFORMS}/terraform-provider-demo_1.1.0_{}.zip", platform());
    fs::copy(fixture(&zip_name("1.1.0")), project.directory().join(zip)).unwrap();
    for (flags, version) in [(&["-upgrade"][..], "1.0.0"), (&["-plugin-dir", "packed"], "1.1.0")] {
        setup.terraform_init(flags);
        let of_terraform = setup.locked();
        setup.uninstall();
        setup.unlock();
        setup.init(flags).success();
        assert_eq!(setup.locked(), of_terraform);
        assert!(project.has_file(&binary(".terraform/providers", TERRAFORMS, version)));
        setup.uninstall();
        setup.unlock();
    }
    assert_eq!(setup.website.take_visits(), []);
}
