//! Function calls: arity, conversion, nulls, unknowns and marks, alike for every function.

use std::borrow::Cow;

use super::failure::{Failure, Outcome, all};
use super::functions::{self, Body, CallSite, Function, FunctionError, Handling, Parameter};
use super::limits::{SizeCounter, refuse};
use super::{Frame, Phase, ProviderCall};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Call, Name};
use crate::value::Value;

impl Frame<'_> {
    pub(super) fn call(&self, call: &Call, span: &Span) -> Outcome {
        let Some(function) = functions::find(&call.name.text) else {
            return self.call_provider(call, span);
        };
        let invocation = Invocation { frame: self, function, call, span };
        let body = match &function.body {
            Body::Lazy(lazy) if !call.expands_last => {
                invocation.check_arity(call.arguments.len())?;
                return lazy(self, &call.arguments, span);
            }
            Body::Lazy(_) => {
                return Err(invocation.invalid(usize::MAX, "it cannot be expanded").into());
            }
            Body::Values(body) => body,
        };
        let given = match self.arguments(call, span)? {
            Ok(given) => given,
            Err(unknown) => return Ok(unknown),
        };
        let CheckedArguments { values, unknown, sensitive } = invocation.check_arguments(&given)?;
        if unknown
            && function.name() == "templatefile"
            && let Some(path) = values.first().and_then(Value::as_str)
        {
            self.read_ahead(|frame| functions::read(&CallSite { frame, span }, path));
        }
        if function.varies {
            self.budget.variation.note(0);
        }
        let result = if unknown || function.varies && self.evaluator.phase == Phase::Plan {
            Value::unknown_of(function.returns.clone())
        } else {
            let result = body(&CallSite { frame: self, span }, &values)
                .and_then(|value| Ok(SizeCounter::default().add(value)?));
            result.map_err(|error| invocation.explain(error, &given, sensitive))?
        };
        Ok(result.sensitive_if(sensitive))
    }

    fn call_provider(&self, call: &Call, span: &Span) -> Outcome {
        let ["provider", provider, name] = call.name.text.split("::").collect::<Vec<_>>()[..]
        else {
            return Err(undefined(&call.name));
        };
        let given = match self.arguments(call, span)? {
            Ok(given) => given.into_iter().enumerate(),
            Err(unknown) => return Ok(unknown),
        };
        let arguments = given.map(|(position, it)| (it, place(call, span, position).clone()));
        let request = ProviderCall { name, arguments: &arguments.collect::<Vec<_>>(), span };
        match self.evaluator.scope.call_provider(provider, &request) {
            // `try` must not hide that a provider or a function is missing.
            Some(Err(error)) if error.labels.iter().all(|it| it.text.is_empty()) => {
                Err(Failure::fatal(error.label(&call.name.span, "called here")))
            }
            Some(result) => Ok(result?),
            None => Err(undefined(&call.name)),
        }
    }

    /// Evaluates the arguments. `Err` holds the call's result if the expanded last argument is
    /// unknown.
    fn arguments(&self, call: &Call, span: &Span) -> Outcome<Result<Vec<Value>, Value>> {
        let mut values = self.each(&call.arguments)?;
        if let Some(last) = values.pop_if(|_| call.expands_last) {
            if last.is_unknown() || last.has_unknown_length() {
                let sensitive = values.iter().chain([&last]).any(Value::contains_sensitive);
                return Ok(Err(Value::unknown().sensitive_if(sensitive)));
            }
            let elements = last.elements().ok_or_else(|| {
                Diagnostic::error(format!("`...` cannot expand {}", last.described()))
                    .label(place(call, span, values.len()), "a list, set or tuple is required")
            })?;
            values
                .extend(elements.iter().map(|item| item.clone().sensitive_if(last.is_sensitive())));
        }
        Ok(Ok(values))
    }
}

/// Where the argument at a position is written.
fn place<'a>(call: &'a Call, whole: &'a Span, position: usize) -> &'a Span {
    call.arguments.get(position).or(call.arguments.last()).map_or(whole, |it| &it.span)
}

