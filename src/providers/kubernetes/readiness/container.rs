//! The containers of a pod, as the kubelet reports them.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{
    ContainerStateTerminated, ContainerStateWaiting, ContainerStatus,
};
use serde::Deserialize;

use crate::object::{Json, JsonExt};

/// Times are in whole seconds, and the kubelet takes a second or two to report an exit.
const UPTIME_MARGIN: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_REQUIRED_UPTIME: SignedDuration = SignedDuration::from_mins(1);

/// One container of a pod.
pub struct Container<'a> {
    pub pod: &'a Json,
    pub role: Role,
    pub spec: &'a Json,
    pub status: ContainerStatus,
}

/// What a container is to its pod.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Main,
}

impl<'a> Container<'a> {
    /// Those that have a status, the init containers first.
    pub fn all(pod: &'a Json) -> impl Iterator<Item = Self> {
        let lists = [
            (Role::Init, "initContainers", "initContainerStatuses"),
            (Role::Main, "containers", "containerStatuses"),
        ];
        lists.into_iter().flat_map(move |(role, specs, statuses)| {
            pod["status"][statuses].items().iter().filter_map(move |status| {
                let spec =
                    pod["spec"][specs].items().iter().find(|it| it["name"] == status["name"])?;
                let is_sidecar = role == Role::Init && spec["restartPolicy"] == "Always";
                let role = if is_sidecar { Role::Sidecar } else { role };
                Some(Self { pod, role, spec, status: ContainerStatus::deserialize(status).ok()? })
            })
        })
    }

    pub fn waiting(&self) -> Option<&ContainerStateWaiting> {
        self.status.state.as_ref()?.waiting.as_ref()
    }

    pub fn running_since(&self) -> Option<Timestamp> {
        Some(self.status.state.as_ref()?.running.as_ref()?.started_at.as_ref()?.0)
    }

    pub fn terminated(&self) -> Option<&ContainerStateTerminated> {
        self.status.state.as_ref()?.terminated.as_ref()
    }

    /// How it last ended, whatever it does now. The kubelet makes an end up for a container that it
    /// cannot find, as when a pod goes before its image has come.
    pub fn last_exit(&self) -> Option<&ContainerStateTerminated> {
        let previous = self.status.last_state.as_ref().and_then(|it| it.terminated.as_ref());
        let mut exits = self.terminated().into_iter().chain(previous);
        exits.find(|exit| exit.reason.as_deref() != Some("ContainerStatusUnknown"))
    }

    /// Whether it is started again even after it has succeeded.
    pub fn always_restarts(&self) -> bool {
        self.role == Role::Sidecar
            || self.role == Role::Main && self.pod["spec"]["restartPolicy"] == "Always"
    }

    /// For how long it has to stay up after a restart, if it has not yet: longer than it did before.
    pub fn lacks_uptime(&self, now: Timestamp) -> Option<SignedDuration> {
        // A new image for a Pod restarts its container too.
        let updates = (self.pod.generation() - 1).max(0);
        let since =
            self.running_since().filter(|_| i64::from(self.status.restart_count) > updates)?;
        let length = |exit: &ContainerStateTerminated| {
            // One that could not start has the time zero there.
            let start = exit.started_at.as_ref().filter(|it| it.0 > Timestamp::UNIX_EPOCH)?;
            Some(exit.finished_at.as_ref()?.0.duration_since(start.0).abs())
        };
        let before = self.last_exit().and_then(length).unwrap_or_default();
        let required = (before + UPTIME_MARGIN).min(LONGEST_REQUIRED_UPTIME);
        // A start far in the future only shows that the node's clock is wrong.
        (now.duration_since(since).abs() < required).then_some(required)
    }

    /// Whether it is down after an exit, or has not been up for long enough since.
    pub fn is_restarting(&self, now: Timestamp) -> bool {
        let is_done =
            |exit: &ContainerStateTerminated| exit.exit_code == 0 && !self.always_restarts();
        match self.running_since() {
            Some(_) => self.lacks_uptime(now).is_some(),
            None => self.last_exit().is_some_and(|exit| !is_done(exit)),
        }
    }

    /// Without a probe, it is reported as ready for merely running.
    pub fn has_probe(&self) -> bool {
        self.spec["readinessProbe"].is_object() || self.spec["startupProbe"].is_object()
    }

    /// Whether an event is about it.
    pub fn is_subject_of(&self, event: &Json) -> bool {
        let subject = &event["involvedObject"];
        subject["uid"] == self.pod.uid()
            && subject["fieldPath"].text().ends_with(&format!("{{{}}}", self.status.name))
    }

    /// `None` if it has not.
    pub fn restarts(&self) -> Option<String> {
        match self.status.restart_count {
            0 => None,
            1 => Some("has restarted 1 time".to_owned()),
            count => Some(format!("has restarted {count} times")),
        }
    }
}

impl fmt::Display for Container<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = if self.role == Role::Main { "container" } else { "init container" };
        write!(f, "{what} {}", self.status.name)
    }
}
