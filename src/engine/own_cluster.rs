//! A directory that creates the cluster in which its stack's state is kept.

use itertools::Itertools;

use super::draft::Draft;
use super::plan::Plan;
use crate::config::Address;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// For when that cluster does not exist, or cannot be found. `causes` say what was tried.
pub fn unreachable(draft: &Draft, causes: Diagnostics) -> Diagnostics {
    let resources = draft.cluster_resources();
    let addresses = resources.iter().map(|it| &it.address).join(", ");
    let error = Diagnostic::error("this directory creates the cluster that is to hold its state");
    let place = draft.providers().first().and_then(|it| Some(it.block.as_ref()?.span.clone()));
    let error = (place.iter().fold(error, Diagnostic::at))
        .note(format!("the provider depends on {addresses}"))
        .hint(
            "if the cluster does not exist yet, split the directory:\n\
             1. move those resources to cluster/, add outputs for what the provider needs, and \
             apply that with Terraform\n\
             2. read the outputs here:\n   \
             data \"terraform_remote_state\" \"cluster\" {\n     \
             backend = \"local\"\n     \
             config  = { path = \"cluster/terraform.tfstate\" }\n   \
             }",
        )
        .hint("if it exists, name it with --context, or pass Terraform's state with --from-state");
    causes.into_iter().chain([error]).collect()
}

/// With that cluster the state would go, and so all knowledge of what else there is to delete.
pub fn refusals(plan: &Plan) -> Vec<Diagnostic> {
    let refusal = |verb: &str, address: &Address| {
        let why = "the cluster that holds the stack's state depends on it";
        Diagnostic::error(format!("refusing to {verb} {address}: {why}")).hint(format!(
            "manage it from another directory: run `hullform state rm '{address}'`, and move its \
             block there"
        ))
    };
    let replaced = (plan.declared.iter())
        .filter(|it| it.change.holds_the_state && it.change.may_delete())
        .map(|it| refusal("replace", &it.address).at(&it.block.header));
    let deleted = plan.removals.iter().filter(|it| {
        it.may_delete() && it.stack.stack.entry(&it.id).is_some_and(|entry| entry.holds_the_state)
    });
    replaced.chain(deleted.filter_map(|it| Some(refusal("delete", it.address.as_ref()?)))).collect()
}
