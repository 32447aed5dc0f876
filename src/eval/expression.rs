//! The forms of expression, and the simple ones among them.

use super::Frame;
use super::failure::{Outcome, all, both};
use super::limits::SizeCounter;
use super::sharing::is_costly;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Expr, ExprKind, Reference};
use crate::value::{Type, Value};

impl Frame<'_> {
    pub(super) fn evaluate(&self, expr: &Expr) -> Outcome {
        let scope = self.evaluator.scope;
        let may_recur = || is_costly(expr) && (self.binding.is_some() || scope.is_repeated());
        // What is read ahead is not recorded in full.
        match scope.shared_values().filter(|_| may_recur() && !self.is_reading_ahead) {
            Some(shared) => {
                shared.get_or_evaluate(expr, self.level(), &self.budget.variation, || {
                    self.compute(expr)
                })
            }
            None => self.compute(expr),
        }
    }

    fn compute(&self, expr: &Expr) -> Outcome {
        self.budget.spend(1, &expr.span, || match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.tuple(elements),
            ExprKind::Object(pairs) => self.object(pairs),
            ExprKind::Reference(reference) => self.reference(reference),
            ExprKind::Traversal(start, steps) => self.traverse(self.evaluate(start)?, steps),
            ExprKind::Call(call) => self.call(call, &expr.span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(left, operator, right) => self.binary(left, *operator, right),
            ExprKind::Conditional { condition, if_true, if_false } => {
                self.conditional(condition, if_true, if_false)
            }
            ExprKind::For(for_expression) => self.for_expression(for_expression),
        })
    }

    /// The value of `expr` as a `ty` that is not null. `role` names it in a message.
    pub(super) fn evaluate_as(&self, expr: &Expr, ty: &Type, role: &str) -> Outcome {
        require(&self.evaluate(expr)?, ty, role, &expr.span)
    }

    pub(super) fn each(&self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        let mut counter = SizeCounter::default();
        all(exprs.iter().map(|expr| counter.add_at(self.evaluate(expr)?, &expr.span)))
    }

    fn tuple(&self, elements: &[Expr]) -> Outcome {
        let tuple = Value::tuple(self.each(elements)?);
        let splices = self.evaluator.scope.splices_lists() && elements.iter().any(Expr::is_wrapped);
        Ok(if splices { tuple.flattened() } else { tuple })
    }

    fn reference(&self, reference: &Reference) -> Outcome {
        if matches!(&*reference.root.text, "count" | "each" | "self") {
            self.budget.variation.note(0);
        }
        let (value, used) = match self.bound(&reference.root.text) {
            Some(value) => (value.clone(), 0),
            None => (self.evaluator.scope.resolve(reference))
                .map_err(|error| error.or_at(&reference.root.span))?,
        };
        self.traverse(value, reference.steps.get(used..).unwrap_or_default())
    }

    fn object(&self, pairs: &[(Expr, Expr)]) -> Outcome {
        let mut counter = SizeCounter::default();
        let pairs = all(pairs.iter().map(|(key, expr)| {
            let value = self.evaluate(expr).and_then(|value| counter.add_at(value, &expr.span));
            both(self.evaluate_as(key, &Type::String, "key"), value)
        }))?;
        let sensitive = pairs.iter().any(|(key, _)| key.is_sensitive());
        let known = pairs.iter().map(|(key, value)| Some((key.as_str()?, value.clone())));
        let object = known.collect::<Option<Vec<_>>>().map_or_else(Value::unknown, Value::object);
        Ok(object.sensitive_if(sensitive))
    }

    /// Both results are evaluated, since the type depends on both, but only the chosen one can fail.
    fn conditional(&self, condition: &Expr, if_true: &Expr, if_false: &Expr) -> Outcome {
        let choice = self.evaluate_as(condition, &Type::Bool, "condition")?;
        let (yes, no) = (self.evaluate(if_true), self.evaluate(if_false));
        let sensitive = [&yes, &no].into_iter().flatten().chain([&choice]).any(Value::is_sensitive);
        let types = [(&yes, if_true), (&no, if_false)].map(|(outcome, expr)| match outcome {
            Ok(value) => value.ty(),
            Err(_) if matches!(expr.kind, ExprKind::Template(_)) => Type::String,
            Err(_) => Type::Any,
        });
        let inconsistent = || {
            Diagnostic::error("the two results of this condition have no type in common")
                .label(&if_true.span, format!("this is {}", types[0].described()))
                .label(&if_false.span, format!("this is {}", types[1].described()))
        };
        let ty = Type::unify(&types).ok_or_else(inconsistent)?;
        let undecided = [&yes, &no]
            .into_iter()
            .zip(&types)
            .any(|(outcome, ty)| *ty == Type::Any && !outcome.as_ref().is_ok_and(Value::is_null));
        let ty = if undecided { Type::Any } else { ty };
        let result = match choice.as_bool() {
            Some(true) => yes?,
            Some(false) => no?,
            None => Value::unknown(),
        };
        let result = result.convert(&ty).map_err(|error| inconsistent().note(error.to_string()))?;
        Ok(result.sensitive_if(sensitive))
    }
}

/// `value` as a `ty` that is not null.
pub(super) fn require(value: &Value, ty: &Type, role: &str, span: &Span) -> Outcome {
    let invalid =
        |why: String| Diagnostic::error(format!("invalid {role}")).label(span, why).into();
    if value.is_null() {
        return Err(invalid(format!("{} is required, not null", ty.described())));
    }
    value.convert(ty).map_err(|error| invalid(error.to_string()))
}
