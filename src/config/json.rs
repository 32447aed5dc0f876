//! A configuration in the shape of `configuration` in Terraform's JSON plan. Nothing is masked here.

use itertools::Itertools;
use serde_json::json;

use super::blocks::{Mode, Repetition, ResourceBlock};
use super::module::{Kind, Module, ModuleCall};
use crate::eval::references;
use crate::object::Json;
use crate::syntax::{Body, Expr, ExprKind, Reference, Step};
use crate::value::Value;

pub fn configuration(root: &Module) -> Json {
    let blocks = root.items.iter().filter_map(|item| item.name.strip_prefix("provider."));
    let used = root.items.iter().filter_map(|item| match &item.kind {
        Kind::Resource(block) => Some(block.provider.name.text.as_str()),
        _ => None,
    });
    // Their arguments are left out, since most are credentials.
    let providers = blocks.chain(used).map(|key| {
        let (name, alias) = key.split_once('.').map_or((key, None), |it| (it.0, Some(it.1)));
        let source = root.provider_address(key).in_terraform();
        (key, without_nulls(json!({"name": name, "alias": alias, "full_name": source})))
    });
    json!({"provider_config": providers.collect::<Json>(), "root_module": module(root)})
}

fn module(module: &Module) -> Json {
    let (mut all, mut resources) = (json!({}), vec![]);
    for item in &module.items {
        match &item.kind {
            Kind::Resource(block) if block.mode != Mode::Ephemeral => {
                resources.push(resource(&item.name, block))
            }
            Kind::ModuleCall(it) => {
                all["module_calls"][item.name.trim_start_matches("module.")] = call(it)
            }
            Kind::Variable(it) => {
                all["variables"][&it.name] = without_nulls(json!({
                    "default": it.default.as_ref().filter(|_| !it.is_sensitive).map(Value::to_json),
                    "description": it.description,
                    "sensitive": it.is_sensitive.then_some(true),
                }))
            }
            Kind::Output(it) => {
                let is_shown = |expr: &&Expr| !it.is_sensitive || constant(expr).is_none();
                all["outputs"][&it.name] = without_nulls(json!({
                    "expression": it.value.as_ref().filter(is_shown).map(expression),
                    "sensitive": it.is_sensitive.then_some(true),
                }))
            }
            _ => {}
        }
    }
    resources.sort_by_key(|resource| resource["address"].to_string());
    all["resources"] = resources.into();
    all
}

fn resource(address: &str, block: &ResourceBlock) -> Json {
    let all = json!({
        "address": address,
        "mode": if block.mode == Mode::Data { "data" } else { "managed" },
        "type": block.type_name.text,
        "name": address.rsplit('.').next(),
        "provider_config_key": block.provider.name.text,
        "expressions": body(&block.body),
    });
    with_meta_arguments(all, &block.repetition, &block.depends_on)
}

fn call(call: &ModuleCall) -> Json {
    let arguments = call.arguments.iter().map(|(name, it)| (name, expression(&it.value)));
    let all = json!({
        "source": call.source,
        "expressions": arguments.collect::<Json>(),
        "module": module(&call.module),
    });
    with_meta_arguments(all, &call.repetition, &call.depends_on)
}

fn with_meta_arguments(mut all: Json, repetition: &Repetition, depends_on: &[Reference]) -> Json {
    match repetition {
        Repetition::Count(count) => all["count_expression"] = expression(count),
        Repetition::ForEach(each) => all["for_each_expression"] = expression(each),
        Repetition::Single | Repetition::Enabled(_) => {}
    }
    if !depends_on.is_empty() {
        all["depends_on"] = depends_on.iter().filter_map(|it| prefixes(it).next()).collect();
    }
    without_nulls(all)
}

/// As in Terraform, `dynamic` blocks are left out.
fn body(content: &Body) -> Json {
    let attributes = content.attributes.iter().map(|it| (&it.name.text, expression(&it.value)));
    let blocks = content.blocks.iter().filter(|block| block.kind.text != "dynamic");
    let blocks = blocks.map(|block| (&block.kind.text, body(&block.body))).into_group_map();
    attributes.chain(blocks.into_iter().map(|(name, all)| (name, all.into()))).collect()
}

fn expression(expr: &Expr) -> Json {
    let named: Vec<_> = references(expr).into_iter().flat_map(prefixes).collect();
    match constant(expr) {
        Some(value) => json!({"constant_value": value}),
        None if named.is_empty() => json!({}),
        None => json!({"references": named}),
    }
}

fn constant(expr: &Expr) -> Option<Json> {
    match &expr.kind {
        ExprKind::Literal(value) => Some(value.to_json()),
        ExprKind::Tuple(items) => items.iter().map(constant).collect(),
        ExprKind::Object(pairs) => (pairs.iter())
            .map(|(key, value)| Some((constant(key)?.as_str()?.to_owned(), constant(value)?)))
            .collect(),
        _ => None,
    }
}

/// A reference as far as it is written out, and then each shorter form that still names something.
fn prefixes(Reference { root, steps }: &Reference) -> impl Iterator<Item = String> {
    let mut text = root.text.clone();
    let forms = steps.iter().map_while(|step| {
        text += &match step {
            Step::Attribute(name) => format!(".{}", name.text),
            Step::Index(key) => format!("[{}]", constant(key)?),
            Step::Splat(..) => return None,
        };
        Some(text.clone())
    });
    forms.skip(usize::from(root.text == "data")).collect_vec().into_iter().rev()
}

fn without_nulls(mut object: Json) -> Json {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
    object
}
