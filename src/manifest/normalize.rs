//! Normalizes a body as server-side apply requires, however it was written.

use std::mem;

use super::node::{Form, Node, Origin};
use super::scalar;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::schema::{ApiType, Element, Layout, Member};

pub fn for_apply(api: &ApiType, node: &mut Node) {
    match api.name {
        // The protocol is part of the list item's key.
        "ContainerPort" | "ServicePort" => node.insert_if_missing(&["protocol"], Node::of("TCP")),
        // The server fills each field from the other, so only a manager of both can remove the
        // name.
        "PodSpec" => {
            if let Some(name) = node.get("serviceAccountName").or(node.get("serviceAccount")) {
                let name = name.clone();
                node.insert("serviceAccount", Node { origin: Origin::Derived, ..name.clone() });
                node.insert_if_missing(&["serviceAccountName"], name);
            }
        }
        // The owner of `stringData` owns no key of `data`, and so could never remove one.
        "Secret" => {
            if let Some(mut plain) = node.remove("stringData") {
                if let Form::Map(entries) = &mut plain.form {
                    for (_, entry) in entries {
                        if let Some(text) = entry.as_str() {
                            entry.form = Form::Scalar(scalar::encode(text));
                        }
                    }
                }
                add_data(node, plain);
            }
        }
        _ => {}
    }
}

/// Adds keys to a Secret, replacing those of the same name.
pub fn add_data(secret: &mut Node, keys: Node) {
    match secret.get_mut("data") {
        Some(data) => data.merge(keys),
        None => secret.insert("data", keys),
    }
}

/// The kinds of projection, in the order that the provider sends them.
const PROJECTIONS: [&str; 4] = ["secret", "configMap", "downwardAPI", "serviceAccountToken"];

/// Whether the block is a projection, which may repeat in one `sources` block although the API
/// holds one.
pub fn is_projection(member: &Member) -> bool {
    matches!(member.element, Element::Struct(name) if name.ends_with("Projection"))
}

/// Splits each `sources` block into one item per projection, as the API requires.
pub fn split_projections(layout: &Layout, items: Vec<Node>) -> Vec<Node> {
    if layout.owner() != "VolumeProjection" {
        return items;
    }
    let mut split = Vec::new();
    for source in items {
        let mut entries = source.entries().to_vec();
        let rank = |key: &str| PROJECTIONS.iter().position(|other| *other == key);
        entries.sort_by_key(|(key, _)| rank(key).unwrap_or(PROJECTIONS.len()));
        for (key, projections) in entries {
            if projections.is_unknown() {
                split.push(Node { form: Form::Unknown, ..source.clone() });
            }
            for projection in projections.items() {
                let mut projection = projection.clone();
                if let (Origin::Written(_, step), Origin::Written(_, of_all)) =
                    (&mut projection.origin, &projections.origin)
                {
                    *step = *of_all;
                }
                let form = Form::Map(vec![(key.clone(), projection)]);
                split.push(Node { form, sensitive: false, origin: source.origin.clone() });
            }
        }
    }
    split
}

/// What identifies the items of a list.
#[derive(Clone, Copy)]
pub struct ListKey<'a> {
    pub keys: &'a [&'a str],
    pub is_set: bool,
    pub repeats: Repeats,
}

/// What becomes of two different items with the same keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Refused,
    Kept,
}

impl ListKey<'_> {
    fn is_shared(self, a: &Node, b: &Node) -> bool {
        if self.keys.is_empty() {
            return are_equal(a, b);
        }
        self.keys.iter().all(|key| match (a.get(key), b.get(key)) {
            (Some(a), Some(b)) => are_equal(a, b),
            (None, None) => !a.is_unknown() && !b.is_unknown(),
            _ => false,
        })
    }
}

fn are_equal(a: &Node, b: &Node) -> bool {
    match (&a.form, &b.form) {
        (Form::Scalar(a), Form::Scalar(b)) => a == b,
        (Form::List(a), Form::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b))
        }
        (Form::Map(a), Form::Map(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && are_equal(&a.1, &b.1))
        }
        _ => false,
    }
}

/// Merges or reports duplicate items, which server-side apply answers with an HTTP 500.
pub fn deduplicate(list: &mut Node, name: &str, list_key: ListKey, diagnostics: &mut Diagnostics) {
    let Form::List(items) = &mut list.form else { return };
    if list_key.keys.is_empty() && !list_key.is_set {
        return;
    }
    for item in mem::take(items) {
        let Some(index) = items.iter().position(|other| list_key.is_shared(other, &item)) else {
            items.push(item);
            continue;
        };
        let first = &mut items[index];
        if are_equal(first, &item) && name != "env" {
            first.sensitive |= item.contains(|node| node.sensitive);
        } else if name == "env" {
            let warning = Diagnostic::warning(repeated(name, list_key, &item));
            diagnostics.push(point_at(warning, &item, "this one is used", first));
            items.remove(index);
            items.push(item);
        } else if let Some(Form::List(names)) = first.get_mut("hostnames").map(|n| &mut n.form) {
            names.extend(item.get("hostnames").into_iter().flat_map(Node::items).cloned());
        } else {
            // Items with unknown values may turn out to be equal.
            let is_known = !first.contains(Node::is_unknown) && !item.contains(Node::is_unknown);
            if is_known && list_key.repeats == Repeats::Refused {
                let error = Diagnostic::error(repeated(name, list_key, &item));
                let hint = "Kubernetes tells them apart by that; remove or change one";
                diagnostics.push(point_at(error, &item, "this is the second", first).hint(hint));
            }
            items.push(item);
        }
    }
}

fn repeated(name: &str, list_key: ListKey, item: &Node) -> String {
    let keys = list_key.keys.iter().map(|&key| {
        let node = item.get(key);
        let name = node.and_then(Node::member).map_or(key, |member| &member.name);
        match node.filter(|node| !node.sensitive).and_then(Node::scalar) {
            Some(value) => format!("{name} {value}"),
            None => format!("the same {name}"),
        }
    });
    format!("two `{name}` items have {}", keys.collect::<Vec<_>>().join(" and "))
}

fn point_at(diagnostic: Diagnostic, second: &Node, text: &str, first: &Node) -> Diagnostic {
    match (second.span(), first.span()) {
        (Some(second), Some(first)) if second != first => {
            diagnostic.label(second, text).label(first, "this is the first")
        }
        (Some(second), _) => diagnostic.at(second),
        (None, _) => diagnostic,
    }
}
