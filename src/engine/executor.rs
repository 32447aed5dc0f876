//! The one place where a resource is written, deleted or forgotten, whatever its type.
//!
//! Each step is planned again, judged and recorded before it is taken. Only here is a permit
//! granted, so no type can get past the guards.
#![expect(clippy::disallowed_methods)]

use std::rc::Rc;

use foldhash::HashSet;
use tokio::sync::RwLockReadGuard;

use super::approval::Approval;
use super::ceiling::beyond_the_plan;
use super::destruction::Destruction;
use super::event::Event;
use super::local_exec;
use super::open_stack::OpenStack;
use super::plan::{Declared, Removal};
use super::recorder::Recorder;
use super::records::{Records, entry_for};
use super::retry::{self, Backoff};
use super::rotations::NewValues;
use super::services::Services;
use crate::config::{ProviderConfig, ResourceBlock, Stage};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::graph::NodeId;
use crate::plan::{Action, Change, Refusal, ResourceId};
use crate::provider::{
    AttemptError, Context, DeletePermit, Instance, Member, Resource, Undo, WritePermit,
};
use crate::state::StateKey;

/// Takes the steps of an approved plan.
pub struct Executor<'a> {
    pub services: &'a Services,
    pub approval: Approval<'a>,
    pub new_values: NewValues<'a>,
    pub records: Records<'a>,
    pub recorder: Recorder<'a>,
}

/// The instance that a resource is written for.
#[derive(Clone)]
pub struct Target<'a> {
    pub stack: Rc<OpenStack>,
    pub context: Context,
    pub node: NodeId,
    pub block: &'a ResourceBlock,
    pub provider: Rc<ProviderConfig>,
}

