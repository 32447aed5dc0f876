//! Crashes, failures, a lost record and a rival run lose nothing.

use serde_json::json;

use super::case::Case;
use super::deleting::PROTECTION;
use crate::support::deletion::{APPLY, is_change};
use crate::support::hcl::PROTECTED;
use crate::support::{Ending, Fault, eventually, proxy};

const STORE_OF: &str = "hullform.dev/store-of";

/// Says whether the run had more writes than that.
fn recovers_from_a_kill_after(case: &Case, writes: usize) -> bool {
    let kept = case.block("kept", "b0", "");
    let before = case.create(&[&kept, &case.block("old", "a0", "")], &["a0", "b0"]);
    case.configure(&[&kept, &case.block("new", "a1", "")]);
    let was_killed = match case.project.kill_after(APPLY, writes) {
        Ending::Killed { .. } => true,
        Ending::Finished(output) => {
            output.success();
            false
        }
    };
    case.family.clean_up_after_a_kill(&case.project);
    case.project.apply().success();
    assert_eq!(case.assert_left(&["a1", "b0"])["b0"], before["b0"], "after {writes} writes");
    case.project.destroy().success();
    case.assert_destroyed();
    was_killed
}

/// After every write under `cargo xtask soak`, and otherwise after the second.
pub fn the_run_after_a_kill_converges(case: &Case) {
    let points = if xtask::soak::is_on() { 0..usize::MAX } else { 2..3 };
    let count = points.take_while(|writes| recovers_from_a_kill_after(case, *writes)).count();
    println!("{}: {count} cut points", case.family.resource_type);
    assert!(count > 0);
}

pub fn a_lost_record_loses_nothing(case: &Case) {
    let before = case.create(&[&case.this("")], &["a0"]);
    case.project.by_hand("delete configmap hullform-TEST_NAME");
    case.refuses(&[&case.this("")], &[&case.replace_flag()]).mentions("record is lost");
    case.apply(&[&case.this(PROTECTED)]).mentions("lost").lacks("deleting");
    assert_eq!(case.assert_left(&["a0"]), before);
    case.refuses(&[], &[]).mentions(PROTECTION);
}

pub fn nothing_is_deleted_without_the_lock_or_after_a_failure(case: &Case) {
    let project = &case.project;
    let before = case.create(&[&case.this("")], &["a0"]);
    let id = &project.existing("configmap", "hullform-TEST_NAME")["metadata"]["labels"][STORE_OF];
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": "hullform-TEST_NAME", "labels": {STORE_OF: id}},
        "spec": {"holderIdentity": "ada", "leaseDurationSeconds": 60},
    });
    project.send("create", &lease.to_string());
    let provisioner = "provisioner \"local-exec\" { command = \"exit 3\" }";
    case.configure(&[&format!("resource \"null_resource\" \"fails\" {{\n{provisioner}\n}}")]);

    let wire = proxy(|_| Fault::Pass);
    let apply = project.command(APPLY).via(&wire).start();
    apply.shows("Waiting for the lock, which ada holds");
    let looks = || wire.requests().iter().filter(|it| it.path.contains("/leases")).count();
    let so_far = looks();
    eventually("it looks at the lock again", || looks() > so_far);
    assert!(!wire.requests().iter().any(is_change));
    assert_eq!(case.inventory(), before);

    project.by_hand("delete lease hullform-TEST_NAME");
    apply.finish().failure().mentions("the provisioner failed").mentions("Not pruned: 1");
    case.apply(&[&case.this("")]);
    assert_eq!(case.inventory(), before);
}
