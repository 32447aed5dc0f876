//! Deciding what must happen to an object.

use std::sync::Arc;

use itertools::Itertools;

use super::preview::{Preview, check_creation, preview_update};
use super::refusal::obstacle;
use super::replace::{Reason, clashes_with, immutable_fields};
use super::{Object, State, job};
use crate::cluster::{Api, ApiError};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Identity, Json, JsonExt, Managers, PART_OF_LABEL, Path, digest};
use crate::plan::{self, Action, Change, Diff, Prerequisite, Unchecked};
use crate::resource::view::View;
use crate::resource::{Context, News, Outcome, Replacement, Resource};
use crate::stack::{Fact, Membership};

/// Where the live object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// What was read with the rest of the stack.
    Recalled,
    Fresh,
}

impl Object {
    /// `None` if the cluster does not serve the kind, or the kind is not known yet.
    pub(super) async fn api(&self, context: &Context) -> Outcome<Option<Api>> {
        let body = &self.manifest.body;
        let Some((api_version, kind)) = body["apiVersion"].as_str().zip(body["kind"].as_str())
        else {
            return Ok(None);
        };
        Ok(context
            .cluster
            .api(api_version, kind)
            .await
            .map_err(|error| self.refusal(&error, &Json::Null))?)
    }

    pub(super) async fn plan_against(
        &mut self,
        context: &Context,
        reading: Reading,
    ) -> Outcome<Change> {
        self.state = State::Absent;
        let api = self.api(context).await?;
        let Some((api, identity)) =
            api.and_then(|api| Some((api.clone(), self.identity(Some(api.namespaced))?)))
        else {
            return self.plan_unasked(context).await;
        };
        let live =
            match context.stack.recall(&api, &identity).filter(|_| reading == Reading::Recalled) {
                Some(recalled) => recalled,
                None => {
                    let live = context
                        .cluster
                        .get(&api, identity.namespace.as_deref(), &identity.name)
                        .await;
                    live.map_err(|error| self.refusal(&error, &Json::Null))?.map(Arc::new)
                }
            };
        self.view = View::new(context, &identity);
        let mut change = self.creation(context, &identity);
        match live {
            live if live.as_ref().is_none_or(|live| live.is_terminating())
                && let Some(job) = self.past_success(context) =>
            {
                let job = Arc::new(job);
                return Ok(self.unchanged(Change { live: Some(job.clone()), ..change }, job));
            }
            Some(live) if !live.is_terminating() => {
                return self.plan_existing(context, &api, change, live).await;
            }
            Some(_) => change.unchecked = Some(Unchecked::Awaits(Prerequisite::Vacancy)),
            None => self.check_new(context, &api, &mut change).await?,
        }
        change.diff = Diff::creation(change.marks(&[]));
        Ok(change)
    }

    /// For an object that cannot be looked up: its name is unknown, or its kind is not served.
    async fn plan_unasked(&self, context: &Context) -> Outcome<Change> {
        let mut change = self.draft();
        change.unchecked = Some(match GroupKind::of(&change.body) {
            Some(kind) if self.api(context).await?.is_none() => {
                Unchecked::Awaits(Prerequisite::Kind {
                    kind,
                    api_version: change.body["apiVersion"].text().to_owned(),
                })
            }
            _ => Unchecked::UnknownValues,
        });
        // A member may be moving to a version that comes in this run.
        if change
            .identity
            .as_ref()
            .is_some_and(|identity| context.stack.members().contains_key(identity))
        {
            change.action = Action::Update;
        }
        change.diff = Diff::creation(change.marks(&[]));
        Ok(change)
    }

    pub(super) fn creation(&self, context: &Context, identity: &Identity) -> Change {
        let mut change = Change { identity: Some(identity.clone()), ..self.draft() };
        stamp(&mut change.body, context, identity);
        change
    }

