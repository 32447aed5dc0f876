//! Plugins and runs that end badly.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use xtask::plugin_registry::platform;

use super::project;
use crate::support::deletion::APPLY;
use crate::support::hcl::config_map;
use crate::support::plugins::{rest_api, thing};
use crate::support::{Project, Running, eventually};

/// Installs a script as the plugin of a provider.
fn install_script(project: &Project, name: &str, script: &str) {
    let folder = format!(".terraform/providers/registry.terraform.io/hashicorp/{name}/1.0.0");
    let path = format!("{folder}/{}/terraform-provider-{name}_v1.0.0", platform());
    project.write(&path, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.directory().join(path), Permissions::from_mode(0o755)).unwrap();
}

/// The folder of the socket of each plugin that runs for the project.
fn running_plugins(project: &Project) -> Vec<PathBuf> {
    let home = format!("HOME={}", project.home().display());
    let folder = |process: fs::DirEntry| {
        let variables = fs::read_to_string(process.path().join("environ")).ok()?;
        let mut variables = variables.split('\0');
        variables.clone().find(|it| *it == home)?;
        variables.find_map(|it| Some(it.strip_prefix("PLUGIN_UNIX_SOCKET_DIR=")?.into()))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(folder).collect()
}

/// Returns once the server has created the object `a`, and the plugin waits for its answer.
fn start_to_create(project: &Project) -> Running<'_> {
    rest_api().leave_unanswered(project.name(), "a");
    let dependent = thing("next", "b", "", "depends_on = [restapi_object.this]");
    project.configure(&[&thing("this", "a", "", ""), &dependent]);
    let apply = project.start_apply();
    eventually("the object exists", || !rest_api().objects(project.name()).is_empty());
    apply
}

#[test]
fn a_plugin_that_crashes_or_hangs_is_reported_with_its_stderr() {
    let project = Project::offline();
    project.configure(&[r#"resource "acme_thing" "this" {}"#]);
    let validate = || project.command(&["validate"]).env("HULLFORM_PLUGIN_PATIENCE", "3s").run();
    install_script(&project, "acme", "echo 'panic: nil map' >&2; exit 2");
    validate().failure().mentions("hashicorp/acme crashed").mentions("panic: nil map");
    install_script(&project, "acme", "echo 'waiting for a licence' >&2; sleep 999");
    validate().failure().mentions("hashicorp/acme hangs").mentions("waiting for a licence");
    eventually("it has ended", || running_plugins(&project).is_empty());
}

#[test]
fn native_types_start_no_plugin() {
    let project = Project::with_named_stack();
    for name in ["kubernetes", "random", "acme"] {
        install_script(&project, name, "touch \"$HOME/started\"");
    }
    let password = crate::support::hcl::password("this", "");
    project.converge(&["provider \"acme\" {}", &password, &config_map("this", "1")]);
    project.destroy().success();
    assert!(!project.home().join("started").exists());

    project.configure(&[r#"data "acme_thing" "this" {}"#]);
    project.plan().failure();
    assert!(project.home().join("started").exists());
}

#[test]
fn after_a_kill_no_plugin_is_left_and_the_next_run_says_what_to_import() {
    let project = project();
    let apply = start_to_create(&project);
    let [folder] = &running_plugins(&project)[..] else { panic!("one plugin should run") };
    assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);
    apply.kill();
    eventually("the plugin has ended", || running_plugins(&project).is_empty() && !folder.exists());
    project.by_hand("delete leases --all");

    let warning = "restapi_object.this may exist";
    project.plan().success().mentions(warning).mentions("to = restapi_object.this");
    let import = "import {\n to = restapi_object.this\n id = \"/things/a\"\n}";
    project.converge(&[&thing("this", "a", "", ""), import]).mentions("1 adopted").lacks(warning);
    project.plan().success().lacks(warning);
    project.destroy().success();
    assert!(rest_api().objects(project.name()).is_empty());
}

#[test]
fn an_interruption_stores_what_the_plugin_then_answers_and_begins_nothing() {
    let project = project();
    let apply = start_to_create(&project);
    apply.signal(Signal::INT);
    apply.shows("Stopping");
    rest_api().answer(project.name(), "a");
    apply.finish().failure().mentions("interrupted");
    assert_eq!(rest_api().log(project.name()), ["POST a"]);
    project.plan().success().mentions("1 to add").lacks("may exist");
    assert_eq!(running_plugins(&project), [] as [PathBuf; 0]);
}

#[test]
fn a_resource_whose_provider_block_is_gone_is_never_forgotten() {
    let (project, other) = (project(), config_map("other", "1"));
    project.converge(&[&thing("this", "a", "", ""), &other]);
    project.configure(&[&other]);
    project.write("providers.tf", "");
    let refusal = project.refuses(APPLY).mentions("cannot delete restapi_object.this");
    refusal.mentions("put the block provider.restapi back");
    project.run(&["state", "list"]).success().mentions("restapi_object.this");

    project.use_rest_api();
    project.apply().success();
    assert!(rest_api().objects(project.name()).is_empty());
}

#[test]
fn an_object_that_could_not_be_deleted_stays_deposed_until_it_can() {
    let (project, api) = (project(), rest_api());
    let block = |id| thing("this", id, "", "lifecycle { create_before_destroy = true }");
    project.converge(&[&block("old")]);
    api.set(project.name(), "user", serde_json::json!({"id": "user", "parent": "old"}));
    project.configure(&[&block("new")]);
    project.apply().failure().mentions("it is in use");
    project.run(&["state", "list"]).success().mentions("restapi_object.this (deposed)");

    api.set(project.name(), "user", serde_json::Value::Null);
    project.converge(&[&block("new")]).mentions("a deposed object").mentions("1 destroyed");
    assert_eq!(Vec::from_iter(api.objects(project.name()).keys()), ["new"]);
}
