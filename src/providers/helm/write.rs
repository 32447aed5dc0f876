//! Installing, upgrading, repairing and rolling back.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use tokio::time::{Instant, sleep};

use super::block::spec::ReleaseSpec;
use super::chart::files::Chart;
use super::context::HelmContext;
use super::parts::{self, Repair};
use super::plan::assessment::Assessment;
use super::plan::findings::Findings;
use super::program::commands::{self, lacks_a_kind};
use super::program::process::HelmCommand;
use super::progress::Unready;
use super::record::hooks::{self, Operation};
use super::record::objects;
use super::record::pending::{self, STARTED_LABEL};
use super::record::revision::Revision;
use crate::cluster::Cluster;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Json, JsonExt, ObjectId};
use crate::plan::{Action, Change, ReleaseId, Unchecked};
use crate::provider::{AttemptError, Retry, WritePermit};
use crate::providers::kubernetes::release_labels::{self, RELEASE_LABEL, release_of};

/// Each attempt that fails may leave a revision behind.
const PAUSE: Duration = Duration::from_secs(2);
/// For a kind that nothing before it in the run could still bring.
const BRIEF_WAIT: Duration = Duration::from_secs(10);

/// Carries out the change of one release.
pub struct Writer<'a> {
    pub spec: &'a ReleaseSpec,
    pub context: &'a HelmContext,
    pub id: &'a ReleaseId,
}

/// An install or an upgrade that this run has begun.
pub struct Written {
    pub cluster: Arc<Cluster>,
    /// When its `helm` got a turn. The time before that does not count toward the timeout.
    pub began: Option<Instant>,
    /// The revision that was deployed before. `None` after an install.
    pub before: Option<u64>,
    /// The objects that it took over. Undoing it must leave them.
    pub taken_over: HashSet<ObjectId>,
    pub unready: Unready,
}

