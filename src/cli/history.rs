//! The `history` command.

use clap::Args;
use serde_json::json;

use super::flags::Variables;
use super::state::no_such_stack;
use super::{Exit, Session, options};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::report;

/// List the stack's revisions, or show one
#[derive(Args)]
#[command(after_help = "Examples:
  hullform history
  hullform history 7 --stack shop   # needs no files")]
pub struct History {
    /// The revision to show
    revision: Option<u64>,
    /// Print a JSON array, or the one revision as an object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    variables: Variables,
}

impl History {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let project = session.read_leniently(&self.variables)?;
        let options = options::for_reading(session, &project)?;
        let missing = no_such_stack(&options.stack.name);
        let history = session.lenient_run(&project, options).history().await?.ok_or(missing)?;
        let one = self.revision.map(|number| {
            let error = Diagnostic::error(format!("the history has no revision {number}"));
            history.get(number).ok_or(error.hint("`hullform history` lists those that are kept"))
        });
        match (one.transpose()?, self.json) {
            (Some(one), true) => session.reporter.verbatim(&format!("{:#}\n", json!(one))),
            (None, true) => session.reporter.verbatim(&format!("{:#}\n", json!(history.revisions))),
            (Some(one), false) => session.reporter.result(&report::revision(one)),
            (None, false) => session.reporter.result(&report::history(&history.revisions)),
        }
        Ok(Exit::Success)
    }
}
