//! The status of one simulated container, with the real kubelet's messages.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{Container, Pod};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::image::{self, Behaviour, Exit};
use super::timeline::{self, Ended, Moment, Restart, State};

/// One container at one moment.
pub struct Run<'a> {
    pub pod: &'a Pod,
    pub container: &'a Container,
    pub is_init: bool,
    pub moment: Moment,
}

impl<'a> Run<'a> {
    /// The container at `now`, given the time at which it could start, if it could yet.
    pub fn new(
        pod: &'a Pod,
        container: &'a Container,
        is_init: bool,
        began: Option<Timestamp>,
        now: Timestamp,
    ) -> Self {
        let mut run = Self { pod, container, is_init, moment: State::Queued.into() };
        let restart = match pod.spec.as_ref().and_then(|spec| spec.restart_policy.as_deref()) {
            _ if run.is_sidecar() => Restart::Always,
            Some("Always") if !is_init => Restart::Always,
            Some("Never") => Restart::Never,
            _ => Restart::OnFailure,
        };
        if let Some(began) = began {
            run.moment = timeline::at(run.behaviour(), restart, began, now);
        }
        run
    }

    /// The kubelet stops a sidecar once the other containers have ended.
    pub fn stop(&mut self, end: Timestamp) {
        if let State::Running { since, .. } = self.moment.state {
            self.moment.state = State::Exited(Ended { exit: Exit::KILLED, start: since, end });
        }
    }

    fn image(&self) -> &str {
        self.container.image.as_deref().unwrap_or_default()
    }

    fn behaviour(&self) -> Behaviour {
        image::look_up(self.image()).0
    }

    pub fn is_sidecar(&self) -> bool {
        self.is_init && self.container.restart_policy.as_deref() == Some("Always")
    }

    pub fn is_ready(&self) -> bool {
        match self.moment.state {
            State::Running { ready, .. } => ready && (!self.is_init || self.is_sidecar()),
            State::Exited(ended) => self.is_init && ended.exit == Exit::COMPLETED,
            _ => false,
        }
    }

    pub fn has_begun(&self) -> bool {
        let not_yet = [State::Queued, State::Creating, State::PullFailed, State::PullBackOff];
        !not_yet.contains(&self.moment.state)
    }

    /// When this init container let the next container start, if it has.
    pub fn unblocked_next_at(&self) -> Option<Timestamp> {
        match self.moment.state {
            State::Running { since: start, .. } | State::Exited(Ended { start, .. })
                if self.is_sidecar() =>
            {
                Some(start)
            }
            State::Exited(Ended { exit: Exit::COMPLETED, end, .. }) => Some(end),
            _ => None,
        }
    }

    pub fn field_path(&self) -> String {
        let list = if self.is_init { "initContainers" } else { "containers" };
        format!("spec.{list}{{{}}}", self.container.name)
    }

    /// The container's entry in the pod's list of container statuses.
    pub fn status(&self) -> Value {
        let (name, image) = (&self.container.name, self.image());
        let waiting = |reason, text| json!({ "waiting": { "reason": reason, "message": text } });
        let Moment { state, restarts, previous, .. } = self.moment;
        let shown = match state {
            State::Queued => json!({ "waiting": { "reason": "PodInitializing" } }),
            State::Creating => json!({ "waiting": { "reason": "ContainerCreating" } }),
            State::PullFailed => waiting("ErrImagePull", self.pull_error()),
            State::PullBackOff => waiting(
                "ImagePullBackOff",
                format!("Back-off pulling image {image:?}: ErrImagePull: {}", self.pull_error()),
            ),
            State::Running { since, .. } => json!({ "running": { "startedAt": time(since) } }),
            State::Crashed(ended) | State::Exited(ended) => terminated(ended),
            State::BackOff(back_off) => {
                let (delay, pod) = (go_duration(back_off), self.pod_label());
                let text = format!("back-off {delay} restarting failed container={name} pod={pod}");
                waiting("CrashLoopBackOff", text)
            }
        };
        let mut status = json!({
            "name": name,
            "image": image,
            "imageID": if self.has_begun() { image } else { "" },
            "ready": self.is_ready(),
            "started": matches!(state, State::Running { .. }),
            "restartCount": restarts,
            "state": shown,
            "lastState": previous.map_or(json!({}), terminated),
        });
        if self.has_begun() {
            status["containerID"] = format!("sandbox://{name}/{image}/{restarts}").into();
        }
        status
    }

    /// The reason and message of the warning Event that goes with its state.
    pub fn warning(&self) -> Option<(&'static str, String)> {
        let (name, image) = (&self.container.name, self.image());
        Some(match self.moment.state {
            State::PullFailed => {
                ("Failed", format!("Failed to pull image {image:?}: {}", self.pull_error()))
            }
            State::PullBackOff => ("Failed", "Error: ImagePullBackOff".into()),
            State::BackOff(_) => (
                "BackOff",
                format!("Back-off restarting failed container {name} in pod {}", self.pod_label()),
            ),
            State::Running { .. } if self.behaviour() == Behaviour::NeverReady => (
                "Unhealthy",
                "Readiness probe failed: HTTP probe failed with statuscode: 503".into(),
            ),
            _ => return None,
        })
    }

    fn pull_error(&self) -> String {
        let image = self.image();
        format!(
            "rpc error: code = NotFound desc = failed to pull and unpack image {image:?}: \
             failed to resolve reference {image:?}: {image}: not found"
        )
    }

    fn pod_label(&self) -> String {
        let (namespace, uid) = (self.pod.namespace(), self.pod.uid());
        let (namespace, uid) = (namespace.unwrap_or_default(), uid.unwrap_or_default());
        format!("{}_{namespace}({uid})", self.pod.name_any())
    }
}

fn terminated(Ended { exit, start, end }: Ended) -> Value {
    json!({ "terminated": {
        "exitCode": exit.code,
        "reason": exit.reason,
        "startedAt": time(start),
        "finishedAt": time(end),
    } })
}

/// What a status becomes when its pod is deleted. An end is made up for one that never ran.
pub fn after_deletion(status: &Value, now: Timestamp) -> Value {
    let (state, mut status) = (&status["state"], status.clone());
    let exit = match [&state["terminated"], &status["lastState"]["terminated"]] {
        _ if state["running"].is_object() => json!({
            "exitCode": 143,
            "reason": "Error",
            "startedAt": state["running"]["startedAt"],
            "finishedAt": time(now),
        }),
        [exit @ Value::Object(_), _] | [_, exit @ Value::Object(_)] => exit.clone(),
        _ => json!({
            "exitCode": 137,
            "reason": "ContainerStatusUnknown",
            "message": "The container could not be located when the pod was terminated",
        }),
    };
    (status["state"], status["lastState"]) = (json!({ "terminated": exit }), json!({}));
    (status["ready"], status["started"]) = (false.into(), false.into());
    status
}

/// A time as the API server stores it: in whole seconds.
pub fn time(timestamp: Timestamp) -> String {
    format!("{timestamp:.0}")
}

fn go_duration(duration: SignedDuration) -> String {
    match (duration.as_mins(), duration.as_secs() % 60) {
        (0, seconds) => format!("{seconds}s"),
        (minutes, seconds) => format!("{minutes}m{seconds}s"),
    }
}
