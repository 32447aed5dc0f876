//! Judging a step when its turn comes, with all that the apply has learned since the plan.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use itertools::Itertools;

use super::admission;
use super::ceiling::{Ceiling, beyond_the_plan};
use super::destruction::Destruction;
use super::losses::Losses;
use super::names::Names;
use super::open_stack::OpenStack;
use super::options::Options;
use super::plan::Plan;
use super::wanted::Wanted;
use crate::diagnostic::Diagnostic;
use crate::plan::{Action, Adoption, Change, Command, Effect, ResourceId};
use crate::provider::{Context, Instance};

/// The approved plan, and what the run has turned out to want. It only answers; the executor acts.
pub struct Approval<'a> {
    plan: &'a Plan<'a>,
    options: &'a Options,
    ceiling: Ceiling<'a>,
    names: Names,
    /// By location. It grows as names become known.
    wanted: Rc<RefCell<HashMap<String, Wanted>>>,
}

impl<'a> Approval<'a> {
    pub fn new(plan: &'a Plan<'a>, options: &'a Options) -> Self {
        let wanted = Rc::new(RefCell::new(plan.wanted.clone()));
        Self { plan, options, ceiling: Ceiling::of(plan), names: Names::default(), wanted }
    }

    fn with_wanted<T>(&self, stack: &OpenStack, work: impl FnOnce(&mut Wanted) -> T) -> T {
        work(self.wanted.borrow_mut().entry(stack.key().to_owned()).or_default())
    }

    /// Tells a step what the run wants at this location. `is_wanted` answers as of when it is asked.
    pub fn inform(&self, stack: &OpenStack, context: Context) -> Context {
        let (wanted, key) = (self.wanted.clone(), stack.key().to_owned());
        Context {
            is_wanted: Rc::new(move |id| {
                wanted.borrow().get(&key).is_some_and(|it| it.includes(id))
            }),
            staying_patches: self.with_wanted(stack, |wanted| wanted.patch_entries.clone()),
            ..context
        }
    }

    /// Whether an instance has turned out to name the resource.
    pub fn is_declared(&self, stack: &OpenStack, id: &ResourceId) -> bool {
        self.names.contains(stack.key(), id)
    }

    /// Whether a member has become a part of another resource.
    pub fn is_handed_over(&self, stack: &OpenStack, id: &ResourceId) -> bool {
        self.with_wanted(stack, |wanted| wanted.holder_of(id, id).is_some())
    }

    /// Lets an instance have the resource that it has turned out to name, or refuses that.
    pub fn admit(
        &self,
        stack: &OpenStack,
        instance: &Instance,
        id: &ResourceId,
        planned: Option<&Change>,
    ) -> Result<(), Diagnostic> {
        let Instance { address, block, change, .. } = *instance;
        self.names.add(stack.key(), id, address, &block.header)?;
        self.with_wanted(stack, |wanted| wanted.add(id, change.contained().cloned().collect()));
        admission::check(instance, &stack.stack, &self.plan.imports, self.options)?;
        let is_allowed = match &change.adoption {
            _ if planned.is_some_and(|it| it.adoption.is_some() && it.id == change.id) => true,
            None | Some(Adoption::Asked | Adoption::FromStack) => true,
            Some(Adoption::FromMember(_)) => false,
            Some(Adoption::Unowned) => {
                self.options.may_adopt || admission::is_imported(instance, &self.plan.imports)
            }
        };
        if !is_allowed {
            return Err(beyond_the_plan(format!("{id} turns out to exist, outside this stack")));
        }
        self.check_predecessors(stack, instance)
    }

    /// A name that the plan did not know has made this a replacement. It is judged before the write,
    /// since afterwards the old member would look like one that is merely pruned.
    fn check_predecessors(&self, stack: &OpenStack, instance: &Instance) -> Result<(), Diagnostic> {
        let predecessors = stack.stack.members_at(&instance.address.to_string());
        let removals = predecessors.iter().filter_map(|id| self.ceiling.removal(stack.key(), id));
        for old in removals.filter(|old| old.change.uncertain) {
            if !self.with_wanted(stack, |wanted| wanted.includes(&old.id)) {
                let mut losses = old.side_effects.losses.clone();
                losses.iter_mut().for_each(|loss| loss.is_certain = true);
                Destruction { action: Action::Replace, ..Destruction::of_removal(old, &losses) }
                    .check(self.options, self.plan.goal)?;
            }
        }
        Ok(())
    }

    /// The destroy provisioners of a resource. `None` if the plan did not show it as deleted.
    pub fn deletion(&self, stack: &OpenStack, id: &ResourceId) -> Option<&'a [Command]> {
        self.ceiling.deletion(stack.key(), id)
    }

    /// What the effects take along, if none of it must stay.
    pub fn losses(
        &self,
        stack: &OpenStack,
        id: &ResourceId,
        action: Action,
        effects: &[Effect],
    ) -> Result<Losses, Diagnostic> {
        self.with_wanted(stack, |wanted| Losses::of(id, action, effects, wanted))
    }

    /// The same, if the plan showed all of it and `step` passes the guards with it.
    pub fn judge(&self, step: Destruction, effects: &[Effect]) -> Result<Losses, Diagnostic> {
        let losses = self.losses(step.stack, step.id, step.action, effects)?;
        let all = losses.all().collect_vec();
        let mut unshown =
            all.iter().filter(|it| !self.ceiling.shows_loss_of(step.stack.key(), &it.id));
        if let Some(first) = unshown.next() {
            let more = match unshown.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            let finding = format!("{} turns out to take {}{more} along", step.id, first.id);
            return Err(beyond_the_plan(finding));
        }
        Destruction { losses: &all, ..step }.check(self.options, self.plan.goal)?;
        Ok(losses)
    }
}
