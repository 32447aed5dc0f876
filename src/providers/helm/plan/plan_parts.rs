//! Planning what happens to each object of a release: the diff, the effects and the server's word.

use std::sync::Arc;

use foldhash::HashSet;
use futures::future::join_all;
use itertools::Itertools;
use serde_json::json;

use super::assessment::Assessment;
use super::diff::{Group, ReleaseDiff};
use super::findings::Findings;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::{GroupKind, Json, JsonExt, digest};
use crate::plan::{Action, Change, Diff, Effect, ReleaseId};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::context::HelmContext;
use crate::providers::helm::parts::{self, Check, Checked, Dropped, Live, Observed, Part, Repair};
use crate::providers::helm::record::hooks::{self, Hook, Operation};
use crate::providers::helm::record::objects;
use crate::providers::helm::record::revision::Revision;
use crate::providers::kubernetes::contents;
use crate::providers::kubernetes::release_labels::{MANAGED_BY_HELM, release_of};

/// Completes the change of a release whose name is known. One of its three methods does that.
pub struct PartsPlanner<'a> {
    spec: &'a ReleaseSpec,
    context: &'a HelmContext,
    id: &'a ReleaseId,
    /// The objects of the deployed revision.
    before: Vec<Observed>,
    change: &'a mut Change,
    found: &'a mut Assessment,
    diff: ReleaseDiff,
}

impl<'a> PartsPlanner<'a> {
    pub fn new(
        spec: &'a ReleaseSpec,
        context: &'a HelmContext,
        id: &'a ReleaseId,
        before: Vec<Observed>,
        change: &'a mut Change,
        found: &'a mut Assessment,
    ) -> Self {
        let mut diff = ReleaseDiff::default();
        diff.deployed = found.deployed.as_ref().map(|it| it.release.clone());
        Self { spec, context, id, before, change, found, diff }
    }

    pub fn is_unchanged(&self) -> bool {
        self.found.is_unchanged
    }

    pub fn is_rendered(&self) -> bool {
        !self.found.preview.is_null()
    }

    /// For a release that needs no new revision. It is an update if an object has to be put back.
    pub async fn keep(mut self, ignores_drift: bool) -> Outcome {
        let Self { spec, context, id, .. } = self;
        let Some(revision) = self.found.deployed.clone() else { return Ok(()) };
        self.definitions().await?;
        let all = std::mem::take(&mut self.before);
        self.contains(all.iter().map(|it| &it.part));
        let findings = Findings { spec, release: &revision.release };
        let compared = if ignores_drift { &[][..] } else { &all };
        if let Some(Live::Unreadable(words)) =
            compared.iter().map(|it| &it.live).find(|it| matches!(it, Live::Unreadable(_)))
        {
            let warning =
                Diagnostic::warning(format!("not all of {id} could be checked for drift"));
            context.warn(warning.at(&spec.arguments.header).note(words));
        }
        let mut missing = vec![];
        for repair in parts::find_drift(context, id, compared, |_| false).await? {
            let drift =
                repair.drift(repair.refusal.is_none() && context.policy.release.repair_drift);
            let warning = format!("drift: {id} leaves {}", drift.iter().join(", and "));
            let warning = Diagnostic::warning(warning).at(&spec.arguments.header);
            self.change.drift.extend(drift);
            if let Some(error) = &repair.refusal {
                let reasons = findings.reasons(&repair.part, repair.live.as_ref(), error);
                let warning = warning.note("the server refuses to put it back");
                context.warn(reasons.into_iter().fold(warning, Diagnostic::note));
            } else if !context.policy.release.repair_drift {
                context.warn(warning.note("`repair_drift` is off for it in hullform.hcl"));
            } else {
                let is_missing =
                    |it: &&Observed| repair.live.is_none() && it.part.id == repair.part.id;
                missing.extend(all.iter().find(is_missing));
                self.add_repair(Group::Objects, repair).await?;
            }
        }
        let check = self.check(&[], &all, &[]);
        let answers = join_all(missing.iter().map(|it| check.object(it))).await;
        findings.add_to(self.change, missing.into_iter().zip(&answers), false).into_result(())?;
        if !self.found.repairs.is_empty() {
            if self.change.adoption.is_none() {
                self.change.action = Action::Update;
            }
            self.change.notes.push("it makes no new revision".to_owned());
            self.finish(&revision.release, &revision.release);
        }
        self.found.parts = all;
        Ok(())
    }

