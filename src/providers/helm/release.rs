//! One release on its way through a plan or an apply.

use std::rc::Rc;

use async_trait::async_trait;
use foldhash::HashMap;
use tokio::time::Instant;

use super::attributes::{of_release, resources};
use super::block::spec::ReleaseSpec;
use super::context::{HelmCache, HelmContext};
use super::dependents::Dependents;
use super::member::{self, PlannedUninstall, ReleaseMember, Uninstall};
use super::plan::assessment::Assessment;
use super::plan::ignore::{CREDENTIALS, Given, Ignored};
use super::plan::inputs::Inputs;
use super::plan::planner::{PlannedRelease, Planner};
use super::plan::recorded::RecordedRelease;
use super::record::pending;
use super::record::revision::Revision;
use super::wait::{Followed, Rollout};
use super::write::{Writer, Written};
use crate::config::{RecordedResource, ResourceBlock, Stage};
use crate::diagnostic::Outcome;
use crate::manifest::Arguments;
use crate::object::{Json, JsonExt, Path};
use crate::plan::{Action, Change, Diff, ReleaseId, ResourceId};
use crate::provider::{
    AttemptError, Check, Context, Exported, Member, Resource, Retry, Undo, WritePermit,
};
use crate::providers::kubernetes::waiting::Clock;
use crate::state::Entry;
use crate::value::{Block, RecordedBlock, Value};

/// A `helm_release` block.
pub struct Release {
    cache: Rc<HelmCache>,
    dependents: Rc<Dependents>,
    /// The `helm_repository` blocks, by name.
    repositories: HashMap<String, Arguments>,
    spec: ReleaseSpec,
    lists_metadata: bool,
    ignored: Ignored,
    /// The revision that references see.
    current: Option<Revision>,
    /// Its live objects, if `resources` is wanted and they are not about to change.
    live: Option<Vec<Json>>,
    assessment: Assessment,
    /// What the last plan found, if that is to be replaced.
    existing: Option<Rc<ReleaseMember>>,
    /// When this run began to write it.
    began: Option<Instant>,
    written: Option<Written>,
    /// The next `apply` undoes this.
    restoring: Option<Written>,
    followed: Followed,
    /// What the applied revision was made from.
    inputs: Option<Inputs>,
    /// What `rollback` returns it to.
    restored: Option<RecordedRelease>,
}

impl Release {
    pub fn new(
        (cache, dependents): (Rc<HelmCache>, Rc<Dependents>),
        repositories: HashMap<String, Arguments>,
        block: &ResourceBlock,
        spec: ReleaseSpec,
    ) -> Self {
        let ignored = block.lifecycle.ignore_changes.iter().map(|(path, _)| path.clone());
        Self {
            cache,
            dependents,
            repositories,
            spec,
            lists_metadata: block.uses.listed_metadata,
            ignored: Ignored(ignored.collect()),
            current: None,
            live: None,
            assessment: Assessment::default(),
            existing: None,
            began: None,
            written: None,
            restoring: None,
            followed: Followed::default(),
            inputs: None,
            restored: None,
        }
    }

    pub fn restoring(mut self, recorded: RecordedRelease) -> Self {
        recorded.set_values(&mut self.spec);
        Self { restored: Some(recorded), ..self }
    }

    fn set_arguments(&mut self, context: &Context, values: Vec<(&'static str, Value)>) -> Outcome {
        if !values.is_empty() {
            let arguments = self.spec.arguments.clone().with_values(values)?;
            let (environment, provider) = (&context.run.environment, context.provider.as_deref());
            self.spec = ReleaseSpec::new(environment, arguments, provider, &self.repositories)?;
        }
        Ok(())
    }

    /// Reads the newest revision, and makes the spec keep what `ignore_changes` names.
    async fn read(&mut self, context: &HelmContext) -> Outcome<Option<Revision>> {
        if let Some(id) = self.spec.id().filter(|_| self.restored.is_some()) {
            return Ok(Revision::newest(&context.cluster, &id).await?);
        }
        if let [ResourceId::Release(ReleaseId { namespace, name })] = context.predecessors() {
            let names = [("namespace", namespace), ("name", name)].into_iter();
            let kept =
                names.filter(|(it, _)| self.ignored.has_whole(it) && context.replace.is_none());
            self.set_arguments(
                context,
                kept.map(|(it, text)| (it, text.as_str().into())).collect(),
            )?;
        }
        let Some(id) = self.spec.id() else { return Ok(None) };
        let Some(newest) = Revision::newest(&context.cluster, &id).await? else { return Ok(None) };
        if let Some(old) =
            newest.deployed(&context.cluster).await?.filter(|_| context.replace.is_none())
        {
            let stored = Given::of(&old);
            let kept = self.ignored.arguments(&self.spec.arguments, &old, stored.as_ref());
            self.set_arguments(context, kept)?;
            let layers = self.ignored.layers(&Given::new(&self.spec), &old, stored);
            if layers != self.spec.layers {
                self.spec.set_layers(layers);
                let was_sensitive = context.stack.was_sensitive(&id.into()).iter();
                let lacking = |it: &&Path| !self.spec.sensitive.contains(it);
                let lacking: Vec<_> = was_sensitive.filter(lacking).cloned().collect();
                self.spec.sensitive.extend(lacking);
            }
        }
        Ok(Some(newest))
    }

    async fn assess(
        &mut self,
        context: &HelmContext,
        old: Option<Revision>,
        planned: Option<&Change>,
    ) -> Outcome<Change> {
        let (spec, ignores_all, restored) =
            (&self.spec, self.ignored.is_all(), self.restored.as_ref());
        let (change, found) =
            Planner { spec, context, old, ignores_all, restored, planned }.plan().await?;
        self.current = found.old.clone().filter(|_| found.is_unchanged);
        if let Some(id) = spec.id().filter(|_| change.action == Action::Replace) {
            let member = ReleaseMember::new(self.cache.clone(), context.cluster.clone(), id);
            self.existing =
                Some(Rc::new(ReleaseMember { adopts: change.adoption.is_some(), ..member }));
        }
        self.assessment = found;
        Ok(change)
    }
}

#[async_trait(?Send)]
impl Resource for Release {
    fn value(&self) -> Value {
        let known = (self.current.as_ref(), self.live.as_deref());
        of_release::read_back(&self.spec, known, self.lists_metadata)
    }

