//! Output values, as Terraform prints them.

use std::collections::BTreeMap;

use super::words::{self, Wording};
use crate::engine::OutputChange;
use crate::plan::Action;
use crate::stack::Output;
use crate::value::Value;

pub fn outputs(outputs: &BTreeMap<String, Output>) -> String {
    let line = |(name, output): (_, &Output)| match output.sensitive {
        true => format!("{name} = <sensitive>\n"),
        false => format!("{name} = {}\n", output.value()),
    };
    outputs.iter().map(line).collect()
}

pub(super) fn changes(changes: &[OutputChange]) -> String {
    changes.iter().map(change).collect()
}

fn change(OutputChange { name, before, after }: &OutputChange) -> String {
    let (action, text) = match (before, after) {
        (Some(before), Some(after)) => (Action::Update, format!("{before} -> {after}")),
        (None, after) => (Action::Create, after.as_ref().map(Value::to_string).unwrap_or_default()),
        (Some(before), None) => (Action::Delete, before.to_string()),
    };
    let is_secret = before.iter().chain(after).any(Value::contains_sensitive);
    let text =
        if is_secret { "(sensitive value)".to_owned() } else { text.replace('\n', "\n      ") };
    let Wording { sign, style, .. } = words::of(action);
    format!("    {style}{sign}{style:#} {name} = {text}\n")
}
