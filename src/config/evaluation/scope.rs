//! Resolves references inside one instance of a module.

use super::module_instance::{ModuleId, ModuleInstance};
use super::tree::Tree;
use crate::config::address::Key;
use crate::config::blocks::{Each, Repetition};
use crate::config::module::{ItemId, Kind};
use crate::config::referent::{Referent, ResourceRead};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::eval::{Evaluator, ProviderCall, Scope, SharedValues};
use crate::syntax::{Expr, ExprKind, Reference};
use crate::value::{Type, Value};

/// Resolves references inside one module instance.
#[derive(Clone, Copy)]
pub struct ModuleScope<'a> {
    tree: &'a Tree<'a>,
    module_instance: &'a ModuleInstance<'a>,
    each: Option<&'a Each>,
    self_object: Option<&'a Value>,
    /// Replaces the value of one reference.
    replacement: Option<(&'a Reference, &'a Value)>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    /// What does not vary is evaluated once for the module instance.
    Sharing,
    /// Whatever could depend on a variable is unknown, as in `terraform validate`.
    WithoutVariables,
}

impl<'a> ModuleScope<'a> {
    pub fn new(tree: &'a Tree<'a>, module_instance: ModuleId) -> Self {
        let module_instance = &tree.modules[module_instance];
        Self {
            tree,
            module_instance,
            each: None,
            self_object: None,
            replacement: None,
            mode: Mode::Plain,
        }
    }

    pub fn with_each(self, each: &'a Each) -> Self {
        Self { each: Some(each), ..self }
    }

    pub fn with_self(self, self_object: &'a Value) -> Self {
        Self { self_object: Some(self_object), ..self }
    }

    /// A value that changes when an entry of `replace_triggered_by` does. For a whole resource
    /// that is its block and its uid, since its status changes by itself.
    pub fn trigger(&self, expr: &Expr) -> Result<Value, Diagnostics> {
        let ExprKind::Reference(reference) = &expr.kind else { return Ok(Value::null()) };
        let read = self.module_instance.module.resource_read(reference);
        let Some(ResourceRead { of, attribute: None, .. }) = read else {
            return self.evaluator().expr(expr);
        };
        let expanded = self
            .module_instance
            .expanded
            .get(&of)
            .into_iter()
            .flatten()
            .map(|&id| &self.tree.instances[id]);
        let traces = expanded
            .map(|it| (&it.each.key, Value::tuple([it.content.clone(), uid_of(&it.value)])));
        let traces = self.module_instance.module.items[of].kind.repetition().aggregate(traces);
        ModuleScope { replacement: Some((reference, &traces)), ..*self }.evaluator().expr(expr)
    }

    /// Evaluates expressions of the module itself. A placeholder may turn out to stand for no
    /// instance, so there only the errors count that no value of a variable would mend.
    pub fn evaluate<T>(self, mut work: impl FnMut(Evaluator) -> Outcome<T>) -> Outcome<T> {
        let is_placeholder = || {
            self.each.is_some_and(|each| each.key == Key::Unknown)
                || self.module_instance.address.is_placeholder()
        };
        match work(Self { mode: Mode::Sharing, ..self }.evaluator()) {
            Err(_) if is_placeholder() => {
                work(Self { mode: Mode::WithoutVariables, ..self }.evaluator())
            }
            outcome => outcome,
        }
    }

    fn value_of(&self, item: ItemId) -> Value {
        let ModuleInstance { module, values, .. } = self.module_instance;
        match &module.items[item].kind {
            _ if self.mode != Mode::WithoutVariables => values[item].clone(),
            Kind::Variable(variable) => variable.unknown(&self.tree.inputs.environment),
            Kind::Instances { of, .. }
                if matches!(module.items[*of].kind.repetition(), Repetition::Single) =>
            {
                values[item].clone()
            }
            _ => Value::unknown().sensitive_if(values[item].contains_sensitive()),
        }
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        let Tree { phase, inputs, .. } = self.tree;
        Evaluator { scope: self, phase: *phase, environment: &inputs.environment }
    }
}

fn uid_of(resource: &Value) -> Value {
    let step = |value: Value, name: &str| {
        let block = value.elements().and_then(<[_]>::first).unwrap_or(&value);
        if block.is_unknown() {
            Some(Value::unknown())
        } else {
            block.attributes()?.get(name).cloned()
        }
    };
    let paths: [&[&str]; 2] = [&["object", "metadata", "uid"], &["metadata", "uid"]];
    paths
        .iter()
        .find_map(|path| path.iter().try_fold(resource.clone(), |value, name| step(value, name)))
        .unwrap_or_else(Value::null)
}

impl Scope for ModuleScope<'_> {
    fn call_provider(&self, name: &str, call: &ProviderCall) -> Option<Result<Value, Diagnostic>> {
        let functions = self.tree.functions.as_ref().filter(|_| name != "terraform")?;
        Some(match self.module_instance.module.required_providers.get(name) {
            Some(required) => functions.call(&required.address, call),
            None => {
                Err(Diagnostic::error(format!("this module does not require a provider `{name}`"))
                    .hint("to call its functions, add it to `required_providers`"))
            }
        })
    }

    fn splices_lists(&self) -> bool {
        self.module_instance.module.has_old_syntax
    }

    fn is_repeated(&self) -> bool {
        self.each.is_some_and(|each| each.key != Key::None)
    }

    fn shared_values(&self) -> Option<&SharedValues> {
        (self.mode == Mode::Sharing).then_some(&self.module_instance.shared_values)
    }

    /// An undeclared reference is unknown if linking has reported it.
    fn resolve(&self, reference: &Reference) -> Result<(Value, usize), Diagnostic> {
        if let Some(error) = self.module_instance.module.deferred_errors.get(&reference.root.span) {
            return Err(error.clone());
        }
        let (referent, length) =
            self.module_instance.module.referent(reference).unwrap_or((Referent::Unreadable, 0));
        let value = match (referent, self.each) {
            _ if let Some((_, value)) =
                self.replacement.filter(|(named, _)| std::ptr::eq(*named, reference)) =>
            {
                value.clone()
            }
            (Referent::Item(item), _) => self.value_of(item),
            (Referent::CountIndex | Referent::EachValue, Some(each)) => each.value.clone(),
            (Referent::EachKey, Some(Each { key: Key::Name(name), .. })) => name.as_str().into(),
            // The `for_each` of an `import` block also takes a list.
            (Referent::EachKey, Some(Each { key: Key::Index(index), .. })) => {
                (*index as i64).into()
            }
            (Referent::EachKey, _) => Value::unknown_of(Type::String),
            (Referent::SelfObject, _) if let Some(self_object) = self.self_object => {
                self_object.clone()
            }
            _ => self.tree.built_in_value(referent, self.module_instance.module),
        };
        Ok((value, length))
    }
}
