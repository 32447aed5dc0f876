//! Carrying a plan out: the walk, another look at what is ready, the pruning, and storing the state.

use foldhash::HashSet;

use super::approval::Approval;
use super::draft::Draft;
use super::drive::drive;
use super::event::Event;
use super::executor::Executor;
use super::finish::Finish;
use super::plan::{Goal, Plan};
use super::recorder::Recorder;
use super::records::Records;
use super::rotations::NewValues;
use super::services::Services;
use super::settle::Awaited;
use super::stacks::Stacks;
use super::tally::Tally;
use super::walk::Walk;
use super::{failure_rollback, interruption, order, prune};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::eval::Phase;
use crate::plan::Action;

pub async fn apply(
    draft: &mut Draft<'_>,
    services: &Services,
    stacks: &Stacks,
    plan: &Plan<'_>,
    signal: impl Future<Output = ()>,
) -> Outcome {
    let new_values = NewValues::of(plan, draft.evaluation.graph(), &services.options);
    if plan.goal == Goal::Converge {
        let edges = order::for_apply(&draft.evaluation, &services.registry, &plan.declared);
        draft.evaluation.restart(Phase::Apply, edges.iter().chain(&plan.cures).copied());
    }
    let recorder = Recorder::new(services, plan);
    let (graph, history) = (draft.evaluation.graph(), recorder.begun(plan.home.as_deref()));
    let executor = &Executor {
        services,
        approval: Approval::new(plan, &services.options),
        new_values,
        records: Records::begin(stacks, &services.options, plan, graph, history).await?,
        recorder,
    };
    let tally = &Tally::new(services, plan.goal);
    let mut errors = tokio::select! {
        errors = take_steps(draft, executor, stacks, tally, plan) => errors,
        cause = interruption::stop_when_asked(services, signal) => {
            interrupted(draft, tally, plan, cause)
        }
    };
    let finish = Finish { executor, stacks, tally, plan, draft, is_success: !errors.has_errors() };
    errors.take(finish.store().await);
    tally.end(!errors.has_errors());
    errors.into_result(())
}

async fn take_steps(
    draft: &mut Draft<'_>,
    executor: &Executor<'_>,
    stacks: &Stacks,
    tally: &Tally<'_>,
    plan: &Plan<'_>,
) -> Diagnostics {
    let (services, mut errors) = (executor.services, Diagnostics::default());
    let walk = Walk::new(executor, stacks, tally, plan);
    if plan.goal == Goal::Converge {
        drive(&mut draft.evaluation, async |task| walk.run(task).await).await;
        services.note_providers(draft);
        errors.take(services.report(draft.evaluation.take_diagnostics()));
    }
    let awaited = Awaited { executor, tally, resources: walk.take_awaited() };
    if !errors.has_errors() {
        errors.extend(awaited.settle().await);
    }
    if !errors.has_errors() {
        let removed_before = tally.summary().removed.len();
        let errors = prune::prune(executor, tally, plan).await;
        let has_pruned = tally.summary().removed.len() > removed_before;
        return if has_pruned && !errors.has_errors() {
            awaited.check_after_pruning().await
        } else {
            errors
        };
    }
    tally.summary().unpruned = prune::due(executor, plan).count();
    if services.options.policy.rolls_back {
        errors.iter().for_each(|error| services.emit(Event::Diagnostic(error)));
        errors.extend(failure_rollback::roll_back(executor, tally, walk.take_changed()).await);
    }
    errors
}

/// Notes which steps an interruption has left unfinished.
fn interrupted(draft: &mut Draft, tally: &Tally, plan: &Plan, cause: Diagnostic) -> Diagnostics {
    let mut summary = tally.summary();
    summary.was_interrupted = true;
    let ended = summary.ready.iter().chain(&summary.removed).chain(&summary.failed);
    let ended: HashSet<_> = ended.chain(summary.skipped.iter().map(|(it, _)| it)).collect();
    let steps = plan.steps().into_iter().filter(|step| step.change.action != Action::Read);
    summary.unfinished = steps.map(|it| it.subject()).filter(|it| !ended.contains(it)).collect();
    let mut errors = draft.evaluation.take_diagnostics();
    errors.push(cause);
    errors
}
