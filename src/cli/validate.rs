use clap::Args;

use super::flags::Variables;
use super::{Exit, Session};
use crate::config::{Config, Findings};
use crate::diagnostic::Outcome;

/// Find the errors in a configuration or a module, with no cluster and no variables' values
#[derive(Args)]
pub struct Validate {
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    variables: Variables,
}

impl Validate {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.read(Config::load, &self.variables, &mut findings);
        session.draft(&project, findings)?;
        if !self.json {
            session.reporter.result("The configuration is valid.\n");
        }
        Ok(Exit::Success)
    }
}
