//! Detects, without a dry-run, that applying a body would change nothing.

use std::sync::LazyLock;

use serde_json::json;

use crate::object::{FieldSet, Json, JsonExt, Managers, Member};

/// The fields that the server leaves out of every field set.
static IDENTITY: LazyLock<Json> = LazyLock::new(
    || json!({"apiVersion": true, "kind": true, "metadata": {"name": true, "namespace": true}}),
);

/// Whether the body, our field set and the live values agree exactly, list order included. In any
/// doubt it returns false, which leads to a dry-run.
pub fn is_settled(body: &Json, live: &Json, managers: &Managers) -> bool {
    let Some(ours) = managers.ours() else { return false };
    body["apiVersion"] == ours.api_version.as_str() && agree(&ours.fields, body, live, &IDENTITY)
}

/// Whether `value` holds nothing but fields of that part of [`IDENTITY`].
fn is_identity(value: &Json, identity: &Json) -> bool {
    match (value, identity) {
        (Json::Object(fields), Json::Object(_)) => {
            fields.iter().all(|(name, value)| is_identity(value, &identity[name]))
        }
        _ => *identity == true,
    }
}

fn agree(ours: &FieldSet, body: &Json, live: &Json, identity: &Json) -> bool {
    if ours.is_leaf() {
        return body == live;
    }
    let written = body.as_object().map_or(body.items().len(), |fields| {
        fields.iter().filter(|(name, value)| !is_identity(value, &identity[name])).count()
    });
    // Items with the same keys are one member.
    let owned = |list: &Json| {
        let is_owned = |item: &&Json| ours.members().any(|(member, _)| member.matches(item));
        list.items().iter().filter(is_owned).count()
    };
    let count = ours.members().count();
    if live.items().len() > count && owned(live) > count {
        return body == live && owned(body) == written;
    }
    let same_member = |(member, set): (&Member, &FieldSet)| {
        let (values, identity) = match member.name() {
            Some(name) => (body.get(name).zip(live.get(name)), &identity[name]),
            None => (at_one_index(member, body, live), &Json::Null),
        };
        values.is_some_and(|(body, live)| {
            !is_identity(body, identity) && agree(set, body, live, identity)
        })
    };
    count == written && ours.members().all(same_member)
}

/// The item in both lists, if it has the same place in them.
fn at_one_index<'a>(item: &Member, one: &'a Json, other: &'a Json) -> Option<(&'a Json, &'a Json)> {
    let place = item.locate(one).filter(|place| item.locate(other).as_ref() == Some(place))?;
    place.find(one).zip(place.find(other))
}
