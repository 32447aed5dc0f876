use clap::Args;

use super::flags::Variables;
use super::{Exit, Session};
use crate::config::{Config, Findings, Missing};
use crate::diagnostic::Outcome;
use crate::report::{self, GraphFormat};

/// Print which resource waits for which, with no cluster
#[derive(Args)]
pub struct Graph {
    /// The language to print it in
    #[arg(long, default_value = "dot", value_parser = ["dot", "mermaid"])]
    format: String,
    #[command(flatten)]
    variables: Variables,
}

impl Graph {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.read(Config::load, &self.variables, &mut findings).assigned(
            &self.variables,
            Missing::LeaveUnknown,
            &mut findings,
        );
        let draft = session.draft(&project, findings)?;
        let format = if self.format == "mermaid" { GraphFormat::Mermaid } else { GraphFormat::Dot };
        session.reporter.verbatim(&report::graph(&draft.dependencies(), format));
        Ok(Exit::Success)
    }
}
