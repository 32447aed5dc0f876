//! Deciding what must happen to a release: nothing, a repair of its objects, or a new revision.

use std::rc::Rc;

use super::assessment::Assessment;
use super::ignore::Given;
use super::inputs::{Digests, Inputs, Needs, Templates};
use super::plan_parts::PartsPlanner;
use super::preview::Preview;
use super::recorded::RecordedRelease;
use super::unchanged::{self, Comparison};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, JsonExt};
use crate::plan::{
    Action, Adoption, Change, Diff, Drift, DriftKind, Ground, Prerequisite, Refusal, Unchecked,
};
use crate::providers::helm::block::spec::ReleaseSpec;
use crate::providers::helm::chart::files::Chart;
use crate::providers::helm::context::HelmContext;
use crate::providers::helm::parts::{self, Observed};
use crate::providers::helm::program::{commands, fetch};
use crate::providers::helm::record::objects;
use crate::providers::helm::record::pending::STARTED_LABEL;
use crate::providers::helm::record::revision::Revision;

/// The private part of a release's change. It saves the apply some of the plan's work.
pub struct PlannedRelease {
    pub inputs: Option<Inputs>,
    /// The manifest and hooks of an install that the server has checked in full.
    checked_install: Option<Json>,
}

/// One release, with what `ignore_changes` keeps already in its spec.
pub struct Planner<'a> {
    pub spec: &'a ReleaseSpec,
    pub context: &'a HelmContext,
    /// Its newest revision.
    pub old: Option<Revision>,
    pub ignores_all: bool,
    /// What a rollback returns it to.
    pub restored: Option<&'a RecordedRelease>,
    /// In an apply, what the plan made of it.
    pub planned: Option<&'a Change>,
}

