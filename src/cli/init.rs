use clap::Args;

use super::flags::Variables;
use super::{Exit, Session, backend_config};
use crate::config::{Config, Fetcher, Findings, Inputs, backend_config_digest};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;

/// Fetch the modules now; every other command does so when it needs them
#[derive(Args)]
pub struct Init {
    /// Look for newer commits and versions of the modules
    #[arg(long)]
    upgrade: bool,
    #[command(flatten)]
    variables: Variables,
    /// Terraform's choice of a state. It selects nothing here, so it is a reason to be careful.
    #[arg(long, hide = true)]
    backend_config: Vec<String>,
    /// Forget the `-backend-config` of an earlier `init`.
    #[arg(long, hide = true)]
    reconfigure: bool,
}

impl Init {
    pub(super) fn run(self, session: &Session) -> Outcome<Exit> {
        let environment = &session.environment;
        let (mut fetcher, mut findings) =
            (Fetcher::new(environment, self.upgrade), Findings::default());
        let inputs = Inputs::new(environment.clone(), &session.workspace(), &session.launched_in);
        Config::load(&inputs, &self.variables.0, &mut fetcher, &mut findings);
        let digest =
            backend_config_digest(environment, &self.backend_config, &mut findings.diagnostics);
        session.report_findings(findings)?;
        if !self.backend_config.is_empty() {
            backend_config::mark(environment, &digest)?;
            let warning = Diagnostic::warning(
                "-backend-config does not choose a stack, since hullform keeps no state file",
            );
            session.reporter.diagnostic(&warning.hint(
                "name the stack with --stack or HULLFORM_STACK; until then nothing is deleted",
            ));
        } else if self.reconfigure && backend_config::is_marked(environment) {
            backend_config::unmark(environment)?;
        }
        let modules = fetcher.fetched().iter().map(|module| format!("{module}\n"));
        session.reporter.result(&format!(
            "{}The configuration is ready to use.\n",
            modules.collect::<String>()
        ));
        Ok(Exit::Success)
    }
}
