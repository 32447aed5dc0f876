//! What the user has asked of a run.

use std::time::Duration;

use super::rollback::Rollback;
use super::saved_plan::SavedPlanCheck;
use super::selection::Selection;
use crate::config::{Address, Releases, TerraformState};
use crate::provider::Policy;
use crate::state::{LockTimes, Origin, StackName};

/// The settings of one run.
pub struct Options {
    pub stack: StackName,
    pub origin: Origin,
    /// Flags that choose a Terraform state were given, so the origin may not tell stacks apart.
    pub is_origin_doubtful: bool,
    /// The user has said that the stack has moved to the backend settings of this run.
    pub confirms_backend: bool,
    /// Other values of the root module's variables could make it another environment.
    pub has_variables: bool,
    pub policy: Policy,
    pub releases: Releases,
    /// How long to keep watching once all is ready.
    pub settle: Duration,
    pub lock: LockTimes,
    /// Nobody will read the plan before it is applied.
    pub is_unattended: bool,
    pub may_adopt: bool,
    pub adopt_from: Option<StackName>,
    /// Where the values come from that the stack does not have yet.
    pub terraform_state: TerraformState,
    /// With no such file, the workspace whose state the configuration's backend may have.
    pub backend_workspace: Option<String>,
    /// Set by `apply FILE`: what the saved plan was made against.
    pub saved_plan: Option<SavedPlanCheck>,
    pub replace: Vec<Address>,
    pub selection: Selection,
    /// How many revisions to keep. `None` for as many as before.
    pub history_limit: Option<usize>,
    /// The commit that a saved plan was made from.
    pub commit: Option<String>,
    pub rollback: Option<Rollback>,
    /// The field manager that gets the fields of what is forgotten.
    pub next_manager: Option<String>,
}

impl Options {
    /// Whether `--replace` names the address.
    pub(super) fn replaces(&self, address: &Address) -> bool {
        self.replace.iter().any(|named| named.covers(address))
    }
}
