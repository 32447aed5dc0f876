//! `apply`, and `destroy`, which applies a plan with nothing desired.

use clap::Args;

use super::flags::Planning;
use super::{Exit, Session, prompt};
use crate::config::Findings;
use crate::diagnostic::Diagnostic;
use crate::engine::{Goal, Options, Plan, Run};
use crate::resource::Outcome;

#[derive(Args)]
pub struct Apply {
    /// Do not ask for approval
    #[arg(long)]
    auto_approve: bool,
    /// With --auto-approve, take over objects that exist outside any stack
    #[arg(long)]
    adopt: bool,
    /// After a failure, put back the objects that this run updated in place
    #[arg(long)]
    rollback_on_failure: bool,
    /// Terraform's other spelling of `destroy`.
    #[arg(long, hide = true)]
    destroy: bool,
    #[command(flatten)]
    planning: Planning,
}

impl Apply {
    pub(super) async fn run(self, session: &Session, goal: Goal) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.load(&self.planning.variables, &mut findings);
        let options = || {
            let options = session.planning_options(&project, &self.planning)?;
            Ok(Options {
                is_unattended: self.auto_approve,
                may_adopt: self.adopt,
                rolls_back: self.rollback_on_failure,
                ..options
            })
        };
        let run = session.run(&project, findings, options).await?;
        let goal = if self.destroy { Goal::Destroy } else { goal };
        carry_out(run, goal, async |plan| self.approve(session, plan).await).await
    }

    async fn approve(&self, session: &Session, plan: &Plan<'_>) -> Result<(), Diagnostic> {
        if self.auto_approve {
            session.reporter.remark("\n");
            return Ok(());
        }
        if !session.may_ask() {
            return Err(Diagnostic::error(
                "the plan needs approval, and there is no terminal to ask on, or --input is false",
            )
            .hint("pass --auto-approve to go ahead without being asked"));
        }
        let question = match plan.goal {
            Goal::Converge | Goal::LetGo => "Apply this plan?",
            Goal::Destroy => "Destroy all of this? There is no undo.",
        };
        prompt::confirm(&session.reporter, question).await
    }
}

/// Gives the lock back however the run ends.
pub(super) async fn carry_out(
    mut run: Run<'_>,
    goal: Goal,
    approve: impl AsyncFn(&Plan) -> Result<(), Diagnostic>,
) -> Outcome<Exit> {
    let outcome = tokio::select! {
        outcome = run.apply(goal, approve) => outcome,
        () = interruption() => Err(Diagnostic::error("interrupted").hint("run again to go on from here").into()),
    };
    tokio::select! {
        () = run.unlock() => {}
        () = interruption() => {}
    }
    outcome.map(|()| Exit::Success)
}

/// Ctrl-C, or the SIGTERM with which a CI system cancels a job.
async fn interruption() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        return tokio::select! {
            Some(()) = terminate.recv() => {}
            Ok(()) = tokio::signal::ctrl_c() => {}
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
