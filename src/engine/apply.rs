//! Carrying a plan out: the walk that writes and waits, and then the pruning.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use tokio::sync::Mutex;

use super::claims::Claims;
use super::drive::drive;
use super::plan::{Declared, Removal};
use super::planner::report;
use super::record::Records;
use super::site::Site;
use super::sites::Sites;
use super::{Draft, Event, Goal, Plan, Summary, order, provision};
use crate::config::{Address, Done, Findings, Stage, Task, Work, Write};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::Phase;
use crate::graph::NodeId;
use crate::object::{Identity, digest};
use crate::plan::Action;
use crate::resource::{Context, Mandate, Outcome, Resource};
use crate::stack::Fact;
use crate::value::Value;

pub struct Applier<'a> {
    pub sites: &'a Sites,
    pub plan: &'a Plan<'a>,
    pub records: Records<'a>,
    pub claims: Claims,
    pub summary: RefCell<Summary>,
    planned: HashMap<&'a Address, &'a Declared<'a>>,
    renamed: HashMap<&'a Address, &'a Removal>,
    /// By site. It grows as names become known.
    spared: RefCell<HashMap<String, Rc<HashSet<Identity>>>>,
    pub under_way: RefCell<HashMap<Address, UnderWay>>,
    /// The values of the blocks that need no cluster.
    local: RefCell<HashMap<Address, Value>>,
    /// With `--rollback-on-failure`, those that have been written, in that order.
    pub written: RefCell<Vec<UnderWay>>,
    /// What the run's instances may have had remembered, with their sites.
    pub subjects: RefCell<HashSet<(String, String)>>,
}

/// An instance between its stages.
#[derive(Clone)]
pub struct UnderWay {
    /// One stage at a time has it, and then perhaps the rollback.
    pub resource: Rc<Mutex<Box<dyn Resource>>>,
    pub context: Context,
    pub site: Rc<Site>,
    pub action: Action,
    is_finished: bool,
}

pub async fn apply(
    draft: &mut Draft<'_>,
    sites: &Sites,
    plan: &Plan<'_>,
    interruption: impl Future<Output = ()>,
) -> Outcome {
    let edges = order::inferred_edges(&draft.evaluation, &plan.declared);
    if plan.goal == Goal::Converge {
        draft.evaluation.restart(Phase::Apply, edges);
    }
    let applier = Applier {
        sites,
        plan,
        records: Records::begin(sites, plan, draft.evaluation.graph()).await?,
        claims: Claims::default(),
        summary: Summary { goal: plan.goal, ..Summary::default() }.into(),
        planned: plan.declared.iter().map(|declared| (&declared.address, declared)).collect(),
        renamed: plan.renamed(),
        spared: plan.spared.clone().into(),
        under_way: RefCell::default(),
        local: RefCell::default(),
        written: RefCell::default(),
        subjects: RefCell::default(),
    };
    let stop = async {
        interruption.await;
        sites.emit(Event::Stopping);
        sites.gate.close().await
    };
    let mut errors = tokio::select! {
    errors = applier.carry_out(draft) => errors,
    _ = stop => applier.take_stock(draft),
    };
    let stored = applier.store(draft, !errors.has_errors()).await;
    errors.take(stored);
    let summary = Summary { is_success: !errors.has_errors(), ..applier.summary.take() };
    sites.emit(Event::Ended(&summary));
    errors.into_result(())
}

