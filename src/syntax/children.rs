//! The expressions directly inside an expression.

use super::{Expr, ExprKind, Step, TemplatePart};

impl Expr {
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) => vec![],
            ExprKind::Template(parts) => in_template(parts),
            ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Object(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Reference(reference) => in_steps(&reference.steps),
            ExprKind::Traversal(start, steps) => [vec![&**start], in_steps(steps)].concat(),
            ExprKind::Call(call) => call.arguments.iter().collect(),
            ExprKind::Unary(_, operand) => vec![operand],
            ExprKind::Binary(left, _, right) => vec![left, right],
            ExprKind::Conditional { condition, if_true, if_false } => {
                vec![condition, if_true, if_false]
            }
            ExprKind::For(form) => [&form.iteration.collection, &form.value]
                .into_iter()
                .chain(&form.key)
                .chain(&form.filter)
                .collect(),
        }
    }
}

fn in_steps<'a>(steps: &'a [Step]) -> Vec<&'a Expr> {
    let inside = |step: &'a Step| match step {
        Step::Attribute(_) => vec![],
        Step::Index(key) => vec![key],
        Step::Splat(_, steps) => in_steps(steps),
    };
    steps.iter().flat_map(inside).collect()
}

fn in_template<'a>(parts: &'a [TemplatePart]) -> Vec<&'a Expr> {
    let inside = |part: &'a TemplatePart| match part {
        TemplatePart::Text(_) => vec![],
        TemplatePart::Interpolation(expr) => vec![expr],
        TemplatePart::If { condition, if_true, if_false } => {
            [vec![condition], in_template(if_true), in_template(if_false)].concat()
        }
        TemplatePart::For(iteration, body) => {
            [vec![&iteration.collection], in_template(body)].concat()
        }
    };
    parts.iter().flat_map(inside).collect()
}
