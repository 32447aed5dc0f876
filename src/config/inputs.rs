//! The values of the root module's variables, from all their sources in Terraform's order.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Findings;
use super::blocks::{Reader, Variable};
use super::files::{self, FileKind};
use super::module::Module;
use super::referent::Referent;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, Source, Span};
use crate::environment::Environment;
use crate::eval::constant;
use crate::syntax::{self, Expr, ExprKind};
use crate::value::Value;

/// A `--var` or a `--var-file`. The last one wins, whichever kind it is.
#[derive(Clone, Debug)]
pub enum Assignment {
    Text { name: String, value: String },
    File(PathBuf),
}

/// What to do about a required variable that has no value.
#[derive(Clone, Copy)]
pub enum Missing<'a> {
    Refuse,
    Ask(&'a dyn Fn(&Variable) -> Option<String>),
    LeaveUnknown,
}

/// The values that a configuration gets from outside: variables, workspace and environment.
pub struct Inputs {
    pub environment: Environment,
    pub workspace: String,
    /// The working directory before `--chdir`.
    pub launched_in: PathBuf,
    /// A variable that is missing here is unknown. `assign` keeps those that are already set.
    pub variables: HashMap<String, Value>,
    /// Expressions are evaluated after the walk, as in `console`, and may read any resource.
    pub is_queried: bool,
}

enum Given {
    Written(Expr),
    Text { origin: String, text: String },
}

impl Inputs {
    pub fn new(environment: Environment, workspace: &str, launched_in: &Path) -> Self {
        Self {
            environment,
            workspace: workspace.to_owned(),
            launched_in: launched_in.to_owned(),
            variables: HashMap::default(),
            is_queried: false,
        }
    }

    /// A copy with the variables of `root` that can be had without asking. Errors are dropped.
    pub(super) fn assigned_quietly(&self, root: &Module, assignments: &[Assignment]) -> Self {
        let mut copy = Self::new(self.environment.clone(), &self.workspace, &self.launched_in);
        copy.assign(root, assignments, Missing::LeaveUnknown, &mut Findings::default());
        copy
    }

    pub(super) fn assign(
        &mut self,
        root: &Module,
        assignments: &[Assignment],
        missing: Missing,
        findings: &mut Findings,
    ) {
        // A file of values may hold credentials, so a saved plan has the values and not the file.
        let environment = &self.environment;
        let (mut given, is_partial) =
            given_values(&environment.unrecorded(), root, assignments, findings);
        for variable in root.variables() {
            if let Some(saved) = self.variables.get_mut(&variable.name) {
                *saved = variable
                    .accept(environment, saved, &variable.header)
                    .unwrap_or_else(|_| Value::unknown());
                if let Some(given) = given.remove(&variable.name).filter(|_| {
                    assignments.iter().any(
                        |it| matches!(it, Assignment::Text { name, .. } if *name == variable.name),
                    )
                }) && given
                    .value_for(environment, variable)
                    .is_ok_and(|value| value.to_json() != saved.to_json())
                {
                    findings.diagnostics.push(
                        Diagnostic::error(format!(
                            "var.{} differs from its value in the saved plan",
                            variable.name
                        ))
                        .hint("leave the flag out, or plan again"),
                    );
                }
                continue;
            }
            let asked = || match missing {
                Missing::Ask(ask) if variable.default.is_none() => {
                    Some(Given::Text { origin: "<answer>".to_owned(), text: ask(variable)? })
                }
                _ => None,
            };
            let should_prompt = !findings.diagnostics.has_errors();
            let value = match (
                given.remove(&variable.name).or_else(|| should_prompt.then(asked)?),
                &variable.default,
                missing,
            ) {
                (Some(given), ..) => {
                    findings.diagnostics.take(given.value_for(environment, variable))
                }
                // The file that could not be read may have its value.
                (None, ..) if is_partial => None,
                (None, Some(default), _) => Some(default.clone()),
                (None, None, Missing::LeaveUnknown) => None,
                (None, None, _) => {
                    findings.diagnostics.push(no_value(variable));
                    None
                }
            };
            self.variables.extend(value.map(|value| (variable.name.clone(), value)));
        }
    }

