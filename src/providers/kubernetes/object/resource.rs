//! One object on its way through a plan or an apply.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;

use super::admission::{self, Altered};
use super::desired::Desired;
use super::member::{self, ObjectMember, Replacing};
use super::plan::{Reading, plan};
use super::replace::KeepsPods;
use super::retry::Attempts;
use super::update::{PlannedUpdate, report_additions};
use super::{conform, export, import, job, naming, successor, wait, write};
use crate::config::{RecordedResource, Stage};
use crate::diagnostic::{Diagnostic, Outcome, Span};
use crate::manifest::Observed;
use crate::object::{FieldDigests, Json, JsonExt, ObjectId, Path, digest};
use crate::plan::{Action, Change, ResourceId, Unchecked};
use crate::provider::{AttemptError, Check, Context, Exported, Member, Resource, WritePermit};
use crate::providers::kubernetes::context::{ClusterContext, Shared};
use crate::providers::kubernetes::health::surroundings;
use crate::providers::kubernetes::inventory::LiveObject;
use crate::providers::kubernetes::observe::Observer;
use crate::providers::kubernetes::view::View;
use crate::providers::kubernetes::waiting::{Applied, Clock};
use crate::providers::kubernetes::{contents, fields, next_manager};
use crate::state::{Entry, StateKey};
use crate::value::{Block, Selection, Value};

/// The attributes of a type that are not the fields of its object.
pub trait OwnAttributes {
    /// What references see. `live` is `None` until the object is there.
    fn read_back(&self, body: &Json, live: Option<&Json>) -> Value;

    /// What the type's own provider would have in its state.
    fn export(&self, body: &Json, live: &Json) -> Exported;
}

/// A `resource` block that stands for one whole object.
pub struct Object {
    shared: Rc<Shared>,
    desired: Desired,
    attributes: Option<Box<dyn OwnAttributes>>,
    state: State,
    view: View,
    /// What the last plan found, if that may have to be deleted.
    existing: Option<Rc<ObjectMember>>,
    attempts: Option<Attempts>,
    /// The body that would undo the last update.
    previous: Option<Json>,
    /// What admission has made of the body that was applied or kept.
    altered: FieldDigests,
}

enum State {
    Absent,
    Changing { live: Arc<Json>, update: Rc<PlannedUpdate> },
    Unchanged(Arc<Json>),
    Applied(Box<Applied>),
}

impl Object {
    pub fn new(
        shared: Rc<Shared>,
        desired: Desired,
        attributes: Option<Box<dyn OwnAttributes>>,
    ) -> Self {
        let (state, view) = (State::Absent, View::default());
        Self {
            shared,
            desired,
            attributes,
            state,
            view,
            existing: None,
            attempts: None,
            previous: None,
            altered: FieldDigests::default(),
        }
    }

    /// Takes note of what a plan has found, and adds the change's effects.
    async fn observe(&mut self, context: &ClusterContext, mut change: Change) -> Outcome<Change> {
        let Some(id) = change.object_id().cloned() else { return Ok(change) };
        self.view = View::new(context, &id);
        let Some(live) = change.live.clone() else { return Ok(change) };
        self.state = match change.private.clone().and_then(|it| it.downcast().ok()) {
            _ if !change.alters_content() => State::Unchanged(live.clone()),
            Some(update) => State::Changing { live: live.clone(), update },
            None => State::Absent,
        };
        let keeps_pods = change.private::<KeepsPods>().is_some();
        if matches!(change.action, Action::Update | Action::Adopt) {
            change.effects.extend(contents::of_update(context, &live, &change.body).await?);
        }
        if change.may_delete()
            && let Some(api) = self.desired.api(&context.cluster).await?
        {
            self.existing = Some(Rc::new(ObjectMember {
                shared: self.shared.clone(),
                cluster: context.cluster.clone(),
                id,
                live: LiveObject { api, object: live },
                replacement: Some(Replacing { adopts: change.adoption.is_some(), keeps_pods }),
            }));
        }
        Ok(change)
    }

