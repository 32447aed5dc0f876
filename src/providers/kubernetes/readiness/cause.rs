//! Why an object is not ready, and what that is read from.

use std::sync::Arc;

use jiff::Timestamp;

use crate::object::Json;

/// The pods and ReplicaSets that an object controls, and the events about any of them.
#[derive(Default)]
pub struct RelatedObjects {
    pub pods: Vec<Arc<Json>>,
    pub replica_sets: Vec<Arc<Json>>,
    /// The warnings, and those in which the kubelet says why it stops a container.
    pub events: Vec<Arc<Json>>,
    /// By the cluster's clock.
    pub now: Timestamp,
}

impl RelatedObjects {
    pub(super) fn latest_event(&self, is_wanted: impl Fn(&Json) -> bool) -> Option<&Json> {
        let wanted = self.events.iter().map(Arc::as_ref).filter(|event| is_wanted(event));
        wanted.max_by_key(|event| time_of(event))
    }
}

pub(super) fn time_of(event: &Json) -> Option<Timestamp> {
    event["lastTimestamp"].as_str().or(event["eventTime"].as_str())?.parse().ok()
}

/// Whether an object that is not ready can still become so, from the best to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    /// Nothing has gone wrong.
    #[default]
    Progressing,
    /// The object may only need time.
    Transient,
    /// Time alone will not help, but its controller or the kubelet has not given up.
    Failing,
    /// The object keeps failing in the same way, though something else in the run could fix that.
    Stuck,
    Fatal,
}

/// Why an object is not ready.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    pub text: String,
    pub outlook: Outlook,
    pub hint: Option<String>,
    /// A title, and what the container or its hook has written. Like a log, that can hold any of the
    /// pod's Secrets.
    pub message: Option<(&'static str, String)>,
    pub log: Option<Log>,
    /// It holds only while a ConfigMap, Secret or key of a volume is missing. The kubelet does not
    /// say when that has come.
    pub lacks_volume_source: bool,
}

impl Cause {
    pub(super) fn new(outlook: Outlook, text: String) -> Self {
        Self { text, outlook, ..Self::default() }
    }
}

/// Identifies the log of one run of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    pub pod: String,
    pub container: String,
    pub restarts: i32,
    pub is_previous: bool,
    /// The run has ended, or its pod is going, so the log may not be there for long.
    pub is_final: bool,
}