impl Writer<'_> {
    fn timeout(&self, is_upgrade: bool) -> Duration {
        let own = self.spec.timeout(if is_upgrade { "update" } else { "create" });
        self.context.policy.timeout_or_default(own)
    }

    fn max_history(&self) -> Result<i64, Diagnostic> {
        self.spec.arguments.whole_number("max_history", 0..=i32::MAX.into())
    }

    /// In their order, which is Helm's. `revision` is the one whose objects they are.
    pub async fn repair(
        &self,
        repairs: &[Repair],
        revision: Option<&Revision>,
    ) -> Result<(), AttemptError> {
        let release = revision.map_or(&Json::Null, |it| &it.release);
        for repair in repairs {
            let Err(error) =
                repair.write(&self.context.cluster, release["apply_method"] == "ssa").await
            else {
                continue;
            };
            let findings = Findings { spec: self.spec, release };
            let errors = findings.refusal(&repair.part, repair.live.as_ref(), &error).into();
            let patience = match () {
                () if error.is_conflict() || error.is_webhook_down() => self.timeout(true),
                () if error.is_not_found() => self.timeout(true).min(BRIEF_WAIT),
                () => return Err(AttemptError::Fatal(errors)),
            };
            self.context.waiting_for(format!("{} cannot be written yet", repair.part.id));
            return Err(AttemptError::Retry(Retry { patience, errors }));
        }
        Ok(())
    }

    /// Makes a new revision. `written` is set before Helm begins.
    pub async fn write(
        &self,
        change: &Change,
        found: &Assessment,
        permit: &WritePermit,
        written: &mut Option<Written>,
    ) -> Result<(), AttemptError> {
        let Self { spec, context, id } = *self;
        let is_known = !change.unchecked.as_ref().is_some_and(Unchecked::lacks_values);
        let Some(chart) = found.chart.as_ref().filter(|_| is_known) else {
            let error = format!("{} has a value that is still unknown", context.address);
            return Err(Diagnostic::error(error).at(&spec.arguments.header).into());
        };
        let cluster = &context.cluster;
        if let Some(old) =
            found.old.as_ref().filter(|it| it.is_pending() && change.action != Action::Replace)
        {
            // An operation that is still running has been waited for.
            old.mark_as_failed(cluster).await?;
            // Only now does Helm preview the upgrade exactly, so the step is judged again.
            let errors = Diagnostic::error(format!("{id} was left pending")).into();
            return Err(AttemptError::Retry(Retry { patience: Duration::MAX, errors }));
        }
        self.repair(&found.repairs, None).await?;
        if let Some(deployed) = &found.deployed {
            found.dropped.limit_to(permit, cluster, id, deployed).await?;
        }
        for observed in found.taken_over.iter().filter(|_| !spec.arguments.flag("take_ownership")) {
            if observed.present().and_then(release_of).as_ref() != Some(id) {
                parts::hand_over(cluster, observed, id).await?;
            }
        }
        let before = found.deployed.as_ref().and_then(Revision::last_deployed);
        let taken_over = found.taken_over.iter().map(|it| it.part.id.clone()).collect();
        let begun = written.insert(Written {
            cluster: cluster.clone(),
            began: None,
            before,
            taken_over,
            unready: Unready::default(),
        });
        let outcome = self.run_helm(chart, &found.preview, begun).await;
        if found.parts.iter().any(|it| it.api.is_none()) {
            cluster.rediscover();
        }
        if let Err(AttemptError::Retry(_)) = outcome {
            *written = None;
        }
        outcome
    }

    /// Stores what a new revision was made from, and puts back what Helm's own patches have left: it
    /// sends a custom resource only what has changed in the chart.
    pub async fn finish(
        &self,
        found: &Assessment,
        revision: &Revision,
    ) -> Result<(), AttemptError> {
        let Self { context, id, .. } = *self;
        revision.claim(&context.cluster, context.stack.name.id(), found.inputs.as_ref()).await?;
        if self.spec.arguments.flag("recreate_pods") && found.deployed.is_some() {
            parts::restart_pods(&context.cluster, &found.parts).await?;
        }
        let taken_over: HashSet<_> = found.taken_over.iter().map(|it| &it.part.id).collect();
        let edited = found
            .parts
            .iter()
            .filter(|it| context.policy.release.repair_drift && it.may_stay_edited());
        let doubtful: HashSet<_> = edited.map(|it| &it.part.id).chain(taken_over.clone()).collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        let mut new = parts::locate(&context.cluster, id, revision.objects().to_vec()).await;
        new.retain(|part| doubtful.contains(&part.id));
        let new = parts::observe(&context.cluster, new).await?;
        let mut repairs =
            parts::find_drift(context, id, &new, |it| taken_over.contains(&it.id)).await?;
        repairs.retain(|it| it.live.is_some() && it.refusal.is_none());
        self.repair(&repairs, Some(revision)).await
    }

    async fn next_revision(&self) -> Result<u64, Diagnostic> {
        let history = release_labels::history(&self.context.cluster, self.id).await;
        let history =
            history.map_err(|error| error.while_trying_to(format!("read {}", self.id)))?;
        Ok(history.iter().map(release_labels::revision_number).max().unwrap_or(0) + 1)
    }

    async fn command(&self, is_upgrade: bool, helm_waits: bool) -> Outcome<HelmCommand> {
        let (arguments, verb) =
            (&self.spec.arguments, if is_upgrade { "upgrade" } else { "install" });
        let mut helm = commands::command(self.spec, self.context, verb).await?;
        let started =
            pending::announcement(&format!("pending-{verb}"), self.next_revision().await?);
        let labels =
            format!("{RELEASE_LABEL}={},{STARTED_LABEL}={started}", self.context.stack.name.id());
        helm.option("labels", Some(labels)).option("description", arguments.setting("description"));
        helm.wait(helm_waits)
            .switch("wait-for-jobs", helm_waits && arguments.flag("wait_for_jobs"));
        // The server has validated the objects, and Helm would download its whole schema to do less.
        helm.switch("disable-openapi-validation", true);
        // As the provider does, so that a field that was edited by hand is no conflict.
        helm.switch("server-side=false", helm.is_4);
        if is_upgrade {
            helm.option("history-max", Some(self.max_history()?));
            helm.switch("cleanup-on-fail", arguments.flag("cleanup_on_fail"));
            helm.switch(
                if helm.is_4 { "force-replace" } else { "force" },
                arguments.flag("force_update"),
            );
        } else {
            // A first installation that failed is begun anew, so that its hooks run.
            helm.switch("replace", true)
                .switch("create-namespace", arguments.flag("create_namespace"));
        }
        Ok(helm)
    }

    async fn run_helm(
        &self,
        chart: &Chart,
        preview: &Json,
        written: &mut Written,
    ) -> Result<(), AttemptError> {
        let Self { spec, context, id } = *self;
        let is_upgrade = written.before.is_some();
        let timeout = self.timeout(is_upgrade);
        let mut running =
            hooks::of(preview, if is_upgrade { Operation::Upgrade } else { Operation::Install });
        running.retain(|_| !spec.arguments.flag("disable_webhooks"));
        // A late hook expects the rest to be ready, so then Helm has to wait too.
        let helm_waits = spec.waits() && running.iter().any(|hook| !hook.is_early());
        let mut watched: Vec<_> = running.into_iter().map(|hook| hook.object).collect();
        if helm_waits {
            watched.extend(objects::parse(preview["manifest"].text()));
        }
        loop {
            let mut helm = self.command(is_upgrade, helm_waits).await?;
            let began = *written.began.get_or_insert_with(Instant::now);
            let left = timeout.saturating_sub(began.elapsed());
            helm.option("timeout", Some(format!("{}s", left.as_secs() + 1)));
            let passage = context.pass_to_write().await?;
            let reason = tokio::select! {
                outcome = commands::run(spec, helm, chart) => match outcome {
                    Ok(_) => return Ok(()),
                    Err(reason) => objects::secrets(preview).hide(&reason),
                },
                never = written.unready.follow(context, id, &watched) => never,
            };
            drop(passage);
            let error =
                Diagnostic::error(format!("{id} failed")).at(&spec.arguments.header).note(&reason);
            let patience = match &reason {
                _ if reason.contains("another operation") => {
                    return Err(AttemptError::Retry(Retry {
                        patience: timeout,
                        errors: error.into(),
                    }));
                }
                _ if reason.contains("failed calling webhook") => timeout,
                _ if lacks_a_kind(&reason) => timeout.min(BRIEF_WAIT),
                _ => Duration::ZERO,
            };
            if began.elapsed() + PAUSE >= patience {
                return Err(error.into());
            }
            context.waiting_for(reason);
            sleep(PAUSE).await;
        }
    }

    pub async fn roll_back(&self, written: Written) -> Outcome {
        let Self { spec, context, id } = *self;
        let newest = Revision::newest(&context.cluster, id).await?;
        let Some((failed, before)) = newest.zip(written.before) else { return Ok(()) };
        parts::disown(&context.cluster, id, &failed, &written.taken_over).await?;
        let started = pending::announcement("pending-rollback", failed.number() + 1);
        failed.set_label(&context.cluster, STARTED_LABEL, &started).await?;
        let mut helm = HelmCommand::new(context, spec.settings.as_ref(), &["rollback"]).await?;
        helm.option("namespace", Some(&id.namespace))
            .option("history-max", Some(self.max_history()?))
            .switch("no-hooks", spec.arguments.flag("disable_webhooks"));
        let _passage = context.pass_to_write().await?;
        let rolled = helm.run(&[&id.name, &before.to_string()], &Json::Null).await;
        let failed =
            |it: String| Diagnostic::error(format!("cannot roll {id} back")).note(spec.hide(&it));
        Ok(rolled.map(drop).map_err(failed)?)
    }
}
