//! The bounds that keep any input from hanging the evaluator or exhausting its memory or stack.

use std::cell::Cell;

use super::failure::{Failure, Outcome};
use super::sharing::Variation;
use crate::diagnostic::{Diagnostic, Span};
use crate::value::Value;

/// The largest value, as `Value::size` counts it.
pub const MAX_SIZE: usize = 64 << 20;
/// The deepest nesting of collections.
pub const MAX_DEPTH: usize = 128;
/// The most subexpressions and loop iterations in one expression or block.
const MAX_STEPS: usize = 10_000_000;
/// The deepest nesting of expressions, where a template call counts as `TEMPLATE_NESTING`.
const MAX_NESTING: usize = 400;
pub const TEMPLATE_NESTING: usize = 8;

/// What one evaluation has used up.
#[derive(Default)]
pub struct Budget {
    steps: Cell<usize>,
    nesting: Cell<usize>,
    pub variation: Variation,
}

impl Budget {
    /// Runs `work` as one step that is `levels` deeper.
    pub fn spend<T>(
        &self,
        levels: usize,
        span: &Span,
        work: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        let outer = self.nesting.get();
        self.steps.update(|steps| steps + 1);
        if self.is_spent() {
            let excess = format!("the evaluation takes more than {MAX_STEPS} steps");
            return Err(refuse(Limit(excess), span));
        }
        if outer + levels > MAX_NESTING {
            return Err(refuse(Limit("expressions or templates nest too deeply".into()), span));
        }
        self.nesting.set(outer + levels);
        let outcome = work();
        self.nesting.set(outer);
        outcome
    }

    pub fn is_spent(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }
}

/// Describes a limit that was exceeded.
pub struct Limit(pub String);

pub fn refuse(Limit(excess): Limit, span: &Span) -> Failure {
    Failure::fatal(Diagnostic::error(excess).at(span).hint("split the work into smaller parts"))
}

pub fn check_size(size: usize) -> Result<(), Limit> {
    if size > MAX_SIZE {
        return Err(Limit(format!("the value would take more than {} MiB", MAX_SIZE >> 20)));
    }
    Ok(())
}

pub fn check_depth(depth: usize) -> Result<(), Limit> {
    if depth > MAX_DEPTH {
        return Err(Limit(format!("the value is nested more than {MAX_DEPTH} levels deep")));
    }
    Ok(())
}

/// The size of a collection while it is being built.
#[derive(Default)]
pub struct SizeCounter(usize);

impl SizeCounter {
    pub fn add(&mut self, member: Value) -> Result<Value, Limit> {
        self.0 += member.size();
        check_size(self.0)?;
        check_depth(member.depth())?;
        Ok(member)
    }

    pub fn add_at(&mut self, member: Value, span: &Span) -> Outcome {
        self.add(member).map_err(|limit| refuse(limit, span))
    }
}
