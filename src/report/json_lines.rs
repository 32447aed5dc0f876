//! The events of `--json`, one object a line.

use serde_json::json;

use super::json::resource_change;
use super::view::{Entry, View};
use super::words::{self, masked};
use crate::engine::{Event, Goal, Summary};
use crate::environment::Environment;
use crate::object::Json;
use crate::plan::Action;

pub fn line(environment: &Environment, ty: &str, message: &str, mut fields: Json) -> Json {
    let level = fields["diagnostic"]["severity"]
        .as_str()
        .map_or("info", |severity| if severity == "error" { "error" } else { "warn" });
    (fields["@level"], fields["@message"], fields["@timestamp"], fields["type"]) = (
        level.into(),
        masked(environment.secrets(), message).into(),
        json!(environment.now()),
        ty.into(),
    );
    fields
}

fn counts(count: impl Fn(Action) -> usize, operation: &str) -> Json {
    let replaced = count(Action::Replace);
    json!({
        "changes": {
            "add": count(Action::Create) + replaced,
            "change": count(Action::Update),
            "remove": count(Action::Delete) + replaced,
            "import": count(Action::Adopt),
            "operation": operation,
        },
    })
}

pub fn planned(environment: &Environment, view: &View) -> Vec<Json> {
    let entry = |entry: &Entry| {
        line(
            environment,
            "planned_change",
            &format!("{}: {}", entry.name(), entry.verb),
            json!({
                "change": {"resource": {"addr": entry.address}, "action": entry.action},
                "resource_change": resource_change(entry),
            }),
        )
    };
    let counts =
        counts(|action| view.entries.iter().filter(|entry| entry.action == action).count(), "plan");
    view.entries
        .iter()
        .map(entry)
        .chain([line(
            environment,
            "change_summary",
            view.tally.as_deref().unwrap_or(view.no_changes_message()),
            counts,
        )])
        .collect()
}

fn ended(environment: &Environment, summary: &Summary) -> Vec<Json> {
    let operation = if summary.goal == Goal::Destroy { "destroy" } else { "apply" };
    let mut fields = counts(|action| summary.done.get(&action).copied().unwrap_or(0), operation);
    let skipped: Vec<_> = summary.skipped.iter().map(|(subject, _)| subject).collect();
    fields["hullform"] = json!({
        "success": summary.is_success,
        "failed": summary.failed,
        "skipped": skipped,
        "unfinished": summary.unfinished,
        "rolled_back": summary.rolled_back,
    });
    let outputs = summary.outputs.iter().map(|(name, output)| {
        (name, if output.sensitive { json!({"sensitive": true}) } else { json!(output) })
    });
    vec![
        line(environment, "change_summary", &format!("The {operation} has ended"), fields),
        line(environment, "outputs", "Outputs", json!({"outputs": outputs.collect::<Json>()})),
    ]
}

/// The JSON lines for an event. Plans and diagnostics are handled by the reporter, in every format.
pub fn event(environment: &Environment, event: &Event) -> Vec<Json> {
    let hook = |ty, subject: &str, text: &str, action: Option<&Action>| {
        line(
            environment,
            ty,
            &format!("{subject}: {text}"),
            json!({"hook": {"resource": {"addr": subject}, "action": action, "detail": masked(environment.secrets(), text)}}),
        )
    };
    vec![match event {
        Event::Began { subject, action, what } => hook(
            "apply_start",
            subject,
            &format!("{} {what}", words::of(*action).doing),
            Some(action),
        ),
        Event::Waiting { subject, obstacle } => hook("apply_progress", subject, obstacle, None),
        Event::Output { subject, line } => hook("provision_progress", subject, line, None),
        Event::Finished { subject, action } if *action != Action::Keep => {
            hook("apply_complete", subject, words::of(*action).done, Some(action))
        }
        Event::Failed { subject } => hook("apply_errored", subject, "failed", None),
        Event::RollingBack { subject } => hook("rollback_start", subject, "rolling back", None),
        Event::WaitingForLock { holder } => line(
            environment,
            "lock_wait",
            &format!("Waiting for the lock, which {holder} holds"),
            json!({"holder": holder}),
        ),
        Event::Settling(time) => line(
            environment,
            "settle_start",
            &words::settling(*time),
            json!({"seconds": time.as_secs_f64()}),
        ),
        Event::Retrying { cause, .. } => line(environment, "retry", cause, json!({})),
        Event::Ended(summary) => return ended(environment, summary),
        _ => return vec![],
    }]
}
