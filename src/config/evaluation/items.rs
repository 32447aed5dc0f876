//! The value of each kind of item.

use super::module_instance::ModuleId;
use super::providers;
use super::scope::ModuleScope;
use super::tree::Tree;
use crate::config::blocks::{Condition, Variable};
use crate::config::module::{ItemId, Kind};
use crate::diagnostic::{Diagnostics, Severity};
use crate::value::Value;

/// A resource block or module call has no value of its own: its instances do.
pub fn evaluate(
    tree: &mut Tree,
    id: ModuleId,
    item: ItemId,
    warnings: &mut Diagnostics,
) -> Result<Value, Diagnostics> {
    let (module_instance, scope) = (&tree.modules[id], ModuleScope::new(tree, id));
    let items = &module_instance.module.items;
    let expanded = |of| module_instance.expanded.get(&of).into_iter().flatten();
    match &items[item].kind {
        Kind::Variable(variable) => return variable_value(tree, id, item, variable),
        Kind::Local(expr) => return scope.evaluate(|evaluator| evaluator.expr(expr)),
        Kind::Output(output) => return scope.evaluate(|evaluator| output.evaluate(evaluator)),
        &Kind::Instances { of, .. } => {
            let instances = expanded(of).map(|&instance_id| &tree.instances[instance_id]);
            return Ok(items[of]
                .kind
                .repetition()
                .aggregate(instances.map(|it| (&it.each.key, it.value.clone()))));
        }
        &Kind::Outputs { of, only } => {
            let outputs =
                expanded(of).map(|&instance_id| &tree.modules[instance_id]).map(|inner| {
                    let wanted = inner
                        .module
                        .outputs()
                        .filter(|(output, _)| only.is_none_or(|only| only == *output));
                    let outputs = Value::object(
                        wanted.map(|(id, output)| (&output.name, inner.values[id].clone())),
                    );
                    (
                        &inner.each.key,
                        if inner.module.is_partial { Value::unknown() } else { outputs },
                    )
                });
            return Ok(items[of].kind.repetition().aggregate(outputs));
        }
        Kind::Provider(block) => providers::evaluate(tree, id, item, block)?,
        Kind::Check(asserts) => {
            let failures =
                Condition::check(asserts, scope.evaluator(), &module_instance.address_of(item))
                    .err();
            for mut failure in failures.into_iter().flatten() {
                failure.severity = Severity::Warning;
                warnings.push(failure);
            }
        }
        Kind::Resource(_) | Kind::ModuleCall(_) => {}
    }
    Ok(Value::null())
}

fn variable_value(
    tree: &mut Tree,
    id: ModuleId,
    item: ItemId,
    variable: &Variable,
) -> Result<Value, Diagnostics> {
    let (module_instance, environment) = (&tree.modules[id], &tree.inputs.environment);
    let value = match module_instance
        .caller
        .map(|(caller, call)| (caller, call.arguments.get(&variable.name)))
    {
        None => tree.inputs.of(variable),
        Some((_, None)) => {
            variable.default.clone().unwrap_or_else(|| variable.unknown(environment))
        }
        Some((caller, Some(argument))) => {
            let (scope, expr) = (ModuleScope::new(tree, caller), &argument.value);
            scope.with_each(&module_instance.each).evaluate(|evaluator| {
                Ok(variable.accept(environment, &evaluator.expr(expr)?, &expr.span)?)
            })?
        }
    };
    // The variable's own validations read its value.
    tree.modules[id].values[item] = value.clone();
    let address = tree.modules[id].address_of(item);
    ModuleScope::new(tree, id)
        .evaluate(|it| Condition::check(&variable.validations, it, &address))?;
    Ok(value)
}
