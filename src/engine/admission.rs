//! The guards on a resource that comes into the stack. The plan and the executor both ask them.

use super::options::Options;
use crate::config::Import;
use crate::diagnostic::Diagnostic;
use crate::plan::{Action, ResourceId, SENSITIVE};
use crate::provider::Instance;
use crate::state::Stack;

pub fn check(
    instance: &Instance,
    stack: &Stack,
    imports: &[Import],
    options: &Options,
) -> Result<(), Diagnostic> {
    let Some(id) = &instance.change.id else { return Ok(()) };
    check_value_is_not_lost(instance, id, stack, options)?;
    // As in Terraform, an import that has been carried out can stay in the files.
    // An entry alone may be that of a resource which a failed run never made.
    let is_recorded =
        stack.is_member(id) || stack.entry(id).is_some() && instance.change.adoption.is_none();
    let mut pending = imports.iter().filter(|it| !is_recorded && it.to.covers(instance.address));
    pending.try_for_each(|import| check_import(instance, id, import, stack))
}

pub fn is_imported(instance: &Instance, imports: &[Import]) -> bool {
    imports.iter().any(|import| import.to.covers(instance.address))
}

fn check_value_is_not_lost(
    instance: &Instance,
    id: &ResourceId,
    stack: &Stack,
    options: &Options,
) -> Result<(), Diagnostic> {
    let address = instance.address;
    let is_lost = id.as_address().is_some_and(|it| stack.state.record.lost_values.contains(it));
    let is_made_anew =
        instance.change.action == Action::Create && instance.block.restored.is_none();
    if !is_lost || !is_made_anew || options.replaces(address) {
        return Ok(());
    }
    let error =
        Diagnostic::error(format!("the value of {address} is lost with the stack's Secret"));
    Err(error.at(&instance.block.header).hint(format!(
        "restore the Secret or pass --from-state FILE; to make a new value, pass --replace \
         '{address}'"
    )))
}

/// An import takes over what its `id` names, and nothing else.
fn check_import(
    &Instance { address, block, change, resource, .. }: &Instance,
    id: &ResourceId,
    import: &Import,
    stack: &Stack,
) -> Result<(), Diagnostic> {
    let is_new = change.action == Action::Create;
    let has_other_member = !stack.members_at(&address.to_string()).is_empty();
    let named = if import.id.contains_sensitive() { SENSITIVE.into() } else { import.id.to_json() };
    let (why, hint) = match resource.and_then(|it| it.is_named_by(change, &import.id)) {
        // The block has been renamed since the import, and takes nothing over.
        _ if is_new && has_other_member => return Ok(()),
        None if !is_new => return Ok(()),
        None => (
            format!("`{}` has no import", block.type_name.text),
            "remove the `import` block; --from-state takes generated values over from Terraform",
        ),
        Some(_) if import.id.contains_unknown() => (
            "its `id` is known only after an apply".to_owned(),
            "make it from variables and other values that the plan knows",
        ),
        Some(false) => (
            format!("its block declares {id}, and the import names {named}"),
            "make the two name the same thing",
        ),
        Some(true) if is_new => {
            (format!("{id} does not exist"), "to create it, remove the `import` block")
        }
        Some(true) => return Ok(()),
    };
    let error = Diagnostic::error(format!("cannot import {address}: {why}")).at(&import.span);
    Err(error.label(&block.header, "declared here").hint(hint))
}
