//! Which provisioners a run owes.

use foldhash::{HashMap, HashSet};

use super::draft::Draft;
use super::local_exec;
use super::plan::{Declared, Plan};
use crate::config::Address;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::{Json, Path};
use crate::plan::{Action, Change, Command};
use crate::provider::Member;
use crate::state::{Stack, StateKey};
use crate::value::Value;

/// Whether an earlier run made the resource, and did not get to the end of its provisioners.
pub fn are_unfinished(stack: &Stack, address: &Address) -> bool {
    stack.state.values.get(&address.to_string(), StateKey::Unfinished).is_some()
}

pub fn may_create(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace) || change.uncertain
}

pub fn add_commands(declared: &mut [Declared], mut commands: HashMap<Address, Vec<Command>>) {
    for Declared { address, stack, change, side_effects, .. } in declared {
        let Some(commands) = commands.remove(address) else { continue };
        if may_create(change) {
            side_effects.commands = commands;
        } else if stack.as_ref().is_some_and(|open| are_unfinished(&open.stack, address)) {
            (change.action, side_effects.commands) = (change.action.max(Action::Update), commands);
            change.notes.push("its provisioners did not finish".to_owned());
        }
    }
}

pub fn add_destroy_commands(plan: &mut Plan, draft: &Draft) -> Diagnostics {
    let replaced = plan.declared.iter_mut().filter(|it| it.change.may_delete()).filter_map(|it| {
        let member = it.decoded.as_ref()?.as_resource()?.replaced()?;
        Some((&it.address, member, &mut it.side_effects))
    });
    let removed = plan
        .removals
        .iter_mut()
        .filter(|it| it.may_delete())
        .filter_map(|it| Some((it.address.as_ref()?, it.member.clone(), &mut it.side_effects)));
    let mut found = Diagnostics::default();
    for (address, member, side_effects) in replaced.chain(removed) {
        let commands = found.take(destroy_commands(draft, address, &*member));
        side_effects.destroy_commands = commands.unwrap_or_default();
    }
    found
}

/// Whoever can write to the cluster must not get to run a command here. So text from there may
/// reach one only as a plain word, and never as its first.
fn destroy_commands(
    draft: &Draft,
    address: &Address,
    member: &dyn Member,
) -> Outcome<Vec<Command>> {
    let evaluate = |foreign: &dyn Fn(&Value) -> Value| {
        let itself = || {
            let own = draft.selves.iter().filter(|(block, _)| *block == address.block());
            let mut written: HashSet<Json> = HashSet::default();
            for json in own.map(|(_, value)| value.to_json()) {
                written.extend(Path::leaves(&json).iter().filter_map(|it| it.find(&json).cloned()));
            }
            map_texts(&member.value(), &|text| {
                if written.contains(&text.to_json()) { text.clone() } else { foreign(text) }
            })
        };
        local_exec::commands(&draft.evaluation.destroy_provisioners(address, itself)?)
    };
    let commands = evaluate(&Value::clone)?;
    if commands.is_empty() {
        return Ok(commands);
    }
    let is_plain = |text: &&Value| {
        text.as_str().is_some_and(|it| {
            !it.starts_with('-')
                && it.chars().all(|it| it.is_alphanumeric() || "_./:=@,+-".contains(it))
        })
    };
    let plain =
        evaluate(&|text| Some(text).filter(is_plain).cloned().unwrap_or_else(Value::unknown))?;
    let blank = evaluate(&|_| "?".into()).unwrap_or_default();
    let program = |it: &Command| {
        (
            it.interpreter.clone(),
            it.text.iter().flat_map(|text| text.split_whitespace()).next().map(str::to_owned),
        )
    };
    for (position, command) in commands.iter().enumerate() {
        if plain.get(position).is_none_or(|it| it.text.is_none())
            || blank.get(position).map(program) != Some(program(command))
        {
            let error = Diagnostic::error(format!(
                "the destroy provisioner of {address} would run text that is stored in the cluster"
            ))
            .at(&command.header);
            return Err(error
                .hint(
                    "pass that value through `environment`, and read it in the command as a \
                     quoted variable",
                )
                .into());
        }
    }
    Ok(commands)
}

fn map_texts(value: &Value, change: &dyn Fn(&Value) -> Value) -> Value {
    let changed = match (value.elements(), value.attributes()) {
        (Some(items), _) => Value::tuple(items.iter().map(|item| map_texts(item, change))),
        (_, Some(fields)) => {
            // A key is text too, and a `for` can read it.
            let keeps = |key: &str| change(&key.into()).as_str().is_some();
            match fields.keys().all(|key| keeps(key)) {
                true => {
                    Value::object(fields.iter().map(|(key, field)| (key, map_texts(field, change))))
                }
                false => Value::unknown(),
            }
        }
        _ if value.as_str().is_some() => change(value),
        _ => value.clone(),
    };
    changed.sensitive_if(value.is_sensitive())
}