impl Executor<'_> {
    /// Makes attempts until one holds. Returns what was done, which may be less than was planned.
    ///
    /// `make_room` removes what causes a refusal, and returns whether there was any such thing.
    pub async fn write(
        &self,
        resource: &mut dyn Resource,
        target: &Target<'_>,
        planned: Option<&Change>,
        make_room: impl AsyncFn(&[Refusal]) -> Outcome<bool>,
    ) -> Outcome<Action> {
        let (mut backoff, mut was_refused) = (Backoff::new(), false);
        let mut follows_cure = planned.is_some_and(|it| !it.refusals.is_empty() || it.may_delete());
        // An attempt that was cut short has still done something.
        let mut done = None;
        loop {
            let retry = match self.attempt(resource, target, planned, &mut done).await {
                Ok(()) => return Ok(done.unwrap_or_default()),
                Err(AttemptError::Fatal(errors)) => return Err(errors),
                Err(AttemptError::Retry(retry)) => retry,
                Err(AttemptError::Refused(refusals)) => {
                    if !std::mem::replace(&mut was_refused, true) {
                        follows_cure |= Box::pin(make_room(&refusals)).await?;
                        backoff = Backoff::new();
                    }
                    retry::after_refusals(refusals, &target.context, follows_cure)
                }
            };
            backoff.pause(retry).await?;
        }
    }

    async fn attempt(
        &self,
        resource: &mut dyn Resource,
        Target { stack, context, node, block, provider }: &Target<'_>,
        planned: Option<&Change>,
        done: &mut Option<Action>,
    ) -> Result<(), AttemptError> {
        let replace = context.replace.filter(|_| done.is_none());
        let context = &Context { replace, ..context.clone() };
        let (address, header) = (&context.address, &block.header);
        let change = &resource.replan(context, planned).await?;
        self.services.unless_stopping().await;
        if !change.refusals.is_empty() {
            return Err(AttemptError::Refused(change.refusals.clone()));
        }
        let instance = Instance {
            address,
            block,
            provider,
            location: stack.key(),
            change,
            resource: Some(&*resource),
        };
        let Some(entry) = entry_for(&instance) else {
            let error = Diagnostic::error(format!("{address} has a value that is still unknown"));
            return Err(error.at(header).into());
        };
        let (id, what) = (&entry.id.clone(), change.subject().unwrap_or_default());
        self.approval.admit(stack, &instance, id, planned).map_err(|error| error.or_at(header))?;
        if let Some(overwrite) = self.new_values.overwritten_by(&instance, stack) {
            // The next run would otherwise take them for the stack's own, and go ahead.
            for (home, address) in overwrite.values {
                self.records.writer(home).await?.remove(&address, StateKey::Value).await?;
            }
            return Err(overwrite.error.into());
        }

        let replaced = if change.action == Action::Replace { resource.replaced() } else { None };
        if replaced.is_some() && self.approval.deletion(stack, id).is_none() {
            let cause = change.forced_by.join(", ");
            let finding = format!("{what} turns out to need replacing, because of {cause}");
            return Err(beyond_the_plan(finding).at(header).into());
        }
        let deletion = match &replaced {
            Some(old) if !change.creates_first => Some((old, old.plan_delete(context).await?)),
            _ => None,
        };
        let step = Destruction {
            stack,
            address: Some(address),
            header: Some(header),
            id,
            action: change.action,
            is_protected: block.lifecycle.prevent_destroy,
            losses: &[],
        };
        let effects = &deletion.as_ref().map_or(change, |(_, deletion)| deletion).effects;
        let losses = self.approval.judge(step, effects).map_err(|error| error.or_at(header))?;

        self.records.enter(stack, *node, entry.clone());
        if change.action != Action::Keep {
            if done.is_none() {
                // The stack's own namespace has been made already, to hold the lock.
                let is_new = planned.is_some_and(|it| it.action == Action::Create);
                let action = if is_new && change.adoption.is_none() {
                    Action::Create
                } else {
                    change.action
                };
                self.begin(&address.to_string(), *done.insert(action), change);
            }
            self.records.writer(stack).await?.record(entry).await?;
        }
        let mut deletable = losses.deletable_parts();
        if let Some((old, deletion)) = deletion {
            self.delete(&**old, stack, context, &deletion, std::mem::take(&mut deletable)).await?;
        }
        let _busy = self.pass_to_plugin(change).await?;
        resource.apply(context, change, &self.permit(stack, deletable).await?).await?;
        self.records.confirm(stack, *node, |entry| resource.complete_entry(entry));
        Ok(())
    }

    pub async fn wait(
        &self,
        resource: &mut dyn Resource,
        target: &Target<'_>,
        until: Stage,
    ) -> Outcome<Stage> {
        let permit = self.permit(&target.stack, HashSet::default()).await?;
        resource.wait(&target.context, &permit, until).await
    }

    /// Undoes a write that has ended in `errors`, if its block asks for that.
    pub async fn undo(
        &self,
        resource: &mut dyn Resource,
        target: &Target<'_>,
        mut errors: Diagnostics,
    ) -> Diagnostics {
        let Target { stack, context, .. } = target;
        let Some(Undo { created, note }) = resource.undo() else { return errors };
        let undo = async {
            let Some(created) = created else { return self.roll_back(resource, target).await };
            // This very step made it, so the plan had nothing to show.
            let change = created.plan_delete(context).await?;
            let losses =
                self.approval.losses(stack, &created.id(), Action::Delete, &change.effects)?;
            let permit = self.permit(stack, losses.deletable_parts()).await?;
            created.delete(context, &change, &DeletePermit::grant(permit)).await
        };
        match errors.take(undo.await) {
            Some(()) => errors.into_iter().map(|error| error.note(note)).collect(),
            None => errors,
        }
    }

    /// Follows `Resource::prepare_rollback`.
    pub async fn roll_back(&self, resource: &mut dyn Resource, target: &Target<'_>) -> Outcome {
        let context = Context { replace: None, ..target.context.clone() };
        let target = &Target { context, ..target.clone() };
        self.write(resource, target, None, async |_| Ok(false)).await.map(drop)
    }

    /// Takes a member out of the stack, and returns how. `None` if its replacement has done that.
    pub async fn remove(&self, removal: &Removal) -> Outcome<Option<Action>> {
        let Removal { stack, id, member, .. } = removal;
        self.services.unless_stopping().await;
        if removal.is_taken_over() {
            self.records.remove(stack, id);
            return Ok(None);
        }
        let subject = removal.subject();
        let context = self.services.member_context(&stack.stack, subject.clone());
        let context = &self.approval.inform(stack, context);
        let writer = self.records.writer(stack).await?;
        writer.flush().await?;
        let action = if removal.may_delete() && !self.approval.is_handed_over(stack, id) {
            let change = member.plan_delete(context).await?;
            let losses =
                self.approval.judge(Destruction::of_removal(removal, &[]), &change.effects)?;
            self.begin(&subject, Action::Delete, &change);
            self.delete(&**member, stack, context, &change, losses.deletable_parts()).await?;
            Action::Delete
        } else {
            self.begin(&subject, Action::Forget, &removal.change);
            member.forget(context, &self.permit(stack, HashSet::default()).await?).await?;
            Action::Forget
        };
        if let Some(address) = id.as_address() {
            writer.remove(address, StateKey::Value).await?;
        }
        self.records.remove(stack, id);
        Ok(Some(action))
    }

    /// Deletes what an instance is going to replace, ahead of that instance's turn.
    pub async fn delete_replaced(&self, declared: &Declared<'_>) -> Outcome {
        let old = declared.as_instance().resource.and_then(|it| it.replaced());
        let (Some(old), Some(stack)) = (old, &declared.stack) else { return Ok(()) };
        let (subject, id) = (declared.address.to_string(), &old.id());
        let context = &self.services.member_context(&stack.stack, subject.clone());
        let change = old.plan_delete(context).await?;
        let step = Destruction::of_change(declared, stack, id);
        let losses = self.approval.judge(step, &change.effects)?;
        self.records.writer(stack).await?.flush().await?;
        self.begin(&subject, Action::Delete, &change);
        self.delete(&*old, stack, context, &change, losses.deletable_parts()).await?;
        self.services.emit(Event::Finished { subject: &subject, action: Action::Delete });
        Ok(())
    }

    /// A plugin's requests do not pass through the connection that the lock guards. The guard is to be
    /// kept until the plugin has answered.
    async fn pass_to_plugin(&self, change: &Change) -> Outcome<Option<RwLockReadGuard<'_, ()>>> {
        if change.plugin.is_none() || change.action == Action::Keep {
            return Ok(None);
        }
        self.services.registry.backend.confirm_locks().await?;
        Ok(Some(self.services.run.busy.read().await))
    }

    async fn delete(
        &self,
        member: &dyn Member,
        stack: &OpenStack,
        context: &Context,
        change: &Change,
        deletable: HashSet<ResourceId>,
    ) -> Outcome {
        let commands = self.approval.deletion(stack, &member.id()).unwrap_or_default();
        local_exec::run(&*self.services.registry.backend, context, commands).await?;
        let _busy = self.pass_to_plugin(change).await?;
        let permit = DeletePermit::grant(self.permit(stack, deletable).await?);
        member.delete(context, change, &permit).await
    }

    async fn permit(
        &self,
        stack: &OpenStack,
        deletable: HashSet<ResourceId>,
    ) -> Outcome<WritePermit> {
        Ok(WritePermit::grant(self.records.writer(stack).await?, deletable))
    }

    fn begin(&self, subject: &str, action: Action, change: &Change) {
        self.services.run.note_progress();
        self.services.emit(Event::Began {
            subject,
            action,
            what: &change.subject().unwrap_or_default(),
        });
    }
}
