use clap::Args;

use super::flags::Planning;
use super::{Exit, Session};
use crate::config::Findings;
use crate::engine::{Goal, Run};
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
        let draft = session.draft(&project, findings)?;
        let mut run = Run::new(
            draft,
            session.planning_options(&project, &self.planning)?,
            session.reporter.events(),
        );
        let plan = run.plan(if self.destroy { Goal::Destroy } else { Goal::Converge }).await?;
        Ok(if self.detailed_exitcode && plan.has_changes() { Exit::Changes } else { Exit::Success })
    }
}
