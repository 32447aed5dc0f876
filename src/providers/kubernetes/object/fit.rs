//! Fitting a block's body to the object that exists.

use std::sync::Arc;

use itertools::Itertools;

use super::desired::{Desired, stamp};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, Managers, ObjectId, digest};
use crate::plan::{self, Action, Adoption, Change, Unchecked};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields;
use crate::providers::kubernetes::membership::Membership;
use crate::state::StateKey;

fn adoption(
    desired: &Desired,
    context: &ClusterContext,
    id: &ObjectId,
    live: &Json,
) -> Result<Option<Adoption>, Diagnostic> {
    let owner = match context.membership(live) {
        Membership::Ours => return Ok(None),
        Membership::Unclaimed => return Ok(Some(Adoption::Unowned)),
        Membership::Offered => return Ok(Some(Adoption::FromStack)),
        Membership::InRelease(release) if context.stack.is_member(&release.clone().into()) => {
            return Ok(Some(Adoption::FromMember(release.into())));
        }
        Membership::InRelease(release) => format!("the Helm release `{}`", release.name),
        Membership::OtherStack(stack) => format!("another stack ({stack})"),
        Membership::Taken(owner) => owner,
    };
    Err(Diagnostic::error(format!("{id} exists, and belongs to {owner}")).at(&desired.header).hint(
        "give this object another name, or have its owner forget it; --adopt-from takes it from a \
         stack",
    ))
}

/// The block's change, fitted to the object that is there, and the field managers after a take-over.
pub fn to_live(
    desired: &Desired,
    context: &ClusterContext,
    live: &Arc<Json>,
) -> Outcome<(Change, Managers)> {
    let id = ObjectId::of(live).unwrap_or_else(|| ObjectId::new("", None, ""));
    let adoption = adoption(desired, context, &id, live)?;
    let adopts = adoption.is_some();
    let mut body =
        desired.restored.clone().unwrap_or_else(|| desired.manifest.body_for(Some(live)));
    let mut managers = Managers::of(live);
    if adopts {
        let from_helm = matches!(adoption, Some(Adoption::FromMember(_))).then_some("helm");
        fields::take_over(
            &mut managers,
            &body,
            from_helm.or(desired.manifest.field_manager.as_deref()),
        );
    }
    // What Terraform was told to ignore is among the fields that are taken over from it.
    let foreign_keys = if adopts { context.ignored_keys.find(live, &body) } else { vec![] };
    let sent = desired.manifest.sent_once().filter(|(_, token)| {
        context.stored(&id.key(), StateKey::Sent).map_or(adopts, |sent| *sent == digest(token))
    });
    foreign_keys.iter().for_each(|key| managers.disown(key));
    plan::keep_ignored(
        &mut body,
        live,
        &[&desired.ignored[..], &sent.unwrap_or_default().0].concat(),
    );
    fields::leave_to_controllers(&mut body, live, &managers);
    plan::keep_replicas(&mut body, live, &managers);
    stamp(&mut body, &context.stack.name, &id);
    let unknown = (desired.manifest.unknown.iter())
        .filter(|path| path.find(&body).is_some_and(Json::is_null))
        .cloned()
        .collect_vec();
    let could_force =
        |path| fields::could_force_replacement(&id.kind, live["immutable"] == true, path);
    let change = Change {
        action: if adopts { Action::Adopt } else { Action::Update },
        uncertain: unknown.iter().any(could_force),
        unchecked: (!unknown.is_empty()).then_some(Unchecked::UnknownValues),
        id: Some(id.into()),
        live: Some(live.clone()),
        sensitive: desired.manifest.sensitive.clone(),
        adoption,
        body: body.into(),
        unknown,
        ..Change::default()
    };
    Ok((change, managers))
}