    /// For an install or an upgrade. With `is_checked`, the plan has already asked the server.
    pub async fn write(mut self, living: Option<&Revision>, is_checked: bool) -> Outcome {
        let Self { spec, context, id, .. } = self;
        let (preview, old) = (std::mem::take(&mut self.found.preview), self.old_parts());
        self.definitions().await?;
        let written = objects::parse(preview["manifest"].text());
        self.diff.add_old(Group::Objects, living.iter().flat_map(|it| it.objects()));
        self.diff.add_new(Group::Objects, &written);
        let new = self.locate(written).await;
        self.contains(&new);
        self.found.dropped = Dropped::by_upgrade(context, id, &old, &new).await?;
        self.change.effects.extend(self.found.dropped.effects.iter().cloned());
        if self.change.action == Action::Update
            && living.is_some_and(|it| it.status() == "deployed")
        {
            let mut edits = parts::edits(context, id, &self.before);
            edits.retain(|it| new.iter().any(|part| it.part.as_ref() == Some(&part.id)));
            self.change.drift.extend(edits);
        }
        let (running, hooks) = self.hooks(&preview, living).await?;
        let new =
            parts::observe_again(&context.cluster, new, std::mem::take(&mut self.before)).await?;
        let mut errors = self.takeovers(&old, &new);
        if spec.arguments.flag("recreate_pods") && self.found.deployed.is_some() {
            let workloads = parts::restartable(&new).map(|(it, _)| &it.part.id);
            self.change.notes.extend(workloads.map(|it| format!("restarts the pods of {it}")));
        }

        if !is_checked {
            let (check, findings) =
                (self.check(&old, &new, &running), Findings { spec, release: &preview });
            let (answers, of_hooks) = tokio::join!(
                join_all(new.iter().map(|it| check.object(it))),
                join_all(hooks.iter().map(|it| check.hook(it))),
            );
            for (observed, answer) in new.iter().zip(&answers) {
                if let (Some(live), Checked::Updated(planned)) = (observed.present(), answer) {
                    self.show_update(Group::Objects, &observed.part, [live, planned]);
                }
            }
            let has_early_hooks = running.iter().any(Hook::is_early);
            errors.extend(findings.add_to(self.change, new.iter().zip(&answers), has_early_hooks));
            let refused = hooks.iter().zip(of_hooks).filter_map(|(it, error)| Some((it, error?)));
            errors
                .extend(refused.filter_map(|(it, error)| findings.refuse(self.change, it, &error)));
        }
        self.finish(living.map_or(&Json::Null, |old| &old.release), &preview);
        (self.found.preview, self.found.parts) = (preview, new);
        errors.into_result(())
    }

    /// For a release with unknown values. It may drop any object, and gain the `likely` ones.
    pub async fn guess(mut self, likely: Vec<Json>) -> Outcome {
        self.definitions().await?;
        let (old, likely) = (self.old_parts(), self.locate(likely).await);
        let deletable = old.iter().filter(|part| !parts::is_kept_by_upgrade(&part.object));
        self.change.effects.extend(deletable.map(|it| Effect::MayDelete(it.id.clone().into())));
        self.contains(old.iter().chain(&likely));
        // The definitions do not depend on the values, so they are shown beside the block's.
        let of_definitions = self.diff.finish(&json!({}), &json!({}), &[]);
        let Diff { before, after } = &mut self.change.diff;
        for (side, found) in [(before, of_definitions.before), (after, of_definitions.after)] {
            if let Some(definitions) = found.as_ref().and_then(|it| it.get("crds")) {
                Arc::make_mut(side.get_or_insert_default())["crds"] = definitions.clone();
            }
        }
        Ok(())
    }

