//! What a block waits for in its object.

use std::time::Duration;

use tokio::time::sleep;

use super::desired::Desired;
use crate::cluster::Api;
use crate::config::Stage;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::Json;
use crate::provider::{Check, Verdict};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::health::{cause_of, observation, waits_for_a_consumer};
use crate::providers::kubernetes::readiness::Criteria;
use crate::providers::kubernetes::waiting::Applied;

fn criteria(desired: &Desired, needs_address: bool) -> Criteria {
    Criteria::of_block(&desired.manifest.wait, &desired.manifest.body, needs_address)
}

/// For the stack's record, from which `status` takes them. The record is not secret.
pub fn recorded_criteria(desired: &Desired) -> Json {
    let criteria = criteria(desired, desired.waits_for_address);
    match desired.manifest.wait.is_sensitive {
        true => Criteria { needs_address: criteria.needs_address, ..Criteria::default() }.to_json(),
        false => criteria.to_json(),
    }
}

pub async fn reach(
    desired: &Desired,
    applied: &mut Applied,
    context: &ClusterContext,
    until: Stage,
) -> Outcome<Stage> {
    let is_awaited = match until {
        Stage::Ready => !waits_for_a_consumer(&context.cluster, &applied.object).await,
        _ => until == Stage::Settled && desired.waits_for_address,
    };
    if is_awaited {
        let (criteria, object) =
            (criteria(desired, until == Stage::Settled), applied.object.clone());
        let waited = applied.until_ready(context, criteria, &|it| desired.hide(it, &object)).await;
        if let Some(caveat) = waited.map_err(|error| error.or_at(&desired.header))? {
            context
                .warn(Diagnostic::warning(format!("{}: {caveat}", applied.id)).at(&desired.header));
        }
    }
    if until == Stage::Ready && desired.manifest.wait.default_service_account {
        default_account(applied, context).await.map_err(|error| error.or_at(&desired.header))?;
    }
    Ok(if desired.waits_for_address { until } else { Stage::Settled })
}

pub async fn check_again(
    desired: &Desired,
    applied: &mut Applied,
    context: &ClusterContext,
    check: Check,
) -> Outcome {
    let object = applied.object.clone();
    let checked = applied.check_again(context, check, &|it| desired.hide(it, &object)).await;
    Ok(checked.map_err(|error| error.or_at(&desired.header))?)
}

/// "No changes" must not be taken for "all is well". It reads no pods while all seems to be.
pub async fn warn_if_unhealthy(
    desired: &Desired,
    context: &ClusterContext,
    live: &Json,
) -> Outcome {
    let Some(api) = desired.api(&context.cluster).await? else {
        return Ok(());
    };
    if let Verdict::Waiting(state) | Verdict::Failed(state) =
        criteria(desired, false).judge(observation(&context.cluster, &api, live))
        && !waits_for_a_consumer(&context.cluster, live).await
    {
        let warning = Diagnostic::warning(format!(
            "{} is unchanged, but not ready: {state}",
            desired.described()
        ))
        .at(&desired.header);
        let warning = cause_of(&context.cluster, live)
            .await
            .iter()
            .fold(warning, |warning, cause| warning.note(desired.hide(&cause.text, live)));
        context.warn(warning.note("an apply waits for it, and fails unless it recovers"));
    }
    Ok(())
}

/// It is not a member, so no watch of ours sees it.
async fn default_account(namespace: &Applied, context: &ClusterContext) -> Result<(), Diagnostic> {
    let (api, Applied { id, clock, .. }) = (Api::service_accounts(), namespace);
    while clock.began.elapsed() < context.policy.timeout_or_default(clock.timeout) {
        let account = context.cluster.get(&api, Some(&id.name), "default").await;
        if account
            .map_err(|error| error.while_trying_to("read the default ServiceAccount"))?
            .is_some()
        {
            return Ok(());
        }
        sleep(Duration::from_millis(100)).await;
    }
    Err(Diagnostic::error(format!("{id} has not got its default ServiceAccount in time")))
}
