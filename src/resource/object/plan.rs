//! Deciding what must happen to an object.

use std::sync::Arc;

use itertools::Itertools;

use super::preview::{Preview, check_creation, preview_update};
use super::refusal::prerequisite;
use super::{Object, State};
use crate::cluster::{Api, ApiError, Mode};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Identity, Json, JsonExt, Managers, PART_OF_LABEL, Path};
use crate::plan::{self, Action, Change, Diff, Prerequisite, Unchecked};
use crate::resource::{Context, Outcome, Resource};
use crate::stack::Membership;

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
        let mut change = self.creation(context, &identity);
        match live {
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
            context.predecessors.iter().filter_map(|old| context.stack.members().get(old));
        match check_creation(context, api, &body).await {
            Ok(None) => {}
            Ok(Some(missing)) => change.unchecked = Some(Unchecked::Awaits(missing)),
            Err(error) if may_pass_once_known(&error, &change.unknown) => {}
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
        let adopts = match Membership::of(live, &context.stack.name) {
            Membership::Ours => false,
            Membership::Unclaimed => true,
            Membership::Taken(owner) => {
                let error = Diagnostic::error(format!("{identity} exists, and belongs to {owner}"))
                    .at(&self.header);
                return Err(error
                    .hint("give this object another name, or have its owner let go of it first")
                    .into());
            }
        };
        let mut body = self.manifest.body_for(Some(live));
        let mut managers = Managers::of(live);
        if adopts {
            plan::take_over(&mut managers, &body);
        }
        plan::keep_ignored(&mut body, live, &self.ignored);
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
        if context.must_replace {
            return self.plan_replacement(context, api, creation, change, None).await;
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
        let Preview { object: planned, managers } =
            match preview_update(context, api, &live, &body, &managers).await {
                Ok(preview)
                    if may_be_unchanged
                        && !plan::differs(&live, &preview.object, &preview.managers) =>
                {
                    return Ok(self.unchanged(change, live));
                }
                Ok(preview) => preview,
                Err(error) if let Some(missing) = prerequisite(&error, &body) => {
                    let guess = guess(managers);
                    if may_be_unchanged && plan::is_settled(&change.body, &live, &guess.managers) {
                        return Ok(self.unchanged(change, live));
                    }
                    change.unchecked = Some(Unchecked::Awaits(missing));
                    guess
                }
                Err(error) if may_pass_once_known(&error, &change.unknown) => {
                    change.uncertain |= !immutable_fields(&error).is_empty();
                    guess(managers)
                }
                Err(error) if !immutable_fields(&error).is_empty() => {
                    return self
                        .plan_replacement(context, api, creation, change, Some(error))
                        .await;
                }
                Err(error) => return Err(self.refusal(&error, &live).into()),
            };
        change.diff = Diff::update(&live, &planned, change.marks(was_sensitive(context, &change)));
        change.reverts = plan::outside_editors(&live, &planned, &managers);
        change.ownership = Some(managers).filter(|managers| *managers != Managers::of(&live));
        self.state = State::Changing { live, planned };
        Ok(change)
    }

    fn unchanged(&mut self, change: Change, live: Arc<Json>) -> Change {
        self.state = State::Unchanged(live);
        Change { action: Action::Keep, ..change }
    }

    /// `cause` is the server's refusal of the update, unless the user asked for this.
    async fn plan_replacement(
        &self,
        context: &Context,
        api: &Api,
        creation: Change,
        update: Change,
        cause: Option<ApiError>,
    ) -> Outcome<Change> {
        let live = update.live.clone().unwrap_or_default();
        if let Some(cause) = cause.as_ref().filter(|_| plan::holds_data(&api.kind)) {
            let hint = format!(
                "replacing it deletes what it holds; if that is meant, pass --replace '{}'",
                context.address
            );
            return Err(self.refusal(cause, &live).hint(hint).into());
        }
        let forced_by =
            cause.as_ref().map_or_else(|| vec!["--replace".to_owned()], immutable_fields);
        let mut change = Change {
            action: Action::Replace,
            live: update.live,
            adopts: update.adopts,
            forced_by,
            ..creation
        };
        // The server validates before it looks for a clash, so "already exists" means valid.
        let body = plan::with_stand_ins(&change.body, &change.unknown, &Json::Null);
        match context.cluster.create(api, &body, Mode::DryRun).await {
            Err(error) if let Some(missing) = prerequisite(&error, &body) => {
                change.unchecked = Some(Unchecked::Awaits(missing))
            }
            Err(error)
                if !error.is_conflict()
                    && !clashes_with(&error, &body, &live)
                    && !may_pass_once_known(&error, &change.unknown) =>
            {
                return Err(self.refusal(&error, &live).into());
            }
            _ => {}
        }
        change.diff = Diff::replacement(&live, change.marks(was_sensitive(context, &change)));
        Ok(change)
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

fn was_sensitive<'a>(context: &'a Context, change: &Change) -> &'a [Path] {
    change
        .identity
        .as_ref()
        .and_then(|identity| context.stack.recorded(identity))
        .map_or(&[], |entry| &entry.sensitive)
}

fn immutable_fields(error: &ApiError) -> Vec<String> {
    let causes = error
        .causes()
        .iter()
        .filter(|cause| !cause.field.is_empty() && plan::says_immutable(&cause.message));
    causes.map(|cause| cause.field.clone()).unique().collect()
}

/// Whether the server may have objected only to the stand-ins for unknown values.
fn may_pass_once_known(error: &ApiError, unknown: &[Path]) -> bool {
    let is_about_known = |field: &str| {
        !field.is_empty() && !unknown.iter().any(|path| path.overlaps(&Path::parse(field)))
    };
    let is_sure = unknown.iter().all(plan::is_inert)
        && error.causes().iter().any(|cause| is_about_known(&cause.field));
    !unknown.is_empty() && error.status().is_some() && !is_sure
}

/// A Service's node ports are taken until the Service that is being replaced is gone.
fn clashes_with(error: &ApiError, body: &Json, live: &Json) -> bool {
    let held =
        |port: &Json| live["spec"]["ports"].items().iter().any(|own| own["nodePort"] == *port);
    let is_own = |field: &str| {
        field.ends_with(".nodePort") && Path::parse(field).find(body).is_some_and(held)
    };
    !error.causes().is_empty()
        && error
            .causes()
            .iter()
            .all(|cause| is_own(&cause.field) && cause.message.contains("already allocated"))
}
