//! Blocks, and the expansion of `dynamic` ones.

use super::Frame;
use super::dynamic::Dynamic;
use super::failure::Outcome;
use super::iteration::entries;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::syntax::{self, Body, Name};
use crate::value::{Block, Content, Data, Entry, Type, Value};

impl Frame<'_> {
    pub(super) fn block(&self, header: &Span, body: &Body, diagnostics: &mut Diagnostics) -> Block {
        let mut entries = Vec::with_capacity(body.attributes.len() + body.blocks.len());
        for syntax::Attribute { name, value: expr } in &body.attributes {
            let value = self.reported(self.evaluate(expr), diagnostics);
            let value = value.unwrap_or_else(Value::unknown);
            entries.push(entry(name, Content::Value(value, expr.span.clone())));
        }
        for nested in &body.blocks {
            if nested.kind.text == "dynamic" {
                if let Some(dynamic) = diagnostics.take(Dynamic::read(nested)) {
                    self.expand(&dynamic, &nested.header(), &mut entries, diagnostics);
                }
                continue;
            }
            if let Some(label) = nested.labels.first() {
                let message = format!("a `{}` block takes no label here", nested.kind.text);
                diagnostics.push(Diagnostic::error(message).at(&label.span));
            }
            let block = self.block(&nested.kind.span, &nested.body, diagnostics);
            entries.push(entry(&nested.kind, Content::Block(block)));
        }
        Block { span: header.clone(), entries }
    }

    fn expand(
        &self,
        dynamic: &Dynamic,
        header: &Span,
        into: &mut Vec<Entry>,
        diagnostics: &mut Diagnostics,
    ) {
        let span = &dynamic.for_each.span;
        let found = (self.evaluate(dynamic.for_each))
            .and_then(|collection| Ok((entries(&collection, span)?, collection)));
        let (rounds, collection) =
            self.reported(found, diagnostics).unwrap_or_else(|| (vec![], Value::unknown()));
        let round = |key: Value, value: Value, diagnostics: &mut Diagnostics| {
            let iterator = Value::object([("key", key), ("value", value)]);
            self.with(dynamic.iterator, iterator.sensitive_if(collection.is_sensitive()), |frame| {
                frame.block(header, dynamic.content, diagnostics)
            })
        };
        if collection.is_unknown() || collection.has_unknown_length() {
            let value = Value::unknown_of(collection.element_type());
            let key = match collection.data() {
                Data::Unknown(Type::List(_)) => Value::unknown_of(Type::Number),
                _ => Value::unknown(),
            };
            // There may turn out to be no such block, so only its arguments' names can be wrong yet.
            let block = round(key, value, &mut Diagnostics::default());
            into.push(entry(dynamic.kind, Content::UnknownBlocks(block)));
            return;
        }
        for (key, value) in rounds {
            let block = self.budget.spend(1, span, || Ok(round(key, value, diagnostics)));
            let Some(block) = self.reported(block, diagnostics) else { break };
            into.push(entry(dynamic.kind, Content::Block(block)));
        }
    }

    /// Reports a failure unless it repeats an earlier one. The iterations of a `dynamic` block tend
    /// to fail alike, and everything fails once the budget is spent.
    fn reported<T>(&self, outcome: Outcome<T>, diagnostics: &mut Diagnostics) -> Option<T> {
        let failure = match outcome {
            Ok(value) => return Some(value),
            Err(failure) => failure,
        };
        for new in failure.diagnostics {
            let repeats = |old: &Diagnostic| {
                old.labels == new.labels || self.budget.is_spent() && old.message == new.message
            };
            if !diagnostics.iter().rev().take(64).any(repeats) {
                diagnostics.push(new);
            }
        }
        None
    }
}

fn entry(name: &Name, content: Content) -> Entry {
    Entry { name: name.text.clone(), name_span: name.span.clone(), content }
}
