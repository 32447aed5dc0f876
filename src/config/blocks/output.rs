//! `output` blocks.

use super::{Condition, Reader};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::eval::{Constraint, Evaluator};
use crate::syntax::{Expr, ExprKind, Reference};
use crate::value::Value;

/// An `output` block.
pub struct Output {
    pub name: String,
    pub value: Option<Expr>,
    pub depends_on: Vec<Reference>,
    pub preconditions: Vec<Condition>,
    constraint: Option<Constraint>,
    pub is_sensitive: bool,
}

impl Output {
    pub fn read(name: &str, mut reader: Reader) -> Self {
        let output = Self {
            name: name.to_owned(),
            value: reader.required("value"),
            depends_on: reader.references("depends_on"),
            preconditions: Condition::read_all(&mut reader, "precondition"),
            constraint: reader.optional("type").and_then(|ty| {
                let ty = reader.unquote(ty);
                reader.keep(Constraint::parse(reader.environment, &ty))
            }),
            is_sensitive: [reader.flag("sensitive"), reader.flag("ephemeral")]
                .contains(&Some(true)),
        };
        _ = (reader.text("description"), reader.text("deprecated"));
        reader.finish();
        output
    }

    /// An output with a value that is known.
    pub fn constant(name: &str, value: Value, span: &Span) -> Self {
        Self {
            name: name.to_owned(),
            is_sensitive: value.is_sensitive(),
            value: Some(Expr { kind: ExprKind::Literal(value), span: span.clone() }),
            depends_on: vec![],
            preconditions: vec![],
            constraint: None,
        }
    }

    pub fn evaluate(&self, evaluator: Evaluator) -> Result<Value, Diagnostics> {
        Condition::check(&self.preconditions, evaluator, &format_args!("output.{}", self.name))?;
        let Some(expr) = &self.value else { return Ok(Value::unknown()) };
        let value = evaluator.expr(expr)?.sensitive_if(self.is_sensitive);
        let Some(constraint) = &self.constraint else { return Ok(value) };
        let invalid =
            |why| Diagnostic::error(format!("invalid value for output.{}: {why}", self.name));
        Ok(constraint.apply(&value).map_err(|why| invalid(why).at(&expr.span))?)
    }
}
