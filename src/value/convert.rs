//! Converting a value to a type.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use super::{Attributes, Data, Number, Type, Value};

/// Why a conversion failed, and where in the value. It never quotes the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversionError {
    /// The path to the failure, innermost step first.
    places: Vec<String>,
    reason: String,
}

impl ConversionError {
    fn new(reason: impl ToString) -> Self {
        Self { places: vec![], reason: reason.to_string() }
    }

    fn within(mut self, place: String) -> Self {
        self.places.push(place);
        self
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.places.iter().rev().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.reason)
    }
}

impl std::error::Error for ConversionError {}

type Converted<T = Value> = Result<T, ConversionError>;

impl Value {
    /// Converts the value to `target`, inferring each `any`. Marks, nulls and unknowns pass
    /// through.
    pub fn convert(&self, target: &Type) -> Converted {
        match (self.data(), target) {
            (_, Type::Any)
            | (Data::String(_), Type::String)
            | (Data::Number(_), Type::Number)
            | (Data::Bool(_), Type::Bool) => Ok(self.clone()),
            (Data::List(have, _), Type::List(want))
            | (Data::Set(have, _), Type::Set(want))
            | (Data::Map(have, _), Type::Map(want))
                if *have == **want || **want == Type::Any =>
            {
                Ok(self.clone())
            }
            _ => match change(self, target) {
                Ok(converted) => Ok(converted.sensitive_if(self.is_sensitive())),
                // The keys of a sensitive map are sensitive too.
                Err(error) if self.is_sensitive() => Err(ConversionError::new(error.reason)),
                Err(error) => Err(error),
            },
        }
    }
}

fn change(value: &Value, target: &Type) -> Converted {
    let mismatch = || {
        let (wanted, found) = (target.described(), value.ty().described());
        ConversionError::new(format!("{wanted} is required, not {found}"))
    };
    let elements = || value.elements().ok_or_else(mismatch);
    let attributes = || value.attributes().ok_or_else(mismatch);
    match (value.data(), target) {
        (Data::Null(ty), _) => ty.converted(target).map(Value::null_of).ok_or_else(mismatch),
        (Data::Unknown(ty), _) => ty.converted(target).map(Value::unknown_of).ok_or_else(mismatch),
        (Data::Bool(flag), Type::String) => Ok(flag.to_string().into()),
        (Data::Number(number), Type::String) => Ok(number.to_string().into()),
        (Data::String(text), Type::Number) => {
            text.parse::<Number>().map(Value::from).map_err(ConversionError::new)
        }
        (Data::String(text), Type::Bool) => match &**text {
            "true" | "1" => Ok(true.into()),
            "false" | "0" => Ok(false.into()),
            _ => Err(ConversionError::new("a bool is required: `true` or `false`, in lower case")),
        },
        (_, Type::List(element) | Type::Set(element)) => {
            let elements = elements()?;
            if element.is_primitive() && elements.iter().any(is_sequence) {
                return value.flattened().convert(target);
            }
            let members = elements.iter().enumerate();
            let (element, members) = to_one_type(members, element, &value.element_type())?;
            Ok(match target {
                Type::Set(_) => Value::set(element, members),
                _ if value.has_unknown_length() => Value::unknown_of(Type::list(element)),
                _ => Value::list(element, members),
            })
        }
        (_, Type::Map(element)) => {
            let pairs = attributes()?;
            let (element, members) = to_one_type(pairs.iter(), element, &value.element_type())?;
            Ok(Value::map(element, pairs.keys().zip(members)))
        }
        (_, Type::Tuple(types)) => to_tuple(elements()?, types),
        (_, Type::Object(types)) => to_object(attributes()?, types),
        _ => Err(mismatch()),
    }
}

/// Converts the elements of a collection, and returns their common type with them.
fn to_one_type<'a>(
    members: impl Iterator<Item = (impl fmt::Debug, &'a Value)>,
    wanted: &Type,
    declared: &Type,
) -> Converted<(Type, Vec<Value>)> {
    let members = members.map(|(key, member)| {
        member.convert(wanted).map_err(|error| error.within(format!("element {key:?}")))
    });
    let members: Vec<Value> = members.try_collect()?;
    if members.is_empty() {
        let mismatch = || format!("each element must be {}", wanted.described());
        return Ok((
            declared.converted(wanted).ok_or_else(|| ConversionError::new(mismatch()))?,
            members,
        ));
    }
    if wanted.is_decided() {
        return Ok((wanted.clone(), members));
    }
    let shared = Type::unify(&members.iter().map(Value::ty).dedup().collect_vec())
        .ok_or_else(|| ConversionError::new("all elements must have the same type"))?;
    let members = members.iter().map(|member| member.convert(&shared)).try_collect()?;
    Ok((shared, members))
}