    fn draft(&self) -> Change {
        self.spec.draft()
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        let context = &self.cache.context(context).await?;
        let old = self.read(context).await?;
        self.spec.warnings.iter().for_each(|warning| context.warn(warning.clone()));
        let change = self.assess(context, old, None).await?;
        // A plan keeps every resource to its end, and a chart is large.
        let Assessment { parts, repairs, .. } = std::mem::take(&mut self.assessment);
        self.live = resources::among(&self.spec, &parts).filter(|_| repairs.is_empty());
        if let (Some(id), Some(revision), Action::Keep) =
            (&self.spec.id(), &self.current, change.action)
        {
            Rollout { context, spec: &self.spec, id, revision }.warn_if_unhealthy(&parts).await;
        }
        Ok(change)
    }

    async fn replan(
        &mut self,
        context: &Context,
        planned: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        if self.restoring.is_some() {
            return Ok(Change { action: Action::Update, ..self.draft() });
        }
        let context = &self.cache.context(context).await?;
        let old = self.read(context).await?;
        if let Some((id, old)) = self.spec.id().zip(old.as_ref())
            && let Some(error) = pending::other_operation(context, &id, old)
        {
            let patience = context.policy.timeout_or_default(self.spec.timeout("update"));
            let errors = error.at(&self.spec.arguments.header).into();
            return Err(AttemptError::Retry(Retry { patience, errors }));
        }
        let is_as_planned = |planned: &&Change| {
            let deployed = old.as_ref().filter(|it| it.status() == "deployed");
            planned.action == Action::Keep
                && *planned.body == self.spec.body
                && context.replace.is_none()
                && deployed.is_some_and(|it| it.summary().as_ref() == planned.live.as_deref())
        };
        let change = match planned.filter(is_as_planned) {
            Some(planned) => {
                self.current = old;
                planned.clone()
            }
            None => self.assess(context, old, planned).await?,
        };
        if change.live.is_some() {
            context.check_namespace(self.spec.body.namespace()).await?;
        }
        Ok(change)
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        Some(self.existing.clone()?)
    }

