//! Sensitive marks, which do not travel to a plugin and back.

use super::schema::Object;
use super::tree::{map_fields, map_members};
use crate::object::{Path, Segment};
use crate::value::Value;

/// Marks what the schema calls sensitive, and what is at the `paths`.
pub fn mark(object: &Object, value: &Value, paths: &[Path]) -> Value {
    let value = map_fields(object, value, &|field, value| {
        let is_secret = field.is_sensitive && !value.is_null();
        value.sensitive_if(is_secret)
    });
    mark_paths(&value, paths)
}

pub fn mark_paths(value: &Value, paths: &[Path]) -> Value {
    paths.iter().fold(value.clone(), |value, path| mark_at(&value, path))
}

/// Marks each string that passes `test`.
pub fn mark_texts(value: &Value, test: &impl Fn(&str) -> bool) -> Value {
    match value.as_str() {
        Some(text) => value.clone().sensitive_if(!value.is_sensitive() && test(text)),
        None => map_members(value, |_, it| mark_texts(it, test)),
    }
}

fn mark_at(value: &Value, path: &[Segment]) -> Value {
    match path.split_first() {
        Some((first, rest)) if !value.is_unknown() => {
            map_members(
                value,
                |segment, it| {
                    if segment == first { mark_at(it, rest) } else { it.clone() }
                },
            )
        }
        _ => value.clone().sensitive_if(!value.is_null()),
    }
}

/// Write-only arguments go to the plugin, and into no plan or state.
pub fn without_write_only(object: &Object, value: &Value) -> Value {
    map_fields(object, value, &|field, value| {
        if field.is_write_only { Value::null_of(field.ty.clone()) } else { value }
    })
}
