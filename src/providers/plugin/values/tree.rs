//! Looking into values, and building them anew.

use super::schema::{Field, Nesting, Object};
use crate::object::{Path, Segment};
use crate::value::{Data, Type, Value};

pub fn member<'a>(value: &'a Value, segment: &Segment) -> Option<&'a Value> {
    match segment {
        Segment::Key(key) => value.attributes()?.get(key),
        Segment::Index(index) => value.elements()?.get(*index),
    }
}

/// Null if there is nothing at the path, and unknown if that cannot be told yet.
pub fn at(value: &Value, path: &[Segment]) -> Value {
    match path.split_first() {
        None => value.clone(),
        Some(_) if value.is_unknown() => Value::unknown(),
        Some((first, rest)) => member(value, first).map_or_else(Value::null, |it| at(it, rest)),
    }
}

pub fn members(value: &Value) -> impl Iterator<Item = (Segment, &Value)> {
    let elements = value.elements().into_iter().flatten().enumerate();
    let attributes = value.attributes().into_iter().flatten();
    (elements.map(|(index, it)| (index.into(), it)))
        .chain(attributes.map(|(key, it)| (key.as_str().into(), it)))
}

/// A collection of the kind that `ty` names. An element type that is not decided is taken from the
/// first element.
pub fn collect(ty: &Type, members: Vec<(Segment, Value)>) -> Value {
    let element = |declared: &Type| match members.first() {
        Some((_, first)) if !declared.is_decided() => first.ty(),
        _ => declared.clone(),
    };
    let values = || members.iter().map(|(_, it)| it.clone());
    let pairs = || members.iter().filter_map(|(key, it)| Some((key.as_key()?, it.clone())));
    match ty {
        Type::List(declared) => Value::list(element(declared), values()),
        Type::Set(declared) => Value::set(element(declared), values()),
        Type::Map(declared) => Value::map(element(declared), pairs()),
        Type::Object(_) => Value::object(pairs()),
        _ => Value::tuple(values()),
    }
}

/// The same kind of collection with the same mark. Any other value is returned as it is.
pub fn map_members(value: &Value, mut change: impl FnMut(&Segment, &Value) -> Value) -> Value {
    let changed = members(value).map(|(segment, it)| {
        let changed = change(&segment, it);
        (segment, changed)
    });
    let rebuilt = match value.data() {
        Data::List(..) | Data::Set(..) | Data::Map(..) => collect(&value.ty(), changed.collect()),
        Data::Tuple(_) => Value::tuple(changed.map(|(_, it)| it)),
        Data::Object(_) => {
            Value::object(changed.filter_map(|(key, it)| Some((key.as_key()?.to_owned(), it))))
        }
        _ => return value.clone(),
    };
    rebuilt.sensitive_if(value.is_sensitive())
}

/// Passes every field at any depth through `change`, the inner ones first.
pub fn map_fields(
    object: &Object,
    value: &Value,
    change: &impl Fn(&Field, Value) -> Value,
) -> Value {
    map_members(value, |name, value| {
        let Some(field) = name.as_key().and_then(|name| object.fields.get(name)) else {
            return value.clone();
        };
        let inner = match &field.nested {
            None => value.clone(),
            Some((Nesting::Single | Nesting::Group, inner)) => map_fields(inner, value, change),
            Some((_, inner)) => map_members(value, |_, it| map_fields(inner, it, change)),
        };
        change(field, inner)
    })
}

/// Whether two values are known to be equal, whatever their marks and the types of their nulls.
pub fn is_same(one: &Value, other: &Value) -> bool {
    match (one.data(), other.data()) {
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) => false,
        (Data::Null(_), Data::Null(_)) => true,
        _ if one.elements().and(other.elements()).is_some()
            || one.attributes().and(other.attributes()).is_some() =>
        {
            members(one).count() == members(other).count()
                && members(one).zip(members(other)).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
        }
        (one, other) => one == other,
    }
}

/// The paths of the outermost parts that pass `test`.
pub fn paths_where(value: &Value, test: fn(&Value) -> bool) -> Vec<Path> {
    if test(value) {
        return vec![Path::default()];
    }
    let below = members(value).flat_map(|(segment, it)| {
        let paths = paths_where(it, test).into_iter();
        paths.map(move |rest| [segment.clone()].into_iter().chain(rest.iter().cloned()).collect())
    });
    below.collect()
}
