//! The closing error of a Job, whose pods may be gone by then.

use super::*;
use crate::support::hcl::login;

fn once(name: &str, script: &str) -> String {
    running("job_v1", name, script).with("spec", "backoff_limit = 0")
}

fn errors(blocks: &[&str]) -> String {
    let project = project();
    project.configure(blocks);
    project.apply().failure().messages()
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn the_true_end_of_the_log_without_colours_or_secrets() {
    let script = r"seq 500; head -c 100000 /dev/zero | tr '\0' x; echo; printf '\033[31mERROR\033[0m red\n1\r2\r3 done\n';
        echo the end, with $password; echo old schema, $password > /dev/termination-log; exit 1";
    let job =
        once("once", script).with("container", "env_from {\n secret_ref { name = \"login\" }\n}");
    insta::assert_snapshot!(errors(&[&job, &login("\"correct-horse\"")]));
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn the_container_that_failed_first_and_one_that_cannot_start() {
    let sidecar =
        init_container("proxy", "echo all is well; exec sleep 9999", "restart_policy = \"Always\"");
    let absent = workload("job_v1", "b", &busybox()).with("container", "command = [\"/absent\"]");
    let errors = errors(&[
        &once("a", CRASH).with("pod", &sidecar),
        &absent.with("spec", "backoff_limit = 0"),
    ]);
    for text in ["container main exits with code 3", LAST_WORDS, "stat /absent: no such file"] {
        assert!(errors.contains(text) && !errors.contains("proxy"), "{errors}");
    }
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn what_a_deadline_hides() {
    let deadline = |job: String| job.with("spec", "active_deadline_seconds = 15");
    let unpullable = once("a", IDLE).replace(&busybox(), ABSENT_IMAGE);
    let slow = once("b", "echo step $((1 + 2)) of 9; exec sleep 9999");
    let errors = errors(&[&deadline(unpullable), &deadline(slow)]);
    for text in ["cannot pull the image", "still running", "step 3 of 9"] {
        assert!(errors.contains(text) && !errors.contains("137"), "{errors}");
    }
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn the_log_of_a_pod_that_the_job_has_deleted() {
    let project = project();
    let job = running("job_v1", "once", CRASH).with("spec", "backoff_limit = 2");
    project.configure(&[&job.with("pod", "restart_policy = \"OnFailure\"")]);
    let errors = project.apply().failure().messages();
    assert!(errors.contains("BackoffLimitExceeded") && errors.contains(LAST_WORDS), "{errors}");
}
