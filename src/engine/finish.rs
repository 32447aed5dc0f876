//! The end of a run: storing the states and the outputs, or erasing those with no more to say.

use foldhash::HashSet;

use super::draft::Draft;
use super::executor::Executor;
use super::open_stack::OpenStack;
use super::plan::{Goal, Plan};
use super::planner::unknown_home;
use super::recorder::Ending;
use super::stacks::Stacks;
use super::tally::Tally;
use super::{outputs, prune};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::plan::ResourceId;
use crate::state::{History, Outputs, Scope, Snapshot, State, Writer};

/// A run whose steps have all ended, one way or another.
pub struct Finish<'a> {
    pub executor: &'a Executor<'a>,
    pub stacks: &'a Stacks,
    pub tally: &'a Tally<'a>,
    pub plan: &'a Plan<'a>,
    pub draft: &'a Draft<'a>,
    pub is_success: bool,
}

impl Finish<'_> {
    pub async fn store(&self) -> Outcome {
        let converges = self.plan.goal == Goal::Converge;
        let home = match (&self.plan.home, self.draft.providers().first()) {
            (None, Some(provider)) if self.is_success && converges => {
                Some(self.stacks.open(provider).await?.ok_or_else(|| unknown_home(self.draft))?)
            }
            (home, _) => home.clone(),
        };
        let is_home =
            |stack: &OpenStack| home.as_ref().is_some_and(|home| home.key() == stack.key());
        let mut stacks = self.stacks.opened();
        // The home lists the others, so it goes last.
        stacks.sort_by_key(|stack| is_home(stack));
        for stack in stacks.iter().filter(|stack| converges || stack.exists()) {
            let is_unused = !is_home(stack) && self.executor.records.is_empty(stack);
            if self.is_whole() && (!converges || is_unused) {
                self.erase(stack).await?;
            } else {
                self.store_state(stack, is_home(stack)).await?;
            }
            if let Some(source) = stack.source.as_ref().filter(|_| self.is_success && converges) {
                self.close_source(stack, source).await?;
            }
        }
        Ok(())
    }

    /// Only such a run knows all that the stack holds.
    fn is_whole(&self) -> bool {
        let options = &self.executor.services.options;
        self.is_success && !options.selection.is_partial() && options.rollback.is_none()
    }

    async fn store_state(&self, stack: &OpenStack, is_home: bool) -> Outcome {
        let (records, evaluation) = (&self.executor.records, &self.draft.evaluation);
        let writer = records.writer(stack).await?;
        let mut state = State {
            record: records.record(stack, is_home, evaluation.graph(), self.is_whole()),
            scope: writer.state().scope.clone(),
            values: writer.state().values.clone(),
        };
        if self.is_whole() {
            // A member's value goes only if the plan said so. Any other goes with its block.
            let (subjects, remaining) = (records.subjects(stack), records.remaining(stack));
            let is_member = |subject: &str| {
                let ids = [ResourceId::Addressed, ResourceId::Deposed].map(|id| id(subject.into()));
                ids.iter().any(|id| remaining.contains(id))
            };
            state.values.retain(|subject| subjects.contains(subject) || is_member(subject));
            state.scope = Scope::default();
        }
        state.widen(records.remaining(stack), &stack.stack.name.home);

        let outputs = (is_home && self.plan.goal == Goal::Converge)
            .then(|| outputs::after_apply(stack, evaluation));
        self.tally.summary().outputs.extend(outputs.clone().into_iter().flatten());
        if is_home {
            let outputs = outputs.as_ref().unwrap_or(&stack.outputs);
            state.record.history = self.end_revision(stack, outputs).await;
        }
        let new_outputs = outputs.filter(|outputs| *outputs != stack.outputs);
        let is_stored = stack.is_stored_as_seen && state == stack.stack.state;
        // Each write tells other runs that their plans are outdated.
        if !is_stored || writer.has_written() || new_outputs.is_some() {
            writer.change(|stored| *stored = state).await?;
        }
        match new_outputs {
            Some(outputs) => Ok(stack.store.write_outputs(&outputs).await?),
            None => Ok(()),
        }
    }

    async fn end_revision(&self, home: &OpenStack, outputs: &Outputs) -> History {
        let (Executor { records, recorder, .. }, stacks) = (self.executor, self.stacks.opened());
        let partly_run = stacks.iter().filter(|_| !self.is_whole());
        let remaining =
            partly_run.flat_map(|it| records.remaining(it).into_iter().map(move |id| (it, id)));
        let ending = Ending {
            home,
            evaluation: &self.draft.evaluation,
            is_success: self.is_success,
            remaining: remaining.collect(),
            outputs,
        };
        let summary = self.tally.summary().clone();
        let history = recorder.end(ending, &summary).await;
        let (mut summary, next) = (self.tally.summary(), home.record().history.next_number());
        summary.revision = history.get(next).map(|it| it.number);
        summary.previous_revision = summary.revision.and(history.previous()).map(|it| it.number);
        history
    }

    async fn erase(&self, stack: &OpenStack) -> Outcome {
        match self.plan.removals_in(stack).find(|it| prune::holds_the_state(self.plan, it)) {
            Some(home) => {
                let removed = prune::remove(self.executor, self.tally, home).await;
                removed.inspect_err(|_| self.tally.failed(home.subject()))
            }
            None => {
                self.stacks.lock(stack).await?;
                Ok(stack.store.erase().await?)
            }
        }
    }

    /// The stack that `--adopt-from` names forgets what has moved. With nothing left, it goes.
    async fn close_source(&self, stack: &OpenStack, source: &OpenStack) -> Outcome {
        let (services, name) = (self.executor.services, &source.stack.name);
        let is_taken = |id: &ResourceId| self.executor.approval.is_declared(stack, id);
        let mut left = HashSet::default();
        for (id, member) in source.members.iter().filter(|(id, _)| !is_taken(id)) {
            if member.is_still_held(&services.member_context(&source.stack, id.to_string())).await?
            {
                left.insert(id);
            }
        }
        let lock = self.stacks.lock(source).await?;
        if left.is_empty() {
            return Ok(source.store.erase().await?);
        }
        // What stays keeps the addresses that it has there, which know nothing of our moves.
        let Snapshot { state: stored, .. } = source.store.read().await?;
        let moved = |address: &str| services.refactorings.moved_address(address);
        let subjects = self.executor.records.subjects(stack);
        let mut state = State { record: stored.record.without_members(), ..stored.clone() };
        state.values.retain(|subject| !subjects.contains(&moved(subject)));
        state.record.inherit(&stored.record, |entry| match entry.id.as_address() {
            Some(address) => left.contains(&ResourceId::Addressed(moved(address))),
            None => left.contains(&entry.id),
        });
        Writer::new(source.store.clone(), &*lock, &name.home, state).flush().await?;
        services.warn(&Diagnostic::warning(format!(
            "stack `{}` keeps the {} of its members that have no block here",
            name.name,
            left.len()
        )));
        Ok(())
    }
}
