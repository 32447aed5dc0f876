//! The walk of an apply: each instance's write, its waits and its provisioners.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use tokio::sync::Mutex;

use super::early_removals::EarlyRemovals;
use super::executor::{Executor, Target};
use super::plan::{Declared, Plan, Removal};
use super::stacks::Stacks;
use super::tally::Tally;
use super::{local_exec, provisioners};
use crate::config::{Address, Done, Provision, Stage, StateLocation, Task, Work, Write};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::graph::NodeId;
use crate::object::digest;
use crate::plan::{Action, Change, Refusal};
use crate::provider::{Decoded, Resource};
use crate::state::StateKey;
use crate::value::Value;

/// Runs the tasks that the evaluation hands out.
pub struct Walk<'a> {
    executor: &'a Executor<'a>,
    stacks: &'a Stacks,
    tally: &'a Tally<'a>,
    planned: HashMap<&'a Address, &'a Declared<'a>>,
    replaced: HashMap<&'a Address, &'a Removal>,
    early_removals: EarlyRemovals<'a>,
    under_way: RefCell<HashMap<Address, Rc<Written<'a>>>>,
    /// The values of the data sources.
    answers: RefCell<HashMap<Address, Value>>,
    /// With `--rollback-on-failure`, those that have changed, in that order.
    changed: RefCell<Vec<Rc<Written<'a>>>>,
    /// Those that are ready, and can still fail.
    awaited: RefCell<Vec<Rc<Written<'a>>>>,
}

