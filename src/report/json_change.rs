//! One change of a plan, in the shape of Terraform's `resource_changes`.

use serde_json::json;

use super::details::ResourceDetails;
use super::view::Entry;
use crate::config::Address;
use crate::manifest::as_state;
use crate::object::Json;
use crate::plan::{Action, UNKNOWN};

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

pub fn change(action: Action, before: &Json, after: &Json) -> Json {
    let is_mask = |text: &str| text.starts_with('(') && text.ends_with("sensitive value)");
    json!({
        "actions": actions(action), "before": before, "after": without_unknowns(after),
        "after_unknown": marks(after, |text| text == UNKNOWN),
        "before_sensitive": marks(before, is_mask), "after_sensitive": marks(after, is_mask),
    })
}

/// The fields that name a resource. `provider` is the source address, if that is known.
pub fn resource(address: Option<&str>, provider: Option<&str>) -> Json {
    let parsed: Address = address.and_then(|text| text.parse().ok()).unwrap_or_default();
    let (module, block, index) = parsed.split();
    let mut words = block.rsplit('.');
    let [name, ty, mode] = [(); 3].map(|()| words.next().unwrap_or_default());
    let provider = match provider {
        Some(source) if source.matches('/').count() > 1 => source.to_owned(),
        Some(source) => format!("registry.terraform.io/{source}"),
        None => {
            format!("registry.terraform.io/hashicorp/{}", ty.split('_').next().unwrap_or_default())
        }
    };
    let mut all = json!({
        "address": address,
        "mode": if mode.is_empty() { "managed" } else { mode },
        "type": ty,
        "name": name,
        "provider_name": provider,
    });
    let module = json!((module != Address::default()).then(|| module.to_string()));
    for (key, value) in [("index", index), ("module_address", module)] {
        if !value.is_null() {
            all[key] = value;
        }
    }
    all
}

pub fn resource_change(entry: &Entry, details: Option<&ResourceDetails>) -> Json {
    let provider = entry.plugin.as_deref().or_else(|| details?.provider.as_deref());
    let mut all = resource(entry.address.as_deref(), provider);
    let ty = all["type"].as_str().unwrap_or_default();
    let [before, after] = [&entry.before, &entry.after].map(|side| {
        let mut side = side.as_deref()?.clone();
        if let Some(kind) = entry.kind.as_ref().filter(|_| side.is_object() && ty != "helm_release")
        {
            (side["apiVersion"], side["kind"]) = (json!(entry.api_version), json!(kind));
        }
        Some(side)
    });
    let state = |side: &Option<Json>, own: Option<&Json>| {
        let state = match side {
            Some(object) if entry.plugin.is_none() && ty.ends_with("_manifest") => {
                json!({"manifest": object})
            }
            Some(object) => as_state(ty, object).unwrap_or_else(|| object.clone()),
            None => Json::Null,
        };
        with_own_attributes(state, own.filter(|_| entry.plugin.is_none()))
    };
    let own_before = details.map(|it| &it.before).filter(|_| entry.action != Action::Create);
    let own_after = details.map(|it| &it.after);
    let own_after = own_after.filter(|_| !matches!(entry.action, Action::Delete | Action::Forget));
    all["change"] = change(entry.action, &state(&before, own_before), &state(&after, own_after));
    all["hullform"] = json!({
        "action": entry.action,
        "subject": entry.subject,
        "may_destroy": entry.may_destroy,
        "forced_by": entry.forced_by,
        "also_deletes": entry.also_deletes,
        "notes": entry.notes,
        "before": before,
        "after": after,
    });
    if entry.creates_first {
        all["change"]["actions"] = json!(["create", "delete"]);
    }
    if entry.action == Action::Adopt {
        all["change"]["importing"] = json!({});
    }
    all
}

/// What the diff gives stays, since scripts read it. Only of a switch does it know just the default.
fn with_own_attributes(mut state: Json, own: Option<&Json>) -> Json {
    for (name, value) in own.and_then(Json::as_object).into_iter().flatten() {
        let is_open = state.is_null() || state.is_object() && state[name].is_null();
        if is_open || state[name].is_boolean() && value.is_boolean() {
            state[name] = value.clone();
        }
    }
    state
}
