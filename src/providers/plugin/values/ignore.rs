//! `ignore_changes`: the prior value takes the place of the configured one.

use super::schema::Object;
use super::tree::{at, collect, map_fields, map_members, members};
use crate::object::{Path, Segment};
use crate::value::{Data, Value};

/// `value` with what `prior` has at each path. The empty path stands for every argument.
pub fn keep_ignored(object: &Object, ignored: &[Path], prior: &Value, value: &Value) -> Value {
    let is_ignorable =
        |name: &str| object.fields.get(name).is_some_and(|it| it.is_argument && !it.is_write_only);
    let all = || object.fields.keys().map(|name| Path::of(&[name])).collect();
    let paths = ignored.iter().flat_map(|it| if it.is_empty() { all() } else { vec![it.clone()] });
    paths
        .filter(|path| path.keys().next().is_some_and(is_ignorable))
        .fold(value.clone(), |value, path| restore(&value, prior, &path))
}

/// A state without what a configuration may not set.
pub fn arguments_of(object: &Object, state: &Value) -> Value {
    map_fields(object, state, &|field, value| {
        if field.is_argument { value } else { Value::null_of(field.ty.clone()) }
    })
}

fn restore(value: &Value, prior: &Value, path: &[Segment]) -> Value {
    let Some((first, rest)) = path.split_first() else { return prior.clone() };
    let is_map = |it: &Value| matches!(it.data(), Data::Map(..));
    let old = at(prior, std::slice::from_ref(first));
    if rest.is_empty() && (is_map(value) || value.is_null() && is_map(prior)) {
        // A key of a map can come and go.
        let others = members(value).filter(|(key, _)| key != first);
        let mut pairs: Vec<_> = others.map(|(key, it)| (key, it.clone())).collect();
        pairs.extend((!old.is_null()).then(|| (first.clone(), old)));
        return match pairs.is_empty() && (value.is_null() || prior.is_null()) {
            true => Value::null_of(value.ty()),
            false => collect(&value.ty(), pairs).sensitive_if(value.is_sensitive()),
        };
    }
    // What is new has no prior value to keep.
    let is_there = members(prior).any(|(segment, _)| segment == *first);
    map_members(value, |segment, it| match segment == first && is_there {
        true => restore(it, &old, rest),
        false => it.clone(),
    })
}
