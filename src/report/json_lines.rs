//! The events of `--json`, one object a line.

use serde_json::json;

use super::json_change::resource_change;
use super::json_plan::{TERRAFORM_VERSION, resource_drift};
use super::view::View;
use super::words::{self, masked};
use crate::config::Address;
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
    fields["@module"] = "terraform.ui".into();
    fields
}

/// The first line of every stream.
pub fn version(environment: &Environment) -> Json {
    let own = env!("CARGO_PKG_VERSION");
    let fields = json!({"terraform": TERRAFORM_VERSION, "ui": "1.2", "hullform": {"version": own}});
    line(environment, "version", &format!("hullform {own}"), fields)
}

/// A member whose address is lost has only `addr`.
fn resource(subject: Option<&str>) -> Json {
    let Some(address) = subject.and_then(|it| it.parse::<Address>().ok()) else {
        return json!({"addr": subject});
    };
    let ((module, block, key), ty) = (address.split(), address.resource_type());
    json!({
        "addr": subject,
        "module": module.to_string(),
        "resource": address.local().to_string(),
        "implied_provider": ty.split('_').next(),
        "resource_type": ty,
        "resource_name": block.rsplit('.').next(),
        "resource_key": key,
    })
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
    let changes: Vec<_> = view.entries.iter().map(|entry| resource_change(entry, None)).collect();
    let drift = resource_drift(view, &changes).into_iter().map(|drift| {
        let (address, action) = (drift["address"].as_str(), &drift["change"]["actions"][0]);
        let message = format!("{}: changed outside hullform", address.unwrap_or_default());
        let change = json!({"resource": resource(address), "action": action});
        line(
            environment,
            "resource_drift",
            &message,
            json!({"change": change, "hullform": drift["hullform"]}),
        )
    });
    let entries = view.entries.iter().zip(&changes).map(|(entry, whole)| {
        let change =
            json!({"resource": resource(entry.address.as_deref()), "action": entry.action});
        let message = format!("{}: {}", entry.name(), entry.verb);
        line(
            environment,
            "planned_change",
            &message,
            json!({"change": change, "resource_change": whole}),
        )
    });
    let counts =
        counts(|action| view.entries.iter().filter(|entry| entry.action == action).count(), "plan");
    let message = view.tally.as_deref().unwrap_or(view.no_changes_message());
    drift.chain(entries).chain([line(environment, "change_summary", message, counts)]).collect()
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
        "revision": summary.revision,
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
            json!({"hook": {"resource": resource(Some(subject)), "action": action, "detail": masked(environment.secrets(), text)}}),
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
