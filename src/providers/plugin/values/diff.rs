//! Two states as a plan shows them.

use std::sync::Arc;

use super::tree::{at, is_same, members};
use crate::object::Json;
use crate::plan::{Diff, SENSITIVE, SENSITIVE_CHANGED, UNKNOWN};
use crate::value::Value;

/// Either side can be null. What is sensitive on one side is masked on both.
pub fn between(before: &Value, after: &Value) -> Diff {
    let side = |value: &Value, other, changed| {
        (!value.is_null()).then(|| Arc::new(shown(value, other, changed)))
    };
    Diff { before: side(before, after, SENSITIVE), after: side(after, before, SENSITIVE_CHANGED) }
}

/// `changed` masks a secret that `other` has too, with another value.
fn shown(value: &Value, other: &Value, changed: &str) -> Json {
    if value.is_unknown() {
        return UNKNOWN.into();
    }
    if value.is_sensitive() || other.is_sensitive() {
        return if other.is_null() || is_same(value, other) { SENSITIVE } else { changed }.into();
    }
    let inner = members(value).map(|(place, it)| {
        let other = at(other, std::slice::from_ref(&place));
        (place, it, other)
    });
    if value.elements().is_some() {
        return inner.map(|(_, it, other)| shown(it, &other, changed)).collect();
    }
    if value.attributes().is_none() {
        return value.to_json();
    }
    // Most attributes of most resources are unset.
    let is_empty = |it: &Value| it.elements().is_some_and(<[_]>::is_empty);
    inner
        .filter(|(_, it, other)| !(it.is_null() || is_empty(it) && members(other).count() == 0))
        .filter_map(|(key, it, other)| Some((key.as_key()?.to_owned(), shown(it, &other, changed))))
        .collect()
}
