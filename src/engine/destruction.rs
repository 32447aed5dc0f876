//! The guards on one step that destroys something. The plan and the executor both ask them.

use super::losses::Loss;
use super::open_stack::{OpenStack, subject};
use super::options::Options;
use super::origins;
use super::plan::{Declared, Goal, Removal};
use crate::config::Address;
use crate::diagnostic::{Diagnostic, Span};
use crate::plan::{Action, ResourceId};

/// What one step would destroy.
pub struct Destruction<'a> {
    pub stack: &'a OpenStack,
    pub address: Option<&'a Address>,
    pub header: Option<&'a Span>,
    pub id: &'a ResourceId,
    /// Anything but `Delete` and `Replace` destroys only the `losses`.
    pub action: Action,
    /// `prevent_destroy` holds for it.
    pub is_protected: bool,
    pub losses: &'a [Loss],
}

impl<'a> Destruction<'a> {
    pub fn of_change(declared: &'a Declared, stack: &'a OpenStack, id: &'a ResourceId) -> Self {
        Self {
            stack,
            address: Some(&declared.address),
            header: Some(&declared.block.header),
            id,
            action: declared.change.action,
            is_protected: declared.block.lifecycle.prevent_destroy,
            losses: &declared.side_effects.losses,
        }
    }

    pub fn of_removal(removal: &'a Removal, losses: &'a [Loss]) -> Self {
        Self {
            stack: &removal.stack,
            address: removal.address.as_ref(),
            header: None,
            id: &removal.id,
            action: if removal.replacement.is_some() { Action::Replace } else { Action::Delete },
            is_protected: removal.is_protected,
            losses,
        }
    }

    pub fn check(&self, options: &Options, goal: Goal) -> Result<(), Diagnostic> {
        if self.destroyed().next().is_none() {
            return Ok(());
        }
        check_trust(self.stack, options)?;
        let refusal = (self.deletes_the_state(options, goal))
            .or_else(|| self.breaks_protection())
            .or_else(|| self.replaces_data(options));
        refusal.map_or(Ok(()), |error| Err(self.header.into_iter().fold(error, Diagnostic::at)))
    }

    fn destroyed(&self) -> impl Iterator<Item = &ResourceId> {
        let own = self.action.is_destructive().then_some(self.id);
        own.into_iter().chain(self.losses.iter().filter(|it| it.is_certain).map(|it| &it.id))
    }

    fn deletes_the_state(&self, options: &Options, goal: Goal) -> Option<Diagnostic> {
        let is_last = goal == Goal::Destroy && !options.selection.is_partial();
        let container = self.stack.store.container().filter(|_| !is_last)?;
        self.destroyed().any(|id| *id == container).then(|| {
            Diagnostic::error(format!(
                "refusing to delete {container}: it holds the stack's record"
            ))
            .hint("keep its block, forget it with a `removed` block, or destroy the whole stack")
        })
    }

    /// An update may drop a part, as in Terraform, but none that holds data.
    fn breaks_protection(&self) -> Option<Diagnostic> {
        let is_whole = self.action.is_destructive();
        let lost =
            self.destroyed().find(|id| self.is_protected && (is_whole || id.holds_data()))?;
        let subject = subject(self.address, self.id);
        let what = if is_whole { subject } else { format!("{lost} of {subject}") };
        Some(Diagnostic::error(format!("refusing to delete {what}: it has `prevent_destroy`")).hint(
            "if it is meant to go, set `prevent_destroy = false`; if its block is gone, name it in \
             a `removed` block",
        ))
    }

    fn replaces_data(&self, options: &Options) -> Option<Diagnostic> {
        let address =
            self.address.filter(|it| self.action == Action::Replace && !options.replaces(it))?;
        let lost = self.destroyed().find(|id| id.holds_data())?;
        let what = if lost == self.id { String::new() } else { format!("{lost} and ") };
        let error = format!("refusing to replace {}: that deletes {what}what it holds", self.id);
        Some(Diagnostic::error(error).hint(format!("if that is meant, pass --replace '{address}'")))
    }
}

/// Refuses a run that is not trusted to delete anything from the stack.
pub fn check_trust(stack: &OpenStack, options: &Options) -> Result<(), Diagnostic> {
    if let Some(refusal) = origins::refusal(&stack.record().origins, options) {
        return Err(refusal);
    }
    if stack.stack.was_lost && options.is_unattended {
        let error =
            Diagnostic::error("refusing to delete unasked from a stack whose record is lost");
        return Err(error.hint(
            "run without --auto-approve and confirm the plan, or first apply a configuration that \
             replaces nothing",
        ));
    }
    Ok(())
}
