//! Templates from files and strings.

use super::argument::{Text, mapping};
use super::call_site::CallSite;
use super::error::{FunctionError, FunctionResult, bad_argument};
use super::file::read_text;
use super::signature::{Function, function};
use crate::diagnostic::{Diagnostic, Diagnostics, Source};
use crate::environment::Environment;
use crate::eval::expression::require;
use crate::eval::failure::Outcome;
use crate::eval::limits::TEMPLATE_NESTING;
use crate::eval::{Evaluator, Frame, Phase, Scope, references};
use crate::syntax::{self, Expr, Reference};
use crate::value::{Attributes, Type, Value, quoted};

pub fn functions() -> Vec<Function> {
    vec![
        function("templatefile(path, variables)", from_file).structural(),
        function("templatestring(template, variables)", from_string)
            .structural()
            .returning(Type::String),
    ]
}

fn from_file(site: &CallSite, path: Text, variables: Value) -> FunctionResult {
    let variables = Variables::new(&variables)?;
    variables.render(site, &path, &read_text(site, &path)?).map_err(FunctionError::Template)
}

fn from_string(site: &CallSite, template: Text, variables: Value) -> FunctionResult {
    (Variables::new(&variables)?.render(site, "<template>", &template))
        .and_then(|result| require(&result, &Type::String, "template result", site.span))
        .map_err(FunctionError::Template)
}

/// Renders a template outside an expression, for a data source.
pub fn render(
    environment: &Environment,
    name: &str,
    text: &str,
    variables: &Attributes,
) -> Result<Value, Diagnostics> {
    let variables = Variables(variables);
    Evaluator { scope: &variables, phase: Phase::Apply, environment }
        .expr(&variables.parse(name, text)?)
}

/// All that a template can refer to.
struct Variables<'a>(&'a Attributes);

impl<'a> Variables<'a> {
    fn new(variables: &'a Value) -> FunctionResult<Self> {
        let variables = mapping(variables, 1)?;
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '-'))
        };
        match variables.keys().find(|name| !is_name(name)) {
            Some(name) => {
                Err(bad_argument(1, format!("{} cannot be the name of a variable", quoted(name))))
            }
            None => Ok(Self(variables)),
        }
    }

    fn parse(&self, name: &str, text: &str) -> Result<Expr, Diagnostics> {
        let template = syntax::parse_template(&Source::new(name, text))?;
        let undefined =
            references(&template).into_iter().filter_map(|name| self.resolve(name).err());
        undefined.collect::<Diagnostics>().into_result(template)
    }

    fn render(&self, site: &CallSite, name: &str, text: &str) -> Outcome {
        site.frame.budget.spend(TEMPLATE_NESTING, site.span, || {
            let template = self.parse(name, text)?;
            let evaluator = Evaluator { scope: self, ..site.frame.evaluator };
            Frame { evaluator, binding: None, ..*site.frame }.evaluate(&template)
        })
    }
}

impl Scope for Variables<'_> {
    fn resolve(&self, Reference { root, .. }: &Reference) -> Result<(Value, usize), Diagnostic> {
        self.0.get(&root.text).map(|value| (value.clone(), 0)).ok_or_else(|| {
            Diagnostic::error(format!("the template was given no variable `{}`", root.text))
                .at(&root.span)
                .suggest(&root.text, self.0.keys())
                .hint("to keep `${` as text, write `$${`")
        })
    }
}
