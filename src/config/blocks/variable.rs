//! `variable` blocks.

use std::cell::RefCell;

use super::{Condition, Reader};
use crate::diagnostic::{Diagnostic, Span};
use crate::environment::Environment;
use crate::eval::{Constraint, constant};
use crate::plan::Secrets;
use crate::syntax::ExprKind;
use crate::value::Value;

/// A `variable` block.
pub struct Variable {
    pub name: String,
    pub header: Span,
    pub description: Option<String>,
    pub is_sensitive: bool,
    pub(in crate::config) default: Option<Value>,
    pub(in crate::config) validations: Vec<Condition>,
    constraint: Option<Constraint>,
    is_nullable: bool,
    /// The last value whose secrets were registered. Each instance of a module may get the same.
    registered: RefCell<Value>,
}

impl Variable {
    pub(in crate::config) fn read(name: &str, header: Span, mut reader: Reader) -> Self {
        let constraint = reader.optional("type").and_then(|ty| {
            let is_quoted = matches!(ty.kind, ExprKind::Literal(_));
            let ty = if is_quoted { reader.unquote(ty) } else { ty };
            reader.keep(Constraint::parse(reader.environment, &ty))
        });
        // An ephemeral value is masked like a sensitive one.
        let secrecy = [reader.flag("sensitive"), reader.flag("ephemeral")];
        let mut variable = Self {
            name: name.to_owned(),
            header,
            description: reader.text("description").map(|text| text.text),
            is_sensitive: secrecy.contains(&Some(true)),
            default: None,
            validations: Condition::read_all(&mut reader, "validation"),
            constraint,
            is_nullable: reader.flag("nullable").unwrap_or(true),
            registered: RefCell::new(Value::null()),
        };
        if let Some(expr) = reader.optional("default") {
            let default = reader.keep(constant(reader.environment, &expr)).and_then(|value| {
                reader.keep(variable.accept(reader.environment, &value, &expr.span))
            });
            variable.default = Some(default.unwrap_or_else(Value::unknown));
        }
        _ = (reader.flag("const"), reader.text("deprecated"));
        reader.finish();
        variable
    }

    /// Whether text from the command line or the environment is an expression, or just a string.
    pub(in crate::config) fn reads_as_expression(&self, text: &str) -> bool {
        match (&self.constraint, &self.default) {
            (Some(constraint), _) => !constraint.ty().is_primitive(),
            // Terraform 0.11 takes the type from the default.
            (None, Some(default)) => {
                default.elements().is_some() && text.starts_with('[')
                    || default.attributes().is_some() && text.starts_with('{')
            }
            (None, None) => false,
        }
    }

    /// Converts a value that was given at `place` to the variable's type, and marks it if
    /// sensitive.
    pub(in crate::config) fn accept(
        &self,
        environment: &Environment,
        given: &Value,
        place: &Span,
    ) -> Result<Value, Diagnostic> {
        let invalid = |why: &str| {
            let error = Diagnostic::error(format!("invalid value for var.{}: {why}", self.name));
            if self.is_sensitive {
                error.at(&self.header).note(format!("the value is at {place}"))
            } else {
                error.at(place).label(&self.header, "declared here")
            }
        };
        if given.is_null() && !self.is_nullable {
            return self.default.clone().ok_or_else(|| invalid("it may not be null"));
        }
        let given = given.clone().sensitive_if(self.is_sensitive);
        if given.contains_sensitive() && !self.registered.replace(given.clone()).is_clone_of(&given)
        {
            Secrets::in_value(&given).register_in(environment);
        }
        let Some(constraint) = &self.constraint else { return Ok(given) };
        // Terraform 0.11 flattens `["${a_list}"]`.
        let flat = || given.elements().and_then(|_| constraint.apply(&given.flattened()).ok());
        constraint.apply(&given).or_else(|why| flat().ok_or_else(|| invalid(&why.to_string())))
    }

    pub(in crate::config) fn unknown(&self, environment: &Environment) -> Value {
        self.accept(environment, &Value::unknown(), &self.header)
            .unwrap_or_else(|_| Value::unknown())
    }
}
