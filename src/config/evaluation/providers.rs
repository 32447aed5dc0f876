//! Evaluates `provider` blocks, and finds the one that serves a resource.

use std::rc::Rc;

use super::instance::Instance;
use super::module_instance::{ModuleId, ModuleInstance};
use super::scope::ModuleScope;
use super::tree::Tree;
use crate::config::ProviderConfig;
use crate::config::address::Key;
use crate::config::blocks::{Each, ProviderBlock, ProviderRef};
use crate::config::module::{ItemId, Kind};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::eval::{Evaluator, Phase};
use crate::graph::NodeId;
use crate::syntax::Expr;
use crate::value::Type;

/// The block that a reference to a provider leads to.
pub struct Found<'c> {
    pub module: ModuleId,
    pub item: ItemId,
    key: Option<&'c Expr>,
    /// The module instance whose call has the key, unless the resource itself has it.
    passed_to: Option<ModuleId>,
}

/// Its errors wait until something uses the block, since Terraform evaluates no other.
pub fn evaluate(
    tree: &mut Tree,
    id: ModuleId,
    item: ItemId,
    block: &ProviderBlock,
) -> Result<(), Diagnostics> {
    let module_instance = &tree.modules[id];
    let (name, header) =
        (&module_instance.module.items[item].name, &module_instance.module.items[item].span);
    // The files that a provider block reads hold credentials, so they stay out of a saved plan.
    let environment = &tree.inputs.environment.unrecorded();
    let configure = |each: &Each, errors: &mut Diagnostics| {
        let scope = ModuleScope::new(tree, id).with_each(each);
        let block =
            Evaluator { environment, ..scope.evaluator() }.block(header, &block.body, errors);
        let address = module_instance.address.child(name, each.key.clone()).to_string();
        let pinned = tree.pinned_providers.iter().find(|it| it.address == address);
        pinned.filter(|_| tree.phase == Phase::Plan).cloned().unwrap_or_else(|| {
            let source = module_instance.module.provider_address(&name["provider.".len()..]);
            Rc::new(ProviderConfig { address, source, block: Some(block) })
        })
    };
    let mut errors = Diagnostics::default();
    let keys = block
        .repetition
        .expand(Evaluator { environment, ..ModuleScope::new(tree, id).evaluator() });
    let keys = errors.take(keys).unwrap_or_else(|| vec![Each::unknown()]);
    let instances =
        keys.iter().map(|each| (each.key.clone(), configure(each, &mut errors))).collect();
    let placeholder =
        block.is_repeated().then(|| configure(&Each::unknown(), &mut Diagnostics::default()));

    let evaluated = tree.modules[id].providers.entry(item).or_default();
    (evaluated.instances, evaluated.placeholder) = (instances, placeholder);
    evaluated.is_faulty = errors.has_errors();
    if evaluated.is_used {
        return errors.into_result(());
    }
    evaluated.errors = errors;
    Ok(())
}

/// The errors that have waited. Those of a block that nothing has used are warnings.
pub fn take_errors(tree: &mut Tree) -> Diagnostics {
    let mut all = Diagnostics::default();
    for provider in tree.modules.iter_mut().flat_map(|it| it.providers.values_mut()) {
        all.extend(std::mem::take(&mut provider.errors).into_iter().map(|mut error| {
            if !provider.is_used {
                error.severity = Severity::Warning;
                error = error.note("no resource uses this provider block");
            }
            error
        }));
    }
    all
}

