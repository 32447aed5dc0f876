//! Applying the configuration's moves to a stack's state, and to Terraform's.

use std::cell::RefCell;

use itertools::Itertools;

use crate::config::{Address, Refactorings, TerraformState};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::provider::Registry;
use crate::state::{BlockedMove, State};

/// The moves of a configuration, with the providers that judge a change of type.
pub struct Moves<'a> {
    pub refactorings: &'a Refactorings,
    pub registry: &'a Registry,
}

impl Moves<'_> {
    /// Returns whether any address was to move, and the errors and warnings.
    pub fn apply(&self, state: &mut State) -> (bool, Diagnostics) {
        let moving = RefCell::new(vec![]);
        let blocked = state.move_addresses(|from| {
            let to = self.refactorings.moved_address(from);
            moving.borrow_mut().extend((to != from).then(|| (from.to_owned(), to.clone())));
            to
        });
        let moving = moving.into_inner();
        let made = moving.iter().filter(|(from, _)| blocked.iter().all(|it| it.from != *from));
        let errors = made.filter_map(|(from, to)| self.refusal(from, to)).unique();
        (!moving.is_empty(), errors.chain(blocked.iter().map(|it| self.warning(it))).collect())
    }

    /// A value of another type stays where it is, and so is not taken over.
    pub fn apply_to_terraform_state(&self, state: &mut TerraformState) {
        let destination = |from: &String| {
            let to = self.refactorings.moved_address(from);
            if to == *from || self.refusal(from, &to).is_none() { to } else { from.clone() }
        };
        for all in [&mut state.instances, &mut state.entries] {
            // What is at its destination already comes last, and so wins.
            let (staying, moving): (Vec<_>, Vec<_>) = std::mem::take(all)
                .into_iter()
                .map(|(address, it)| (destination(&address), address, it))
                .partition(|(to, from, _)| to == from);
            *all = moving.into_iter().chain(staying).map(|(to, _, it)| (to, it)).collect();
        }
    }

    fn refusal(&self, from: &str, to: &str) -> Option<Diagnostic> {
        let (from, to): (Address, Address) = (from.parse().ok()?, to.parse().ok()?);
        let (old, new) = (from.resource_type(), to.resource_type());
        if self.registry.allows_move(old, new) {
            return None;
        }
        let error = Diagnostic::error(format!("a `{old}` cannot be moved to a `{new}`")).hint(
            "remove the `moved` block; the old resource is then deleted, and the new one created",
        );
        Some(self.refactorings.span_of_move(&from).into_iter().fold(error, Diagnostic::at))
    }

    fn warning(&self, BlockedMove { from, to }: &BlockedMove) -> Diagnostic {
        let warning =
            Diagnostic::warning(format!("{from} is not moved, because the stack already has {to}"))
                .note(format!("{to} stays as it is, and {from} goes unless a block declares it"));
        let span = from.parse().ok().and_then(|from| self.refactorings.span_of_move(&from));
        span.into_iter().fold(warning, Diagnostic::at)
    }
}
