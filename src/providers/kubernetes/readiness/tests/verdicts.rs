//! Verdicts on what a real node reported.

use jiff::SignedDuration;
use serde_json::json;

use super::recording::{Moment, play};
use crate::object::{Json, JsonExt};
use crate::provider::Verdict;
use crate::providers::kubernetes::readiness::{Criteria, Observation, pods};

fn later(moment: &Moment, seconds: i64) -> Observation<'_> {
    Observation {
        now: moment.related.now + SignedDuration::from_secs(seconds),
        ..moment.observation()
    }
}

#[test]
fn a_loop_is_never_ready_again_though_its_deployment_says_so_at_each_start() {
    for name in ["late-crash", "bad-update"] {
        let moments = play(name);
        let looping: Vec<_> = moments.iter().filter(|it| it.restarts() > 0).collect();
        assert!(looping.iter().filter(|it| it.seems_ready()).count() >= 2, "{name}");
        // The verdict holds until the next report, and not only at this one.
        for pair in looping.windows(2) {
            let seen = Observation { now: pair[1].related.now, ..pair[0].observation() };
            assert!(!Criteria::default().judge(seen).is_ready(), "{name} at {}", seen.now);
        }
    }
    assert!(play("crash-loop").iter().all(|it| !it.verdict().is_ready()));
}

#[test]
fn the_exit_of_a_container_that_was_ready_shows_in_its_first_report() {
    let moments = play("bad-update");
    let is_new = |it: &&Moment| it.workload.generation() == 2;
    let ready = moments.iter().filter(is_new).find(|it| it.verdict().is_ready()).unwrap();
    let is_down = |it: &&Moment| pods::restarting(&it.related.pods, it.related.now) > 0;
    let down = moments.iter().find(is_down).unwrap();
    assert!(down.related.now > ready.related.now && down.restarts() <= 1);
    // The Deployment's own status may come later than its pod's.
    let seen = Observation { object: &ready.workload, ..down.observation() };
    assert_eq!(Criteria::default().judge(seen), Verdict::Waiting("0/1 ready".to_owned()));
}

#[test]
fn a_healthy_rollout_is_ready_as_soon_as_its_deployment_is() {
    let moments = play("bad-update");
    let first: Vec<_> = moments.iter().filter(|it| it.workload.generation() == 1).collect();
    assert!(first.iter().any(|it| it.seems_ready()));
    assert!(first.iter().all(|it| it.verdict().is_ready() == it.seems_ready()));
}

#[test]
fn a_container_counts_once_it_has_outlasted_its_last_run_or_a_minute() {
    let mut moments = play("recovery");
    let last = moments.last_mut().unwrap();
    let is_ready =
        |last: &Moment, seconds| Criteria::default().judge(later(last, seconds)).is_ready();
    assert_eq!([1, 6].map(|it| is_ready(last, it)), [false, true]);
    assert!(
        pods::most_restarts(&last.related.pods).unwrap().ends_with("main has restarted 1 time")
    );

    let pod = std::sync::Arc::make_mut(&mut last.related.pods[0]);
    pod["status"]["containerStatuses"][0]["lastState"]["terminated"]["startedAt"] =
        "2020-01-01T00:00:00Z".into();
    assert_eq!([50, 61, -3600].map(|it| is_ready(last, it)), [false, true, true]);
}

#[test]
fn min_ready_seconds_holds_for_stateful_sets_and_daemon_sets() {
    for name in ["stateful-set-min-ready", "daemon-set-min-ready"] {
        let moments = play(name);
        let is_up = |pod: &Json| pod.condition("Ready").is_some_and(|it| it["status"] == "True");
        let up = moments.iter().find(|it| it.related.pods.iter().any(|it| is_up(it))).unwrap();
        let ready = moments.iter().find(|it| it.verdict() == Verdict::Ready).unwrap();
        assert!(ready.related.now.duration_since(up.related.now).as_secs() >= 5, "{name}");
    }
}

#[test]
fn a_deadline_that_passed_before_the_write_is_not_judged() {
    let moments = play("revert-after-deadline");
    let bad = moments.iter().rfind(|it| it.workload.generation() == 2).unwrap();
    let good = moments.iter().rfind(|it| it.workload.generation() == 1).unwrap();
    let after = |before: &Moment, moment: &Moment| {
        Criteria::default()
            .judge(Observation { before: Some(&before.workload), ..moment.observation() })
    };
    let is_failure = |verdict| matches!(verdict, Verdict::Failed(_));
    assert!(is_failure(after(good, bad)));
    let reverted = || moments.iter().filter(|it| it.workload.generation() == 3);
    assert!(reverted().any(|it| is_failure(it.verdict())));
    assert!(!reverted().any(|it| is_failure(after(bad, it))));
    assert_eq!(after(bad, moments.last().unwrap()), Verdict::Ready);
}

fn alone(object: &Json) -> Observation<'_> {
    let (now, is_custom) = (Default::default(), object["kind"] == "Widget");
    Observation { object, is_custom, pods: &[], now, before: None, is_past_grace: false }
}

#[test]
fn a_status_that_names_no_generation_is_given_time_to_change() {
    let widget = |generation: i64, reason: &str| {
        let ready = json!({"type": "Ready", "status": "True", "reason": reason});
        json!({"kind": "Widget", "metadata": {"generation": generation}, "status": {"conditions": [ready]}})
    };
    let is_ready = |object: Json, is_past_grace| {
        let before = widget(1, "Old");
        Criteria::default()
            .judge(Observation { before: Some(&before), is_past_grace, ..alone(&object) })
            .is_ready()
    };
    assert!(!is_ready(widget(2, "Old"), false));
    assert!(
        is_ready(widget(2, "Old"), true)
            && is_ready(widget(2, "New"), false)
            && is_ready(widget(1, "Old"), false)
    );
}

#[test]
fn a_pod_with_a_new_image_is_not_ready_while_the_old_container_runs() {
    let moments = play("stateful-set-min-ready");
    let before = &*moments.last().unwrap().related.pods[0];
    let is_ready = |pod: &Json| {
        Criteria::default().judge(Observation { before: Some(before), ..alone(pod) }).is_ready()
    };
    let mut pod = before.clone();
    assert!(is_ready(&pod));
    pod["spec"]["containers"][0]["image"] = "other".into();
    assert!(!is_ready(&pod));
    pod["status"]["containerStatuses"][0]["containerID"] = "other".into();
    assert!(is_ready(&pod));
}

#[test]
fn a_phase_that_a_healthy_pod_has_left_is_no_failure_later() {
    let criteria = Criteria { pod_phases: vec!["Running".to_owned()], ..Criteria::default() };
    let again = |phase| {
        criteria.judge_again(alone(
            &json!({"apiVersion": "v1", "kind": "Pod", "status": {"phase": phase}}),
        ))
    };
    assert_eq!(["Succeeded", "Failed"].map(|it| again(it).is_ready()), [true, false]);
}
