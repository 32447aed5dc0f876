//! Reads the `object` of a `kubernetes_manifest`, in the API's own spelling.

use std::collections::BTreeMap;

use super::node::Node;
use super::observed::Observed;
use super::reader::Cursor;
use super::untyped;
use crate::object::{Json, PART_OF_LABEL, Path, Segment};
use crate::schema::{ApiType, Collection};
use crate::value::Value;

pub fn read(root: Cursor, observed: Observed, computed_fields: &[Path]) -> Value {
    let text = |key| root.at(key).value.and_then(Json::as_str);
    let api = untyped::api_type(text("apiVersion"), text("kind"));
    let computed: Vec<&[Segment]> = computed_fields.iter().map(|path| &**path).collect();
    value(root, Some(api), &computed, observed)
}

/// Reads one value. `computed` holds the remainder of each path in `computed_fields`.
fn value(at: Cursor, api: Option<&ApiType>, computed: &[&[Segment]], observed: Observed) -> Value {
    let is_server_generated = || match observed {
        Observed::Changing { .. } => {
            at.written.is_none() && at.value.is_some() && at.value != at.live
        }
        _ => at.written.is_none(),
    };
    let is_pending = !matches!(observed, Observed::Live(_));
    let is_computed = computed.iter().any(|rest| rest.is_empty() || at.value.is_none());
    let value = match at.value {
        _ if is_pending && (is_computed || at.is_incomplete() || is_server_generated()) => {
            Value::unknown()
        }
        Some(Json::Array(_)) => Value::tuple(at.items().enumerate().map(|(index, item)| {
            value(
                item,
                api,
                &inside(computed, |segment| *segment == Segment::Index(index)),
                observed,
            )
        })),
        Some(Json::Object(_)) => Value::object(fields(at, api, computed, observed)),
        json => json.map_or_else(Value::null, Value::from_json),
    };
    value.sensitive_if(at.is_sensitive())
}

/// Reads an object's fields. Those of a built-in type are present even if unset, so that they can
/// be referred to.
fn fields<'a>(
    at: Cursor<'a>,
    api: Option<&'a ApiType>,
    computed: &[&'a [Segment]],
    observed: Observed,
) -> BTreeMap<&'a str, Value> {
    let owner = api.map(|api| api.name);
    let present = at.value.and_then(Json::as_object).into_iter().flat_map(|map| map.keys());
    let written = at
        .written
        .into_iter()
        .flat_map(Node::entries)
        .filter(|(_, n)| n.contains(Node::is_unknown));
    let status = api.filter(|api| api.is_read_only("status")).map(|_| "status");
    let pending = computed.iter().filter(|_| !matches!(observed, Observed::Live(_)));
    let keys = (present.map(String::as_str))
        .chain(pending.filter_map(|rest| rest.first()?.as_key()))
        .chain(written.map(|(key, _)| &**key))
        .chain(api.into_iter().flat_map(|api| &api.fields).map(|field| field.name))
        .chain(status)
        .filter(|&key| {
            key != PART_OF_LABEL && (owner, key) != (Some("ObjectMeta"), "managedFields")
        });

    let mut fields = BTreeMap::new();
    for key in keys {
        fields.entry(key).or_insert_with(|| {
            let is_volatile = api.is_some_and(|api| api.is_read_only(key))
                && matches!(key, "generation" | "resourceVersion" | "status");
            if is_volatile && !matches!(observed, Observed::Live(_)) {
                return Value::unknown();
            }
            let field =
                api.and_then(|api| api.field(key)).filter(|f| f.collection != Collection::Map);
            let computed =
                inside(computed, |segment| matches!(segment, Segment::Key(k) if k == key));
            let inner = field.and_then(|field| field.element.api_type());
            value(at.at(key), inner, &computed, observed)
                .sensitive_if((owner, key) == (Some("Secret"), "data"))
        });
    }
    fields
}

fn inside<'a>(paths: &[&'a [Segment]], enters: impl Fn(&Segment) -> bool) -> Vec<&'a [Segment]> {
    let split = paths.iter().filter_map(|path| path.split_first());
    split.filter(|(first, _)| enters(first)).map(|(_, rest)| rest).collect()
}