    async fn apply(
        &mut self,
        context: &Context,
        change: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError> {
        let Some(id) = &self.spec.id() else { return Ok(()) };
        let context = &self.cache.context(context).await?;
        let (writer, found) =
            (Writer { spec: &self.spec, context, id }, std::mem::take(&mut self.assessment));
        self.inputs = change.private::<PlannedRelease>().and_then(|it| it.inputs.clone());
        if change.action != Action::Keep {
            self.began = Some(Instant::now());
            self.followed = Followed::new(&found.parts);
        }
        let outcome = match (self.restoring.take(), &self.current) {
            (Some(written), _) => writer.roll_back(written).await.map_err(Into::into),
            (None, Some(unchanged)) => {
                writer.repair(&found.repairs, Some(unchanged)).await?;
                self.live = resources::read(context, &self.spec, unchanged).await?;
                let stack = context.stack.name.id();
                return Ok(unchanged.claim(&context.cluster, stack, self.inputs.as_ref()).await?);
            }
            (None, None) => writer.write(change, &found, permit, &mut self.written).await,
        };
        self.current = Revision::newest(&context.cluster, id).await?;
        if let (Ok(()), Some(revision)) = (&outcome, &self.current) {
            self.live = resources::read(context, &self.spec, revision).await?;
        }
        match (outcome, &self.current) {
            (Ok(()), Some(revision)) if !found.preview.is_null() => {
                writer.finish(&found, revision).await
            }
            (Err(AttemptError::Fatal(errors)), Some(revision)) if self.written.is_some() => {
                let rollout = Rollout { context, spec: &self.spec, id, revision };
                let mut explained = vec![];
                for error in errors {
                    let unready = self.written.as_mut().map(|it| std::mem::take(&mut it.unready));
                    explained
                        .push(rollout.explain_failure(error, unready.unwrap_or_default()).await);
                }
                Err(AttemptError::Fatal(explained.into_iter().collect()))
            }
            (outcome, _) => outcome,
        }
    }

    async fn wait(&mut self, context: &Context, _: &WritePermit, until: Stage) -> Outcome<Stage> {
        let (Some(id), Some(revision)) = (&self.spec.id(), &self.current) else {
            return Ok(Stage::Settled);
        };
        let is_install = self.written.as_ref().is_some_and(|written| written.before.is_none());
        let of_helm = self.written.as_ref().and_then(|written| written.began);
        let clock = Clock {
            began: of_helm.or(self.began).unwrap_or_else(Instant::now),
            timeout: self.spec.timeout(if is_install { "create" } else { "update" }),
            is_after_write: self.began.is_some(),
        };
        if until == Stage::Settled && !self.dependents.has_any(&context.address) {
            return Ok(until);
        }
        let context = &self.cache.context(context).await?;
        let rollout = Rollout { context, spec: &self.spec, id, revision };
        Ok(rollout.reach(until, clock, &self.dependents, &mut self.followed).await?)
    }

    fn can_fail_later(&self) -> bool {
        self.followed.can_fail_later()
    }

    async fn check_again(&mut self, context: &Context, check: Check) -> Outcome {
        let (Some(id), Some(revision)) = (&self.spec.id(), &self.current) else { return Ok(()) };
        let context = &self.cache.context(context).await?;
        let rollout = Rollout { context, spec: &self.spec, id, revision };
        Ok(rollout.check_again(&mut self.followed, check).await?)
    }

    fn prepare_rollback(&mut self) -> bool {
        self.restoring = self.written.take_if(|written| written.before.is_some());
        self.restoring.is_some()
    }

    fn undo(&mut self) -> Option<Undo> {
        if !self.spec.arguments.flag("atomic") {
            return None;
        }
        if self.prepare_rollback() {
            return Some(Undo {
                created: None,
                note: "the release is `atomic`, so it was rolled back",
            });
        }
        let Written { cluster, taken_over, .. } = self.written.take()?;
        let member = ReleaseMember::new(self.cache.clone(), cluster, self.spec.id()?);
        let settings = Some(Uninstall::of(&self.spec));
        Some(Undo {
            created: Some(Rc::new(ReleaseMember { leaves: taken_over, settings, ..member })),
            note: "the release is `atomic`, so it was uninstalled",
        })
    }

    fn record(&self, content: &Block) -> Result<RecordedResource, &'static str> {
        let current = self.current.as_ref().ok_or("its release could not be read")?;
        let applied = || RecordedRelease::of(&self.spec, current, self.inputs.clone());
        let state = serde_json::json!(self.restored.clone().unwrap_or_else(applied));
        let content = RecordedBlock::of(content).without(&CREDENTIALS);
        Ok(RecordedResource { content, state, ..RecordedResource::default() })
    }

    fn export(&self, _: &Change) -> Option<Exported> {
        Some(of_release::export(&self.spec, (self.current.as_ref(), self.live.as_deref())))
    }

    fn complete_entry(&self, entry: &mut Entry) {
        entry.delete_timeout_seconds = self.spec.timeout("delete").map(|timeout| timeout.as_secs());
        entry.private = member::recorded(&self.spec);
    }

    fn could_be(&self, member: &ResourceId) -> bool {
        let ResourceId::Release(ReleaseId { namespace, name }) = member else { return false };
        let body = &self.spec.body;
        body.name().is_none_or(|it| it == name) && body.namespace().is_none_or(|it| it == namespace)
    }

    fn succeed(&self, _: &Context, change: &Change, removal: &Change) -> Option<Change> {
        let new = self.spec.id().filter(|_| change.action == Action::Create)?;
        let Some(ResourceId::Release(old)) = &removal.id else { return None };
        let fields = [
            ("metadata.namespace", old.namespace != new.namespace),
            ("metadata.name", old.name != new.name),
        ];
        Some(Change {
            action: Action::Replace,
            live: removal
                .private::<PlannedUninstall>()
                .and_then(|it| Some(it.revision.summary()?.into())),
            diff: Diff { before: removal.diff.before.clone(), after: change.diff.after.clone() },
            forced_by: fields
                .iter()
                .filter(|(_, differs)| *differs)
                .map(|(it, _)| it.to_string())
                .collect(),
            ..change.clone()
        })
    }

    fn is_named_by(&self, _: &Change, import_id: &Value) -> Option<bool> {
        let (ReleaseId { namespace, name }, import) = (self.spec.id()?, import_id.to_json());
        Some(match import.as_str() {
            Some(text) => text == format!("{namespace}/{name}"),
            None => {
                import["release_name"] == name
                    && import["namespace"].as_str().unwrap_or("default") == namespace
            }
        })
    }
}
