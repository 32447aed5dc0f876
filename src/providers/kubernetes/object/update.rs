//! Planning for an object that exists.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::admission::{self, Altered};
use super::desired::Desired;
use super::preview::{Preview, Update};
use super::refusal::{immutable_fields, may_pass_once_known, obstacle};
use super::replace::{Reason, plan_replacement};
use super::{fit, job};
use crate::cluster::Api;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{FieldDigests, Json, JsonExt, Managers, ObjectId, Path};
use crate::plan::{Action, Change, Diff, Drift, DriftKind, LAST_APPLIED};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields::{self, Declaration, Writer};

/// The private part of an update.
pub struct PlannedUpdate {
    /// The `managedFields` to write first, so that applying the body removes stale fields.
    pub ownership: Option<Managers>,
    /// What is applied in place of the change's body, so that the work of admission stays.
    pub admitted: Option<Json>,
    /// The object as the server would have it afterwards.
    pub object: Json,
}

/// A block and the live object that it stands for.
struct Existing<'a> {
    desired: &'a Desired,
    update: Update<'a>,
    /// The record's digests of its fields.
    recorded: &'a FieldDigests,
    /// The field managers as they are, or after a take-over.
    managers: Managers,
}

/// How the comparison with the live object has ended.
enum Verdict {
    Same,
    /// It is the same but for what admission or a default has made of it.
    SameAsAdmitted,
    Update(Box<Preview>, Option<Json>),
    Replace(Reason),
}

pub async fn plan_existing(
    desired: &Desired,
    context: &ClusterContext,
    api: &Api,
    id: &ObjectId,
    live: Arc<Json>,
) -> Outcome<Change> {
    let (mut change, managers) = fit::to_live(desired, context, &live)?;
    let (entry, none) =
        (change.id.as_ref().and_then(|it| context.stack.entry(it)), &FieldDigests::default());
    let update = Update { context, api, live: &live, writer: Writer::Object, is_forced: true };
    let existing =
        Existing { desired, update, recorded: entry.map_or(none, |it| &it.fields), managers };
    match existing.compare(&mut change).await? {
        Verdict::Same => change.action = Action::Keep,
        Verdict::SameAsAdmitted => {
            change.private = Some(Rc::new(Altered(admission::digests(&change, &live))));
            change.action = Action::Keep;
        }
        Verdict::Update(preview, admitted) => existing.describe(&mut change, *preview, admitted),
        Verdict::Replace(reason) => {
            let creation = desired.creation(&context.stack.name, id);
            return plan_replacement(desired, context, api, creation, change, reason).await;
        }
    }
    Ok(change)
}

