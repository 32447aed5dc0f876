//! The flags, approval and execution that `apply`, `destroy` and `rollback` share.

use std::time::Duration;

use clap::Args;

use super::flags::{Planning, Showing};
use super::saved::SavedPlan;
use super::session::Project;
use super::signals::wait_for_signals;
use super::{Exit, Session, options, prompt};
use crate::config::{Findings, duration};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::Outcome;
use crate::engine::{Goal, Options, Plan, Run};
use crate::provider::Policy;

/// What `apply`, `destroy` and `rollback` have in common.
#[derive(Args)]
pub struct Applying {
    /// Do not ask for approval
    #[arg(long)]
    pub auto_approve: bool,
    /// With --auto-approve, take over objects that exist outside any stack
    #[arg(long)]
    pub adopt: bool,
    /// After a failure, put back the objects that this run updated in place
    #[arg(long)]
    rollback_on_failure: bool,
    /// Keep watching for this long after the last rollout, and fail if a container exits
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    settle: Option<Duration>,
    /// Print one line of JSON for each event
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub showing: Showing,
    #[command(flatten)]
    pub planning: Planning,
}

impl Applying {
    pub(super) fn options(
        &self,
        session: &Session,
        project: &Project,
        goal: Goal,
    ) -> Outcome<Options> {
        let options = options::for_planning(session, project, &self.planning, goal)?;
        Ok(Options {
            is_unattended: self.auto_approve,
            may_adopt: self.adopt,
            settle: self.settle.unwrap_or(options.settle),
            policy: Policy { rolls_back: self.rollback_on_failure, ..options.policy },
            ..options
        })
    }

    /// Plans and applies. It asks for approval unless `is_approved` accepts the plan.
    pub(super) async fn run(
        &self,
        session: &Session,
        goal: Goal,
        is_approved: impl Fn(&Plan) -> bool,
    ) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = session.load_for(goal, &self.planning.variables, &mut findings);
        let run = session
            .run(&project, findings, self.planning.parallelism, || {
                self.options(session, &project, goal)
            })
            .await?;
        apply_and_unlock(run, goal, async |plan| {
            self.approve(session, plan, is_approved(plan)).await
        })
        .await
    }

    pub(super) async fn run_saved(&self, session: &Session, mut saved: SavedPlan) -> Outcome<Exit> {
        let mut findings = Findings::default();
        let project = saved.project(session, &self.planning.variables, &mut findings);
        let run = session
            .run(&project, findings, self.planning.parallelism, || {
                saved.options(self.options(session, &project, saved.view.goal)?, &self.planning)
            })
            .await?;
        apply_and_unlock(run, saved.view.goal, async |plan| self.approve(session, plan, true).await)
            .await
    }

    pub(super) async fn approve(
        &self,
        session: &Session,
        plan: &Plan<'_>,
        is_approved: bool,
    ) -> Result<(), Diagnostic> {
        if !plan.has_changes() {
            return Ok(());
        }
        if is_approved {
            session.reporter.to_stderr(if self.json { "" } else { "\n" });
            return Ok(());
        }
        if !session.may_ask() || self.json {
            let error = Diagnostic::error(
                "the plan needs approval, and there is no terminal to ask on, or --input is false",
            );
            return Err(error.hint(if self.auto_approve {
                "--watch always asks before a delete or a replacement"
            } else {
                "pass --auto-approve to go ahead without being asked"
            }));
        }
        let question = match plan.goal {
            Goal::Converge | Goal::Forget => "Apply this plan?",
            Goal::Destroy => "Destroy all of this? There is no undo.",
        };
        prompt::confirm(&session.reporter, question).await
    }
}

/// Applies, and releases the lock however the run ends, unless it is interrupted twice.
pub(super) async fn apply_and_unlock(
    mut run: Run<'_>,
    goal: Goal,
    approve: impl AsyncFn(&Plan) -> Result<(), Diagnostic>,
) -> Outcome<Exit> {
    let whole = async {
        let outcome = run.apply(goal, approve, wait_for_signals(1)).await;
        run.unlock().await;
        outcome.map(|()| Exit::Success)
    };
    tokio::select! {
        biased;
        () = wait_for_signals(2) => {
            let error = Diagnostic::error("interrupted twice");
            Err(error.note("the lock frees itself within seconds").into())
        }
        outcome = whole => outcome,
    }
}
