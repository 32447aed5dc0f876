//! Making a manifest fit the schema that the cluster has for its kind.

use super::desired::Desired;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{GroupKind, Json, JsonExt};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::custom::is_custom_kind;

/// Converts scalars and drops unknown fields, if the block asks for that. With `rereads`, the schema
/// of a custom kind is not taken from the cache.
pub async fn to_schema(desired: &mut Desired, context: &ClusterContext, rereads: bool) -> Outcome {
    let is_custom = GroupKind::of(&desired.manifest.body).is_some_and(|it| is_custom_kind(&it));
    let converts = desired.converts_scalars && is_custom;
    if !converts && !desired.drops_unknown_fields {
        return Ok(());
    }
    let Some(api) = desired.api(&context.cluster).await? else { return Ok(()) };
    let live = desired.id(Some(api.namespaced)).and_then(|id| context.inventory.recall(&api, &id));
    if live.flatten().is_some_and(|live| is_part_of(&desired.manifest.body, &live)) {
        return Ok(());
    }
    let schemas = &context.shared.schemas;
    let Some(schema) = schemas.of(&context.cluster, &api, rereads && is_custom).await else {
        return Ok(());
    };
    if converts {
        schema.convert_scalars(desired.manifest.body_mut());
    }
    if desired.drops_unknown_fields {
        let dropped = schema.drop_unknown_fields(desired.manifest.body_mut());
        warn_of(desired, context, &dropped);
    }
    Ok(())
}

/// What the server already stores needs no schema.
fn is_part_of(body: &Json, live: &Json) -> bool {
    match body {
        Json::Object(fields) => fields.iter().all(|(key, it)| is_part_of(it, &live[key])),
        Json::Array(_) => body.items().iter().enumerate().all(|(at, it)| is_part_of(it, &live[at])),
        _ => body == live,
    }
}

fn warn_of(desired: &Desired, context: &ClusterContext, dropped: &[String]) {
    if !dropped.is_empty() {
        let subject = desired.described();
        let warning = Diagnostic::warning(format!("{subject} has fields that the cluster lacks"));
        let names = desired.hide(&dropped.join(", "), &Json::Null);
        context.warn(warning.at(&desired.header).note(format!("left out: {names}")));
    }
}
