//! Finding what an expression refers to, without evaluating it.

use super::dynamic::Dynamic;
use crate::syntax::{Body, Expr, ExprKind, Iteration, Reference, Step, TemplatePart};

/// The references in an expression, except those to `for` variables.
pub fn references(expr: &Expr) -> Vec<&Reference> {
    let mut search = Search::default();
    search.expr(expr);
    search.found
}

/// The references in a body, except those to `for` variables and the iterators of `dynamic` blocks.
pub fn body_references(body: &Body) -> Vec<&Reference> {
    let mut search = Search::default();
    search.body(body);
    search.found
}

/// Those of `body_references` that are in the `content` of a `dynamic` block.
pub fn dynamic_references(body: &Body) -> Vec<&Reference> {
    let inside = body.blocks.iter().flat_map(|block| match block.kind.text.as_str() {
        "dynamic" => {
            Dynamic::read(block).map_or(vec![], |dynamic| body_references(dynamic.content))
        }
        _ => dynamic_references(&block.body),
    });
    inside.collect()
}

#[derive(Default)]
struct Search<'a> {
    bound: Vec<&'a str>,
    found: Vec<&'a Reference>,
}

impl<'a> Search<'a> {
    fn body(&mut self, body: &'a Body) {
        self.exprs(body.attributes.iter().map(|attribute| &attribute.value));
        for block in &body.blocks {
            if block.kind.text != "dynamic" {
                self.body(&block.body);
            } else if let Ok(dynamic) = Dynamic::read(block) {
                self.expr(dynamic.for_each);
                self.bound.push(dynamic.iterator);
                self.body(dynamic.content);
                self.bound.pop();
            }
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.exprs(elements),
            ExprKind::Object(pairs) => {
                self.exprs(pairs.iter().flat_map(|(key, value)| [key, value]))
            }
            ExprKind::Reference(reference) => {
                if !self.bound.contains(&&*reference.root.text) {
                    self.found.push(reference);
                }
                self.steps(&reference.steps);
            }
            ExprKind::Traversal(start, steps) => {
                self.expr(start);
                self.steps(steps);
            }
            // Its second argument is a type, whose keywords only look like references.
            ExprKind::Call(call) if matches!(&*call.name.text, "convert" | "core::convert") => {
                self.exprs(call.arguments.first());
            }
            ExprKind::Call(call) => self.exprs(&call.arguments),
            ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Binary(left, _, right) => self.exprs([&**left, right]),
            ExprKind::Conditional { condition, if_true, if_false } => {
                self.exprs([&**condition, if_true, if_false]);
            }
            ExprKind::For(form) => self.iteration(&form.iteration, |search| {
                search.exprs(form.key.iter().chain([&form.value]).chain(&form.filter));
            }),
        }
    }

    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match step {
                Step::Attribute(_) => {}
                Step::Index(key) => self.expr(key),
                Step::Splat(_, steps) => self.steps(steps),
            }
        }
    }

    fn template(&mut self, parts: &'a [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(_) => {}
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If { condition, if_true, if_false } => {
                    self.expr(condition);
                    self.template(if_true);
                    self.template(if_false);
                }
                TemplatePart::For(iteration, body) => {
                    self.iteration(iteration, |search| search.template(body));
                }
            }
        }
    }

    fn iteration(&mut self, iteration: &'a Iteration, inside: impl FnOnce(&mut Self)) {
        self.expr(&iteration.collection);
        let outer = self.bound.len();
        self.bound.extend(iteration.key.iter().chain([&iteration.value]).map(|name| &*name.text));
        inside(self);
        self.bound.truncate(outer);
    }
}