fn undefined(Name { text, span }: &Name) -> Failure {
    let error = Diagnostic::error(format!("there is no function `{text}`")).at(span);
    Failure::fatal(error.suggest(text.trim_start_matches("core::"), functions::names()))
}

/// One call of one function.
struct Invocation<'a> {
    frame: &'a Frame<'a>,
    span: &'a Span,
    function: &'a Function,
    call: &'a Call,
}

/// The arguments for the function's body, and whether unknowns or marks were removed from them.
struct CheckedArguments {
    values: Vec<Value>,
    unknown: bool,
    sensitive: bool,
}

impl Invocation<'_> {
    fn check_arity(&self, given: usize) -> Outcome<()> {
        let arity = self.function.arity();
        if arity.contains(&given) {
            return Ok(());
        }
        let amount = if given < *arity.start() { "few" } else { "many" };
        Err(Diagnostic::error(format!("too {amount} arguments for `{}`", self.call.name.text))
            .label(self.span, format!("{given} given"))
            .hint(format!("call it as `{}`", self.function.usage))
            .into())
    }

    fn check_arguments(&self, given: &[Value]) -> Outcome<CheckedArguments> {
        self.check_arity(given.len())?;
        let (mut unknown, mut sensitive) = (false, false);
        let pairs = given.iter().zip(self.function.parameters()).enumerate();
        let values = all(pairs.map(|(position, (value, parameter))| {
            let Parameter { ty, nullable, unknowns, marks, .. } = parameter;
            if value.is_null() && !nullable {
                return Err(self.invalid(position, "it must not be null").into());
            }
            let value = value.convert(ty).map_err(|why| self.invalid(position, why.to_string()))?;
            unknown |= match unknowns {
                Handling::Nowhere => value.contains_unknown(),
                Handling::InMembers => value.is_unknown(),
                Handling::Anywhere => false,
            };
            let (hidden, seen) = match marks {
                Handling::Nowhere => (value.contains_sensitive(), value.without_marks()),
                Handling::InMembers => (value.is_sensitive(), value.without_own_mark()),
                Handling::Anywhere => (false, value),
            };
            sensitive |= hidden;
            Ok(seen)
        }))?;
        // An unknown result may come to hold any of the marked elements.
        sensitive |= unknown && given.iter().any(Value::contains_sensitive);
        Ok(CheckedArguments { values, unknown, sensitive })
    }

    fn invalid(&self, position: usize, why: impl Into<String>) -> Diagnostic {
        Diagnostic::error(format!("invalid argument for `{}`", self.call.name.text))
            .label(place(self.call, self.span, position), why)
    }

    /// Turns a function's error into diagnostics. `unmarked` means that the body got a sensitive
    /// value without its mark.
    fn explain(&self, error: FunctionError, given: &[Value], unmarked: bool) -> Failure {
        const WITHHELD: &str = "the reason is not shown, as it could reveal a sensitive value";
        let failed = |why: &str| {
            Diagnostic::error(format!("`{}` failed", self.call.name.text)).label(self.span, why)
        };
        let hides_values = self.frame.hides_values || given.iter().any(Value::contains_sensitive);
        match error {
            FunctionError::Limit(limit) => refuse(limit, self.span),
            FunctionError::Template(failure) if unmarked || self.frame.hides_values => {
                Failure { diagnostics: failed(WITHHELD).into(), ..failure }
            }
            FunctionError::Template(failure) => {
                let from_here = |error: Diagnostic| match error.labels.len() {
                    0 | 1 => error.label(self.span, "in the template rendered here"),
                    _ => error,
                };
                let diagnostics = failure.diagnostics.into_iter().map(from_here).collect();
                Failure { diagnostics, fatal: failure.fatal }
            }
            FunctionError::Invalid { argument, why } => {
                let why =
                    if hides_values && matches!(why, Cow::Owned(_)) { WITHHELD } else { &why };
                argument.map_or_else(|| failed(why), |position| self.invalid(position, why)).into()
            }
        }
    }
}
