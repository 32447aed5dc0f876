//! The values of the language, which can be unknown or sensitive in any part.
//!
//! The main types are [`Value`], its [`Type`], the exact [`Number`] and the evaluated [`Block`].
//! This module must not know about syntax or Kubernetes.

mod block;
mod convert;
mod display;
mod json;
mod number;
mod recorded;
mod selection;
mod set;
mod summary;
mod types;
mod unify;

use std::sync::Arc;

pub use block::{Block, Content, Entry};
pub use convert::ConversionError;
pub use display::quoted;
use litemap::LiteMap;
pub use number::{Number, NumberError};
pub use recorded::RecordedBlock;
pub use selection::Selection;
use summary::Summary;
pub use types::Type;
use unicode_normalization::UnicodeNormalization;

/// A value of the language, cheap to clone. Any part of it can be unknown or sensitive by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    data: Data,
    sensitive: bool,
    summary: Summary,
}

/// The elements of a list, set or tuple.
pub type Elements = Arc<[Value]>;
/// The entries of a map or object, as a sorted list. Most have only a few, and a tree would take ten
/// times their room.
pub type Attributes = LiteMap<String, Value>;

/// The content of a value, without its mark. The type in a collection is that of its elements.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Null(Type),
    /// The value is known only after apply.
    Unknown(Type),
    Bool(bool),
    Number(Number),
    String(Arc<str>),
    List(Type, Elements),
    Set(Type, Elements),
    Tuple(Elements),
    Map(Type, Arc<Attributes>),
    Object(Arc<Attributes>),
}

/// The last of a repeated key wins.
fn attributes(pairs: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Arc<Attributes> {
    // Through a list, all callers share one copy of the sorting code.
    let list: Vec<_> = pairs.into_iter().map(|(key, value)| (key.into(), value)).collect();
    let mut attributes = Attributes::with_capacity(list.len());
    attributes.extend(list);
    attributes.into()
}

impl Value {
    pub fn null() -> Self {
        Data::Null(Type::Any).into()
    }

    pub fn unknown() -> Self {
        Data::Unknown(Type::Any).into()
    }

    pub fn tuple(elements: impl IntoIterator<Item = Value>) -> Self {
        Data::Tuple(elements.into_iter().collect()).into()
    }

    pub fn object(pairs: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        Data::Object(attributes(pairs)).into()
    }

    /// A list. The elements must already be of type `element`; see `convert`.
    pub fn list(element: Type, elements: impl IntoIterator<Item = Value>) -> Self {
        Data::List(element, elements.into_iter().collect()).into()
    }

    /// A map. The values must already be of type `element`; see `convert`.
    pub fn map(element: Type, pairs: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        Data::Map(element, attributes(pairs)).into()
    }

    pub fn null_of(ty: Type) -> Self {
        Data::Null(ty).into()
    }

    pub fn unknown_of(ty: Type) -> Self {
        Data::Unknown(ty).into()
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) | Data::Unknown(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(element, _) => Type::list(element.clone()),
            Data::Set(element, _) => Type::set(element.clone()),
            Data::Map(element, _) => Type::map(element.clone()),
            Data::Tuple(elements) => Type::Tuple(elements.iter().map(Value::ty).collect()),
            Data::Object(attributes) => {
                Type::object(attributes.iter().map(|(name, value)| (name, value.ty())))
            }
        }
    }

    /// Describes the value for a message: `null`, `a string`, `an object`.
    pub fn described(&self) -> String {
        if self.is_null() { "null".into() } else { self.ty().described() }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub fn is_sensitive(&self) -> bool {
        self.sensitive
    }

    pub fn contains_unknown(&self) -> bool {
        self.summary.holds_unknown
    }

    pub fn contains_sensitive(&self) -> bool {
        self.sensitive || self.summary.holds_sensitive
    }

    /// The nesting depth of the value's collections.
    pub fn depth(&self) -> usize {
        self.summary.depth.into()
    }

    /// Roughly the bytes that the value would take if nothing in it were shared.
    pub fn size(&self) -> usize {
        self.summary.size as usize
    }

    /// Whether the two are one collection with one mark. It takes no time, unlike `==`.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        let shares_members = match (&self.data, &other.data) {
            (Data::List(_, one), Data::List(_, other))
            | (Data::Set(_, one), Data::Set(_, other))
            | (Data::Tuple(one), Data::Tuple(other)) => Arc::ptr_eq(one, other),
            (Data::Map(_, one), Data::Map(_, other)) | (Data::Object(one), Data::Object(other)) => {
                Arc::ptr_eq(one, other)
            }
            _ => false,
        };
        shares_members && self.sensitive == other.sensitive
    }

    /// Adds the sensitive mark if `sensitive` is true. It never removes the mark.
    pub fn sensitive_if(mut self, sensitive: bool) -> Self {
        self.sensitive |= sensitive;
        self
    }

    /// The value without sensitive marks at any depth.
    pub fn without_marks(&self) -> Self {
        if self.summary.holds_sensitive {
            self.map_members(Value::without_marks)
        } else {
            self.without_own_mark()
        }
    }

    /// The value without its own mark. Its elements keep theirs.
    pub fn without_own_mark(&self) -> Self {
        Self { sensitive: false, ..self.clone() }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(flag) = self.data { Some(flag) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    /// The members of a list, set or tuple. They do not carry this value's own mark.
    pub fn elements(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The members of a map or object. They do not carry this value's own mark.
    pub fn attributes(&self) -> Option<&Attributes> {
        match &self.data {
            Data::Map(_, attributes) | Data::Object(attributes) => Some(attributes),
            _ => None,
        }
    }

    /// The same kind of value, unmarked, with each member passed through `change`.
    fn map_members(&self, change: impl Fn(&Value) -> Value) -> Self {
        let elements = self.elements().into_iter().flatten().map(&change);
        let pairs =
            self.attributes().into_iter().flatten().map(|(key, value)| (key, change(value)));
        match &self.data {
            Data::List(element, _) => Self::list(element.clone(), elements),
            Data::Set(element, _) => Self::set(element.clone(), elements),
            Data::Tuple(_) => Self::tuple(elements),
            Data::Map(element, _) => Self::map(element.clone(), pairs),
            Data::Object(_) => Self::object(pairs),
            _ => self.without_own_mark(),
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        let leaf = Summary::leaf(matches!(data, Data::Unknown(_)));
        let add = |sum: Summary, it: &Value| sum.with_element(&it.summary, it.sensitive);
        let summary = match &data {
            Data::String(text) => leaf.with_text(text),
            Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
                elements.iter().fold(leaf, add)
            }
            Data::Map(_, pairs) | Data::Object(pairs) => {
                pairs.iter().fold(leaf, |sum, (key, value)| add(sum.with_text(key), value))
            }
            _ => leaf,
        };
        Self { summary, data, sensitive: false }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Data::Bool(flag).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Data::Number(number).into()
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::from(number).into()
    }
}

impl From<&str> for Value {
    /// Strings are kept in NFC, as in Terraform.
    fn from(text: &str) -> Self {
        Data::String(if text.is_ascii() {
            text.into()
        } else {
            text.nfc().collect::<String>().into()
        })
        .into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}
