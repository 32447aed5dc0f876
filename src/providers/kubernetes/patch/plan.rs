//! Deciding what a patch must do to its target.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::desired::Desired;
use super::taints;
use crate::cluster::{Api, ApiError, Mode};
use crate::diagnostic::Outcome;
use crate::manifest::merge_taints;
use crate::object::{FieldDigests, FieldSet, GroupKind, Json, JsonExt, Manager, Managers, Path};
use crate::plan::{self, Action, Change, Diff, PatchId, Prerequisite, ResourceId, Unchecked};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields::{self, Declaration, Writer};
use crate::providers::kubernetes::object::{Update, obstacle};

/// The private part of a change whose target exists.
pub struct PlannedPatch {
    pub api: Api,
    pub id: PatchId,
    /// The `managedFields` to write first, so that this patch alone holds what it takes over.
    pub ownership: Option<Managers>,
}

/// The patches that one takes the place of.
struct PatchHistory {
    /// Its own manager first.
    managers: Vec<String>,
    taints: Vec<Json>,
    /// The record's digests of their fields.
    fields: FieldDigests,
    /// The stack has set these fields, or others for this block, before.
    is_known: bool,
    /// It has set these very fields.
    is_unchanged: bool,
}

impl PatchHistory {
    fn of(context: &ClusterContext, id: &PatchId) -> Self {
        let predecessors = context.predecessors().iter().filter_map(|old| match old {
            ResourceId::Patch(patch) if patch.target == id.target && !(context.is_wanted)(old) => {
                Some(patch)
            }
            _ => None,
        });
        let patches = [id].into_iter().chain(predecessors).collect_vec();
        let stacks = [&context.stack].into_iter().chain(&context.stack.source);
        let entry = |patch: &PatchId| context.stack.entry(&patch.clone().into());
        let entries = patches.iter().filter_map(|patch| entry(patch)).collect_vec();
        Self {
            managers: stacks
                .cartesian_product(&patches)
                .map(|(stack, patch)| stack.name.manager_of(patch))
                .unique()
                .collect(),
            taints: entries
                .iter()
                .flat_map(|entry| taints::held_only_by(entry, &context.staying_patches))
                .collect(),
            fields: entries.iter().flat_map(|entry| &entry.fields.0).copied().collect(),
            is_known: !entries.is_empty(),
            is_unchanged: entry(id).is_some(),
        }
    }
}

/// With `may_recall`, the target is taken as it was when the stack was read.
pub async fn plan(
    desired: &Desired,
    context: &ClusterContext,
    may_recall: bool,
) -> Outcome<Change> {
    let mut change = desired.draft();
    change.diff = Diff::creation(change.marks(&[]));
    let Some(target) = desired.patch.target.as_ref().filter(|_| change.id.is_some()) else {
        return Ok(change);
    };
    let failed = |error: ApiError| desired.refusal(&error, &Json::Null);
    let Some(api) = context.cluster.api(&target.api_version, &target.kind).await.map_err(failed)?
    else {
        let missing = Prerequisite::Kind {
            kind: GroupKind::new(&target.api_version, &target.kind),
            api_version: target.api_version.clone(),
        };
        context.cluster.rediscover();
        return Ok(Change { unchecked: Some(Unchecked::Awaits(missing)), ..change });
    };
    let Some(id) = desired.id(Some(api.namespaced)) else { return Ok(change) };
    let recalled = context.inventory.patches.get(&id).filter(|it| may_recall && it.api == api);
    let live = match recalled {
        Some(recalled) => Some(recalled.object.clone()),
        None => context
            .cluster
            .get(&api, id.target.namespace.as_deref(), &id.target.name)
            .await
            .map_err(failed)?
            .map(Arc::new),
    };
    (change.id, change.target) = (Some(id.clone().into()), Some(id.target.clone()));
    match live {
        Some(live) => plan_existing(desired, context, &api, &id, &mut change, live).await?,
        None => change.unchecked = Some(Unchecked::Awaits(Prerequisite::Object(id.target))),
    }
    Ok(change)
}

