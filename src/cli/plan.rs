use clap::Args;

use super::flags::Planning;
use super::{Exit, Session};
use crate::config::Findings;
use crate::engine::Goal;
use crate::resource::Outcome;

/// Show what an apply would change, and write nothing
#[derive(Args)]
pub struct Plan {
    /// Exit with 0 for no changes, 2 for changes and 1 for an error
    #[arg(long)]
    detailed_exitcode: bool,
    /// Show what a destroy would change
    #[arg(long)]
    destroy: bool,
    #[command(flatten)]
    planning: Planning,
}

impl Plan {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.load(&self.planning.variables, &mut findings);
        let mut run = session
            .run(&project, findings, || session.planning_options(&project, &self.planning))
            .await?;
        let plan = run.plan(if self.destroy { Goal::Destroy } else { Goal::Converge }).await?;
        Ok(if self.detailed_exitcode && plan.has_changes() { Exit::Changes } else { Exit::Success })
    }
}
