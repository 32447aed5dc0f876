//! Whether a run comes from where the stack's members do, and may therefore delete them.

use itertools::Itertools;

use super::options::Options;
use crate::diagnostic::Diagnostic;
use crate::state::Origin;

/// Why the run may delete nothing from a stack with these origins, if it may not.
pub fn refusal(recorded: &[Origin], options: &Options) -> Option<Diagnostic> {
    let (own, is_defaulted) = (&options.origin, options.stack.is_defaulted);
    let refusal = |why: &str| {
        Diagnostic::error(format!("refusing to delete from stack `{}`: {why}", options.stack.name))
    };
    let compared = |error: Diagnostic, other: &Origin| {
        let made = if recorded.len() > 1 { "some of its members were" } else { "it was" };
        error.note(format!("{made} made from {other}")).note(format!("this run is from {own}"))
    };
    let elsewhere = recorded.iter().find(|it| is_defaulted && it.has_other_directory(own));
    if let Some(other) = elsewhere {
        let error = compared(refusal("it was made from somewhere else"), other);
        return Some(name_the_stack(error, options));
    }
    if is_defaulted && options.is_origin_doubtful {
        let error = refusal("-backend-config and -state choose a Terraform state, but not a stack");
        return Some(name_the_stack(error, options));
    }
    let other =
        recorded.iter().find(|it| !options.confirms_backend && it.has_other_backend(own))?;
    Some(
        compared(refusal("it was made with other backend settings"), other)
            .note("Terraform keeps a state for each backend, but they all share this one stack")
            .hint("use one stack for each environment, with --stack or HULLFORM_STACK")
            .hint(
                "if this is the same environment and its backend has moved, pass --confirm-backend",
            ),
    )
}

pub fn name_the_stack(error: Diagnostic, options: &Options) -> Diagnostic {
    let name = options.stack.without_workspace();
    error
        .note(
            "the stack's name is only that of the directory, which another configuration can have \
             too",
        )
        .hint(format!(
            "if this is that same stack, say so with --stack {name}; otherwise give it its own \
             name with --stack"
        ))
}

/// The origins to record. Only a run that names the stack moves their directory, and only one that
/// confirms it moves their backend.
pub fn after_run(recorded: &[Origin], options: &Options, adds_members: bool) -> Vec<Origin> {
    if options.rollback.is_some() {
        return recorded.to_vec();
    }
    let (own, is_partial) = (&options.origin, options.selection.is_partial());
    let moved = |old: &Origin| {
        let backend =
            if options.confirms_backend || !old.has_other_backend(own) { own } else { old };
        let directory = if options.stack.is_defaulted || is_partial { old } else { own };
        directory.with_backend_of(&old.with_backend_of(backend))
    };
    // Its members would otherwise be pruned by the next run from the recorded origin.
    let shares =
        adds_members && (is_partial || recorded.iter().any(|it| it.has_other_backend(own)));
    let added = (recorded.is_empty() || shares).then(|| own.clone());
    recorded.iter().map(moved).chain(added).unique().collect()
}
