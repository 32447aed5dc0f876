//! The `rollback` command.

use clap::Args;

use super::applying::{Applying, apply_and_unlock};
use super::session::Project;
use super::state::no_such_stack;
use super::{Exit, Session};
use crate::config::{Findings, Inputs, Settings, TerraformState};
use crate::diagnostic::Outcome;
use crate::engine::{Goal, Options};
use crate::provider::Policy;

/// Return the stack to an earlier revision, and wait until it is ready
#[derive(Args)]
#[command(after_help = "Examples:
  hullform rollback
  hullform rollback 7 --stack shop --auto-approve   # needs no files")]
pub struct Rollback {
    /// The revision to return to [default: the last successful one before the present one]
    revision: Option<u64>,
    /// Also put back the revision's Jobs and Helm hooks, which runs them again
    #[arg(long)]
    rerun_jobs: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub applying: Applying,
}

impl Rollback {
    pub(super) async fn run(self, session: &Session) -> Outcome<Exit> {
        let Self { applying, .. } = &self;
        // Files, if there are any, only name the stack and lead to its clusters.
        let files = session.read_leniently(&applying.planning.variables)?;
        let options = self.options(session, &files)?;
        let missing = no_such_stack(&options.stack.name);
        let prepared = session.lenient_run(&files, options).prepare_rollback(self.revision).await?;
        let (config, rollback) = prepared.ok_or(missing)?;

        let inputs =
            Inputs::new(session.environment.clone(), &session.workspace(), &session.launched_in);
        let project = Project { config, inputs, settings: Settings::default(), var_files: vec![] };
        let options =
            || Ok(Options { rollback: Some(rollback.clone()), ..self.options(session, &files)? });
        let mut run = session
            .run(&project, Findings::default(), applying.planning.parallelism, options)
            .await?;
        if self.dry_run {
            return run.plan(Goal::Converge).await.map(|_| Exit::Success);
        }
        apply_and_unlock(run, Goal::Converge, async |plan| {
            applying.approve(session, plan, applying.auto_approve).await
        })
        .await
    }

    fn options(&self, session: &Session, files: &Project) -> Outcome<Options> {
        let options = self.applying.options(session, files, Goal::Converge)?;
        Ok(Options {
            confirms_backend: options.confirms_backend || files.config.is_empty(),
            has_variables: false,
            terraform_state: TerraformState::default(),
            backend_workspace: None,
            policy: Policy { reruns_jobs: self.rerun_jobs, ..options.policy },
            ..options
        })
    }
}