fn to_tuple(elements: &[Value], types: &[Type]) -> Converted {
    if elements.len() != types.len() {
        return Err(ConversionError::new(format!("a tuple of length {} is required", types.len())));
    }
    let elements = elements.iter().zip(types).enumerate().map(|(index, (element, ty))| {
        element.convert(ty).map_err(|error| error.within(format!("element {index}")))
    });
    elements.process_results(|elements| Value::tuple(elements))
}

/// Converts to an object type. Attributes that the type does not name are dropped.
fn to_object(attributes: &Attributes, types: &BTreeMap<String, Type>) -> Converted {
    let pairs = types.iter().map(|(name, ty)| {
        let missing = || ConversionError::new(format!("attribute {name:?} is required"));
        let converted = attributes.get(name).ok_or_else(missing)?.convert(ty);
        Ok((name, converted.map_err(|error| error.within(format!("attribute {name:?}")))?))
    });
    pairs.process_results(|pairs| Value::object(pairs))
}

fn is_sequence(value: &Value) -> bool {
    value.elements().is_some() || matches!(value.data(), Data::Unknown(ty) if ty.is_sequence())
}

impl Value {
    /// A tuple of the elements, with each sequence among them replaced by its own, at any depth.
    /// Conversion does this where a flat list is wanted, for Terraform 0.11's `["${a_list}"]`.
    pub fn flattened(&self) -> Value {
        fn gather(sequence: &Value, flat: &mut Vec<Value>, sensitive: &mut bool) -> Option<()> {
            *sensitive |= sequence.is_sensitive();
            for element in sequence.elements().filter(|_| !sequence.has_unknown_length())? {
                if is_sequence(element) || *element.data() == Data::Unknown(Type::Any) {
                    gather(element, flat, sensitive)?;
                } else {
                    flat.push(element.clone());
                }
            }
            Some(())
        }
        let (mut flat, mut sensitive) = (vec![], false);
        match gather(self, &mut flat, &mut sensitive) {
            Some(()) => Value::tuple(flat).sensitive_if(sensitive),
            None => Value::unknown().sensitive_if(self.contains_sensitive()),
        }
    }

    /// Whether this is a set with unknown elements, which may turn out to be duplicates.
    pub fn has_unknown_length(&self) -> bool {
        matches!(self.data(), Data::Set(_, members) if members.len() > 1 && self.contains_unknown())
    }

    /// The declared type of a list's, set's or map's elements, else `any`.
    pub fn element_type(&self) -> Type {
        match self.data() {
            Data::List(element, _) | Data::Set(element, _) | Data::Map(element, _) => {
                element.clone()
            }
            Data::Null(ty) | Data::Unknown(ty) => ty.element().cloned().unwrap_or(Type::Any),
            _ => Type::Any,
        }
    }
}

impl Type {
    /// The type that a value of this type has after conversion to `target`, if any can be converted.
    fn converted(&self, target: &Type) -> Option<Type> {
        let element = |wanted: &Type| {
            let members = self.members().into_iter().map(|member| match member {
                _ if self.is_sequence() && member.is_sequence() && wanted.is_primitive() => {
                    member.converted(target).map(|_| wanted.clone())
                }
                _ => member.converted(wanted),
            });
            Type::unify(members.collect::<Option<Vec<_>>>()?.iter().chain([wanted]))
        };
        match (self, target) {
            (_, Type::Any) => Some(self.clone()),
            (Type::Any, _) => Some(target.clone()),
            (Type::Bool, Type::Number) | (Type::Number, Type::Bool) => None,
            _ if self.is_primitive() && target.is_primitive() => Some(target.clone()),
            (_, Type::List(wanted)) if self.is_sequence() => element(wanted).map(Type::list),
            (_, Type::Set(wanted)) if self.is_sequence() => element(wanted).map(Type::set),
            (_, Type::Map(wanted)) if self.is_mapping() => element(wanted).map(Type::map),
            (Type::Tuple(have), Type::Tuple(want)) if have.len() == want.len() => {
                let elements =
                    have.iter().zip(want.iter()).map(|(have, want)| have.converted(want));
                elements.collect::<Option<_>>().map(Type::Tuple)
            }
            (Type::List(have) | Type::Set(have), Type::Tuple(want)) => {
                want.iter().map(|want| have.converted(want)).collect::<Option<_>>().map(Type::Tuple)
            }
            (_, Type::Object(want)) if self.is_mapping() => {
                let pairs = want.iter().map(|(name, want)| {
                    let have =
                        if let Type::Object(have) = self { have.get(name) } else { self.element() };
                    Some((name, have?.converted(want)?))
                });
                pairs.collect::<Option<Vec<_>>>().map(Type::object)
            }
            _ => None,
        }
    }
}
