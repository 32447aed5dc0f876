//! A saved plan in Terraform's JSON plan format.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use super::details::Details;
use super::drift::DriftEntry;
use super::json_change::{change, resource, resource_change};
use super::view::View;
use crate::object::{Json, JsonExt};
use crate::plan::{Action, DriftKind, SENSITIVE, UNKNOWN};

/// The version of Terraform whose language and formats are followed.
pub const TERRAFORM_VERSION: &str = "1.15.0";

pub fn plan(view: &View, details: &Details, lists_no_ops: bool) -> Json {
    let own = |address: Option<&String>| details.resources.get(address?);
    let changes = view.entries.iter().map(|it| resource_change(it, own(it.address.as_ref())));
    let unchanged = details.resources.iter().filter(|(_, it)| it.is_unchanged);
    let no_ops = unchanged.map(|(address, it)| {
        let mut all = resource(Some(address), it.provider.as_deref());
        all["change"] = change(Action::Keep, &it.after, &it.after);
        all
    });
    let all = changes.chain(no_ops).collect_vec();
    let mut outputs = details.outputs.clone();
    for output in &view.outputs {
        match output.action {
            Action::Delete => outputs.remove(&output.name),
            _ => outputs.insert(output.name.clone(), output.after.clone()),
        };
    }
    let output_changes =
        view.outputs.iter().map(|it| (&it.name, change(it.action, &it.before, &it.after)));
    let variables = details.variables.iter().map(|(name, value)| (name, json!({"value": value})));
    json!({
        "format_version": "1.2",
        "terraform_version": TERRAFORM_VERSION,
        "applyable": view.tally.is_some(),
        "errored": false,
        "variables": variables.collect::<Json>(),
        "planned_values": values(&all, "after", &outputs),
        "prior_state": {
            "format_version": "1.0",
            "terraform_version": TERRAFORM_VERSION,
            "values": values(&all, "before", &details.outputs),
        },
        "configuration": details.configuration,
        "resource_drift": resource_drift(view, &all),
        "resource_changes": if lists_no_ops { &all[..] } else { &all[..view.entries.len()] },
        "output_changes": output_changes.collect::<Json>(),
        "hullform": {
            "version": env!("CARGO_PKG_VERSION"),
            "stack": view.stack,
            "namespace": view.home,
            "clusters": view.clusters.iter().map(|(server, _)| server).collect::<Vec<_>>(),
        },
    })
}

/// One entry for each resource. It leads from what the files ask for to what was found.
pub fn resource_drift(view: &View, changes: &[Json]) -> Vec<Json> {
    let entry = |drift: &[DriftEntry]| {
        let address = &drift[0].address;
        let planned = changes.iter().find(|it| it["address"] == *address).unwrap_or(&Json::Null);
        let mut all = resource(Some(address), planned["provider_name"].as_str());
        let is_gone = drift.iter().any(|it| it.kind == DriftKind::Deleted && it.object.is_none());
        let action = if is_gone { Action::Delete } else { Action::Update };
        all["change"] = change(action, &planned["change"]["after"], &planned["change"]["before"]);
        all["hullform"] = json!({"drift": drift});
        all
    };
    view.drift.chunk_by(|one, other| one.address == other.address).map(entry).collect()
}

/// One `side` of the `changes`, as a tree of modules.
fn values(changes: &[Json], side: &str, outputs: &BTreeMap<String, Json>) -> Json {
    let mut root = json!({"resources": []});
    let present = changes.iter().filter(|it| !it["change"][side].is_null());
    for planned in present.sorted_by_key(|it| it["address"].text()) {
        let mut entry = resource(planned["address"].as_str(), planned["provider_name"].as_str());
        let module =
            entry.as_object_mut().and_then(|it| it.remove("module_address")).unwrap_or_default();
        entry["values"] = planned["change"][side].clone();
        entry["sensitive_values"] = planned["change"][format!("{side}_sensitive")].clone();
        add(&mut root, &ancestry(module.text()), entry);
    }
    let output = |value: &Json| match value == UNKNOWN {
        true => json!({"sensitive": false}),
        false => json!({"sensitive": value == SENSITIVE, "value": value}),
    };
    let outputs: Json = outputs.iter().map(|(name, value)| (name, output(value))).collect();
    json!({"outputs": outputs, "root_module": root})
}

/// `module.a.module.b` gives `module.a` and itself.
fn ancestry(module: &str) -> Vec<&str> {
    let outer = module.match_indices(".module.").map(|(end, _)| &module[..end]);
    let outer = outer.filter(|it| it.parse::<crate::config::Address>().is_ok());
    outer.chain((!module.is_empty()).then_some(module)).collect()
}

fn add(module: &mut Json, ancestry: &[&str], resource: Json) {
    let list = if ancestry.is_empty() { "resources" } else { "child_modules" };
    if module[list].is_null() {
        module[list] = json!([]);
    }
    let Some(items) = module[list].as_array_mut() else { return };
    let [address, rest @ ..] = ancestry else { return items.push(resource) };
    let position = items.iter().rposition(|it| it["address"] == *address).unwrap_or_else(|| {
        items.push(json!({"address": address}));
        items.len() - 1
    });
    add(&mut items[position], rest, resource);
}