impl Applier<'_> {
    async fn carry_out(&self, draft: &mut Draft<'_>) -> Diagnostics {
        let mut errors = Diagnostics::default();
        if self.plan.goal == Goal::Converge {
            drive(&mut draft.evaluation, async |task| self.run(task).await).await;
            errors.take(report(self.sites, draft.evaluation.take_diagnostics()));
        }
        if !errors.has_errors() {
            return self.prune().await;
        }
        self.summary.borrow_mut().unpruned = self.prunable().count();
        if self.sites.options.rolls_back {
            errors.iter().for_each(|error| self.sites.emit(Event::Diagnostic(error)));
            errors.extend(self.roll_back().await);
        }
        errors
    }

    /// Where things stand after an interruption.
    fn take_stock(&self, draft: &mut Draft) -> Diagnostics {
        let mut summary = self.summary.borrow_mut();
        let ended: HashSet<_> = summary
            .ready
            .iter()
            .chain(&summary.gone)
            .chain(&summary.failed)
            .chain(summary.skipped.iter().map(|(it, _)| it))
            .collect();
        let steps = self
            .plan
            .steps()
            .into_iter()
            .filter(|step| step.change.action != Action::Read)
            .map(|step| step.subject());
        summary.unfinished = steps.filter(|subject| !ended.contains(subject)).collect();
        let mut errors = draft.evaluation.take_diagnostics();
        errors.push(Diagnostic::error("interrupted").hint("run again to go on from here"));
        errors
    }

    async fn run(&self, task: Task<'_>) -> Option<(NodeId, Outcome<Done>)> {
        let outcome = match &task.work {
            Work::Write(write) => self.write(&task, write).await,
            Work::Wait(stage) => self.wait(&task, *stage).await,
            Work::Provision(all) => self.provision(&task.address, all).await,
            Work::Skip { cause } => {
                let skipped = self
                    .planned
                    .get(&task.address)
                    .map(|_| (task.address.to_string(), cause.to_string()));
                self.summary.borrow_mut().skipped.extend(skipped);
                return None;
            }
        };
        Some((
            task.node,
            outcome.map(Done::from).inspect_err(|_| self.failed(task.address.to_string())),
        ))
    }

    pub fn failed(&self, subject: String) {
        self.sites.emit(Event::Failed { subject: &subject });
        self.summary.borrow_mut().failed.push(subject);
    }

    pub fn spared_in(&self, site: &Site) -> Rc<HashSet<Identity>> {
        self.spared.borrow().get(&site.key).cloned().unwrap_or_default()
    }

    async fn write(&self, task: &Task<'_>, write: &Write) -> Outcome<Value> {
        let Task { address, resource: block, .. } = task;
        let mut findings = Findings::default();
        let mut resource = self.sites.build(task, write, &mut findings);
        report(self.sites, findings.diagnostics)?;
        if let Some(resource) = &mut resource
            && let Some(looked) =
                resource.look_locally(false, self.planned.get(address).map(|it| &it.change)).await
        {
            self.local.borrow_mut().insert(address.clone(), resource.read());
            return looked.map(|_| resource.read());
        }
        let connection =
            self.sites.connect(&write.provider).await?.filter(|_| !address.is_placeholder());
        let Some((mut resource, connection)) = resource.zip(connection) else {
            return Err(Diagnostic::error(format!(
                "{address} depends on a value that is still unknown"
            ))
            .at(&block.header)
            .into());
        };
        let site = &connection.site;
        let context = Context {
            spared: self.spared_in(site),
            ..self.sites.task_context(&connection, address, write)
        };
        let planned = self
            .planned
            .get(address)
            .filter(|declared| declared.site.is_some())
            .map(|declared| &declared.change);
        let predecessor = self.renamed.get(address);
        if let Some(old) = predecessor.filter(|old| old.goes_first) {
            // An invalid replacement must delete nothing.
            if old.change.unchecked.is_some() {
                resource.plan(&context).await?;
            }
            self.remove(old).await?;
        }

        let named = RefCell::new(None);
        let claim = |identity: &Identity| {
            self.claims.claim(&site.key, identity, address, &block.header)?;
            if !context.spared.contains(identity) {
                Rc::make_mut(self.spared.borrow_mut().entry(site.key.clone()).or_default())
                    .insert(identity.clone());
            }
            self.subjects.borrow_mut().insert((site.key.clone(), identity.key()));
            named.replace(Some(identity.clone()));
            Ok(())
        };
        let was_uncertain = || {
            self.plan
                .removals_in(site)
                .any(|old| old.change.uncertain && old.address.as_ref() == Some(address))
        };
        let (options, writer) = (&self.sites.options, self.records.writer(site).await?);
        self.subjects.borrow_mut().insert((site.key.clone(), address.to_string()));
        if block.has_provisioners() && planned.is_none_or(provision::may_make) {
            writer.remember(&address.to_string(), Fact::Unfinished, true.into()).await?;
        }
        let mandate = Mandate {
            writer: &writer,
            planned,
            may_destroy: planned
                .filter(|it| it.identity.is_some())
                .map_or_else(was_uncertain, |it| it.may_destroy()),
            may_adopt: planned.is_some_and(|it| it.adopts)
                || options.may_adopt
                || self.plan.refactorings.imports(address),
            claim: &claim,
        };
        let applied = resource.apply(&context, mandate).await;
        self.records.enter(
            site,
            task.node,
            named.take().and_then(|identity| resource.entry(address, &identity)),
        );
        let action = applied.map(|action| predecessor.map_or(action, |old| old.change.action))?;
        let value = task.value(|| resource.read());
        let instance = UnderWay {
            resource: Rc::new(resource.into()),
            context,
            site: site.clone(),
            action,
            is_finished: false,
        };
        if options.rolls_back && action != Action::Keep {
            self.written.borrow_mut().push(instance.clone());
        }
        self.under_way.borrow_mut().insert(address.clone(), instance);
        if let Some(triggers) = &write.triggers {
            writer
                .remember(&address.to_string(), Fact::Triggers, digest(&triggers.to_json()).into())
                .await?;
        }
        Ok(value)
    }

    async fn wait(&self, task: &Task<'_>, stage: Stage) -> Outcome<Value> {
        let Task { address, resource: block, .. } = task;
        let Some(mut instance) = self.under_way.borrow_mut().remove(address) else {
            return Ok(self.local.borrow().get(address).cloned().unwrap_or_else(Value::unknown));
        };
        let (writer, mut resource) =
            (self.records.writer(&instance.site).await?, instance.resource.lock().await);
        let reached = resource.wait(&instance.context, &writer, stage).await?;
        let value = task.value(|| resource.read());
        drop(resource);
        let is_done =
            reached == Stage::Settled && (stage == Stage::Settled || !block.has_provisioners());
        if is_done && !std::mem::replace(&mut instance.is_finished, true) {
            let (subject, action) = (address.to_string(), instance.action);
            self.sites.shared.note_progress();
            self.sites.emit(Event::Finished { subject: &subject, action });
            let mut summary = self.summary.borrow_mut();
            *summary.done.entry(action).or_default() += 1;
            summary.ready.extend((action != Action::Keep).then_some(subject));
        }
        if stage != Stage::Settled {
            self.under_way.borrow_mut().insert(address.clone(), instance);
        }
        Ok(value)
    }
}
