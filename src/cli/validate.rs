use clap::Args;

use super::{Exit, Session};
use crate::config::{Config, Findings};
use crate::resource::Outcome;

/// Find the errors in a configuration or a module, with no cluster and no variables' values
#[derive(Args)]
pub struct Validate {}

impl Validate {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.read(Config::load, &mut findings);
        session.draft(&project, findings)?;
        session.reporter.result("The configuration is valid.\n");
        Ok(Exit::Success)
    }
}
