//! The state that a configuration asks for, before the provider has had its say.

use super::schema::{Field, Nesting, Object};
use super::tree::{at, is_same, map_members, members};
use crate::value::Value;

/// The configuration, with the prior value wherever it leaves a computed attribute out. With an
/// unknown `prior`, all those are unknown.
pub fn proposed(object: &Object, prior: &Value, config: &Value) -> Value {
    map_members(config, |name, config| {
        let Some(field) = name.as_key().and_then(|name| object.fields.get(name)) else {
            return config.clone();
        };
        let prior = at(prior, std::slice::from_ref(name));
        if field.is_computed && config.is_null() && !was_configured(field, &prior) {
            return prior.convert(&field.ty).unwrap_or(prior);
        }
        match &field.nested {
            None => config.clone(),
            Some((Nesting::Single | Nesting::Group, inner)) => proposed(inner, &prior, config),
            Some((Nesting::Set, inner)) if !prior.is_unknown() => of_set(inner, &prior, config),
            Some((_, inner)) => map_members(config, |place, config| {
                proposed(inner, &at(&prior, std::slice::from_ref(place)), config)
            }),
        }
    })
}

/// The elements of a set have no place, so each is paired with a prior one that it could have made.
fn of_set(object: &Object, prior: &Value, config: &Value) -> Value {
    let mut unpaired = prior.elements().unwrap_or_default().to_vec();
    map_members(config, |_, config| {
        let fits = |prior: &Value| is_same(&proposed(object, prior, config), prior);
        match unpaired.iter().position(fits) {
            Some(position) => unpaired.remove(position),
            None => config.clone(),
        }
    })
}

/// Whether a nested attribute holds something that only a configuration can have set. Leaving it
/// out then removes it.
fn was_configured(field: &Field, prior: &Value) -> bool {
    let Some((nesting, object)) = field.nested.as_ref().filter(|_| field.is_argument) else {
        return false;
    };
    let holds_argument = |value: &Value| {
        let mut set = value.attributes().into_iter().flatten().filter(|(_, it)| !it.is_null());
        set.any(|(name, value)| {
            object.fields.get(name).is_some_and(|it| !it.is_computed || was_configured(it, value))
        })
    };
    match nesting {
        Nesting::Single | Nesting::Group => holds_argument(prior),
        _ => members(prior).any(|(_, it)| holds_argument(it)),
    }
}

/// What references see before the provider is asked. It may fill in whatever is left out, even if
/// its schema does not call that computed.
pub fn before_asking(object: &Object, config: &Value) -> Value {
    Value::object(object.fields.iter().map(|(name, field)| {
        let given = at(config, &[name.as_str().into()]);
        let is_final = field.nested.is_none() && !given.is_null() && !field.is_write_only;
        (name, if is_final { given } else { Value::unknown_of(field.ty.clone()) })
    }))
}
