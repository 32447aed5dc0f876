//! Plans and diagnostics for programs, in shapes that follow Terraform's.

use serde_json::json;

use super::view::{Entry, View};
use super::words::masked;
use crate::config::Address;
use crate::diagnostic::{Diagnostic, Severity};
use crate::environment::KnownSecrets;
use crate::manifest::as_state;
use crate::object::Json;
use crate::plan::{Action, UNKNOWN};

/// The version of Terraform whose language and formats are followed.
pub const TERRAFORM_VERSION: &str = "1.15.0";

fn actions(action: Action) -> &'static [&'static str] {
    match action {
        Action::Keep => &["no-op"],
        Action::Read => &["read"],
        Action::Create => &["create"],
        Action::Adopt | Action::Update => &["update"],
        Action::Forget => &["forget"],
        Action::Replace => &["delete", "create"],
        Action::Delete => &["delete"],
    }
}

/// The same shape, with `true` wherever a string passes `test`, and nothing else.
fn marks(json: &Json, test: fn(&str) -> bool) -> Json {
    match json {
        Json::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key, marks(value, test)))
            .filter(|(_, mark)| *mark != false)
            .collect(),
        Json::Array(items) => items.iter().map(|item| marks(item, test)).collect(),
        other => other.as_str().is_some_and(test).into(),
    }
}

fn without_unknowns(json: &Json) -> Json {
    match json {
        Json::Object(fields) => fields
            .iter()
            .filter(|(_, value)| *value != UNKNOWN)
            .map(|(key, value)| (key, without_unknowns(value)))
            .collect(),
        Json::Array(items) => items.iter().map(without_unknowns).collect(),
        other if other == UNKNOWN => Json::Null,
        other => other.clone(),
    }
}

fn change(action: Action, before: &Json, after: &Json) -> Json {
    let is_mask = |text: &str| text.starts_with('(') && text.ends_with("sensitive value)");
    json!({
        "actions": actions(action), "before": before, "after": without_unknowns(after),
        "after_unknown": marks(after, |text| text == UNKNOWN),
        "before_sensitive": marks(before, is_mask), "after_sensitive": marks(after, is_mask),
    })
}

pub fn resource_change(entry: &Entry) -> Json {
    let address: Address =
        entry.address.as_ref().and_then(|text| text.parse().ok()).unwrap_or_default();
    let (module, block, index) = address.split();
    let mut words = block.rsplit('.');
    let [name, ty, mode] = [(); 3].map(|()| words.next().unwrap_or_default());
    let [before, after] = [&entry.before, &entry.after].map(|side| {
        let mut side = side.as_deref()?.clone();
        if let (Some(fields), Some(kind)) =
            (side.as_object_mut(), entry.kind.as_ref().filter(|_| ty != "helm_release"))
        {
            fields.extend([
                ("apiVersion".to_owned(), json!(entry.api_version)),
                ("kind".to_owned(), json!(kind)),
            ]);
        }
        Some(side)
    });
    let state = |side: &Option<Json>| match side {
        Some(object) if entry.plugin.is_none() && ty.ends_with("_manifest") => {
            json!({"manifest": object})
        }
        Some(object) => as_state(ty, object).unwrap_or_else(|| object.clone()),
        None => Json::Null,
    };
    let provider = match &entry.plugin {
        Some(source) if source.matches('/').count() > 1 => source.clone(),
        Some(source) => format!("registry.terraform.io/{source}"),
        None => {
            format!("registry.terraform.io/hashicorp/{}", ty.split('_').next().unwrap_or_default())
        }
    };
    let mut all = json!({
        "address": entry.address,
        "mode": if mode.is_empty() { "managed" } else { mode },
        "type": ty,
        "name": name,
        "provider_name": provider,
        "change": change(entry.action, &state(&before), &state(&after)),
        "hullform": {
            "action": entry.action,
            "subject": entry.subject,
            "may_destroy": entry.may_destroy,
            "forced_by": entry.forced_by,
            "also_deletes": entry.also_deletes,
            "notes": entry.notes,
            "before": before,
            "after": after,
        },
    });
    if entry.creates_first {
        all["change"]["actions"] = json!(["create", "delete"]);
    }
    if entry.action == Action::Adopt {
        all["change"]["importing"] = json!({});
    }
    for (key, value) in [
        ("index", index),
        ("module_address", json!((module != Address::default()).then(|| module.to_string()))),
    ] {
        if !value.is_null() {
            all[key] = value;
        }
    }
    all
}

pub fn plan(view: &View) -> Json {
    let outputs =
        view.outputs.iter().map(|it| (&it.name, change(it.action, &it.before, &it.after)));
    json!({
        "format_version": "1.2",
        "terraform_version": TERRAFORM_VERSION,
        "applyable": view.tally.is_some(),
        "errored": false,
        "resource_changes": view.entries.iter().map(resource_change).collect::<Json>(),
        "output_changes": outputs.collect::<Json>(),
        "hullform": {
            "version": env!("CARGO_PKG_VERSION"),
            "stack": view.stack,
            "namespace": view.home,
            "clusters": view.clusters.iter().map(|(server, _)| server).collect::<Vec<_>>(),
        },
    })
}

pub fn diagnostic(secrets: &KnownSecrets, diagnostic: &Diagnostic) -> Json {
    let labels = diagnostic.labels.iter().map(|label| &label.text).filter(|text| !text.is_empty());
    let detail: Vec<_> = labels
        .chain(&diagnostic.notes)
        .chain(&diagnostic.hints)
        .flat_map(|text| text.lines())
        .map(|line| masked(secrets, line))
        .collect();
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let mut all = json!({
        "severity": severity,
        "summary": masked(secrets, &diagnostic.message),
        "detail": detail.join("\n"),
    });
    if let Some(label) = diagnostic.labels.first() {
        let source = label.span.source();
        let place = |byte: usize| {
            let lines: Vec<_> = source.text[..byte].split('\n').collect();
            json!({
                "line": lines.len(),
                "column": lines.last().map_or(0, |line| line.chars().count()) + 1,
                "byte": byte,
            })
        };
        all["range"] = json!({
            "filename": source.name,
            "start": place(label.span.range().start),
            "end": place(label.span.range().end),
        });
    }
    all
}

pub fn validation(secrets: &KnownSecrets, diagnostics: &[Diagnostic]) -> Json {
    let errors = diagnostics.iter().filter(|it| it.is_error()).count();
    json!({
        "format_version": "1.0",
        "valid": errors == 0,
        "error_count": errors,
        "warning_count": diagnostics.len() - errors,
        "diagnostics": diagnostics.iter().map(|it| diagnostic(secrets, it)).collect::<Json>(),
    })
}