    async fn check_new(&self, context: &Context, api: &Api, change: &mut Change) -> Outcome {
        let body = plan::with_stand_ins(&change.body, &change.unknown, &Json::Null);
        let mut predecessors =
            context.predecessors().iter().filter_map(|old| context.stack.members().get(old));
        match check_creation(context, api, &body).await {
            Ok(None) => {}
            Ok(Some(missing)) => change.unchecked = Some(Unchecked::Awaits(missing)),
            Err(error) if error.is_unauthorized() => {
                change.unchecked = Some(Unchecked::Forbidden(error.to_string()))
            }
            Err(error) if may_pass_once_known(&error, &change.unknown) => {}
            Err(error) if awaits_definition(context, api, &error) => {
                change.unchecked = Some(Unchecked::Awaits(Prerequisite::Definition))
            }
            Err(error) if predecessors.any(|old| clashes_with(&error, &body, &old.object)) => {}
            Err(error) => return Err(self.refusal(&error, &Json::Null).into()),
        }
        Ok(())
    }

    /// `creation`, fitted to the object that is there, and the field managers as they will be.
    pub(super) fn update(
        &self,
        context: &Context,
        creation: &Change,
        live: &Arc<Json>,
    ) -> Outcome<(Change, Managers)> {
        let identity = Identity::of(live).unwrap_or_else(|| Identity::new("", None, ""));
        let adopts = match context.stack.membership(live) {
            Membership::Ours => false,
            Membership::Unclaimed | Membership::Offered => true,
            Membership::Taken(owner) => {
                let error = Diagnostic::error(format!("{identity} exists, and belongs to {owner}"))
                    .at(&self.header);
                return Err(error
                    .hint("give this object another name, or have its owner let go of it; --adopt-from takes it from a stack")
                    .into());
            }
        };
        let mut body = self.restored.clone().unwrap_or_else(|| self.manifest.body_for(Some(live)));
        let mut managers = Managers::of(live);
        if adopts {
            plan::take_over(&mut managers, &body, self.manifest.field_manager.as_deref());
        }
        // What Terraform was told to ignore is among the fields that are taken over from it.
        let foreign_keys = if adopts { context.ignored_keys.find(live, &body) } else { vec![] };
        let sent = self.manifest.sent_once().filter(|(_, token)| {
            context
                .stack
                .memory
                .recall(&identity.key(), Fact::Sent)
                .map_or(adopts, |sent| *sent == digest(token))
        });
        foreign_keys.iter().for_each(|key| managers.disown(key));
        plan::keep_ignored(
            &mut body,
            live,
            &[&self.ignored[..], &sent.unwrap_or_default().0].concat(),
        );
        plan::keep_replicas(&mut body, live, &managers);
        stamp(&mut body, context, &identity);
        let unknown = creation
            .unknown
            .iter()
            .filter(|path| path.find(&body).is_some_and(Json::is_null))
            .cloned()
            .collect_vec();
        let could_force =
            |path| plan::could_force_replacement(&identity.kind, live["immutable"] == true, path);
        let change = Change {
            action: if adopts { Action::Adopt } else { Action::Update },
            uncertain: unknown.iter().any(could_force),
            unchecked: (!unknown.is_empty()).then_some(Unchecked::UnknownValues),
            identity: Some(identity),
            live: Some(live.clone()),
            sensitive: creation.sensitive.clone(),
            adopts,
            body,
            unknown,
            ..Change::default()
        };
        Ok((change, managers))
    }