impl Existing<'_> {
    /// Notes on the change what the server could not check.
    async fn compare(&self, change: &mut Change) -> Outcome<Verdict> {
        let Self { desired, update: Update { context, live, .. }, recorded, .. } = *self;
        let is_update = change.adoption.is_none() && desired.restored.is_none();
        let has_failed = is_update && job::has_ended(live, "Failed");
        let kept = fields::kept_by_the_server(&change.body, live).filter(|_| is_update);
        let own_cause = has_failed.then_some("the failure of its last run").or(kept);
        if let Some(cause) = context.replace.map(|it| it.cause()).or(own_cause.map(str::to_owned)) {
            return Ok(Verdict::Replace(Reason::Given(cause)));
        }
        let managers = self.with_claims(change);
        let may_be_same = change.adoption.is_none()
            && change.unknown.is_empty()
            && self.old_version(&change.body).is_none();
        let settled = self.settled(&change.body, &managers).filter(|_| may_be_same);
        let settled = match settled {
            Some(verdict) if !context.policy.verify => return Ok(verdict),
            settled => settled,
        };

        let body = fields::with_placeholders(&change.body, &change.unknown, live);
        let (answer, admitted) = admission::preview(self.update, &body, &managers, recorded).await;
        let error = match answer {
            Ok(preview) if may_be_same && !differs(live, &body, &preview) => {
                return Ok(Verdict::SameAsAdmitted);
            }
            Ok(preview) => return Ok(self.unless_forced_anew(change, preview, admitted)),
            Err(error) => error,
        };
        if let Some(unchecked) = obstacle(&error, &body) {
            if let Some(verdict) = settled {
                return Ok(verdict);
            }
            change.uncertain |= error.is_denied_by_rbac() && fields::changes_immutable(&body, live);
            change.unchecked = Some(unchecked);
        } else if may_pass_once_known(&error, &change.unknown) {
            change.uncertain |= !immutable_fields(&error).is_empty();
        } else if !immutable_fields(&error).is_empty() {
            return Ok(Verdict::Replace(Reason::Immutable(error)));
        } else {
            change.refusals.push(desired.curable(&error, &body, live)?);
        }
        let object = fields::merge(live, admitted.as_ref().unwrap_or(&body), &managers);
        let preview = Preview { object, managers: managers.into_owned() };
        Ok(self.unless_forced_anew(change, preview, admitted))
    }

    fn declaration<'c>(&'c self, change: &'c Change) -> Declaration<'c> {
        Declaration {
            writer: Writer::Object,
            written: &self.desired.manifest.body,
            body: &change.body,
            recorded: self.recorded,
            is_established: change.adoption.is_none(),
        }
    }

    /// The managers under which the apply also removes what others own, and must go.
    fn with_claims(&self, change: &Change) -> Cow<'_, Managers> {
        if self.desired.restored.is_some() || !Writer::Object.overrules_any(&self.managers) {
            return Cow::Borrowed(&self.managers);
        }
        let (mut managers, Update { context, live, .. }) = (self.managers.clone(), self.update);
        fields::claim_dropped_fields(&mut managers, self.declaration(change), live);
        fields::claim_added_permissions(&mut managers, &change.body, live);
        if context.policy.reverts_edits {
            let added = fields::removable_additions(live, &change.body, &managers);
            let added = unless_ignored(added, self.desired, context, [live, &change.body]);
            fields::claim_fields(&mut managers, live, &added);
        }
        Cow::Owned(managers)
    }

    /// The verdict, if it takes no request to see that nothing changes.
    fn settled(&self, body: &Json, managers: &Managers) -> Option<Verdict> {
        let live = self.update.live;
        if fields::is_settled(body, live, managers) {
            return Some(Verdict::Same);
        }
        let sent = admission::as_sent(body, live, managers, self.recorded);
        fields::is_settled(body, &sent, managers).then_some(Verdict::SameAsAdmitted)
    }

    /// The API version that was last applied, if `body` has another.
    fn old_version(&self, body: &Json) -> Option<&str> {
        Some(&*self.managers.ours()?.api_version).filter(|old| body["apiVersion"] != *old)
    }

    /// `force_new` replaces the object if its block has changed. Drift is put back in place.
    fn unless_forced_anew(
        &self,
        change: &Change,
        preview: Preview,
        admitted: Option<Json>,
    ) -> Verdict {
        let Self { desired, recorded, .. } = *self;
        let is_redefined = || {
            let declared = fields::declared_fields(&desired.manifest.body, &change.sensitive, &[]);
            let ours = self.managers.fields(|it| it.is_ours());
            !change.unknown.is_empty()
                || !declared.0.is_subset(&recorded.0)
                || ours.tells_apart(self.update.live, &preview.object)
        };
        let is_update = change.adoption.is_none() && desired.restored.is_none();
        match desired.force_new && is_update && is_redefined() {
            true => Verdict::Replace(Reason::Given("force_new".to_owned())),
            false => Verdict::Update(preview.into(), admitted),
        }
    }

    /// Gives an update its diff, its notes and its private part.
    fn describe(&self, change: &mut Change, preview: Preview, admitted: Option<Json>) {
        let (Update { context, live, .. }, Preview { mut object, mut managers }) =
            (self.update, preview);
        change.diff = Diff::update(live, &object, change.marks(context.was_sensitive(change)));
        change.drift = fields::drift(self.declaration(change), &self.managers, [live, &object]);
        if let Some(old) = self.old_version(&change.body) {
            let new = change.body["apiVersion"].text();
            change.notes.push(format!("its apiVersion changes from {old} to {new}"));
        }
        if change.adoption.is_some() && live.annotation(LAST_APPLIED).is_some() {
            change.notes.push(format!("drops the annotation {LAST_APPLIED}"));
        }
        fields::leave_defaults(&mut managers, &change.body, live, &object);
        // No reference can read them, and they are most of the object.
        Path::of(&["metadata", "managedFields"]).remove(&mut object);
        let ownership = Some(managers).filter(|managers| *managers != Managers::of(live));
        change.private = Some(Rc::new(PlannedUpdate { ownership, admitted, object }));
    }
}

fn differs(live: &Json, body: &Json, preview: &Preview) -> bool {
    // The field managers see only the first of the items that have the same keys.
    fields::differs(live, &preview.object, &preview.managers)
        || [live, body].into_iter().any(fields::has_repeated_keys)
            && Diff::content(live) != Diff::content(&preview.object)
}

fn unless_ignored(
    mut paths: Vec<Path>,
    desired: &Desired,
    context: &ClusterContext,
    [live, body]: [&Json; 2],
) -> Vec<Path> {
    paths.retain(|path| {
        let ignored_keys = context.ignored_keys.find(live, body);
        !desired.ignored.iter().chain(&ignored_keys).any(|ignored| path.starts_with(ignored))
    });
    paths
}

/// Warns of the fields that were added by hand and stay, and returns them.
pub fn report_additions(
    desired: &Desired,
    context: &ClusterContext,
    live: &Json,
    change: &Change,
) -> Option<Drift> {
    let (body, update) = (&change.body, change.private::<PlannedUpdate>());
    let added = fields::manual_additions(live, body, update.and_then(|it| it.ownership.as_ref()));
    let added = unless_ignored(added, desired, context, [live, body]);
    if added.is_empty() {
        return None;
    }
    let authors = fields::authors(live, &added);
    let warning = format!("drift: {} has fields that were added by hand", desired.described());
    let note = format!("{}, by {}", added.iter().join(", "), authors.join(" and "));
    context.warn(Diagnostic::warning(warning).at(&desired.header).note(note).hint(
        "they are left alone; write them in the block, name them in `ignore_changes`, or remove \
         them with --revert-edits",
    ));
    Some(Drift { is_reverted: false, ..Drift::new(DriftKind::Added, authors, added) })
}
