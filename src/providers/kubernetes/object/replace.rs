//! Planning to delete an object and make it anew.

use std::rc::Rc;
use std::sync::Arc;

use super::desired::Desired;
use super::refusal::{faults, immutable_fields, may_pass_once_known, obstacle};
use crate::cluster::{Api, ApiError, Mode};
use crate::diagnostic::Outcome;
use crate::object::{GroupKind, Json, Path};
use crate::plan::{Action, Change, Diff, Ground, ResourceId, keep_ignored};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::cures::allocations;
use crate::providers::kubernetes::fields;

/// Why an object cannot be updated.
pub enum Reason {
    /// In words, for "forced by".
    Given(String),
    Immutable(ApiError),
}

/// The private part of a replacement that leaves the old object's pods running.
pub struct KeepsPods;

pub async fn plan_replacement(
    desired: &Desired,
    context: &ClusterContext,
    api: &Api,
    creation: Change,
    update: Change,
    reason: Reason,
) -> Outcome<Change> {
    let live = update.live.clone().unwrap_or_default();
    let keeps_pods =
        matches!(reason, Reason::Immutable(_)) && fields::can_keep_pods(&update.body, &live);
    let forced_by = match &reason {
        Reason::Given(cause) => vec![cause.clone()],
        Reason::Immutable(error) => {
            let named = immutable_fields(error).into_iter();
            named
                .flat_map(|field| fields::changed_fields_under(field, &update.body, &live))
                .collect()
        }
    };
    let mut change = Change {
        action: Action::Replace,
        live: update.live,
        adoption: update.adoption,
        forced_by,
        ..creation
    };
    // Such a replacement needs `--replace`, and mending the value may be the better way out.
    if let Reason::Immutable(error) = &reason
        && change.id.as_ref().is_some_and(ResourceId::holds_data)
    {
        let refused = faults(error).into_iter().map(|(field, why)| format!("{field}: {why}"));
        change.notes.extend(refused.map(|reason| desired.hide(&reason, &live)));
    }
    if api.kind.is(GroupKind::CLAIM) {
        change.notes.push("the pods that use it are restarted".to_owned());
    }
    if keeps_pods {
        change.private = Some(Rc::new(KeepsPods));
        change
            .notes
            .push("its pods and their claims stay, and the new one takes them in".to_owned());
        // The pods stay only if their template and their number do.
        (change.body, change.unknown) = (update.body, update.unknown);
        let replicas = Path::of(&["spec", "replicas"]);
        if replicas.find(&change.body).is_none() {
            keep_ignored(Arc::make_mut(&mut change.body), &live, &[replicas]);
        }
    }
    // The server validates before it looks for a clash, so "already exists" means valid.
    let body = fields::with_placeholders(&change.body, &change.unknown, &Json::Null);
    match context.cluster.create(api, &body, Mode::DryRun).await {
        Err(error) if let Some(unchecked) = obstacle(&error, &body) => {
            change.unchecked = Some(unchecked)
        }
        Err(error) if !error.is_conflict() && !may_pass_once_known(&error, &change.unknown) => {
            let refusal = desired.curable(&error, &body, &live)?;
            let is_own = |field: &str| {
                Path::parse(field).find(&body).is_some_and(|it| allocations(&live).contains(&it))
            };
            match refusal.ground {
                Ground::Allocation if error.causes().iter().all(|it| is_own(&it.field)) => {}
                Ground::Quota => change.notes.push(refusal.note("deleting the old one")),
                _ => change.refusals.push(refusal),
            }
        }
        _ => {}
    }
    change.diff = Diff::replacement(&live, change.marks(context.was_sensitive(&change)));
    Ok(change)
}
