use std::path::PathBuf;

use clap::Args;

use super::flags::Showing;
use super::saved::SavedPlan;
use super::{Exit, Session};
use crate::diagnostic::Outcome;

/// Print a saved plan, with no cluster
#[derive(Args)]
#[command(after_help = "Examples:
  hullform show --json prod.plan | jq '.resource_changes[].address'")]
pub struct Show {
    /// What `plan --out` wrote
    file: PathBuf,
    /// Print it in Terraform's JSON plan format
    #[arg(long)]
    json: bool,
    /// Print a pull-request comment
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// In `resource_changes`, list the unchanged resources too
    #[arg(long, requires = "json")]
    include_no_ops: bool,
    #[command(flatten)]
    pub showing: Showing,
}

impl Show {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let SavedPlan { view, details, .. } = SavedPlan::read(&session.environment, &self.file)?;
        if self.json {
            session.reporter.plan_as_json(&view, &details, self.include_no_ops)
        } else {
            session.reporter.plan(&view)
        }
        Ok(Exit::Success)
    }
}
