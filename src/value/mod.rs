//! Values of the language, with their types and marks.

mod block;
mod number;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use block::{Block, Content, Entry};
pub use number::Number;
pub use types::Type;
use unicode_normalization::UnicodeNormalization;

/// Cheap to clone. Any part of a value can be unknown or sensitive by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    data: Data,
    sensitive: bool,
}

pub type Elements = Arc<[Value]>;
pub type Attributes = Arc<BTreeMap<String, Value>>;

/// The type beside a collection is that of its elements.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Null(Type),
    /// Known after apply.
    Unknown(Type),
    Bool(bool),
    Number(Number),
    String(Arc<str>),
    List(Type, Elements),
    Set(Type, Elements),
    Tuple(Elements),
    Map(Type, Attributes),
    Object(Attributes),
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

    pub fn object(attributes: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        let attributes = attributes.into_iter().map(|(name, value)| (name.into(), value));
        Data::Object(Arc::new(attributes.collect())).into()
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
        self.any(&Value::is_unknown)
    }

    pub fn contains_sensitive(&self) -> bool {
        self.any(&Value::is_sensitive)
    }

    /// Adds the mark; never takes it away.
    pub fn sensitive_if(mut self, sensitive: bool) -> Self {
        self.sensitive |= sensitive;
        self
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
    pub fn attributes(&self) -> Option<&BTreeMap<String, Value>> {
        match &self.data {
            Data::Map(_, attributes) | Data::Object(attributes) => Some(attributes),
            _ => None,
        }
    }

    fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        let elements = self.elements().into_iter().flatten();
        let attributes = self.attributes().into_iter().flat_map(BTreeMap::values);
        test(self) || elements.chain(attributes).any(|member| member.any(test))
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, sensitive: false }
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