    async fn plan_existing(
        &mut self,
        context: &Context,
        api: &Api,
        creation: Change,
        live: Arc<Json>,
    ) -> Outcome<Change> {
        let (mut change, managers) = self.update(context, &creation, &live)?;
        let has_failed =
            !change.adopts && self.restored.is_none() && job::has_ended(&live, "Failed");
        if let Some(reason) =
            context.replace.map(Reason::Wanted).or(has_failed.then_some(Reason::Failure))
        {
            return self.plan_replacement(context, api, creation, change, reason).await;
        }
        let may_be_unchanged = !change.adopts && change.unknown.is_empty();
        if may_be_unchanged
            && !context.policy.verify
            && plan::is_settled(&change.body, &live, &managers)
        {
            return Ok(self.unchanged(change, live));
        }
        let body = plan::with_stand_ins(&change.body, &change.unknown, &live);
        let guess = |managers| Preview { object: plan::merge(&live, &body, &managers), managers };
        let Preview { object: planned, mut managers } =
            match preview_update(context, api, &live, &body, &managers).await {
                Ok(preview)
                    if may_be_unchanged
                        && !plan::differs(&live, &preview.object, &preview.managers) =>
                {
                    return Ok(self.unchanged(change, live));
                }
                Ok(preview) => preview,
                Err(error) if let Some(unchecked) = obstacle(&error, &body) => {
                    let guess = guess(managers);
                    if may_be_unchanged && plan::is_settled(&change.body, &live, &guess.managers) {
                        return Ok(self.unchanged(change, live));
                    }
                    change.uncertain |=
                        error.is_unauthorized() && plan::changes_immutable(&body, &live);
                    change.unchecked = Some(unchecked);
                    guess
                }
                Err(error) if may_pass_once_known(&error, &change.unknown) => {
                    change.uncertain |= !immutable_fields(&error).is_empty();
                    guess(managers)
                }
                Err(error) if !immutable_fields(&error).is_empty() => {
                    return self
                        .plan_replacement(context, api, creation, change, Reason::Immutable(error))
                        .await;
                }
                Err(error) if awaits_definition(context, api, &error) => {
                    change.unchecked = Some(Unchecked::Awaits(Prerequisite::Definition));
                    guess(managers)
                }
                Err(error) => return Err(self.refusal(&error, &live).into()),
            };
        if self.kubectl_says("force_new") && !change.adopts && self.restored.is_none() {
            return self
                .plan_replacement(
                    context,
                    api,
                    creation,
                    change,
                    Reason::Wanted(Replacement::Forced),
                )
                .await;
        }
        let was_sensitive =
            change.identity.as_ref().map_or(&[][..], |identity| context.was_sensitive(identity));
        change.diff = Diff::update(&live, &planned, change.marks(was_sensitive));
        change.reverts = plan::outside_editors(&live, &planned, &managers);
        plan::leave_defaults(&mut managers, &change.body, &live, &planned);
        change.ownership = Some(managers).filter(|managers| *managers != Managers::of(&live));
        self.state = if change.alters_content() {
            State::Changing { live, planned }
        } else {
            State::Unchanged(live)
        };
        Ok(change)
    }

    pub(super) fn warn_of_additions(&self, context: &Context, live: &Json, body: &Json) {
        let mut added = plan::hand_additions(live, body);
        added.retain(|path| {
            !self
                .ignored
                .iter()
                .chain(&context.ignored_keys.find(live, body))
                .any(|ignored| path.starts_with(ignored))
        });
        if !added.is_empty() {
            let warning = Diagnostic::warning(format!(
                "drift: {} has fields that were added by hand",
                self.described()
            ))
            .at(&self.header)
            .note(added.iter().join(", "));
            (context.tell)(News::Diagnostic(warning.hint("they are left alone; write them in the block, remove them, or name them in `ignore_changes`")));
        }
    }

    fn unchanged(&mut self, change: Change, live: Arc<Json>) -> Change {
        self.state = State::Unchanged(live);
        Change { action: Action::Keep, ..change }
    }
}

/// Gives a body its scope and the mark of membership.
fn stamp(body: &mut Json, context: &Context, identity: &Identity) {
    let namespace = Path::of(&["metadata", "namespace"]);
    match &identity.namespace {
        Some(name) => namespace.set(body, name.as_str().into()),
        None => drop(namespace.remove(body)),
    }
    Path::of(&["metadata", "name"]).set(body, identity.name.as_str().into());
    Path::of(&["metadata", "labels", PART_OF_LABEL]).set(body, context.stack.name.id().into());
}

/// Whether the server may have objected only to the stand-ins for unknown values.
pub fn may_pass_once_known(error: &ApiError, unknown: &[Path]) -> bool {
    let is_about_known = |field: &str| {
        !field.is_empty() && !unknown.iter().any(|path| path.overlaps(&Path::parse(field)))
    };
    let is_sure = unknown.iter().all(plan::is_inert)
        && error.causes().iter().any(|cause| is_about_known(&cause.field));
    !unknown.is_empty() && error.status().is_some() && !is_sure
}

fn awaits_definition(context: &Context, api: &Api, error: &ApiError) -> bool {
    error.is_invalid() && context.shared.redefined.borrow().contains(&api.kind)
}
