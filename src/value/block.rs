//! Evaluated blocks, whose values keep their spans.

use std::collections::BTreeMap;

use super::Value;
use crate::diagnostic::Span;

/// A block, evaluated without a schema. Its reader decides what each name means, and so can accept
/// a map that was written as a block, or a block that was written as an attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The span of the block's header.
    pub span: Span,
    /// Attributes first, then nested blocks in the written order, with `dynamic` expanded.
    pub entries: Vec<Entry>,
}

/// An evaluated attribute or nested block.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub name_span: Span,
    pub content: Content,
}

/// The value or the body of an entry.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// An attribute, with the span of its expression.
    Value(Value, Span),
    Block(Block),
    /// A `dynamic` block whose `for_each` is unknown. Its content was evaluated once with an
    /// unknown iterator, so that its names and types can still be checked.
    UnknownBlocks(Block),
}

impl Block {
    /// The block as an object, for a map that was written as a block. Nested blocks of one name
    /// become a tuple of objects, which is unknown if their number is.
    pub fn to_value(&self) -> Value {
        let mut attributes = BTreeMap::new();
        let mut blocks: BTreeMap<&String, Vec<Value>> = BTreeMap::new();
        for Entry { name, content, .. } in &self.entries {
            match content {
                Content::Value(value, _) => _ = attributes.insert(name, value.clone()),
                Content::Block(block) => blocks.entry(name).or_default().push(block.to_value()),
                Content::UnknownBlocks(_) => _ = attributes.insert(name, Value::unknown()),
            }
        }
        let blocks = blocks.into_iter().map(|(name, blocks)| (name, Value::tuple(blocks)));
        Value::object(blocks.chain(attributes))
    }
}