/// Finds the `provider` block that `wanted` refers to. `None` is a default provider with no block.
pub fn find<'c>(
    tree: &Tree<'c>,
    id: ModuleId,
    wanted: &'c ProviderRef,
) -> Result<Option<Found<'c>>, Diagnostic> {
    let ModuleInstance { module, caller, .. } = &tree.modules[id];
    let ProviderRef { name, key } = wanted;
    let item = module.names.get(&format!("provider.{}", name.text));
    let own = item.and_then(|&item| match &module.items[item].kind {
        Kind::Provider(block) => Some((item, block)),
        _ => None,
    });
    let error =
        |problem: &str| Diagnostic::error(format!("the provider `{}` {problem}", name.text));
    match (own.is_some_and(|(_, block)| block.is_repeated()), key) {
        (true, None) => {
            let hint = format!("name one of its instances, as in `{}[each.key]`", name.text);
            return Err(error("has `for_each`").at(&name.span).hint(hint));
        }
        (false, Some(key)) if !module.is_partial => {
            return Err(error("has no `for_each` in this module").at(&key.span));
        }
        _ => {}
    }
    let here = |item| Ok(Some(Found { module: id, item, key: key.as_ref(), passed_to: None }));
    let is_alias = name.text.contains('.');
    match (own, caller) {
        (Some((item, block)), _) if !block.is_empty() => here(item),
        (_, Some((caller, call))) if let Some(passed) = call.providers.get(&name.text) => {
            let found = find(tree, *caller, passed)?;
            Ok(found.map(|found| Found { passed_to: found.passed_to.or(Some(id)), ..found }))
        }
        (_, Some((caller, _))) if !is_alias => find(tree, *caller, wanted),
        (Some((item, _)), _) => here(item),
        (None, _) if !is_alias || module.is_partial => Ok(None),
        // A module that is validated by itself has no caller to supply it.
        (None, None) if module.expected_providers.contains(&name.text) => Ok(None),
        (None, _) => {
            let known = module.items.iter().filter_map(|item| item.name.strip_prefix("provider."));
            Err(Diagnostic::error(format!("there is no provider `{}` in this module", name.text))
                .at(&name.span)
                .suggest(&name.text, known)
                .hint("add a `provider` block with that `alias`, or pass one in `providers`"))
        }
    }
}

/// The provider of an instance, which counts as used from now on.
pub fn select(tree: &mut Tree, instance: usize, errors: &mut Diagnostics) -> Rc<ProviderConfig> {
    let Instance { resource, module_instance, .. } = tree.instances[instance];
    if let Some(restored) = &resource.restored {
        return restored.provider.clone();
    }
    let found = find(tree, module_instance, &resource.provider).ok().flatten();
    let selected = found.and_then(|found| {
        let key = errors.take(key_of(tree, &tree.instances[instance], &found));
        let provider = tree.modules[found.module].providers.get_mut(&found.item)?;
        provider.is_used = true;
        key.and_then(|key| provider.instances.get(&key)).or(provider.placeholder.as_ref()).cloned()
    });
    selected.unwrap_or_else(|| {
        Rc::new(ProviderConfig {
            address: format!("provider.{}", resource.provider.name.text),
            source: resource.provider_address.clone(),
            block: None,
        })
    })
}

/// The node of an instance's provider block.
pub fn node_of(tree: &Tree, instance: &Instance) -> Option<NodeId> {
    let found = find(tree, instance.module_instance, &instance.resource.provider).ok()??;
    Some(tree.modules[found.module].nodes[found.item])
}

/// Counts the block of `home` as used, and returns where it is.
pub fn use_as_home(
    tree: &mut Tree,
    home: &ProviderConfig,
    warnings: &mut Diagnostics,
) -> Option<(ModuleId, ItemId)> {
    let mut blocks = tree.modules.iter_mut().enumerate().flat_map(|(id, module_instance)| {
        module_instance.providers.iter_mut().map(move |(item, block)| (id, *item, block))
    });
    let (id, item, block) =
        blocks.find(|(.., block)| block.instances.values().any(|it| it.address == home.address))?;
    block.is_used = true;
    if block.placeholder.is_some() && tree.instances.iter().any(|it| it.resource.is_stored()) {
        let warning = Diagnostic::warning(format!(
            "generated values are stored in the cluster of {}",
            home.address
        ));
        warnings.push(
            warning
                .at(&tree.modules[id].module.items[item].span)
                .note("that is the first key, so another first key would make them anew")
                .hint("name that cluster in a `provider \"kubernetes\"` block with no alias too"),
        );
    }
    Some((id, item))
}

fn key_of(tree: &Tree, instance: &Instance, found: &Found) -> Result<Key, Diagnostics> {
    let (Some(expr), Some(provider)) =
        (found.key, tree.modules[found.module].providers.get(&found.item))
    else {
        return Ok(Key::None);
    };
    let each = found.passed_to.map_or(&instance.each, |called| &tree.modules[called].each);
    let value = ModuleScope::new(tree, found.module).with_each(each).evaluator().expr(expr)?;
    let key = value.convert(&Type::String).ok().and_then(|key| Key::of(&key));
    let error = |message: String| Err(Diagnostic::error(message).at(&expr.span).into());
    match key {
        _ if value.is_unknown() || provider.instances.contains_key(&Key::Unknown) => {
            Ok(Key::Unknown)
        }
        _ if value.is_sensitive() => error("the key of a provider may not be sensitive".to_owned()),
        Some(key) if provider.instances.contains_key(&key) => Ok(key),
        Some(_) => error(format!("the provider's `for_each` has no key {value}")),
        None => error(format!("the key of a provider is a string, not {}", value.described())),
    }
}