/// An instance that has been written.
pub struct Written<'a> {
    /// One stage at a time has it, and then perhaps the rollback.
    pub resource: Mutex<Box<dyn Resource>>,
    pub target: Target<'a>,
    pub action: Action,
    is_finished: Cell<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(
        executor: &'a Executor<'a>,
        stacks: &'a Stacks,
        tally: &'a Tally<'a>,
        plan: &'a Plan<'a>,
    ) -> Self {
        Self {
            executor,
            stacks,
            tally,
            planned: plan.declared.iter().map(|declared| (&declared.address, declared)).collect(),
            replaced: plan.replaced(),
            early_removals: EarlyRemovals::new(executor, tally, plan),
            under_way: RefCell::default(),
            answers: RefCell::default(),
            changed: RefCell::default(),
            awaited: RefCell::default(),
        }
    }

    pub fn take_changed(&self) -> Vec<Rc<Written<'a>>> {
        self.changed.take()
    }

    pub fn take_awaited(&self) -> Vec<Rc<Written<'a>>> {
        self.awaited.take()
    }

    /// `None` for a task that only reports a skip.
    pub async fn run(&self, task: Task<'a>) -> Option<(NodeId, Outcome<Done>)> {
        let outcome = match &task.work {
            Work::Write(write) => self.write(&task, write).await,
            Work::Wait(stage) => self.wait(&task, *stage).await,
            Work::Provision(all) => {
                self.provision(&task.address, all).await.map(|()| Value::null())
            }
            Work::Skip { cause } => {
                if self.planned.contains_key(&task.address) {
                    self.tally
                        .summary()
                        .skipped
                        .push((task.address.to_string(), cause.to_string()));
                }
                return None;
            }
        };
        let outcome = outcome.inspect_err(|_| self.tally.failed(task.address.to_string()));
        Some((task.node, outcome.map(Done::from)))
    }

    async fn write(&self, task: &Task<'a>, write: &Write) -> Outcome<Value> {
        let (Task { address, resource: block, .. }, services) = (task, self.executor.services);
        let decoded = services.decode(task, write)?.filter(|_| !address.is_placeholder());
        let needs_state = block.state_location() != StateLocation::Nowhere;
        let stack = if needs_state { self.stacks.open(&write.provider).await? } else { None };
        let planned = self.planned.get(address).filter(|it| it.stack.is_some() || !needs_state);
        let planned = planned.map(|declared| &declared.change);
        match (decoded, stack) {
            (Some(Decoded::DataSource(mut source)), stack) if stack.is_some() || !needs_state => {
                let stack = stack.as_ref().map_or(&services.no_stack, |open| &open.stack);
                source.read(&services.instance_context(stack, address, write), planned).await?;
                let value = task.value(|_| source.value());
                self.answers.borrow_mut().insert(address.clone(), value.clone());
                self.tally.finished(address.to_string(), Action::Keep);
                Ok(value)
            }
            (Some(Decoded::Resource(resource)), Some(stack)) => {
                let context = services.instance_context(&stack.stack, address, write);
                let context = self.executor.approval.inform(&stack, context);
                let provider = write.provider.clone();
                let target = Target { stack, context, node: task.node, block, provider };
                self.write_resource(task, write, resource, target, planned).await
            }
            _ => {
                let error = format!("{address} depends on a value that is still unknown");
                Err(Diagnostic::error(error).at(&block.header).into())
            }
        }
    }

    async fn write_resource(
        &self,
        task: &Task<'a>,
        write: &Write,
        mut resource: Box<dyn Resource>,
        target: Target<'a>,
        planned: Option<&Change>,
    ) -> Outcome<Value> {
        let (executor, subject) = (self.executor, task.address.to_string());
        let predecessor = self.replaced.get(&task.address);
        if let Some(old) = predecessor.filter(|old| old.goes_first) {
            if !planned.is_some_and(Change::is_checked) {
                Box::pin(self.early_removals.check(&mut *resource, &target)).await?;
            }
            self.early_removals.remove(old).await?;
        }
        if let Some(declared) = self.planned.get(&task.address) {
            Box::pin(self.early_removals.remove_dependents(declared)).await?;
        }
        let writer = executor.records.writer(&target.stack).await?;
        if target.block.has_provisioners() && planned.is_none_or(provisioners::may_create) {
            writer.set(&subject, StateKey::Unfinished, true.into()).await?;
        }
        let make_room =
            async |refusals: &[Refusal]| self.early_removals.make_room(&target, refusals).await;
        let action = match executor.write(&mut *resource, &target, planned, make_room).await {
            Ok(action) => action,
            Err(errors) => {
                return Err(Box::pin(executor.undo(&mut *resource, &target, errors)).await);
            }
        };
        let action = match predecessor.and_then(|old| old.replacement.as_ref()) {
            Some(replacement) => replacement.action,
            None if self.early_removals.has_replaced(&task.address) => Action::Replace,
            None => action,
        };
        let restored = || target.block.restored.as_ref()?.recorded.triggers.clone();
        let triggers = write.triggers.as_ref().map(|it| digest(&it.to_json()).into());
        let triggers = triggers.or_else(restored);
        if let Some(id) = executor.records.id_at(&target.stack, task.node) {
            executor.recorder.note(
                (task, write),
                (&target.stack, id),
                &*resource,
                triggers.clone(),
            );
        }
        let value = task.value(|read| resource.selected_value(read));
        let written = Rc::new(Written {
            resource: resource.into(),
            target,
            action,
            is_finished: Cell::new(false),
        });
        if executor.services.options.policy.rolls_back && action != Action::Keep {
            self.changed.borrow_mut().push(written.clone());
        }
        self.under_way.borrow_mut().insert(task.address.clone(), written);
        if let Some(triggers) = triggers {
            writer.set(&subject, StateKey::Triggers, triggers).await?;
        }
        Ok(value)
    }

    async fn wait(&self, task: &Task<'_>, stage: Stage) -> Outcome<Value> {
        let Task { address, resource: block, .. } = task;
        let Some(written) = self.under_way.borrow_mut().remove(address) else {
            return Ok(self.answers.borrow().get(address).cloned().unwrap_or_else(Value::unknown));
        };
        let mut resource = written.resource.lock().await;
        let reached = match self.executor.wait(&mut **resource, &written.target, stage).await {
            Ok(reached) => reached,
            Err(errors) => {
                return Err(
                    Box::pin(self.executor.undo(&mut **resource, &written.target, errors)).await
                );
            }
        };
        let is_last = stage == Stage::Settled || !block.has_provisioners();
        if reached == Stage::Settled && is_last && !written.is_finished.replace(true) {
            self.tally.finished(address.to_string(), written.action);
            self.awaited.borrow_mut().extend(resource.can_fail_later().then(|| written.clone()));
        }
        if stage != Stage::Settled {
            self.under_way.borrow_mut().insert(address.clone(), written.clone());
        }
        Ok(task.value(|read| resource.selected_value(read)))
    }

    async fn provision(&self, address: &Address, provisions: &[Provision]) -> Outcome {
        let Some(written) = self.under_way.borrow().get(address).cloned() else { return Ok(()) };
        let Target { stack, context, .. } = &written.target;
        if matches!(written.action, Action::Create | Action::Replace)
            || provisioners::are_unfinished(&stack.stack, address)
        {
            let backend = &*self.executor.services.registry.backend;
            local_exec::run(backend, context, &local_exec::commands(provisions)?).await?;
        }
        let writer = self.executor.records.writer(stack).await?;
        Ok(writer.remove(&address.to_string(), StateKey::Unfinished).await?)
    }
}
