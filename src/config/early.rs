//! Evaluates the `backend` block and the sources of modules before any walk, as OpenTofu does.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::blocks::Variable;
use super::inputs::Inputs;
use super::module::{ItemId, Kind, Module};
use super::referent::Referent;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::eval::{Evaluator, Phase, Scope};
use crate::syntax::{Attribute, Expr, ExprKind, Reference};
use crate::value::{Type, Value};

/// Each local value that is read through another takes stack.
const LONGEST_CHAIN: usize = 32;

/// Gives the value of a module's variable, before any walk.
pub type Variables<'a> = &'a dyn Fn(&Module, &Variable) -> Value;

/// Knows a module's variables and local values. All else is unknown, and so is what fails.
pub struct EarlyScope<'a> {
    pub module: &'a Module,
    inputs: &'a Inputs,
    variables: Variables<'a>,
    locals: RefCell<HashMap<ItemId, Value>>,
    depth: Cell<usize>,
}

impl<'a> EarlyScope<'a> {
    pub fn new(module: &'a Module, inputs: &'a Inputs, variables: Variables<'a>) -> Self {
        Self { module, inputs, variables, locals: RefCell::default(), depth: Cell::new(0) }
    }

    /// The `source` or `version` of a module call. `None` if it is null.
    pub fn text(&self, name: &str, expr: &Expr) -> Outcome<Option<String>> {
        let error =
            |problem: String| Diagnostic::error(format!("`{name}` {problem}")).at(&expr.span);
        let value = self.evaluate(expr)?.convert(&Type::String);
        match value.map_err(|why| error(format!("is invalid: {why}")))? {
            value if value.is_sensitive() => Err(error("may not be sensitive".to_owned()).into()),
            value if value.is_unknown() => {
                Err(error("must be known before the modules are loaded".to_owned())
                    .note("it may use only variables and local values")
                    .hint("give each variable that it needs a default, or pass --var or --var-file")
                    .into())
            }
            value => Ok(value.as_str().map(str::to_owned)),
        }
    }

    /// The value that a call in this module gives to a variable of the called one.
    pub fn argument(&self, variable: &Variable, arguments: &BTreeMap<String, Attribute>) -> Value {
        let value = match arguments.get(&variable.name).map(|argument| &argument.value) {
            Some(expr) => {
                variable.accept(&self.inputs.environment, &self.value(expr), &expr.span).ok()
            }
            None => variable.default.clone(),
        };
        value.unwrap_or_else(Value::unknown)
    }

    fn evaluate(&self, expr: &Expr) -> Outcome<Value> {
        // A file that is read here may hold a credential, and must stay out of a saved plan.
        let environment = &self.inputs.environment.unrecorded();
        Evaluator { scope: self, phase: Phase::Plan, environment }.expr(expr)
    }

    /// An attribute of an object that fails leaves the others known.
    pub fn value(&self, expr: &Expr) -> Value {
        if let ExprKind::Object(pairs) = &expr.kind {
            return Value::object(pairs.iter().filter_map(|(key, value)| {
                Some((self.value(key).as_str()?.to_owned(), self.value(value)))
            }));
        }
        self.evaluate(expr).unwrap_or_else(|_| Value::unknown())
    }

    fn local(&self, item: ItemId, expr: &Expr) -> Value {
        if let Some(value) = self.locals.borrow().get(&item) {
            return value.clone();
        }
        if self.depth.get() == LONGEST_CHAIN {
            return Value::unknown();
        }
        self.depth.update(|depth| depth + 1);
        let value = self.value(expr);
        self.depth.update(|depth| depth - 1);
        self.locals.borrow_mut().insert(item, value.clone());
        value
    }
}

impl Scope for EarlyScope<'_> {
    fn resolve(&self, reference: &Reference) -> Result<(Value, usize), Diagnostic> {
        // While the sources are evaluated, no call is declared yet.
        if reference.root.text == "module" {
            return Ok((Value::unknown(), 0));
        }
        let (referent, length) = self.module.referent(reference)?;
        let value = match referent {
            Referent::Item(item) => match &self.module.items[item].kind {
                Kind::Variable(variable) => (self.variables)(self.module, variable),
                Kind::Local(expr) => self.local(item, expr),
                _ => Value::unknown(),
            },
            _ => self.inputs.built_in_value(referent, self.module),
        };
        Ok((value, length))
    }
}

#[cfg(test)]
mod tests {
    use crate::config::{Config, Fetcher, Findings, Inputs, Missing};
    use crate::environment::Environment;

    /// The fixed settings and the rest, with these values of `var.stage` and the two passwords.
    fn settings(block: &str, stage: &str, password: &str) -> (String, Option<String>) {
        let directory = tempfile::tempdir().unwrap();
        let text = indoc::formatdoc! {r#"
            terraform {{
              {block}
            }}
            variable "stage" {{ default = "{stage}" }}
            variable "password" {{ default = "{password}" }}
            variable "marked" {{
              default   = "{password}"
              sensitive = true
            }}
            locals {{
              key   = "shop/${{local.stage}}"
              stage = lower(var.stage)
            }}
        "#};
        let text = text.replace("STAGE", stage).replace("PASSWORD", password);
        std::fs::write(directory.path().join("main.tf"), text).unwrap();
        let environment = Environment::new(directory.path().into(), []);
        let findings = &mut Findings::default();
        let mut inputs = Inputs::new(environment.clone(), "default", directory.path());
        let config = Config::load(&inputs, &[], &mut Fetcher::new(&environment, false), findings);
        config.assign(&mut inputs, &[], Missing::Refuse, findings);
        assert!(!findings.diagnostics.has_errors(), "{:?}", findings.diagnostics);
        (config.backend().unwrap().to_owned(), crate::config::rest_of_backend(&config, &inputs))
    }

    #[test]
    fn the_environment_counts_and_the_password_does_not() {
        for block in [
            r#"backend "s3" { key = var.stage }"#,
            "backend \"s3\" {\nkey = local.key\nsecret_key = var.password\nprofile = var.marked\n}",
            "backend \"s3\" {\nkey = local.key\ntoken = file(\"missing\")\n}",
            "backend \"consul\" {\npath = var.stage\nhttp_auth = \"me:${var.password}\"\n}",
            r#"backend "http" { address = "https://me:${var.password}@host/${var.stage}" }"#,
            r#"backend "http" { address = "https://host?id=${var.stage}&token=${var.password}" }"#,
            r#"backend "pg" { conn_str = "postgres://me:PASSWORD@db/STAGE" }"#,
            r#"backend "pg" { conn_str = "dbname=${var.stage} password=${var.marked}" }"#,
            "cloud {\nworkspaces { name = var.stage }\n}",
        ] {
            let (dev, prod) = (settings(block, "dev", "old"), settings(block, "prod", "old"));
            assert_ne!(dev.1, prod.1, "{block}");
            assert_eq!(dev.0, prod.0, "{block}");
            assert_eq!(dev, settings(block, "dev", "new"), "{block}");
        }
    }

    #[test]
    fn settings_that_format_1_saw_whole_have_no_rest() {
        let (fixed, rest) = settings(r#"backend "s3" { key = "STAGE" }"#, "dev", "");
        assert_eq!((&*fixed, rest), (r#"{"s3":{"key":"dev"}}"#, None));
    }
}