impl Planner<'_> {
    pub async fn plan(self) -> Outcome<(Change, Assessment)> {
        let Self { spec, context, .. } = self;
        let mut change = spec.draft();
        change.diff = Diff::creation(change.marks(&[]));
        let mut found = Assessment { old: self.old.clone(), ..Assessment::default() };
        if let Some(old) = self.living() {
            fit_to_existing(spec, context, old, &mut change)?;
            if change.action != Action::Replace {
                found.deployed = old.deployed(&context.cluster).await?;
            }
        }
        found.is_unchanged = self.ignores_all && self.healthy().is_some();
        // The live objects are needed whatever `helm` says, so they are read while it runs.
        let deployed = found.deployed.clone();
        let ((), before) =
            tokio::try_join!(self.render(&mut change, &mut found), self.observe(deployed))?;
        if found.is_unchanged {
            (change.diff, change.unchecked, change.unknown) = (Diff::default(), None, vec![]);
            change.action = if change.adoption.is_some() { Action::Adopt } else { Action::Keep };
        } else {
            change.drift = Vec::from_iter(self.drift(&change));
        }
        if let Some(id) = &spec.id() {
            let is_checked = self.checked_install(&change).is_some();
            let parts = PartsPlanner::new(spec, context, id, before, &mut change, &mut found);
            match () {
                () if parts.is_unchanged() => parts.keep(self.ignores_all).await?,
                () if parts.is_rendered() => parts.write(self.living(), is_checked).await?,
                () => parts.guess(self.likely_takeovers().await).await?,
            }
        }
        let is_checked_install = change.action == Action::Create
            && change.is_checked()
            && !context.follows_change
            && context.predecessors().is_empty();
        let checked_install = is_checked_install.then(|| objects::without_files(&found.preview));
        change.private =
            Some(Rc::new(PlannedRelease { inputs: found.inputs.clone(), checked_install }));
        Ok((change, found))
    }

    fn living(&self) -> Option<&Revision> {
        self.old.as_ref().filter(|old| old.status() != "uninstalled")
    }

    fn healthy(&self) -> Option<&Revision> {
        self.living().filter(|old| old.status() == "deployed" && self.context.replace.is_none())
    }

    /// An install deletes nothing, so what the plan has found is good enough for its write.
    fn checked_install(&self, change: &Change) -> Option<&Json> {
        let planned =
            self.planned.filter(|it| it.action == change.action && it.body == change.body);
        planned?.private::<PlannedRelease>()?.checked_install.as_ref()
    }

    async fn observe(&self, deployed: Option<Revision>) -> Outcome<Vec<Observed>> {
        let Some((id, deployed)) = self.spec.id().zip(deployed) else { return Ok(vec![]) };
        let old = parts::locate(&self.context.cluster, &id, deployed.objects().to_vec()).await;
        Ok(parts::observe(&self.context.cluster, old).await?)
    }

    async fn chart(&self) -> Outcome<Option<Rc<Chart>>> {
        let Some(mut source) = self.spec.source.clone() else { return Ok(None) };
        let installed = self.living().map(|old| &old.release["chart"]["metadata"]);
        // With no version written, the provider keeps the one that is installed.
        if let Some(installed) = installed.filter(|it| source.names(it["name"].text()))
            && source.version.is_none()
            && !source.is_local(&self.context.run.environment)
        {
            source.version = installed["version"].as_str().map(str::to_owned);
        }
        Ok(Some(fetch::chart(self.spec, self.context, &source).await?))
    }

    fn preview<'c>(&'c self, chart: &'c Chart, needs: Needs) -> Preview<'c> {
        let is_upgrade = self.context.replace.is_none()
            && self.living().is_some_and(|old| old.last_deployed().is_some());
        let reuses = is_upgrade && self.spec.arguments.flag("reuse_values");
        let needs = if reuses { Needs::Release } else { needs };
        // Helm refuses even the dry-run of an upgrade while another operation is pending.
        let is_pending = self.living().is_some_and(Revision::is_pending);
        let needs = if is_pending { needs.min(Needs::Discovery) } else { needs };
        Preview { spec: self.spec, context: self.context, chart, is_upgrade, needs }
    }

    /// Finds out whether a new revision is needed, and if so what it would hold.
    async fn render(&self, change: &mut Change, found: &mut Assessment) -> Outcome {
        let Self { spec, context, .. } = *self;
        if found.is_unchanged {
            return Ok(());
        }
        if let Some(restored) = self.restored {
            return self.render_restored(restored, change, found).await;
        }
        found.chart = self.chart().await?;
        let Some(chart) = found.chart.as_deref().filter(|_| change.unchecked.is_none()) else {
            return Ok(());
        };
        let templates = Templates::of(spec, chart);
        let digests = Digests::of(spec, chart, &templates);
        let stored = self.healthy().map(Revision::inputs::<Inputs>);
        let inputs = found.inputs.insert(Inputs { digests, given: Given::new(spec) });
        let compared = (spec, chart, &templates);
        found.is_unchanged = match &stored {
            Some(Some(stored)) => stored.digests == inputs.digests,
            _ => self.healthy().is_some_and(|old| unchanged::is_as_stored(compared, old)),
        };
        if found.is_unchanged {
            return Ok(());
        }
        if let Some(preview) = self.checked_install(change) {
            found.preview = preview.clone();
            return Ok(());
        }
        commands::lint(spec, context, chart).await?;
        // A revision that has no inputs is compared with the chart as Helm would store it.
        let needs = if stored == Some(None) { Needs::Release } else { templates.needs() };
        let preview = self.preview(chart, needs);
        found.preview = match preview.try_to_render().await? {
            Ok(rendered) => rendered,
            Err(reason) if templates.needs() == Needs::Nothing => {
                return Err(spec.refusal(reason).into());
            }
            // An earlier step may make what the templates look for.
            Err(message) => {
                let (ground, error) = (Ground::Rendering, spec.refusal(message.clone()));
                change.refusals.push(Refusal { ground, object: Json::Null, message, error });
                change.unchecked = Some(Unchecked::Awaits(Prerequisite::Rendering));
                return Ok(());
            }
        };
        let Some(old) = self.healthy() else { return Ok(()) };
        found.is_unchanged =
            match unchanged::compare(compared, &inputs.digests, old, &found.preview) {
                Comparison::Same => true,
                Comparison::Different => false,
                Comparison::Unsure => {
                    let again = preview.render().await?;
                    unchanged::differs_only_by_chance(&old.release, [&found.preview, &again])
                }
            };
        Ok(())
    }

    async fn render_restored(
        &self,
        restored: &RecordedRelease,
        change: &mut Change,
        found: &mut Assessment,
    ) -> Outcome {
        found.inputs = restored.inputs.clone();
        found.is_unchanged = self.healthy().is_some_and(|old| restored.is_same_as(old));
        if !found.is_unchanged {
            let reruns_jobs = self.context.policy.reruns_jobs;
            let chart = found.chart.insert(restored.chart(reruns_jobs)?.into());
            found.preview = self.preview(chart, Needs::Nothing).render().await?;
            change.notes.extend(restored.skipped_hooks().into_iter().filter(|_| !reruns_jobs));
        }
        Ok(())
    }

    /// An uninstall, or a revision that someone has made with their own `helm`.
    fn drift(&self, change: &Change) -> Option<Drift> {
        change.id.as_ref().filter(|id| self.context.stack.was_applied(id))?;
        let Some(old) = self.living() else { return Some(Drift::deleted()) };
        let own_label = format!("-{}", old.number());
        let is_ours = old.inputs::<Json>().is_some()
            || old.label(STARTED_LABEL).is_some_and(|it| it.ends_with(&own_label));
        (!is_ours).then(|| Drift::new(DriftKind::Changed, vec!["helm".to_owned()], vec![]))
    }

    /// What the chart gives with the values that are known, if the release may take objects over.
    /// Their present owner must leave them, although its turn may come before the rest is known.
    async fn likely_takeovers(&self) -> Vec<Json> {
        if !self.spec.arguments.flag("take_ownership") {
            return vec![];
        }
        let Ok(Some(chart)) = self.chart().await else { return vec![] };
        let preview = self.preview(&chart, Needs::Release).render().await;
        preview.map(|it| objects::parse(it["manifest"].text())).unwrap_or_default()
    }
}

fn fit_to_existing(
    spec: &ReleaseSpec,
    context: &HelmContext,
    old: &Revision,
    change: &mut Change,
) -> Outcome {
    change.adoption = match old.owner() {
        None if spec.arguments.flag("upgrade_install") => Some(Adoption::Asked),
        None => Some(Adoption::Unowned),
        Some(id) if id == context.stack.name.id() => None,
        Some(id) if context.stack.source.as_ref().is_some_and(|it| it.name.id() == id) => {
            Some(Adoption::FromStack)
        }
        Some(id) => {
            let error = format!("the Helm release exists, and belongs to another stack ({id})");
            return Err(Diagnostic::error(error)
                .at(&spec.arguments.header)
                .hint("give it another name, or take it over with --adopt-from")
                .into());
        }
    };
    change.live = old.summary().map(Into::into);
    change.forced_by = context.replace.map(|it| it.cause()).into_iter().collect();
    change.action = match change.adoption {
        _ if context.replace.is_some() => Action::Replace,
        Some(_) => Action::Adopt,
        None => Action::Update,
    };
    let status = Some(old.status()).filter(|status| *status != "deployed");
    change.notes.extend(status.map(|status| format!("its last revision is {status}")));
    Ok(())
}
