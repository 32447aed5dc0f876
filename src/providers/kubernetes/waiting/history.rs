//! The causes and logs that a wait has seen, and the closing error that is made of them.

use super::excerpt::excerpt;
use crate::cluster::{Api, Cluster};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt};
use crate::plan::{SENSITIVE, Secrets};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::cause_of;
use crate::providers::kubernetes::readiness::{Cause, Log, Outlook};
use crate::providers::kubernetes::references::named_by;

/// Masks the secrets of one block in a text.
pub type Hide<'a> = &'a dyn Fn(&str) -> String;

/// What has been seen of an object that is not ready. Its pods may be gone by the end of the wait.
#[derive(Default)]
pub struct History {
    /// The last cause that was seen, and whether it still is.
    last: Option<(Cause, bool)>,
    /// The last log that was asked for.
    asked: Option<Log>,
    /// The last log that came.
    fetched: Option<(Log, String)>,
}

fn is_same_container(one: &Log, other: &Log) -> bool {
    (&one.pod, &one.container) == (&other.pod, &other.container)
}

impl History {
    pub fn current(&self) -> Option<&Cause> {
        self.last.as_ref().filter(|(_, is_current)| *is_current).map(|(cause, _)| cause)
    }

    /// Whether the last cause was more than slowness.
    pub fn has_failure(&self) -> bool {
        self.last.as_ref().is_some_and(|(cause, _)| cause.outlook >= Outlook::Failing)
    }

    pub async fn update(&mut self, cluster: &Cluster, object: &Json) {
        self.record(cause_of(cluster, object).await);
        let log = self.current().and_then(|cause| cause.log.clone());
        if let Some(log) = log.filter(|log| log.is_final && Some(log) != self.asked.as_ref()) {
            self.fetch(cluster, object, log).await;
        }
    }

    fn record(&mut self, cause: Option<Cause>) {
        self.last = match (cause, self.last.take()) {
            (Some(mut cause), Some((old, _))) => {
                // The kubelet shows a hook's words only for a moment.
                let logs = cause.log.as_ref().zip(old.log.as_ref());
                if logs.is_some_and(|(new, old)| new.is_final && is_same_container(new, old)) {
                    cause.message = cause.message.or(old.message);
                }
                Some((cause, true))
            }
            (Some(cause), None) => Some((cause, true)),
            (None, old) => old.map(|(cause, _)| (cause, false)),
        };
    }

    /// The cause for the closing error.
    fn conclusion(&self) -> Option<Cause> {
        let (cause, is_current) = self.last.clone()?;
        let earlier = || format!("earlier in the wait, {}", cause.text);
        Some(if is_current { cause } else { Cause { text: earlier(), ..cause } })
    }

    async fn fetch(&mut self, cluster: &Cluster, object: &Json, log: Log) {
        let namespace = object.namespace().unwrap_or_default();
        if let Some(text) = cluster.log(namespace, &log.pod, &log.container, log.is_previous).await
        {
            self.fetched = Some((log.clone(), text));
        }
        self.asked = Some(log);
    }

    /// Adds the root cause to an error, with what the container has last written.
    pub async fn explain(
        mut self,
        mut error: Diagnostic,
        context: &ClusterContext,
        object: &Json,
        hide: Hide<'_>,
    ) -> Diagnostic {
        self.record(cause_of(&context.cluster, object).await);
        let Some(Cause { text, outlook, hint, message, log, .. }) = self.conclusion() else {
            return error;
        };
        if outlook >= Outlook::Failing && self.current().is_some() {
            // Time would not help.
            error.hints.clear();
        }
        let error = hint.into_iter().fold(error, Diagnostic::hint);
        let Some(log) = log else { return error.note(hide(&text)) };
        // The container can print any Secret that it was given, ours or not.
        for (_, name) in named_by(object).into_iter().filter(|(kind, _)| *kind == "Secret") {
            if let Ok(Some(secret)) =
                context.cluster.get(&Api::secrets(), object.namespace(), name).await
            {
                Secrets::of(&[&secret], &[]).register_in(&context.run.environment);
            }
        }
        self.fetch(&context.cluster, object, log.clone()).await;
        let hide = |text: &str| context.run.environment.secrets().hide(&hide(text), SENSITIVE);
        let lines = self.fetched.filter(|(it, _)| is_same_container(it, &log));
        let quotes = message.into_iter().chain(lines.map(|(_, text)| ("its log ends with", text)));
        let quotes = quotes.map(|(title, text)| (title, excerpt(&text, &hide)));
        let notes =
            quotes.filter(|(_, it)| !it.is_empty()).map(|(title, it)| format!("{title}:\n{it}"));
        notes.fold(error.note(hide(&text)), Diagnostic::note)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(pod: &str, text: &str, message: Option<&str>) -> Option<Cause> {
        let log = Log {
            pod: pod.into(),
            container: "main".into(),
            restarts: 0,
            is_previous: true,
            is_final: true,
        };
        let message = message.map(|it| ("its hook says", it.to_owned()));
        Some(Cause { text: text.into(), message, log: Some(log), ..Cause::default() })
    }

    fn conclusion<const N: usize>(seen: [Option<Cause>; N]) -> Option<Cause> {
        let mut history = History::default();
        seen.into_iter().for_each(|cause| history.record(cause));
        history.conclusion()
    }

    #[test]
    fn a_cause_that_the_last_status_hides_is_still_given() {
        let seen = [cause("a", "not scheduled", None), cause("a", "no image", None), None, None];
        assert_eq!(conclusion(seen), cause("a", "earlier in the wait, no image", None));
    }

    #[test]
    fn a_message_stays_with_its_own_container() {
        let after =
            |pod| conclusion([cause("a", "hook", Some("no seed")), cause(pod, "back-off", None)]);
        assert_eq!(after("a"), cause("a", "back-off", Some("no seed")));
        assert_eq!(after("b"), cause("b", "back-off", None));
    }
}
