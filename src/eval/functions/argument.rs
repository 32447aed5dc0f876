//! The Rust types that a function's body can take, and the parameters that they declare.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::error::{FunctionResult, bad_argument};
use crate::value::{Attributes, Data, Number, Type, Value};

pub(in crate::eval) struct Parameter {
    pub ty: Type,
    pub count: Count,
    pub nullable: bool,
    /// Where the body handles unknowns. One anywhere else makes the result unknown, and the body is
    /// not run.
    pub unknowns: Handling,
    /// Where the body handles marks. One anywhere else moves from the argument to the result.
    pub marks: Handling,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::eval) enum Count {
    One,
    Optional,
    Any,
}

/// Where in an argument the body deals with unknowns or marks by itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::eval) enum Handling {
    Nowhere,
    InMembers,
    Anywhere,
}

impl Parameter {
    fn of(ty: Type) -> Self {
        let (unknowns, marks) = (Handling::Nowhere, Handling::Nowhere);
        Self { ty, count: Count::One, nullable: false, unknowns, marks }
    }
}

/// The arguments that have not been taken yet.
pub(super) struct Cursor<'a> {
    values: &'a [Value],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(values: &'a [Value]) -> Self {
        Self { values, position: 0 }
    }

    fn has_more(&self) -> bool {
        self.position < self.values.len()
    }
}

pub(super) trait Argument: Sized {
    fn parameter() -> Parameter;
    fn take(cursor: &mut Cursor) -> FunctionResult<Self>;
}

/// What can be read from one value, after its conversion to the parameter's type.
pub(super) trait Single: Sized {
    fn declare() -> Parameter;
    fn read(value: &Value) -> Result<Self, &'static str>;
}

impl<T: Single> Argument for T {
    fn parameter() -> Parameter {
        T::declare()
    }

    fn take(cursor: &mut Cursor) -> FunctionResult<Self> {
        let position = cursor.position;
        cursor.position += 1;
        let value = cursor.values.get(position).ok_or("it is missing");
        value.and_then(T::read).map_err(|why| bad_argument(position, why))
    }
}

impl<T: Single> Argument for Option<T> {
    fn parameter() -> Parameter {
        Parameter { count: Count::Optional, ..T::declare() }
    }

    fn take(cursor: &mut Cursor) -> FunctionResult<Self> {
        cursor.has_more().then(|| T::take(cursor)).transpose()
    }
}

/// All the remaining arguments.
pub(super) struct Rest<T>(pub Vec<T>);

impl<T: Single> Argument for Rest<T> {
    fn parameter() -> Parameter {
        Parameter { count: Count::Any, ..T::declare() }
    }

    fn take(cursor: &mut Cursor) -> FunctionResult<Self> {
        let rest = std::iter::from_fn(|| cursor.has_more().then(|| T::take(cursor)));
        rest.collect::<FunctionResult<_>>().map(Rest)
    }
}

pub(super) type Text = Arc<str>;

/// A list of anything, and the type of its elements.
pub(super) struct List(pub Type, pub Arc<[Value]>);

/// A set of anything.
pub(super) struct Set(pub Value);

/// Any value as it was given, even if null, unknown or sensitive.
pub(super) struct Raw(pub Value);

/// An element that may be null or unknown.
pub(super) struct MaybeUnknown<T>(pub Value, std::marker::PhantomData<T>);

const NULL: &str = "it must not hold a null";

macro_rules! single {
    ($($rust:ty: $ty:expr, $data:pat => $read:expr;)*) => {$(
        impl Single for $rust {
            fn declare() -> Parameter {
                Parameter::of($ty)
            }

            fn read(value: &Value) -> Result<Self, &'static str> {
                if let $data = value.data() { $read } else { Err(NULL) }
            }
        }
    )*};
}

single! {
    bool: Type::Bool, Data::Bool(flag) => Ok(*flag);
    Text: Type::String, Data::String(text) => Ok(text.clone());
    Number: Type::Number, Data::Number(number) => Ok(number.clone());
    i64: Type::Number, Data::Number(number) => {
        number.to_i64().ok_or("a whole number of up to 64 bits is required: see `floor`")
    };
    usize: Type::Number, Data::Number(number) => {
        let whole = number.to_i64().and_then(|whole| whole.try_into().ok());
        whole.ok_or("a whole number that is not negative is required: see `floor`")
    };
    List: Type::list(Type::Any), Data::List(ty, elements) => Ok(List(ty.clone(), elements.clone()));
}

impl Single for Value {
    fn declare() -> Parameter {
        Parameter::of(Type::Any)
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        Ok(value.clone())
    }
}

impl Single for Set {
    fn declare() -> Parameter {
        Parameter::of(Type::set(Type::Any))
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        Ok(Self(value.clone()))
    }
}

impl Single for Raw {
    fn declare() -> Parameter {
        let (unknowns, marks) = (Handling::Anywhere, Handling::Anywhere);
        Parameter { nullable: true, unknowns, marks, ..Parameter::of(Type::Any) }
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        Ok(Self(value.clone()))
    }
}

impl<T: Single> Single for MaybeUnknown<T> {
    fn declare() -> Parameter {
        Parameter { unknowns: Handling::InMembers, ..T::declare() }
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        Ok(Self(value.clone(), std::marker::PhantomData))
    }
}

impl<T: Single> Single for Vec<T> {
    fn declare() -> Parameter {
        let element = T::declare();
        Parameter { ty: Type::list(element.ty), ..element }
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        value.elements().ok_or(NULL)?.iter().map(T::read).collect()
    }
}

impl<T: Single> Single for BTreeMap<String, T> {
    fn declare() -> Parameter {
        Parameter::of(Type::map(T::declare().ty))
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        let pairs = value.attributes().ok_or(NULL)?.iter();
        pairs.map(|(key, value)| Ok((key.clone(), T::read(value)?))).collect()
    }
}

/// The elements of the argument at `position`, which may be a set.
pub(super) fn sequence(value: &Value, position: usize) -> FunctionResult<&[Value]> {
    value.elements().ok_or_else(|| bad_argument(position, "a list, set or tuple is required"))
}

/// The elements of the argument at `position`, which may not be a set.
pub(super) fn ordered(value: &Value, position: usize) -> FunctionResult<&[Value]> {
    match value.data() {
        Data::List(_, elements) | Data::Tuple(elements) => Ok(elements),
        Data::Set(..) => {
            Err(bad_argument(position, "a set has no order: make it a list with `tolist`"))
        }
        _ => Err(bad_argument(position, "a list or tuple is required")),
    }
}

pub(super) fn mapping(value: &Value, position: usize) -> FunctionResult<&Attributes> {
    value.attributes().ok_or_else(|| bad_argument(position, "a map or object is required"))
}
