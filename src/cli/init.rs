use clap::Args;

use super::flags::Variables;
use super::{Exit, Session, backend_config, plugins};
use crate::config::{Config, Fetcher, Findings, Inputs, backend_config_digest};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::install::LockMode;

/// Install the provider plugins, and fetch the modules
#[derive(Args)]
pub struct Init {
    /// Look for newer versions of the plugins, and newer commits and versions of the modules
    #[arg(long)]
    upgrade: bool,
    /// Take plugins only from this folder, now and in later runs
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<String>,
    /// Install only what .terraform.lock.hcl has, and never change it
    #[arg(long, value_name = "MODE", value_parser = ["readonly"])]
    lockfile: Option<String>,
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
        let config = Config::load(&inputs, &self.variables.0, &mut fetcher, &mut findings);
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
        for module in fetcher.fetched() {
            session.reporter.result(&format!("{module}\n"));
        }
        let mode = match (&self.lockfile, self.upgrade) {
            (Some(_), _) => LockMode::ReadOnly,
            (None, true) => LockMode::Upgrade,
            (None, false) => LockMode::Extend,
        };
        plugins::install(session, &config, &self.plugin_dir, mode)?;
        session.reporter.result("The configuration is ready to use.\n");
        Ok(Exit::Success)
    }
}
