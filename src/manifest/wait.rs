//! The arguments that control what to wait for, and for how long.

use std::time::Duration;

use regex::Regex;

use super::node::Node;
use super::{paths, scalar};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::object::Path;

/// What a resource waits for after it is written.
#[derive(Clone, Debug)]
pub struct Wait {
    /// `wait_for_rollout` and its like. True for a type with no such switch.
    pub until_ready: bool,
    /// `wait_for_load_balancer`. False for a Service of another type.
    pub load_balancer: bool,
    pub default_service_account: bool,
    /// `target_state`. Empty if it is not written.
    pub pod_phases: Vec<String>,
    /// The type and status of each `wait { condition { } }`.
    pub conditions: Vec<(String, String)>,
    pub fields: Vec<(Path, Regex)>,
    /// One of the last three holds a sensitive value.
    pub is_sensitive: bool,
}

/// A resource's `timeouts` block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timeouts {
    pub create: Option<Duration>,
    pub update: Option<Duration>,
    pub delete: Option<Duration>,
}

const READY_SWITCHES: [&str; 4] = [
    "wait_for_completion",
    "wait_for_rollout",
    "wait_for_service_account_token",
    "wait_until_bound",
];

impl Wait {
    /// Unknown arguments are ignored.
    pub(super) fn new(object: &Node, arguments: &Node, diagnostics: &mut Diagnostics) -> Self {
        let switch = |name: &str| arguments.get(name)?.scalar()?.as_bool();
        let has_address = text_at(object, &["kind"]) != Some("Service")
            || text_at(object, &["spec", "type"]) == Some("LoadBalancer");
        let conditions = items_at(arguments, &["wait", "condition"]).iter().filter_map(|node| {
            let status = node.get("status").map_or(Some("True"), Node::as_str)?;
            Some((text_at(node, &["type"])?.to_owned(), status.to_owned()))
        });
        let fields =
            ["wait", "wait_for"].into_iter().filter_map(|w| arguments.find(&[w, "fields"]));
        let phases = items_at(arguments, &["target_state"]).iter().filter_map(Node::as_str);
        Self {
            until_ready: READY_SWITCHES.into_iter().find_map(switch).unwrap_or(true),
            load_balancer: has_address && switch("wait_for_load_balancer") == Some(true),
            default_service_account: switch("wait_for_default_service_account") == Some(true),
            pod_phases: phases.map(str::to_owned).collect(),
            conditions: conditions.collect(),
            is_sensitive: (["wait", "wait_for", "target_state"].into_iter())
                .any(|name| arguments.get(name).is_some_and(|it| it.contains(|it| it.sensitive))),
            fields: (fields.flat_map(Node::entries))
                .filter_map(|(key, pattern)| field(key, pattern, diagnostics))
                .collect(),
        }
    }
}

impl Timeouts {
    pub(super) fn new(arguments: &Node) -> Self {
        let of = |name| scalar::duration(text_at(arguments, &["timeouts", name])?);
        Self { create: of("create"), update: of("update"), delete: of("delete") }
    }
}

pub fn computed_fields(arguments: &Node, diagnostics: &mut Diagnostics) -> Vec<Path> {
    let items = items_at(arguments, &["computed_fields"]).iter();
    items.filter_map(|item| path(item.as_str()?, item, diagnostics)).collect()
}

fn field(key: &str, node: &Node, diagnostics: &mut Diagnostics) -> Option<(Path, Regex)> {
    let path = path(key, node, diagnostics)?;
    let pattern = node.as_str()?;
    match Regex::new(if pattern == "*" { "" } else { pattern }) {
        Ok(pattern) => Some((path, pattern)),
        Err(reason) => {
            let error = Diagnostic::error("a field's pattern is not a regular expression");
            let error = if node.sensitive { error } else { error.note(reason.to_string()) };
            diagnostics.push(error.at(node.span()?).hint("`*` alone stands for any value"));
            None
        }
    }
}

fn path(text: &str, node: &Node, diagnostics: &mut Diagnostics) -> Option<Path> {
    let path = paths::parse(text);
    if path.is_none() {
        let subject = if node.sensitive { "this".into() } else { format!("`{text}`") };
        let error = Diagnostic::error(format!("{subject} is not the path of a field"));
        let hint =
            r#"write it as in `status.containerStatuses[0].ready` or `metadata.labels["a.b"]`"#;
        diagnostics.push(error.at(node.span()?).hint(hint));
    }
    path
}

fn text_at<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a str> {
    node.find(keys)?.as_str()
}

fn items_at<'a>(node: &'a Node, keys: &[&str]) -> &'a [Node] {
    node.find(keys).map_or(&[], Node::items)
}
