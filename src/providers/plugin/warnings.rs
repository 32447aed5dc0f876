//! What a plan says about objects that something other than this stack may hold.

use itertools::Itertools;

use crate::diagnostic::Diagnostic;
use crate::plan::Adoption;
use crate::provider::Review;

/// For a resource whose creation was begun, and never answered.
pub fn may_exist(address: &str) -> Diagnostic {
    Diagnostic::warning(format!("{address} may exist, although the stack does not have it"))
        .note("an earlier run ended while the provider was creating it")
        .hint(format!(
            "if it exists, import it by the id that the provider's documentation gives:\n\
             import {{\n  to = {address}\n  id = \"...\"\n}}"
        ))
}

pub fn taken_over(plan: &Review) -> Option<Diagnostic> {
    let adopted = plan
        .instances
        .iter()
        .filter(|it| it.change.plugin.is_some() && it.change.adoption == Some(Adoption::Unowned));
    let blocks = adopted.map(|it| format!("'{}'", it.address)).join(" ");
    (!blocks.is_empty()).then(|| {
        Diagnostic::warning("Terraform must no longer manage what this plan takes from its state")
            .note("each would undo the other's changes, and either could delete the objects")
            .hint(format!("after the apply, retire that state or run: terraform state rm {blocks}"))
    })
}
