use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::Args;

use super::flags::{Planning, Showing};
use super::saved::SavedPlan;
use super::{Exit, Session, options};
use crate::config::Findings;
use crate::diagnostic::Outcome;
use crate::engine::Goal;
use crate::environment::Journal;

/// Show what an apply would change, and write nothing to the cluster
#[derive(Args)]
#[command(after_help = "Examples:
  hullform plan --var-file prod.tfvars --out prod.plan
  hullform plan --markdown > comment.md")]
pub struct Plan {
    /// Exit with 0 for no changes, 2 for changes and 1 for an error
    #[arg(long)]
    detailed_exitcode: bool,
    /// Show what a destroy would change
    #[arg(long)]
    destroy: bool,
    /// Save the plan, for `show` and `apply`; it holds variables and files unmasked
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one line of JSON for each event
    #[arg(long)]
    pub json: bool,
    /// Print a pull-request comment
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    #[command(flatten)]
    pub showing: Showing,
    #[command(flatten)]
    planning: Planning,
}

impl Plan {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        if self.out.is_some() {
            session.environment.keep_journal(Journal::default());
        }
        let (goal, mut findings) =
            (if self.destroy { Goal::Destroy } else { Goal::Converge }, Findings::default());
        // The process ends after this, which frees a large configuration and plan faster than
        // dropping them.
        let project =
            ManuallyDrop::new(session.load_for(goal, &self.planning.variables, &mut findings));
        let options = || options::for_planning(session, &project, &self.planning, goal);
        let run = session.run(&project, findings, self.planning.parallelism, options).await?;
        let mut run = ManuallyDrop::new(run);
        let plan = ManuallyDrop::new(run.plan(goal).await?);
        if let Some(path) = &self.out {
            SavedPlan::new(session, &project, options()?, &run, &plan)
                .await?
                .write(&session.environment, path)?;
            if session.environment.text_variable("TF_IN_AUTOMATION").is_none() && !self.json {
                session.reporter.to_stderr(&format!(
                    "\nSaved. To carry it out: hullform apply {}\n",
                    path.display()
                ));
            }
        }
        Ok(if self.detailed_exitcode && plan.has_changes() { Exit::Changes } else { Exit::Success })
    }
}