    /// References may have read the version of an object that is about to be adopted.
    async fn keep_version(&mut self, id: &ObjectId, live: &Json, permit: &WritePermit) -> Outcome {
        if let Some(version) = self.view.keep_version(live) {
            permit.store(&id.key(), StateKey::Version, version).await?;
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Resource for Object {
    fn value(&self) -> Value {
        self.selected_value(&Selection::Whole)
    }

    fn selected_value(&self, selection: &Selection) -> Value {
        let manifest = &self.desired.manifest;
        let live = match &self.state {
            State::Absent => None,
            State::Changing { live, .. } | State::Unchanged(live) => Some(&**live),
            State::Applied(applied) => Some(&*applied.object),
        };
        let shown = |object| self.view.of(object, &manifest.body);
        let read = |observed: Observed| manifest.read_selected(observed, selection);
        match (&self.attributes, live, &self.state) {
            (Some(attributes), ..) => attributes.read_back(&manifest.body, live),
            (_, None, _) => read(Observed::Absent),
            (_, Some(live), State::Changing { update, .. }) => {
                read(Observed::Changing { live: &shown(live), planned: &shown(&update.object) })
            }
            (_, Some(live), _) => read(Observed::Live(&shown(live))),
        }
    }

    fn draft(&self) -> Change {
        self.desired.draft()
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        let context = &self.shared.context(context).await?;
        conform::to_schema(&mut self.desired, context, false).await?;
        let mut change = naming::plan_with_name(&mut self.desired, context).await?;
        if let (Some(live), Action::Keep | Action::Update) = (&change.live, change.action) {
            let additions = report_additions(&self.desired, context, live, &change);
            change.drift.extend(additions);
            if change.action == Action::Keep {
                wait::warn_if_unhealthy(&self.desired, context, live).await?;
            }
        }
        self.observe(context, change).await
    }

    async fn replan(
        &mut self,
        context: &Context,
        planned: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        let context = &self.shared.context(context).await?;
        naming::choose_name(&mut self.desired, context, planned);
        let is_first = self.attempts.is_none();
        // The run may have changed the kind's definition since its schema was read.
        let rereads = !is_first || self.desired.drops_unknown_fields;
        conform::to_schema(&mut self.desired, context, rereads).await?;
        let desired = &self.desired;
        let attempts =
            self.attempts.get_or_insert_with(|| Attempts::begin(desired, planned)).clone();
        let id =
            desired.api(&context.cluster).await?.and_then(|api| desired.id(Some(api.namespaced)));
        let reused = id.as_ref().zip(planned).filter(|_| is_first);
        let change = match reused
            .map(|(id, it)| write::still_valid(desired, context, id, it))
            .transpose()?
        {
            Some(Some(change)) => change,
            _ => plan(desired, context, Reading::Fresh).await?,
        };
        let error = match &change.unchecked {
            None if id.is_none() => return Err(attempts.outdated(desired, context)),
            None => {
                if change.live.is_some() {
                    context.check_namespace(change.body.namespace()).await?;
                }
                return Ok(self.observe(context, change).await?);
            }
            Some(Unchecked::Awaits(missing)) => {
                return Err(attempts.awaiting(desired, context, missing));
            }
            Some(Unchecked::Forbidden(reason)) => {
                return Err(attempts.forbidden(Diagnostic::error(reason).at(&desired.header)));
            }
            Some(_) => format!("{} has a value that is still unknown", desired.described()),
        };
        Err(Diagnostic::error(error).at(&desired.header).into())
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
        let context = &self.shared.context(context).await?;
        let attempts =
            self.attempts.clone().unwrap_or_else(|| Attempts::begin(&self.desired, None));
        let Some((api, id)) = self.desired.api(&context.cluster).await?.zip(change.object_id())
        else {
            return Err(attempts.outdated(&self.desired, context));
        };
        let mut observer = Observer::new(context, &api, id);
        let object = match &change.live {
            Some(live) if change.action == Action::Keep => {
                self.altered = change.private().map(|Altered(it)| it.clone()).unwrap_or_default();
                live.clone()
            }
            live => {
                if let Some(live) = live
                    .as_ref()
                    .filter(|_| change.adoption.is_some() && context.policy.reads_versions)
                {
                    self.keep_version(id, live, permit).await?;
                }
                if self.desired.definition.is_some() {
                    // The Job may be gone, and its pods with it, before anyone could look.
                    tokio::join!(
                        observer.establish(context),
                        surroundings(&context.cluster, &change.body)
                    );
                }
                let written = write::write(&context.cluster, &api, change).await;
                let written = written.map_err(|it| {
                    attempts.after_write_error(&self.desired, context, change, &it)
                })?;
                self.previous = write::undoing(change, &written);
                self.altered = admission::digests(change, &written);
                Arc::new(written)
            }
        };
        if let Some((_, token)) = self.desired.manifest.sent_once() {
            let sent =
                if self.desired.restored.is_some() { Json::Null } else { digest(&token).into() };
            permit.store(&id.key(), StateKey::Sent, sent).await?;
        }
        let Attempts { began, timeout, .. } = attempts;
        let clock = Clock { began, timeout, is_after_write: change.action != Action::Keep };
        let applied = Applied::new(observer, (change.live.clone(), object), clock);
        self.state = State::Applied(applied.into());
        Ok(())
    }

    async fn wait(
        &mut self,
        context: &Context,
        permit: &WritePermit,
        until: Stage,
    ) -> Outcome<Stage> {
        let State::Applied(applied) = &mut self.state else { return Ok(Stage::Settled) };
        let context = &self.shared.context(context).await?;
        let stage = wait::reach(&self.desired, applied, context, until).await?;
        job::store_success(&self.desired, context, &applied.object, permit).await?;
        Ok(stage)
    }

    fn can_fail_later(&self) -> bool {
        matches!(&self.state, State::Applied(applied) if applied.can_fail_later())
    }

    async fn check_again(&mut self, context: &Context, check: Check) -> Outcome {
        let State::Applied(applied) = &mut self.state else { return Ok(()) };
        wait::check_again(&self.desired, applied, &self.shared.context(context).await?, check).await
    }

    fn prepare_rollback(&mut self) -> bool {
        (self.desired.restored, self.attempts) = (self.previous.take(), None);
        self.desired.restored.is_some()
    }

    fn record(&self, content: &Block) -> Result<RecordedResource, &'static str> {
        let body = &self.desired.manifest.body;
        let generated_name = body.name().filter(|_| body["metadata"]["generateName"].is_string());
        let recorded = RecordedResource::new(content, generated_name.into());
        Ok(RecordedResource { is_job: body.is_kind("Job.batch"), ..recorded })
    }

    fn export(&self, change: &Change) -> Option<Exported> {
        let (manifest, live) = (&self.desired.manifest, change.live.as_deref()?);
        Some(match &self.attributes {
            Some(attributes) => attributes.export(&manifest.body, live),
            None => export::of(manifest, &self.view.of(live, &manifest.body)),
        })
    }

    fn complete_entry(&self, entry: &mut Entry) {
        let Desired { manifest, ignored, .. } = &self.desired;
        entry.private = wait::recorded_criteria(&self.desired);
        entry.is_never_deleted = self.desired.is_never_deleted;
        entry.delete_timeout_seconds = manifest.timeouts.delete.map(|it| it.as_secs());
        // An object that exists has none of the block's fields until that is applied.
        if matches!(self.state, State::Absent | State::Applied(_)) {
            entry.fields = fields::declared_fields(&manifest.body, &manifest.sensitive, ignored);
            entry.fields.0.extend(&self.altered.0);
        }
        next_manager::record(manifest.field_manager.as_deref(), entry);
        if self.desired.is_deleted_in_foreground {
            member::record_foreground(entry);
        }
    }

    fn could_be(&self, member: &ResourceId) -> bool {
        member.as_object().is_some_and(|id| successor::could_be(&self.desired.manifest.body, id))
    }

    fn succeed(&self, context: &Context, change: &Change, removal: &Change) -> Option<Change> {
        successor::replacement(context, change, removal)
    }

    fn is_named_by(&self, change: &Change, import_id: &Value) -> Option<bool> {
        Some(import::names(&import_id.to_json(), change.object_id()?))
    }

    fn enforces(&self, field: &Path) -> Option<(Span, String)> {
        let Desired { manifest, ignored, .. } = &self.desired;
        field.find(&manifest.body).filter(|_| !ignored.iter().any(|it| field.starts_with(it)))?;
        manifest.locate(&field.to_string())
    }
}
