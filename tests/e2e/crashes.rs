//! A run is killed at one of its writes, just before or just after the server gets it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::hcl::{config_map, resource, service};
use crate::support::{Fault, Invocation, Project, eventually, proxy};

const APPLY: &[&str] = &["apply", "--auto-approve", "--adopt"];
const DESTROY: &[&str] = &["destroy", "--auto-approve"];
const KINDS: &str = "configmaps,secrets,services,leases";

fn command<'a>(project: &'a Project, arguments: &[&str]) -> Invocation<'a> {
    project.command(arguments).env("HULLFORM_LOCK_TERM", "2s")
}

/// A stack that is about to update, replace, rename, adopt, generate and prune.
fn before_the_change() -> Project {
    let project = Project::with_namespace();
    project.write("hullform.hcl", "stack = \"shop\"\nstack_namespace = \"TEST_NAME\"");
    let renamed =
        |name: &str| config_map("renamed", "1").replace("= \"renamed\"", &format!("= \"{name}\""));
    project.configure(&[
        &config_map("updated", "1"),
        &config_map("pruned", "1"),
        &renamed("old"),
        &service("replaced", ""),
    ]);
    project.apply().success();
    project.send("create --field-manager=HashiCorp", &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "adopted"}, "data": {"stale": "1"}}).to_string());
    project.configure(&[
        &config_map("updated", "2"),
        &config_map("adopted", "1"),
        &renamed("new"),
        &service("replaced", "cluster_ip = \"None\""),
        "resource \"random_bytes\" \"password\" { length = 8 }",
        &resource("secret_v1", "login", "data = { password = random_bytes.password.hex }"),
    ]);
    project
}

/// Says whether the run had that many writes. Renewals of the lock come by the clock, and do not count.
fn crash(project: &Project, arguments: &[&str], write: usize, fault: Fault) -> bool {
    let (is_cut, mut seen) = (Arc::new(AtomicBool::new(false)), 0);
    let cut = is_cut.clone();
    let wire = proxy(move |request| {
        if cut.load(Ordering::SeqCst) {
            return Fault::DropRequest;
        }
        let is_renewal = request.path.contains("/leases/") && request.method == "PATCH";
        seen += usize::from(request.is_write() && !is_renewal);
        cut.store(seen > write, Ordering::SeqCst);
        if seen > write { fault } else { Fault::Pass }
    });
    let run = command(project, arguments).via(&wire).start();
    eventually("the cut", || is_cut.load(Ordering::SeqCst) || run.has_ended());
    if !is_cut.load(Ordering::SeqCst) {
        run.finish().success();
        return false;
    }
    // It has seen the cut, so the server has had the request if it is to have it. Dropping kills.
    run.shows("Retrying");
    true
}

/// Every point under `cargo xtask soak`, and otherwise every fifth.
fn at_each_cut(name: &str, fault: Fault, first: usize, case: impl Fn(usize) -> bool) {
    let points = if xtask::soak::is_on() { (0..).step_by(1) } else { (first..).step_by(5) };
    let count = points.take_while(|write| case(*write)).count();
    println!("{name}, {fault:?}: {count} cut points");
    assert!(count >= 2);
}

fn apply_recovers(fault: Fault, first: usize) {
    at_each_cut("apply", fault, first, |write| {
        let project = before_the_change();
        let has_crashed = crash(&project, APPLY, write, fault);
        let password = project.live("secret", "login")["data"]["password"].take();
        command(&project, APPLY).run().success();
        project.run(&["plan", "--detailed-exitcode"]).success();
        let mut live = project.contents(KINDS);
        // The names of the stack's Secrets vary. That none is left over is checked below.
        live.retain(|name, _| !name.starts_with("hullform."));
        assert_eq!(
            Vec::from_iter(live.keys()),
            ["adopted", "hullform-shop", "login", "new", "replaced", "updated"],
            "write {write}"
        );
        assert_eq!(
            (&live["adopted"]["data"], &live["replaced"]["spec"]["clusterIP"]),
            (&json!({"key": "1"}), &json!("None")),
            "write {write}"
        );
        assert!(
            password.is_null() || live["login"]["data"]["password"] == password,
            "write {write}"
        );
        project.destroy().success();
        assert_eq!(project.contents(KINDS).len(), 0, "write {write}");
        has_crashed
    });
}

fn destroy_recovers(fault: Fault, first: usize) {
    at_each_cut("destroy", fault, first, |write| {
        let project = before_the_change();
        project.run(APPLY).success();
        let has_crashed = crash(&project, DESTROY, write, fault);
        command(&project, DESTROY).run().success();
        assert_eq!(Vec::from_iter(project.contents(KINDS).keys()), [""; 0], "write {write}");
        has_crashed
    });
}

#[test]
#[ignore = "slow; `cargo xtask soak` runs it"]
fn an_apply_before_a_write() {
    apply_recovers(Fault::DropRequest, 2);
}

#[test]
fn an_apply_after_a_write() {
    apply_recovers(Fault::DropReply, 4);
}

#[test]
#[ignore = "slow; `cargo xtask soak` runs it"]
fn a_destroy_before_a_write() {
    // These two reach the cut between the removal of the record and that of the Lease.
    destroy_recovers(Fault::DropRequest, 1);
}

#[test]
fn a_destroy_after_a_write() {
    destroy_recovers(Fault::DropReply, 0);
}

#[test]
fn a_corrupt_record_loses_no_object() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("a", "1"), &service("b", "")]);
    project.kubectl(&[
        "patch",
        "configmap",
        "hullform-TEST_NAME",
        "--patch",
        r#"{"binaryData": {"record": "AAAA"}}"#,
    ]);
    project.configure(&[&config_map("a", "1")]);
    project.apply().success().mentions("lost or damaged").lacks("deleting");
    project.apply().success().mentions("Service TEST_NAME/b: deleted");
}
