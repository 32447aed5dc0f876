//! Works out a pod's status from the states of its containers.

use std::net::Ipv4Addr;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};

use super::NODE_ADDRESS;
use super::container::{Run, time};
use super::image::Exit;
use super::timeline::State;

/// What a pod is given when the kubelet first sees it.
#[derive(Clone, Copy)]
pub struct Admission {
    pub time: Timestamp,
    pub address: Ipv4Addr,
}

/// One pod at one moment.
pub struct Snapshot<'a> {
    pod: &'a Pod,
    admission: Admission,
    now: Timestamp,
    init: Vec<Run<'a>>,
    main: Vec<Run<'a>>,
}

/// A condition's type, and unless it holds, the reason and message that say why not.
type Condition = (&'static str, Option<(&'static str, Option<String>)>);

impl<'a> Snapshot<'a> {
    pub fn new(pod: &'a Pod, admission: Admission, now: Timestamp) -> Self {
        let mut turn = Some(admission.time);
        let mut init = Vec::new();
        for container in pod.spec.iter().flat_map(|spec| spec.init_containers.iter().flatten()) {
            let run = Run::new(pod, container, true, turn, now);
            turn = run.unblocked_next_at();
            init.push(run);
        }
        let containers = pod.spec.iter().flat_map(|spec| &spec.containers);
        let main: Vec<_> = containers.map(|it| Run::new(pod, it, false, turn, now)).collect();
        let end_of =
            |run: &Run| if let State::Exited(it) = run.moment.state { Some(it.end) } else { None };
        let ends: Option<Vec<_>> = main.iter().map(end_of).collect();
        if let Some(end) = ends.into_iter().flatten().max() {
            init.iter_mut().for_each(|run| run.stop(end));
        }
        Self { pod, admission, now, init, main }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run<'a>> {
        self.init.iter().chain(&self.main)
    }

    /// The status to report, unless the pod has it already.
    pub fn status_change(&self) -> Option<Value> {
        let live = json!(self.pod.status);
        let statuses = |runs: &[Run]| {
            (!runs.is_empty()).then(|| runs.iter().map(Run::status).collect::<Vec<_>>())
        };
        let status = json!({
            "phase": self.phase(),
            "conditions": self.merge_conditions(&live["conditions"]),
            "startTime": time(self.admission.time),
            "hostIP": NODE_ADDRESS,
            "hostIPs": [{ "ip": NODE_ADDRESS }],
            "podIP": self.admission.address,
            "podIPs": [{ "ip": self.admission.address }],
            "initContainerStatuses": statuses(&self.init),
            "containerStatuses": statuses(&self.main),
        });
        let changed = status.as_object()?.iter().any(|(field, value)| live[field] != *value);
        changed.then_some(status)
    }

