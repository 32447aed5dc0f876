//! Evaluates a resource instance: its block before the write, and its conditions around it.

use super::instance::Instance;
use super::scope::ModuleScope;
use super::tree::Tree;
use crate::config::Stage;
use crate::config::blocks::Condition;
use crate::config::token::with_secret_name;
use crate::diagnostic::Diagnostics;
use crate::value::{Block, Value};

/// Checks the preconditions, and returns the block and its `replace_triggered_by`.
pub fn evaluate(
    tree: &Tree,
    instance: &Instance,
    errors: &mut Diagnostics,
) -> (Block, Option<Value>) {
    let Instance { address, resource, .. } = instance;
    if let Some(restored) = &resource.restored {
        return (restored.recorded.content.to_block(&resource.header), None);
    }
    let scope = ModuleScope::new(tree, instance.module_instance).with_each(&instance.each);
    errors.take(
        scope.evaluate(|it| Condition::check(&resource.lifecycle.preconditions, it, address)),
    );
    let mut block = Block { span: resource.header.clone(), entries: vec![] };
    errors.take(scope.evaluate(|evaluator| {
        let mut errors = Diagnostics::default();
        block = evaluator.block(&resource.header, &resource.body, &mut errors);
        errors.into_result(())
    }));
    let triggers = resource.lifecycle.replace_triggered_by.iter().map(|it| scope.trigger(it));
    let triggers: Vec<_> =
        triggers.map(|value| errors.take(value).unwrap_or_else(Value::unknown)).collect();
    (block, (!triggers.is_empty()).then(|| Value::tuple(triggers)))
}

/// The value that references see after a stage, if it meets the postconditions that are due.
pub fn accept(
    tree: &Tree,
    instance: &Instance,
    stage: Stage,
    value: Value,
) -> Result<Value, Diagnostics> {
    let Instance { address, resource, .. } = instance;
    let value = if resource.uses.token.is_some() { with_secret_name(value) } else { value };
    // A postcondition that reads the load balancer's address is checked once that is assigned.
    if stage == Stage::Settled || stage == Stage::Ready && !resource.has_status_conditions() {
        let scope = ModuleScope::new(tree, instance.module_instance);
        let scope = scope.with_each(&instance.each).with_self(&value);
        Condition::check(&resource.lifecycle.postconditions, scope.evaluator(), address)?;
    }
    Ok(value)
}
