//! Who gets our fields when a member is forgotten.
//!
//! A server-side apply can remove only the fields that its own manager holds. So they go to the name
//! under which the block's own provider, or else kubectl, applies.

use super::fields::{self, TERRAFORM_APPLY};
use crate::config::Address;
use crate::object::{Json, Manager, Managers, PART_OF_LABEL, Path};
use crate::plan::ResourceId;
use crate::provider::Context;
use crate::state::Entry;

const KEY: &str = "field_manager";
/// The server allows 256 KiB for all annotations together.
const LARGEST_LAST_APPLIED: usize = 200 << 10;

/// Notes the `field_manager` that a block names.
pub fn record(name: Option<&str>, entry: &mut Entry) {
    if let Some(name) = name {
        entry.private[KEY] = name.into();
    }
}

fn has_type(context: &Context, id: &ResourceId, name: &str) -> bool {
    let address = context.stack.entry(id).and_then(|it| it.address.parse::<Address>().ok());
    address.is_some_and(|it| it.resource_type() == name)
}

pub fn name<'a>(context: &'a Context, id: &ResourceId) -> &'a str {
    let recorded = context.stack.entry(id).and_then(|entry| entry.private[KEY].as_str());
    let is_terraforms = id.as_object().is_none() || has_type(context, id, "kubernetes_manifest");
    let default = if is_terraforms { TERRAFORM_APPLY } else { "kubectl" };
    context.run.next_manager.as_deref().or(recorded).unwrap_or(default)
}

/// The annotation by which the kubectl provider, which applies client-side, knows what to remove.
pub fn last_applied(context: &Context, id: &ResourceId, live: &Json) -> Option<String> {
    let is_wanted = has_type(context, id, "kubectl_manifest") && context.run.next_manager.is_none();
    let mut body = fields::as_body(&Managers::of(live).fields(Manager::is_ours), live);
    Path::of(&["metadata", "labels", PART_OF_LABEL]).remove(&mut body);
    if body["metadata"]["labels"] == serde_json::json!({}) {
        Path::of(&["metadata", "labels"]).remove(&mut body);
    }
    Some(body.to_string()).filter(|text| is_wanted && text.len() <= LARGEST_LAST_APPLIED)
}