    fn phase(&self) -> &'static str {
        let exited = |run: &Run| matches!(run.moment.state, State::Exited(_));
        let failed = |run: &Run| {
            matches!(run.moment.state, State::Exited(it) if it.exit != Exit::COMPLETED)
                && !run.is_sidecar()
        };
        if self.init.iter().any(failed) {
            "Failed"
        } else if !self.main.iter().all(Run::has_begun) {
            "Pending"
        } else if !self.main.iter().all(exited) {
            "Running"
        } else if self.main.iter().any(failed) {
            "Failed"
        } else {
            "Succeeded"
        }
    }

    fn conditions(&self) -> [Condition; 4] {
        let blame = |reason, adjective, runs: Vec<&Run>| {
            let names: Vec<_> = runs.iter().map(|run| run.container.name.as_str()).collect();
            let message = format!("containers with {adjective} status: [{}]", names.join(" "));
            (!names.is_empty()).then_some((reason, Some(message)))
        };
        let incomplete = self.init.iter().filter(|run| run.unblocked_next_at().is_none());
        let unready = self.runs().filter(|run| !run.is_init || run.is_sidecar());
        let unready = unready.filter(|run| !run.is_ready());
        let not_ready = match self.phase() {
            "Succeeded" => Some(("PodCompleted", None)),
            "Failed" => Some(("PodFailed", None)),
            _ => blame("ContainersNotReady", "unready", unready.collect()),
        };
        [
            ("PodReadyToStartContainers", None),
            ("Initialized", blame("ContainersNotInitialized", "incomplete", incomplete.collect())),
            ("Ready", not_ready.clone()),
            ("ContainersReady", not_ready),
        ]
    }

    /// The live conditions with ours brought up to date. Others, such as the scheduler's, stay.
    fn merge_conditions(&self, live: &Value) -> Vec<Value> {
        let mut merged = live.as_array().cloned().unwrap_or_default();
        for (kind, obstacle) in self.conditions() {
            let status = if obstacle.is_none() { "True" } else { "False" };
            let mut new =
                json!({ "type": kind, "status": status, "lastTransitionTime": time(self.now) });
            if let Some((reason, message)) = obstacle {
                new["reason"] = reason.into();
                if let Some(message) = message {
                    new["message"] = message.into();
                }
            }
            match merged.iter_mut().find(|old| old["type"] == kind) {
                Some(old) if old["status"] == status => {
                    new["lastTransitionTime"] = old["lastTransitionTime"].take();
                    *old = new;
                }
                Some(old) => *old = new,
                None => merged.push(new),
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    /// The status of a pod with these images, some seconds after it was admitted.
    fn status(policy: &str, init: &[&str], main: &[&str], seconds: i64) -> Value {
        status_at(policy, init, main, SignedDuration::from_secs(seconds))
    }

    fn status_at(policy: &str, init: &[&str], main: &[&str], age: SignedDuration) -> Value {
        let containers = |images: &[&str]| -> Vec<Value> {
            images.iter().map(|image| json!({ "name": image, "image": image })).collect()
        };
        let pod = serde_json::from_value(json!({
            "metadata": { "name": "web", "namespace": "shop", "uid": "1" },
            "spec": {
                "restartPolicy": policy,
                "initContainers": containers(init),
                "containers": containers(main),
            },
        }));
        let admission = Admission { time: Timestamp::UNIX_EPOCH, address: Ipv4Addr::LOCALHOST };
        let now = admission.time + age;
        Snapshot::new(&pod.unwrap(), admission, now).status_change().unwrap()
    }

    #[test]
    fn phase_and_readiness_follow_the_containers() {
        for (policy, init, main, seconds, phase, ready) in [
            ("Always", &[][..], &["nginx"][..], 0, "Running", "True"),
            ("Always", &[], &["nginx", "slow:5"], 4, "Running", "False"),
            ("Always", &[], &["nginx", "slow:5"], 5, "Running", "True"),
            ("Always", &["slow:2", "slow:3"], &["slow:1"], 4, "Pending", "False"),
            ("Always", &["slow:2", "slow:3"], &["slow:2"], 6, "Running", "False"),
            ("Always", &["slow:2", "slow:3"], &["slow:2"], 7, "Running", "True"),
            ("Always", &["crashing"], &["nginx"], 99, "Pending", "False"),
            ("Always", &[], &["nginx", "unpullable"], 99, "Pending", "False"),
            ("Always", &[], &["never-ready"], 99, "Running", "False"),
            ("OnFailure", &[], &["nginx"], 0, "Succeeded", "False"),
            ("OnFailure", &[], &["oom"], 1, "Running", "False"),
            ("Never", &[], &["oom", "slow:5"], 4, "Running", "False"),
            ("Never", &[], &["oom", "slow:5"], 5, "Failed", "False"),
            ("Never", &["crashing"], &["nginx"], 1, "Failed", "False"),
        ] {
            let status = status(policy, init, main, seconds);
            let case = format!("{policy} {init:?} {main:?} after {seconds} s");
            assert_eq!(status["phase"], phase, "{case}");
            assert_eq!(status["conditions"][2]["status"], ready, "{case}");
        }
    }

    #[test]
    fn a_crash_loop_doubles_its_back_off_up_to_five_minutes() {
        for (seconds, restarts, delay) in [(9, 1, "10s"), (80, 4, "1m20s"), (620, 7, "5m0s")] {
            let container = &status("Always", &[], &["oom"], seconds)["containerStatuses"][0];
            assert_eq!(container["restartCount"], restarts);
            assert_eq!(
                container["state"]["waiting"]["message"],
                format!("back-off {delay} restarting failed container=oom pod=web_shop(1)")
            );
        }
    }

    /// The real node's container lives for 6 seconds too.
    #[test]
    fn a_loop_goes_through_each_state_that_the_real_kubelet_reports() {
        let summary = |status: &Value| {
            let container = &status["containerStatuses"][0];
            let state = container["state"].as_object()?.iter().next()?;
            let (reason, previous) =
                (&state.1["reason"], &container["lastState"]["terminated"]["reason"]);
            Some(format!("{} {reason} {previous} {}", state.0, container["restartCount"]))
        };
        let simulated: Vec<_> = (0..450)
            .filter_map(|tenths| {
                summary(&status_at(
                    "Always",
                    &[],
                    &["dying:6"],
                    SignedDuration::from_millis(tenths * 100),
                ))
            })
            .collect();
        let recorded = include_str!("../../../../testdata/pods/late-crash.jsonl").lines();
        let real = recorded
            .filter_map(|line| summary(&serde_json::from_str::<Value>(line).unwrap()[2]["status"]));
        let real: Vec<_> = real.collect();
        assert!(real.len() > 6 && real.iter().all(|it| simulated.contains(it)), "{real:#?}");
    }
}