async fn plan_existing(
    desired: &Desired,
    context: &ClusterContext,
    api: &Api,
    id: &PatchId,
    change: &mut Change,
    live: Arc<Json>,
) -> Outcome {
    let history = PatchHistory::of(context, id);
    let own = &history.managers[0];
    let mut body = desired.restored.clone().unwrap_or_else(|| desired.patch.body_for(&live));
    if let Some(namespace) = live.namespace() {
        body["metadata"]["namespace"] = namespace.into();
    }
    if history.is_known {
        plan::keep_ignored(&mut body, &live, &desired.ignored);
    }
    change.unknown.retain(|path| path.find(&body).is_some_and(Json::is_null));
    change.unchecked.take_if(|_| change.unknown.is_empty());

    let (mut ownership, filled) = (None, fields::with_placeholders(&body, &change.unknown, &live));
    let (answer, guess) = if desired.patch.taints.is_empty() {
        let mut managers = inherited(desired, &history, &filled, &live);
        let is_forced = desired.patch.force || history.is_known;
        let update = Update { context, api, live: &live, writer: Writer::Patch(own), is_forced };
        let answer = preview(desired, update, &filled, &history, &mut managers).await;
        let guess = fields::merge(&live, &filled, &update.writer.view(&managers));
        ownership = Some(managers).filter(|it| *it != Managers::of(&live));
        (answer, guess)
    } else {
        let taints = merge_taints(&live, &history.taints, &desired.patch.taints);
        let mut guess = Json::clone(&live);
        for object in [&mut body, &mut guess] {
            Path::of(&["spec", "taints"]).set(object, taints.clone());
        }
        let patch = json!({"spec": body["spec"]});
        (context.cluster.patch_as(own, api, &live, &patch, Mode::DryRun).await, guess)
    };
    let planned = match answer {
        Ok(planned) => planned,
        Err(error) => {
            match obstacle(&error, &body) {
                Some(unchecked) => change.unchecked = Some(unchecked),
                None => change.refusals.push(desired.curable(&error, &live)?),
            }
            guess
        }
    };

    if history.is_unchanged && desired.patch.taints.is_empty() {
        let declaration = declaration(desired, &history, &body);
        change.drift = fields::drift(declaration, &Managers::of(&live), [&live, &planned]);
    }
    change.body = body.into();
    let was_sensitive = context.stack.was_sensitive_in(&id.target);
    change.diff = Diff::update(&live, &planned, change.marks(&was_sensitive));
    let sets_of = |object| Managers::of(object).fields(|manager| manager.applies_as(own));
    let own_id = ResourceId::from(id.clone());
    let is_same = change.diff.before == change.diff.after;
    let is_ours = ownership.is_none() && context.stack.is_member(&own_id);
    change.action = match (is_same, history.is_known) {
        (true, _) if is_ours && sets_of(&live) == sets_of(&planned) => Action::Keep,
        (true, _) if context.predecessors().iter().all(|old| *old == own_id) => Action::Adopt,
        (_, true) => Action::Update,
        (_, false) => Action::Create,
    };
    change.private = Some(Rc::new(PlannedPatch { api: api.clone(), id: id.clone(), ownership }));
    change.live = Some(live);
    Ok(())
}

fn declaration<'a>(
    desired: &'a Desired,
    history: &'a PatchHistory,
    body: &'a Json,
) -> Declaration<'a> {
    Declaration {
        writer: Writer::Patch(&history.managers[0]),
        written: &desired.patch.body,
        body,
        recorded: &history.fields,
        is_established: true,
    }
}

/// The field managers under which the patch also removes what it, or a predecessor, no longer sets.
fn inherited(desired: &Desired, history: &PatchHistory, body: &Json, live: &Json) -> Managers {
    let (own, earlier) = (&history.managers[0], &history.managers[1..]);
    let mut managers = Managers::of(live);
    let is_earlier = |it: &mut Manager| earlier.contains(&it.name);
    let inherited = managers.0.extract_if(.., is_earlier).map(|it| it.fields).collect_vec();
    if !inherited.is_empty() {
        managers.claim_as(own, live["apiVersion"].text(), &inherited.iter().collect());
    }
    if desired.restored.is_none() {
        fields::claim_dropped_fields(&mut managers, declaration(desired, history, body), live);
    }
    managers
}

/// Returns the target as the patch would leave it, and completes the `managers` that this takes.
async fn preview(
    desired: &Desired,
    update: Update<'_>,
    body: &Json,
    history: &PatchHistory,
    managers: &mut Managers,
) -> Result<Json, ApiError> {
    match dry_run(desired, update, body, history).await {
        Ok(applied) => {
            let own = update.writer.name();
            let wanted = Managers::of(&applied).fields(|manager| manager.applies_as(own));
            take_from_terraform(desired, managers, (own, &update.api.api_version), &wanted);
            // The dry-run could not yet remove what comes from another manager.
            let stored = fields::as_body(&wanted, &applied);
            Ok(fields::merge(&applied, &stored, &update.writer.view(managers)))
        }
        // A field that the patch's own excludes may be in the way.
        Err(error) if error.is_malformed() => {
            let preview = update.preview(body, managers).await?;
            *managers = preview.managers;
            Ok(preview.object)
        }
        Err(error) => Err(error),
    }
}

/// Another's field is taken only under `force`, or if it has been ours or Terraform's.
async fn dry_run(
    desired: &Desired,
    Update { context, api, live, .. }: Update<'_>,
    body: &Json,
    history: &PatchHistory,
) -> Result<Json, ApiError> {
    let own = &history.managers[0];
    let only_takes_back = || {
        let contested = fields::alterations(body, live, &Managers::of(live).fields(|_| true));
        contested.iter().all(|it| fields::is_declared(&history.fields, body, &it.in_body))
    };
    if !desired.patch.force && !history.is_unchanged {
        let is_yielding = |message: &str| {
            history
                .managers
                .iter()
                .map(String::as_str)
                .chain(desired.terraform_managers())
                .any(|name| message.contains(&format!("\"{name}\"")))
        };
        match context.cluster.dry_run_unforced(api, body, own).await {
            Err(error)
                if error.is_conflict()
                    && (error.causes().iter().all(|cause| is_yielding(&cause.message))
                        || history.is_known && only_takes_back()) => {}
            answer => return answer,
        }
    }
    context.cluster.apply(api, body, own, Mode::DryRun).await
}

/// Makes the patch the only one to hold the fields that Terraform applied for the same block.
fn take_from_terraform(
    desired: &Desired,
    managers: &mut Managers,
    (own, api_version): (&str, &str),
    wanted: &FieldSet,
) {
    let is_terraform = |it: &Manager| desired.terraform_managers().any(|name| it.applies_as(name));
    let before = managers.clone();
    managers.0.iter_mut().filter(|it| is_terraform(it)).for_each(|it| it.fields.subtract(wanted));
    if *managers != before {
        managers.claim_as(own, api_version, wanted);
    }
}