    /// The value of `path.*` or `terraform.workspace` in a module. Any other target is unknown.
    pub(super) fn built_in_value(&self, referent: Referent, module: &Module) -> Value {
        let path = |path: &Path| {
            Value::from(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        };
        match referent {
            Referent::ModulePath => path(&module.directory),
            Referent::RootPath => ".".into(),
            Referent::WorkingDirectory => path(&self.launched_in),
            Referent::Workspace => self.workspace.as_str().into(),
            _ => Value::unknown(),
        }
    }

    pub(super) fn of(&self, variable: &Variable) -> Value {
        self.variables
            .get(&variable.name)
            .cloned()
            .unwrap_or_else(|| variable.unknown(&self.environment))
    }
}

/// Also returns whether a file could not be read.
fn given_values(
    environment: &Environment,
    root: &Module,
    assignments: &[Assignment],
    findings: &mut Findings,
) -> (HashMap<String, Given>, bool) {
    let declared: Vec<_> = root.variables().map(|variable| &variable.name).collect();
    let undeclared = |severity, name: &String, place: String| {
        let message = format!("{place} sets `{name}`, but no such variable is declared");
        (!root.is_partial && !declared.contains(&name))
            .then(|| Diagnostic::new(severity, message).suggest(name, &declared))
    };
    let (mut given, mut is_partial) = (HashMap::default(), false);
    for name in &declared {
        let origin = format!("TF_VAR_{name}");
        if let Some(text) = environment.variable(&origin) {
            given.insert(
                name.to_string(),
                Given::Text { origin, text: text.to_string_lossy().into_owned() },
            );
        }
    }
    let standard = ["terraform.tfvars", "terraform.tfvars.json"]
        .map(PathBuf::from)
        .into_iter()
        .filter(|path| environment.exists(path));
    let automatic = standard.chain(
        files::with_suffix(environment, Path::new("."), &[".auto.tfvars"]).unwrap_or_default(),
    );
    for assignment in automatic.map(Assignment::File).chain(assignments.iter().cloned()) {
        match assignment {
            Assignment::Text { name, value } => {
                findings.diagnostics.extend(undeclared(Severity::Error, &name, "--var".to_owned()));
                given.insert(
                    name.clone(),
                    Given::Text { origin: format!("--var {name}"), text: value },
                );
            }
            Assignment::File(path) => {
                let body = files::read(environment, &path, FileKind::Values, findings);
                is_partial |= body.is_none();
                let body = body.unwrap_or_default();
                for attribute in
                    Reader::of_body(environment, body, "a file of values", findings).attributes()
                {
                    // The line is not quoted, since its value may be a secret.
                    findings.diagnostics.extend(undeclared(
                        Severity::Warning,
                        &attribute.name.text,
                        attribute.name.span.to_string(),
                    ));
                    given.insert(attribute.name.text, Given::Written(attribute.value));
                }
            }
        }
    }
    (given, is_partial)
}

impl Given {
    fn value_for(
        self,
        environment: &Environment,
        variable: &Variable,
    ) -> Result<Value, Diagnostics> {
        let value = self
            .into_expr(variable)
            .and_then(|expr| Ok((constant(environment, &expr)?, expr.span)));
        let (value, span) = value.map_err(|errors| {
            match errors.first().and_then(|error| error.labels.first()) {
                Some(label) if variable.is_sensitive => {
                    let message =
                        format!("cannot read the sensitive value of var.{}", variable.name);
                    Diagnostic::error(message)
                        .at(&variable.header)
                        .note(format!("the error is at {}", label.span))
                        .into()
                }
                _ => errors,
            }
        })?;
        Ok(variable.accept(environment, &value, &span)?)
    }

    fn into_expr(self, variable: &Variable) -> Result<Expr, Diagnostics> {
        match self {
            Self::Written(expr) => Ok(expr),
            Self::Text { origin, text } => {
                let source = Source::new(origin, text);
                if variable.reads_as_expression(&source.text) {
                    return syntax::parse_expression(&source);
                }
                Ok(Expr {
                    kind: ExprKind::Literal(source.text.as_str().into()),
                    span: Span::new(&source, 0..source.text.len()),
                })
            }
        }
    }
}

fn no_value(variable: &Variable) -> Diagnostic {
    let name = &variable.name;
    Diagnostic::error(format!("var.{name} has no value"))
        .label(&variable.header, "it has no default")
        .hint(format!("pass --var {name}=VALUE, set TF_VAR_{name}, or put it in terraform.tfvars"))
}
