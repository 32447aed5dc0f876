//! Evaluates expressions and blocks, with Terraform's built-in functions.
//!
//! An [`Evaluator`] resolves references through a [`Scope`], and a [`Constraint`] is a variable's
//! type. This module must not know about modules, resources or clusters.

mod block;
mod call;
mod constraint;
mod dynamic;
mod expression;
mod failure;
mod functions;
mod iteration;
mod limits;
mod operator;
mod references;
mod sharing;
mod template;
mod traversal;

pub use constraint::Constraint;
pub use functions::{json_text, kubernetes_documents, kubernetes_yaml, render, split_yaml};
pub use references::{body_references, dynamic_references, references};
pub use sharing::SharedValues;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::environment::Environment;
use crate::syntax::{Body, Expr, ExprKind, Reference};
use crate::value::{self, Value};
use limits::Budget;

/// Resolves the names that an expression does not bind itself.
pub trait Scope {
    /// The value of the longest prefix of `reference` that names something, and how many of its
    /// steps that used. `try` and `can` catch its errors, so check `references` beforehand.
    fn resolve(&self, reference: &Reference) -> Result<(Value, usize), Diagnostic>;

    /// Calls a function of the provider with this local name. `None` where no provider is at hand.
    fn call_provider(&self, _name: &str, _: &ProviderCall) -> Option<Result<Value, Diagnostic>> {
        None
    }

    /// Whether `["${a_list}"]` is that list, as in Terraform 0.11, and not a list that holds it.
    fn splices_lists(&self) -> bool {
        false
    }

    /// Whether the same expressions are evaluated for other instances too.
    fn is_repeated(&self) -> bool {
        false
    }

    /// Where to keep what is the same whatever `count`, `each` and `self` are.
    fn shared_values(&self) -> Option<&SharedValues> {
        None
    }
}

/// A call of `provider::PROVIDER::NAME`, with its arguments evaluated.
pub struct ProviderCall<'a> {
    pub name: &'a str,
    pub arguments: &'a [(Value, Span)],
    pub span: &'a Span,
}

/// Whether a plan or an apply is running. `timestamp()`, `uuid()` and `bcrypt()` are unknown in a
/// plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Plan,
    Apply,
}

/// Evaluates expressions and blocks in one scope.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub scope: &'a dyn Scope,
    pub phase: Phase,
    pub environment: &'a Environment,
}

impl Evaluator<'_> {
    pub fn expr(&self, expr: &Expr) -> Result<Value, Diagnostics> {
        Ok(self.frame(&Budget::default()).evaluate(expr)?)
    }

    /// Evaluates a block, and expands its `dynamic` blocks. An attribute that fails is reported and
    /// becomes unknown, so that all errors show at once.
    pub fn block(&self, header: &Span, body: &Body, diagnostics: &mut Diagnostics) -> value::Block {
        self.frame(&Budget::default()).block(header, body, diagnostics)
    }

    /// The console's output for `expr`: its value or, for `type(...)`, the type of the argument.
    pub fn answer(&self, expr: &Expr) -> Result<String, Diagnostics> {
        if let ExprKind::Call(call) = &expr.kind
            && let ("type" | "core::type", [argument]) = (&*call.name.text, &call.arguments[..])
        {
            return Ok(self.expr(argument)?.ty().laid_out());
        }
        Ok(self.expr(expr)?.to_string())
    }

    fn frame<'a>(&'a self, budget: &'a Budget) -> Frame<'a> {
        Frame {
            evaluator: *self,
            budget,
            binding: None,
            hides_values: false,
            is_reading_ahead: false,
        }
    }
}

/// The value of an expression that may not refer to anything, as in a tfvars file or a default.
pub fn constant(environment: &Environment, expr: &Expr) -> Result<Value, Diagnostics> {
    let refused: Diagnostics = references(expr).into_iter().map(EmptyScope::refuse).collect();
    refused.into_result(())?;
    Evaluator { scope: &EmptyScope, phase: Phase::Apply, environment }.expr(expr)
}

/// Evaluates a block with every reference unknown.
pub fn outline(
    environment: &Environment,
    header: &Span,
    body: &Body,
    diagnostics: &mut Diagnostics,
) -> value::Block {
    Evaluator { scope: &UnknownScope, phase: Phase::Plan, environment }.block(
        header,
        body,
        diagnostics,
    )
}

struct UnknownScope;

impl Scope for UnknownScope {
    fn resolve(&self, _: &Reference) -> Result<(Value, usize), Diagnostic> {
        Ok((Value::unknown(), 0))
    }

    fn call_provider(&self, _: &str, _: &ProviderCall) -> Option<Result<Value, Diagnostic>> {
        Some(Ok(Value::unknown()))
    }
}

struct EmptyScope;

impl EmptyScope {
    fn refuse(reference: &Reference) -> Diagnostic {
        Diagnostic::error("a reference is not allowed here")
            .label(&reference.root.span, "this must be a fixed value")
            .hint("if it is meant as text, put it in quotes")
    }
}

impl Scope for EmptyScope {
    fn resolve(&self, reference: &Reference) -> Result<(Value, usize), Diagnostic> {
        Err(Self::refuse(reference))
    }
}

/// The context in which an expression is evaluated.
#[derive(Clone, Copy)]
struct Frame<'a> {
    evaluator: Evaluator<'a>,
    budget: &'a Budget,
    /// The innermost `for` variable or iterator.
    binding: Option<&'a Binding<'a>>,
    /// Inside a loop over something sensitive, whose members have no mark of their own. No message
    /// may quote a value here.
    hides_values: bool,
    is_reading_ahead: bool,
}

struct Binding<'a> {
    name: &'a str,
    value: Value,
    /// How many bindings there are, up to and including this one.
    level: usize,
    outer: Option<&'a Binding<'a>>,
}

impl Frame<'_> {
    /// Runs `inside` where `name` means `value`.
    fn with<T>(&self, name: &str, value: Value, inside: impl FnOnce(&Frame) -> T) -> T {
        let binding = Binding { name, value, level: self.level() + 1, outer: self.binding };
        inside(&Frame { binding: Some(&binding), ..*self })
    }

    /// Evaluates what the plan skips for an unknown value and drops the result, so that a saved
    /// plan holds the files that the apply will read there.
    fn read_ahead<T>(&self, skipped: impl FnOnce(&Frame) -> T) {
        if self.evaluator.phase == Phase::Plan && self.evaluator.environment.keeps_journal() {
            let own = Budget::default();
            let budget = if self.is_reading_ahead { self.budget } else { &own };
            let environment = &self.evaluator.environment.reading_ahead();
            let evaluator = Evaluator { environment, ..self.evaluator };
            skipped(&Frame { evaluator, budget, is_reading_ahead: true, ..*self });
        }
    }

    fn bound(&self, name: &str) -> Option<&Value> {
        let mut bindings = std::iter::successors(self.binding, |binding| binding.outer);
        let binding = bindings.find(|binding| binding.name == name)?;
        self.budget.variation.note(binding.level);
        Some(&binding.value)
    }

    fn level(&self) -> usize {
        self.binding.map_or(0, |binding| binding.level)
    }

    fn may_quote(&self, value: &Value) -> bool {
        !self.hides_values && !value.is_sensitive()
    }
}

#[cfg(test)]
mod tests;
