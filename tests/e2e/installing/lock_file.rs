//! hullform and Terraform share one lock file.

use indoc::formatdoc;
use xtask::plugin_registry::publish;

use super::{LOCK_FILE, Setup, binary};

#[test]
fn it_is_the_one_that_terraform_writes_and_each_uses_what_the_other_installed() {
    let setup = Setup::new("< 2");
    let (project, source) = (&setup.project, setup.source());
    project.write("call.tf", r#"module "old" { source = "./old" }"#);
    project.write(
        "old/main.tf",
        &formatdoc! {r#"
        terraform {{
          required_providers {{
            other = {{ source = "{source}", version = "~> 1" }}
          }}
        }}
        provider "other" {{ version = ">= 1.0" }}
    "#},
    );
    setup.terraform_init(&[]);
    let (of_terraform, whole) = (setup.locked(), project.read(LOCK_FILE));
    assert_eq!(setup.downloads(), 1);
    setup.init(&[]).success().mentions("1.1.0 is already installed").lacks("Updated");
    assert_eq!((setup.website.take_visits(), project.read(LOCK_FILE)), (vec![], whole));

    setup.uninstall();
    setup.unlock();
    setup.init(&[]).success().mentions("1.1.0 is installed from").mentions("signed by key");
    assert_eq!((setup.locked(), setup.downloads()), (of_terraform, 1));
    let whole = project.read(LOCK_FILE);
    setup.terraform_init(&[]).mentions("Using previously-installed");
    assert_eq!((project.read(LOCK_FILE), setup.downloads()), (whole, 0));
}

#[test]
fn the_version_stays_until_an_upgrade_and_other_text_stays_as_it_was_saved() {
    let setup = Setup::new("1.0.0");
    let (project, source) = (&setup.project, setup.source());
    let other = "# Ours.\r\n\r\nprovider \"registry.terraform.io/hashicorp/helm\" {\r\n  version = \"3.1.2\"\r\n}\r\n";
    project.write(LOCK_FILE, &format!("\u{feff}{other}"));
    setup.init(&["-lockfile=readonly"]).failure().mentions("read-only");
    setup.init(&[]).success();
    setup.require(&source, "~> 1.0");
    setup.uninstall();
    let before = project.read(LOCK_FILE);
    setup.init(&["-lockfile=readonly"]).success().mentions("1.0.0 is installed");
    assert_eq!(project.read(LOCK_FILE), before);

    setup.require(&source, ">= 1.1");
    setup.init(&[]).failure().mentions("has version 1.0.0").mentions("init --upgrade");
    setup.init(&["-upgrade"]).success().mentions("2.0.0 is installed");
    assert!(project.has_file(&binary(".terraform/providers", &source, "2.0.0")));
    let text = project.read(LOCK_FILE);
    assert!(text.starts_with("# Ours.") && text.ends_with(&other[9..]), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert!(text.contains("\"2.0.0\"") && !text.contains("\"1.0.0\""), "{text}");
}

#[test]
fn an_entry_for_terraforms_registry_holds_for_opentofus() {
    let setup = Setup::new("1.0.0");
    setup.require("acme/demo", "1.0.0");
    setup.terraform_init(&[]);
    setup.require("acme/demo", ">= 1.0.0");
    setup.uninstall();
    setup.init(&[]).success().mentions("1.0.0 is installed from registry.opentofu.org");
    assert_eq!(setup.locked().matches("provider \"").count(), 1);
    setup.terraform_init(&["-lockfile=readonly"]).mentions("Using previously-installed");

    let another_build = "version = \"1.0.0\"\n  hashes = [\"zh:00\"]\n}\n";
    let lock = |namespace| {
        format!("provider \"registry.terraform.io/{namespace}/demo\" {{\n  {another_build}")
    };
    setup.project.write(LOCK_FILE, &lock("acme"));
    setup.uninstall();
    setup.init(&[]).failure().mentions("matches none of the checksums");

    // Only HashiCorp's providers have two builds. Terraform 0.12 implies that namespace.
    publish(&setup.website, "hashicorp", |_| {}).unwrap();
    setup.project.write(LOCK_FILE, &lock("hashicorp"));
    setup.project.configure(&[
        r#"terraform { required_providers { demo = "~> 1.0" } }"#,
        r#"data "demo_thing" "this" {}"#,
    ]);
    setup.init(&[]).success().mentions("a second entry").mentions("hashicorp/demo 1.0.0 is");
    assert!(setup.locked().starts_with("provider \"registry.opentofu.org/hashicorp/demo\""));
    assert!(setup.locked().ends_with(&lock("hashicorp")));
}
