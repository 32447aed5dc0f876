//! Watching, cleaning up, help and the examples.

use rustix::process::Signal;

use crate::support::chart::release;
use crate::support::hcl::{config_map, deployment};
use crate::support::{Fault, Project, eventually, proxy, sandbox};

#[test]
fn a_watch_follows_files_survives_errors_keeps_its_cluster_and_deletes_nothing_unasked() {
    let project = Project::with_namespace();
    let (reader, other) = (config_map("a", "file(\"text\")"), proxy(|_| Fault::Pass));
    project.write("text", "1");
    project.write("../kubeconfig", &sandbox().admin().kubeconfig_text());
    project.configure(&[&reader, &config_map("b", "1")]);
    let watch = project
        .command(&["apply", "--watch", "--auto-approve"])
        .env("KUBECONFIG", "../kubeconfig")
        .start();
    let arrives = |text| eventually(text, || project.live("configmap", "a")["data"]["key"] == text);
    watch.shows("Watching for changes");
    std::fs::copy(other.kubeconfig(), project.directory().join("../kubeconfig")).unwrap();
    project.write("text", "2");
    arrives("2");

    for (blocks, refusal) in [
        ("resource {".to_owned(), "error"),
        (reader.clone(), "--watch always asks before a delete"),
        (
            format!("{reader}provider \"kubernetes\" {{ host = {:?} }}", other.url()),
            "now points to another cluster",
        ),
    ] {
        project.configure(&[&blocks]);
        watch.shows(refusal);
    }
    project.configure(&[&config_map("a", "3"), &config_map("b", "1")]);
    arrives("3");
    eventually("the run has ended", || {
        project.get("lease", "default", "hullform-TEST_NAME").is_none()
    });
    watch.signal(Signal::INT);
    watch.finish().success().lacks("deleting");
    assert!(other.requests().is_empty());
}

#[test]
fn a_watch_takes_up_a_fix_while_it_waits_for_a_broken_rollout() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "never-ready")]);
    let watch = project.command(&["apply", "--watch", "--auto-approve", "--timeout=1h"]).start();
    watch.shows("waiting: ");
    project.configure(&[&deployment("web", "nginx")]);
    watch.shows("Apply complete!");
    watch.signal(Signal::INT);
    watch.finish().success().mentions("stopped waiting, because");
}

#[test]
fn a_stack_is_listed_and_destroyed_with_no_files() {
    let project = Project::with_namespace().with_chart();
    project.configure(&[&release(""), &config_map("a", "1")]);
    project.apply().success();
    std::fs::remove_file(project.directory().join("main.tf")).unwrap();
    let listed = || {
        project
            .run(&["stacks"])
            .success()
            .stdout
            .lines()
            .find(|line| line.split_whitespace().nth(1) == Some(project.name()))
            .map(str::to_owned)
    };
    assert_eq!(listed().unwrap().split_whitespace().nth(2), Some("2"));
    project.destroy().failure().mentions("there is no .tf file");
    project
        .run(&["destroy", "--auto-approve", "--stack=TEST_NAME"])
        .success()
        .mentions("2 destroyed");
    assert_eq!((listed(), project.contents("deployments,configmaps,secrets").len()), (None, 0));
}

#[test]
fn the_completions_and_the_manual_page_are_fresh() {
    let project = Project::offline();
    for (path, arguments) in xtask::generated::FILES {
        let stored = std::fs::read_to_string(xtask::workspace_root().join(path)).unwrap();
        assert!(
            project.run(arguments).success().stdout == stored,
            "{path} is stale: run `cargo xtask generate`"
        );
    }
}

#[test]
fn every_example_goes_through_its_whole_life() {
    for name in ["web-shop", "operator", "chart"] {
        let project = Project::new().with_chart();
        project.copy_example(name);
        project.write("terraform.tfvars", "namespace = \"TEST_NAME\"\n");
        if name == "chart" {
            project.write("chart.auto.tfvars", "chart = \"./shop\"\n");
        }
        project.run(&["fmt", "--check"]).success();
        project.apply().success().lacks("warning");
        project.run(&["plan", "--detailed-exitcode"]).success();
        project.destroy().success();
    }
}

#[test]
fn each_run_of_a_watch_has_its_own_plan_timestamp() {
    let project = Project::with_namespace();
    let configure = |run| {
        project.configure(&[&config_map("a", &format!("\"{run} ${{plantimestamp()}}\""))]);
    };
    let stamp_of = |run: &str| {
        let text = || project.live("configmap", "a")["data"]["key"].as_str().unwrap().to_owned();
        eventually(run, || text().starts_with(run));
        text().replace(run, "")
    };
    configure("first");
    let watch = project.command(&["apply", "--watch", "--auto-approve"]).start();
    watch.shows("Watching for changes");
    let first = stamp_of("first");
    // The timestamp has whole seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    configure("second");
    assert!(stamp_of("second") > first);
    watch.signal(Signal::INT);
    watch.finish();
}
