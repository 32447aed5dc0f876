//! A Job runs once, even if it deletes itself, and again if it failed.

use insta::assert_snapshot;

use crate::support::hcl::{With, job};
use crate::support::{Project, eventually};

fn expiring(image: &str) -> String {
    job(image).with("spec", "ttl_seconds_after_finished = 0")
}

#[test]
fn a_job_that_deletes_itself_runs_again_only_when_it_changes_or_is_named() {
    let project = Project::with_namespace();
    let runs = |arguments: &[&str]| {
        eventually("the Job has deleted itself", || project.live("job", "once").is_null());
        let output = project.run(&[&["apply", "--auto-approve"], arguments].concat()).success();
        output.stderr.contains("once: created")
    };
    project.configure(&[&expiring("task:1")]);
    assert_eq!([runs(&[]), runs(&[])], [true, false]);
    project.run(&["status"]).success().mentions("it succeeded, and has deleted itself");
    assert!(runs(&["--replace=kubernetes_job_v1.once"]));
    project.configure(&[&expiring("task:2")]);
    assert_eq!([runs(&[]), runs(&[])], [true, false]);
    project.write("hullform.hcl", "rerun_expired_jobs = true");
    assert!(runs(&[]));
}

#[test]
fn a_job_that_deletes_itself_is_seen_to_fail() {
    let project = Project::with_namespace();
    project.configure(&[&expiring("crashing")]);
    for _ in 0..2 {
        project
            .apply()
            .failure()
            .mentions("failed: BackoffLimitExceeded")
            .mentions("exits with code 1");
    }
}

#[test]
fn a_failed_job_is_run_again() {
    let project = Project::with_namespace();
    project.configure(&[&job("crashing")]);
    assert_snapshot!(project.apply().failure().messages());
    let first = project.uid("job", "once");
    project.apply().failure().mentions("forced by the failure of its last run");
    assert_ne!(project.uid("job", "once"), first);
    project.converge(&[&job("task")]).mentions("1 replaced");
}
