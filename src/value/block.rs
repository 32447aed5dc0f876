//! A block after evaluation: values that still know where they were written.

use super::Value;
use crate::diagnostic::Span;

/// It is evaluated with no schema. Whoever reads it decides what each name means, and so can take
/// a map that was written as a block, or a block that was written as an attribute.
#[derive(Clone, Debug)]
pub struct Block {
    /// The header.
    pub span: Span,
    /// Attributes first, then nested blocks in the written order, with `dynamic` expanded.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub name_span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// An attribute, with the span of its expression.
    Value(Value, Span),
    Block(Block),
    /// A `dynamic` block whose `for_each` is unknown. Its content was evaluated once with an
    /// unknown iterator, so that its names and types can still be checked.
    UnknownBlocks(Block),
}
