//! What is wrong with one container.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::ContainerStateTerminated as Exit;

use super::cause::{Cause, Log, Outlook, RelatedObjects, time_of};
use super::container::{Container, Role};
use crate::object::{Json, JsonExt};

/// The kubelet's reasons for which a container waits.
const WAITING: &[(&str, Outlook)] = &[
    ("ErrImagePull", Outlook::Stuck),
    ("ImagePullBackOff", Outlook::Stuck),
    ("InvalidImageName", Outlook::Fatal),
    ("ErrImageNeverPull", Outlook::Fatal),
    ("CreateContainerConfigError", Outlook::Stuck),
    ("CreateContainerError", Outlook::Stuck),
];
/// The runtimes' reasons for the end of a container whose program never ran.
const NEVER_STARTED: [&str; 2] = ["StartError", "ContainerCannotRun"];
/// After SIGKILL, after SIGTERM, and after a clean shutdown.
const CODES_OF_A_STOP: [i32; 3] = [137, 143, 0];

pub fn of_container(container: &Container, related: &RelatedObjects) -> Option<Cause> {
    not_created(container)
        .or_else(|| exited(container, related))
        .or_else(|| running(container, related))
}

fn explain(reason: &Option<String>, message: &Option<String>) -> String {
    [reason, message].into_iter().flatten().map(|it| it.trim()).collect::<Vec<_>>().join(": ")
}

fn log(container: &Container, is_previous: bool) -> Option<Log> {
    Some(Log {
        pod: container.pod.name()?.to_owned(),
        container: container.status.name.clone(),
        restarts: container.status.restart_count,
        is_previous,
        is_final: is_previous || container.terminated().is_some() || container.pod.is_terminating(),
    })
}

fn not_created(container: &Container) -> Option<Cause> {
    let waiting = container.waiting()?;
    let &(reason, outlook) =
        WAITING.iter().find(|(it, _)| waiting.reason.as_deref() == Some(it))?;
    let failure = match reason.contains("Image") {
        true => format!("pull the image {}", container.spec["image"]),
        false => "start".to_owned(),
    };
    let why = explain(&waiting.reason, &waiting.message);
    Some(Cause::new(outlook, format!("{container} cannot {failure} ({why})")))
}

fn exited(container: &Container, related: &RelatedObjects) -> Option<Cause> {
    let exit = container.last_exit().filter(|_| container.is_restarting(related.now))?;
    let log = log(container, container.terminated() != Some(exit));
    if has_ended_with_its_pod(container, exit, related) {
        let text = format!("{container} was still running when its pod was deleted");
        return Some(Cause { log, ..Cause::new(Outlook::Progressing, text) });
    }
    // A Job counts its failed pods by itself, and a container that runs again may have recovered.
    let is_looping = container.running_since().is_none()
        && (container.always_restarts() || container.pod["spec"]["restartPolicy"] != "Never");
    let outlook = if is_looping { Outlook::Stuck } else { Outlook::Failing };
    let reason = exit.reason.as_deref().unwrap_or_default();
    if NEVER_STARTED.contains(&reason) {
        let why = explain(&exit.reason, &exit.message);
        return Some(Cause::new(outlook, format!("{container} cannot start ({why})")));
    }

    let (code, waiting) = (exit.exit_code, container.waiting());
    let state = waiting.and_then(|it| it.reason.as_deref());
    let reasons = state.into_iter().chain(exit.reason.as_deref()).collect::<Vec<_>>().join(", ");
    let mut text = match stopped_because(container, exit, related) {
        _ if reason == "OOMKilled" => {
            format!("{container} runs out of memory and exits with code {code} ({reasons})")
        }
        Some(why) => {
            format!("the kubelet stops {container} ({why}), and it exits with code {code}")
        }
        None => format!("{container} exits with code {code} ({reasons})"),
    };
    text.extend(container.restarts().map(|restarts| format!("; it {restarts}")));
    let uptime = container.lacks_uptime(related.now);
    text.extend(uptime.map(|uptime| format!(", and counts once it has stayed up for {uptime:#}")));

    let of_hook = waiting.filter(|_| state == Some("PostStartHookError")).map(|it| &it.message);
    let message = match (of_hook, &exit.message) {
        (Some(Some(text)), _) => Some(("its hook says", text.clone())),
        (_, text) => text.clone().map(|text| ("its termination message is", text)),
    };
    Some(Cause { message, log, ..Cause::new(outlook, text) })
}