    async fn locate(&self, objects: Vec<Json>) -> Vec<Part> {
        parts::locate(&self.context.cluster, self.id, objects).await
    }

    fn old_parts(&self) -> Vec<Part> {
        self.before.iter().map(|it| it.part.clone()).collect()
    }

    fn contains<'p>(&mut self, parts: impl IntoIterator<Item = &'p Part>) {
        for Part { id, object } in parts {
            let kind = GroupKind::defined_by(object).filter(|_| id.kind.is(GroupKind::CRD));
            self.change.effects.extend(kind.map(Effect::DefinesKind));
            self.change.effects.push(Effect::Contains(id.clone().into()));
        }
    }

    fn show_update(&mut self, group: Group, part: &Part, sides: [&Json; 2]) {
        let was_sensitive = self.context.stack.was_sensitive_in(&part.id);
        self.diff.add_update(group, &part.content(), sides, &was_sensitive);
    }

    async fn add_repair(&mut self, group: Group, repair: Repair) -> Outcome {
        match &repair.live {
            Some(live) => {
                self.show_update(group, &repair.part, [live, &repair.planned]);
                let claims = contents::of_update(self.context, live, &repair.planned).await?;
                self.change.effects.extend(claims);
            }
            None => self.diff.add_new(group, [&repair.part.object]),
        }
        self.found.repairs.push(repair);
        Ok(())
    }

    /// Creates what `crds/` has and the cluster lacks, and reports or upgrades what differs.
    async fn definitions(&mut self) -> Outcome {
        let Self { spec, context, id, .. } = *self;
        let chart = self.found.chart.as_ref().filter(|_| !spec.arguments.flag("skip_crds"));
        let written = chart.map(|chart| parts::definitions(chart, &spec.body["values"]));
        let written = self.locate(written.unwrap_or_default()).await;
        let written = written.into_iter().unique_by(|it| it.id.clone()).collect_vec();
        self.contains(&written);
        let observed = parts::observe(&context.cluster, written).await?;
        for repair in parts::compare_definitions(&context.cluster, &observed).await? {
            let (name, live) = (&repair.part.id, repair.live.as_ref());
            let is_foreign =
                live.is_some_and(|it| release_of(it).is_some() || context.is_of_a_block(it));
            let warning =
                Diagnostic::warning(format!("{name} differs from the one in `crds/` of {id}"));
            let warning = warning.at(&spec.arguments.header);
            if is_foreign {
                context
                    .warn(warning.note("it belongs to a block or a release, so it is left alone"));
            } else if live.is_some() && !context.policy.release.upgrade_crds {
                context.warn(warning.note("Helm never upgrades these").hint(format!(
                    "to upgrade it, add to hullform.hcl:\nrelease {:?} {{ upgrade_crds = true }}",
                    context.address.block().to_string()
                )));
            } else if let Some(error) = &repair.refusal {
                let findings = Findings { spec, release: &Json::Null };
                let refusal = findings.refusal(&repair.part, live, error);
                return Err(refusal.note("it comes from the chart's `crds/`").into());
            } else if live.is_some()
                || !self.found.is_unchanged
                || context.policy.release.repair_drift
            {
                let verb = if live.is_some() { "upgrades" } else { "creates" };
                self.change.notes.push(format!("{verb} {name}, from `crds/`"));
                self.add_repair(Group::Definitions, repair).await?;
            }
        }
        Ok(())
    }

    /// Shows the hooks that will run, and returns them with their objects.
    async fn hooks(
        &mut self,
        preview: &Json,
        living: Option<&Revision>,
    ) -> Outcome<(Vec<Hook>, Vec<Observed>)> {
        if self.spec.arguments.flag("disable_webhooks") {
            return Ok(Default::default());
        }
        let is_upgrade = self.found.deployed.is_some();
        let running =
            hooks::of(preview, if is_upgrade { Operation::Upgrade } else { Operation::Install });
        let uninstalled = living.filter(|_| self.change.action == Action::Replace);
        let first = uninstalled.map(|old| hooks::of(&old.release, Operation::Uninstall));
        self.change.notes.extend(first.iter().flatten().chain(&running).map(Hook::note));
        self.diff
            .add_hooks(&running, &living.map(|old| hooks::all(&old.release)).unwrap_or_default());
        let located = self.locate(running.iter().map(|it| it.object.clone()).collect()).await;
        let located = located.into_iter().unique_by(|it| it.id.clone()).collect_vec();
        self.change.effects.extend(Dropped::by_hooks(self.context, self.id, &located).await?);
        Ok((running, parts::observe(&self.context.cluster, located).await?))
    }

    /// Finds the objects that exist and are new to the release, and refuses those that it may not have.
    fn takeovers(&mut self, old: &[Part], new: &[Observed]) -> Diagnostics {
        let (context, old) = (self.context, old.iter().map(|it| &it.id).collect::<HashSet<_>>());
        let mut errors = Diagnostics::default();
        for observed in new.iter().filter(|it| !old.contains(&it.part.id)) {
            let Some(live) = observed.present() else { continue };
            let owner = release_of(live);
            let is_own = owner.as_ref() == Some(self.id);
            let is_given_up = owner.clone().map(Into::into).is_some_and(|owner| {
                context.predecessors().contains(&owner) && !(context.is_wanted)(&owner)
            });
            let is_marked = live.label(MANAGED_BY_HELM.0) == Some(MANAGED_BY_HELM.1);
            if is_own && self.change.action == Action::Replace {
                continue;
            }
            if is_own && is_marked || is_given_up || self.spec.arguments.flag("take_ownership") {
                self.found.taken_over.push(observed.clone());
                continue;
            }
            let owner = owner
                .map_or("is not part of any release".to_owned(), |it| format!("belongs to {it}"));
            let error = Diagnostic::error(format!("{} exists, and {owner}", observed.part.id));
            errors.push(
                error.at(&self.spec.arguments.header).hint(
                    "to make that object a part of this release, set `take_ownership = true`",
                ),
            );
        }
        errors
    }

    fn check<'c>(&self, old: &'c [Part], new: &'c [Observed], hooks: &'c [Hook]) -> Check<'c>
    where
        'a: 'c,
    {
        let repaired = self.found.repairs.iter().filter(|it| it.part.id.kind.is(GroupKind::CRD));
        Check {
            context: self.context,
            release: self.id,
            old: old.iter().map(|part| (&part.id, part)).collect(),
            new,
            early_hooks: hooks.iter().filter(|it| it.is_early()).map(|it| &it.object).collect(),
            redefined: repaired.filter_map(|it| GroupKind::defined_by(&it.part.object)).collect(),
            is_replacement: self.change.action == Action::Replace,
            is_forced: self.spec.arguments.flag("force_update") && !old.is_empty(),
            repairs_drift: self.context.policy.release.repair_drift,
        }
    }

    fn finish(&mut self, old: &Json, new: &Json) {
        let change = &mut *self.change;
        let sensitive = [&change.sensitive[..], self.context.was_sensitive(change)].concat();
        change.diff = std::mem::take(&mut self.diff).finish(old, new, &sensitive);
        // A saved plan is stale once an object that it puts back has changed again.
        let edited =
            self.found.repairs.iter().filter(|it| self.found.is_unchanged || it.live.is_some());
        let edited = edited.map(|it| json!([it.part.id, it.live.as_ref().and_then(Diff::content)]));
        let edited = edited.collect_vec();
        if let Some(live) = change.live.as_mut().filter(|_| !edited.is_empty()) {
            Arc::make_mut(live)["drift"] = digest(&edited.into()).into();
        }
    }
}
