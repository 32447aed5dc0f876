//! Pulls Terraform's state from the configuration's backend, for a take-over.
//!
//! That takes seconds, so it waits for a resource that the stack does not have.

use super::moves::Moves;
use super::open_stack::OpenStack;
use super::services::Services;
use crate::config::{Address, has_initialised_backend, pull_own_state};
use crate::diagnostic::Diagnostic;

const WAY_OUT: &str = "if Terraform has applied this directory, run its `init` here, or pass \
                       --from-state with the output of its `state pull`";

/// A failure is a warning, since the backend may be a leftover that nobody uses any more.
pub async fn pull_if_new(services: &Services, open: Option<&OpenStack>, address: &Address) {
    let Services { options, run, refactorings, registry, .. } = services;
    let Some(workspace) = &options.backend_workspace else { return };
    let is_member = open.is_some_and(|it| !it.stack.members_at(&address.to_string()).is_empty());
    if address.is_placeholder() || is_member {
        return;
    }
    let unread = |cause: &str| {
        let message =
            format!("Terraform's state is not read, so nothing is taken from it: {cause}");
        Diagnostic::warning(message).hint(WAY_OUT)
    };
    let pull = async || {
        if !has_initialised_backend(&run.environment) {
            if !open.is_some_and(OpenStack::exists) {
                services.warn(&unread("the backend is not initialised"));
            }
            return None;
        }
        let pulled = pull_own_state(&run.environment, workspace).await.inspect_err(|error| {
            services.warn(&error.notes.iter().fold(unread(&error.message), Diagnostic::note));
        });
        let mut state = pulled.ok()??;
        Moves { refactorings, registry }.apply_to_terraform_state(&mut state);
        Some(state)
    };
    run.terraform_state.pull_once(pull).await;
}