fn has_ended_with_its_pod(container: &Container, exit: &Exit, related: &RelatedObjects) -> bool {
    // The timestamp is that of the end of the grace period.
    let metadata = &container.pod["metadata"];
    let grace =
        SignedDuration::from_secs(metadata["deletionGracePeriodSeconds"].as_i64().unwrap_or(0));
    let deletion = metadata["deletionTimestamp"].text().parse::<Timestamp>().ok();
    let began = deletion.and_then(|it| it.checked_sub(grace).ok());
    let Some((began, end)) = began.zip(exit.finished_at.as_ref()) else { return false };
    // The kubelet's final delete moves the timestamp past the exit, but its event stays.
    let stop = related.latest_event(|event| {
        container.is_subject_of(event) && event["message"].text().starts_with("Stopping container")
    });
    let began = stop.and_then(time_of).map_or(began, |stop| stop.min(began));
    end.0 > began || end.0 == began && CODES_OF_A_STOP.contains(&exit.exit_code)
}

/// The probe or hook for whose failure the kubelet has stopped it. Probes also fail while a program
/// starts, so a failed probe alone says little.
fn stopped_because(container: &Container, exit: &Exit, related: &RelatedObjects) -> Option<String> {
    let says = |reason: &str, words: &str| {
        related.latest_event(|event| {
            container.is_subject_of(event)
                && event["reason"] == reason
                && event["message"].text().contains(words)
        })
    };
    let looks_stopped = CODES_OF_A_STOP.contains(&exit.exit_code);
    let is_of_this_run = |event: &&Json| time_of(event) >= exit.started_at.as_ref().map(|it| it.0);
    let has_stopped = |words| says("Killing", words).filter(is_of_this_run).is_some();
    if has_stopped("PostStartHook") || looks_stopped && says("FailedPostStartHook", "").is_some() {
        return Some("its postStart hook failed".to_owned());
    }
    // The kubelet drops events once there are many, so the code has to do where they are missing.
    let probes = [("Liveness probe", "failed liveness"), ("Startup probe", "failed startup")];
    let failures = probes.into_iter().filter_map(|(probe, stop)| {
        let is_likely = says("Killing", stop).is_some() || exit.exit_code != 0;
        says("Unhealthy", probe).filter(|_| has_stopped(stop) || looks_stopped && is_likely)
    });
    Some(failures.max_by_key(|event| time_of(event))?["message"].text().trim().to_owned())
}

fn running(container: &Container, related: &RelatedObjects) -> Option<Cause> {
    let since = container.running_since()?;
    let probe = related.latest_event(|event| {
        container.is_subject_of(event)
            && event["reason"] == "Unhealthy"
            && time_of(event) >= Some(since)
    });
    let is_of_a_job = container.pod.controller().is_some_and(|it| it["kind"] == "Job");
    let (outlook, state) = match probe.filter(|_| !container.status.ready) {
        Some(event) => {
            (Outlook::Transient, format!("is not ready ({})", event["message"].text().trim()))
        }
        None if container.role == Role::Init || container.role == Role::Main && is_of_a_job => {
            (Outlook::Progressing, "is still running".to_owned())
        }
        None if container.status.ready => return None,
        None => (Outlook::Progressing, "is running, and is not ready yet".to_owned()),
    };
    let mut text = format!("{container} {state}");
    text.extend(container.restarts().map(|restarts| format!("; it {restarts}")));
    Some(Cause { log: log(container, false), ..Cause::new(outlook, text) })
}
