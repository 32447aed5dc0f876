//! Evaluates once what is the same in each instance of a block, and in each round of a loop.
//!
//! Without this, `element(a.*.id, count.index)` costs the square of the number of instances.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use super::failure::Outcome;
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::Value;

/// The values of the expressions of one module instance that do not vary. The expressions must stay
/// where they are, and what they refer to as it is, for as long as this is used.
#[derive(Default)]
pub struct SharedValues(RefCell<HashMap<*const Expr, Value>>);

/// The outermost thing that varies and has been read: 0 for the instance, and from 1 on for the
/// variables of the enclosing loops.
#[derive(Default)]
pub struct Variation(Cell<Option<usize>>);

impl Variation {
    pub fn note(&self, level: usize) {
        self.0.update(|known| Some(known.map_or(level, |known| known.min(level))));
    }
}

impl SharedValues {
    /// The value of `expr`, which is inside `level` loop variables.
    pub(super) fn get_or_evaluate(
        &self,
        expr: &Expr,
        level: usize,
        variation: &Variation,
        evaluate: impl FnOnce() -> Outcome,
    ) -> Outcome {
        if let Some(value) = self.0.borrow().get(&std::ptr::from_ref(expr)) {
            return Ok(value.clone());
        }
        let outer = variation.0.take();
        let outcome = evaluate();
        if let Ok(value) = &outcome
            && variation.0.get().is_none_or(|read| read > level)
        {
            self.0.borrow_mut().insert(expr, value.clone());
        }
        outer.into_iter().for_each(|level| variation.note(level));
        outcome
    }
}

/// Whether the work may grow with the size of a collection.
pub fn is_costly(expr: &Expr) -> bool {
    let has_splat = |steps: &[Step]| steps.iter().any(|step| matches!(step, Step::Splat(..)));
    match &expr.kind {
        ExprKind::Call(_) | ExprKind::For(_) | ExprKind::Conditional { .. } => true,
        ExprKind::Reference(reference) => has_splat(&reference.steps),
        ExprKind::Traversal(_, steps) => has_splat(steps),
        _ => false,
    }
}
