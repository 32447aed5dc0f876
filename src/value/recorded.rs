//! Evaluated blocks in the form in which a revision stores them: with their marks, and no spans.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Block, Content, Entry, Value};
use crate::diagnostic::Span;

/// A block whose values are all known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedBlock(Vec<(String, Recorded)>);

/// It has no types, since whoever reads a block converts each value anyway.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Recorded {
    /// Nothing in it is sensitive.
    Plain(Json),
    Sensitive(Box<Recorded>),
    List(Vec<Recorded>),
    Map(BTreeMap<String, Recorded>),
    Block(RecordedBlock),
}

impl RecordedBlock {
    pub fn of(block: &Block) -> Self {
        let entries = block.entries.iter().map(|Entry { name, content, .. }| match content {
            Content::Value(value, _) => (name.clone(), Recorded::of(value)),
            Content::Block(inner) | Content::UnknownBlocks(inner) => {
                (name.clone(), Recorded::Block(Self::of(inner)))
            }
        });
        Self(entries.collect())
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|(name, _)| !names.contains(&name.as_str()));
        self
    }

    /// All of the block is at `span`.
    pub fn to_block(&self, span: &Span) -> Block {
        let entry = |(name, recorded): &(String, Recorded)| Entry {
            name: name.clone(),
            name_span: span.clone(),
            content: match recorded {
                Recorded::Block(inner) => Content::Block(inner.to_block(span)),
                other => Content::Value(other.to_value(), span.clone()),
            },
        };
        Block { span: span.clone(), entries: self.0.iter().map(entry).collect() }
    }
}

impl Recorded {
    fn of(value: &Value) -> Self {
        match (value.elements(), value.attributes()) {
            _ if value.is_sensitive() => {
                Self::Sensitive(Self::of(&value.without_own_mark()).into())
            }
            (Some(items), _) if value.contains_sensitive() => {
                Self::List(items.iter().map(Self::of).collect())
            }
            (_, Some(fields)) if value.contains_sensitive() => {
                Self::Map(fields.iter().map(|(key, it)| (key.clone(), Self::of(it))).collect())
            }
            _ => Self::Plain(value.to_json()),
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Plain(json) => Value::from_json(json),
            Self::Sensitive(inner) => inner.to_value().sensitive_if(true),
            Self::List(items) => Value::tuple(items.iter().map(Self::to_value)),
            Self::Map(fields) => Value::object(fields.iter().map(|(key, it)| (key, it.to_value()))),
            Self::Block(block) => block.to_block(&Span::nowhere()).to_value(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_stays_on_its_own_part() {
        let secret = Value::from("hunter2").sensitive_if(true);
        let list = Value::tuple([secret.clone(), 1.into()]);
        let value = Value::object([("a", list), ("b", Value::object([("c", true.into())]))]);
        for value in [secret, value.clone(), value.sensitive_if(true)] {
            let text = serde_json::to_string(&Recorded::of(&value)).unwrap();
            assert_eq!(serde_json::from_str::<Recorded>(&text).unwrap().to_value(), value);
        }
    }
}
