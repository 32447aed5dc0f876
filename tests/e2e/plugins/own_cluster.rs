//! A directory in which a plugin's resource is the cluster.

use indoc::formatdoc;

use super::project;
use crate::support::deletion::{APPLY, DESTROY};
use crate::support::hcl::config_map;
use crate::support::plugins::{rest_api, thing};
use crate::support::sandbox;

const GUARD: &str = "the cluster that holds the stack's state depends on it";

fn cluster(id: &str, size: u8) -> String {
    thing("cluster", id, &format!("size = {size}, endpoint = {:?}", sandbox().admin().url), "")
}

fn provider() -> String {
    let admin = sandbox().admin();
    formatdoc! {r#"
        provider "kubernetes" {{
          host                   = restapi_object.cluster.api_data.endpoint
          token                  = {:?}
          cluster_ca_certificate = {:?}
        }}
    "#, admin.token, admin.ca_pem}
}

#[test]
fn one_that_does_not_exist_is_not_made() {
    let project = project();
    project.configure(&[&cluster("a", 1), &provider(), &config_map("app", "1")]);
    let refusal =
        project.apply().failure().mentions("the provider depends on restapi_object.cluster");
    refusal.mentions("split the directory");
    assert_eq!(rest_api().log(project.name()), [""; 0]);
}

#[test]
fn one_that_exists_is_used_and_updated_and_never_deleted() {
    let (project, app) = (project(), config_map("app", "1"));
    project.configure(&[&cluster("a", 1)]);
    project.terraform(&["init"]).run().success();
    project.terraform(&["apply", "-auto-approve"]).run().success();
    project.configure(&[&cluster("a", 1), &provider(), &app]);
    project.run(&[APPLY, &["--adopt"]].concat()).success().mentions("1 adopted, 1 added");
    project.converge(&[&cluster("a", 2), &provider(), &app]).mentions("0 added, 1 changed");

    project.configure(&[&cluster("b", 2), &provider(), &app]);
    project.apply().failure().mentions("refusing to replace").mentions(GUARD);
    project.configure(&[&cluster("a", 2), &provider(), &app]);
    project.run(DESTROY).failure().mentions("refusing to delete").mentions(GUARD);
    // Only the record says so now.
    project.configure(&[&app]);
    project.refuses(APPLY).mentions(GUARD);
    project.run(&["state", "rm", "restapi_object.cluster"]).success();
    project.destroy().success();
    assert_eq!(rest_api().log(project.name()), ["POST a", "PUT a"]);
}

#[test]
fn one_that_no_provider_block_names_is_known_by_its_endpoint() {
    let project = project();
    project.converge(&[&cluster("a", 1), &config_map("app", "1")]);
    project.destroy().failure().mentions(GUARD);
}
