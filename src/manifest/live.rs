//! Fits a body to the live object, so that adopting the object changes nothing in it.

use std::mem;

use super::Manifest;
use super::node::{Form, Node, Origin};
use crate::object::Json;
use crate::schema::{Member, ServerDefault};

impl Manifest {
    /// `body`, but a set keeps its live order if it has the same members, and no default of the
    /// provider is added to a live struct that lacks it.
    pub fn body_for(&self, live: Option<&Json>) -> Json {
        let mut body = Json::clone(&self.body);
        if let Some(live) = live {
            fit(&self.written.object, &mut body, live);
        }
        body
    }
}

pub fn fit(node: &Node, body: &mut Json, live: &Json) {
    match (body, live) {
        (Json::Object(body), Json::Object(live)) => {
            for (key, child) in node.entries() {
                let live = live.get(&**key);
                match (&child.origin, body.get_mut(&**key), live) {
                    (Origin::ProviderDefault(member), ..) if lacks(member, live) => {
                        _ = body.remove(&**key)
                    }
                    (_, Some(body), Some(live)) => fit(child, body, live),
                    _ => {}
                }
            }
        }
        (Json::Array(body), Json::Array(live)) => {
            for (index, (item, body)) in node.items().iter().zip(&mut *body).enumerate() {
                let is_it = |live: &&Json| is_same_item(node, item, live);
                if let Some(live) = live.get(index).into_iter().chain(live).find(is_it) {
                    fit(item, body, live);
                }
            }
            if is_set(node) && !node.contains(Node::is_unknown) {
                reorder(node.items(), body, live);
            }
        }
        _ => {}
    }
}

/// Whether the live field is unset, or holds the server's default.
fn lacks(member: &Member, live: Option<&Json>) -> bool {
    live.is_none_or(
        |live| matches!(&member.server_default, ServerDefault::Always(own) if own == live),
    )
}

fn reorder(items: &[Node], body: &mut Vec<Json>, live: &[Json]) {
    let mut unused: Vec<usize> = (0..items.len()).collect();
    let order = live.iter().map(|live| {
        let found = unused.iter().position(|&index| describes(&items[index], live))?;
        Some(unused.remove(found))
    });
    if let Some(order) = order.collect::<Option<Vec<_>>>()
        && unused.is_empty()
        && body.len() == items.len()
    {
        *body = order.into_iter().map(|index| mem::take(&mut body[index])).collect();
    }
}

fn is_set(list: &Node) -> bool {
    list.member().is_some_and(Member::is_set)
}

/// Whether a written item of `list` and a live one are the same: by their keys, else by content.
pub fn is_same_item(list: &Node, item: &Node, live: &Json) -> bool {
    match list.member().map(Member::keys) {
        None | Some([]) => describes(item, live),
        Some(keys) => keys.iter().all(|&key| match item.get(key) {
            Some(written) => describes(written, &live[key]),
            None => live.get(key).is_none(),
        }),
    }
}

/// Whether every configured field has the same value in `live`.
fn describes(node: &Node, live: &Json) -> bool {
    match &node.form {
        _ if matches!(node.origin, Origin::ProviderDefault(_)) => true,
        Form::Unknown => true,
        // The server leaves out most zeros.
        Form::Scalar(json) if live.is_null() => json == false || json == 0 || json == "",
        Form::Scalar(json) => json == live,
        Form::Map(entries) => entries.iter().all(|(key, node)| describes(node, &live[&**key])),
        Form::List(items) => {
            let live = live.as_array().map_or(&[][..], Vec::as_slice);
            let has = |(index, item)| match is_set(node) {
                true => live.iter().any(|live| describes(item, live)),
                false => live.get(index).is_some_and(|live| describes(item, live)),
            };
            items.len() == live.len() && items.iter().enumerate().all(has)
        }
    }
}
