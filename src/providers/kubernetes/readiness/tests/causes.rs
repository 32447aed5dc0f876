//! Causes in what a real node reported.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::recording::play;
use crate::providers::kubernetes::readiness::{Cause, Outlook};

fn causes(name: &str) -> Vec<Cause> {
    play(name).iter().filter_map(|moment| moment.cause()).collect()
}

/// Asserts that every cause from the first failure on holds `words`, and returns those causes.
#[track_caller]
fn failures(name: &str, words: &str) -> Vec<Cause> {
    let all = causes(name).into_iter().skip_while(|cause| cause.outlook < Outlook::Failing);
    let all: Vec<_> = all.collect();
    assert!(!all.is_empty() && all.iter().all(|it| it.text.contains(words)), "{name}: {all:#?}");
    all
}

#[test]
fn a_loop_gives_its_code_and_its_restarts_whether_it_is_up_or_down() {
    for name in ["crash-loop", "late-crash", "bad-update"] {
        let all = failures(name, "container main exits with code 3");
        assert!(
            all.iter().any(|it| it.outlook == Outlook::Stuck)
                && all.iter().all(|it| it.log.is_some())
        );
        assert!(all.last().unwrap().text.contains("; it has restarted 2 times"), "{all:#?}");
    }
}

#[test]
fn a_probe_or_hook_comes_before_the_code_that_it_caused() {
    failures("liveness-probe", "(Liveness probe failed: HTTP probe failed with statuscode: 404)");
    failures("startup-probe", "(Startup probe failed: Get ");
    let hook = failures("post-start-hook", "(its postStart hook failed)");
    assert!(hook[0].message.as_ref().unwrap().1.contains("no seed"));
}

#[test]
fn a_probe_is_named_even_if_the_event_of_the_stop_was_dropped() {
    let mut last = play("liveness-probe").pop().unwrap();
    last.related.events.retain(|event| event["reason"] != "Killing");
    assert!(last.cause().unwrap().text.contains("Liveness probe failed"));
}

#[test]
fn a_probe_that_fails_while_a_program_starts_is_not_blamed_for_its_crash() {
    let all = causes("crash-before-probe");
    assert!(all.iter().any(|it| it.text.contains("is not ready (Startup probe failed")));
    failures("crash-before-probe", "container main exits with code 3");
}

#[test]
fn a_container_that_cannot_start_says_why_in_every_state() {
    for name in ["start-error", "job-start-error"] {
        failures(name, "stat /bin/absent: no such file or directory");
    }
}

#[test]
fn a_termination_message_is_kept_apart_from_the_progress() {
    let last = failures("job-message", "exits with code 1 (Error)").pop().unwrap();
    assert_eq!(last.message.unwrap().1, "old schema\n");
    assert!(!last.text.contains("old schema"));
}

#[test]
fn the_sidecar_that_was_stopped_is_not_blamed() {
    let all = failures("job-sidecar", "container main exits with code 3");
    assert_eq!(all.last().unwrap().log.as_ref().unwrap().container, "main");
}

#[test]
fn an_init_container_that_still_runs_is_named_with_its_log() {
    let Cause { text, outlook, log, .. } = causes("init-running").pop().unwrap();
    assert!(text.ends_with("init container wait is still running"), "{text}");
    assert_eq!((outlook, log.unwrap().container.as_str()), (Outlook::Progressing, "wait"));
}

#[test]
fn an_earlier_revision_that_is_only_unready_holds_a_stateful_set_up() {
    let last = failures("stateful-set-held-up", "an earlier revision holds it up").pop().unwrap();
    assert!(last.text.contains("Readiness probe failed"), "{last:?}");
    assert!(last.hint.unwrap().contains("kubectl delete pod web-0"));
}

#[test]
fn a_mount_that_cannot_succeed_is_stuck() {
    for (name, words, is_source) in [
        ("missing-config-map", "configmap \"absent\" not found", true),
        ("missing-secret", "secret \"absent\" not found", true),
        ("missing-key", "non-existent config key: absent", true),
        ("missing-host-path", "/absent is not a directory", false),
    ] {
        let last = failures(name, words).pop().unwrap();
        assert_eq!((last.outlook, last.lacks_volume_source), (Outlook::Stuck, is_source));
    }
}

#[test]
fn the_end_that_a_deadline_causes_is_not_a_cause() {
    failures("job-deadline-pull", "cannot pull the image");
    assert_eq!(play("job-deadline-pull").last().unwrap().cause(), None);
    let running = causes("job-deadline-running");
    assert!(running.iter().all(|it| it.outlook == Outlook::Progressing));
    assert!(running.last().unwrap().text.ends_with("was still running when its pod was deleted"));
}

#[test]
fn a_final_delete_after_the_exit_does_not_make_the_exit_a_cause() {
    let mut last = play("job-deadline-running").pop().unwrap();
    let pod = Arc::make_mut(&mut last.related.pods[0]);
    let exit = &pod["status"]["containerStatuses"][0]["state"]["terminated"];
    let end: Timestamp = exit["finishedAt"].as_str().unwrap().parse().unwrap();
    pod["metadata"]["deletionTimestamp"] = (end + SignedDuration::from_secs(1)).to_string().into();
    pod["metadata"]["deletionGracePeriodSeconds"] = 0.into();
    let text = last.cause().unwrap().text;
    assert!(text.ends_with("was still running when its pod was deleted"), "{text}");
}

#[test]
fn a_log_is_due_before_the_job_deletes_its_pod() {
    for name in ["job-on-failure", "job-deadline-running"] {
        let moments = play(name);
        let due = moments
            .iter()
            .find(|it| it.cause().and_then(|it| it.log).is_some_and(|it| it.is_final));
        assert_eq!(due.unwrap().related.pods[0]["status"]["phase"], "Running", "{name}");
    }
    failures("job-on-failure", "container main exits with code 3");
}
