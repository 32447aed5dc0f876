//! Carrying a plan out: the walk that writes and waits, and then the pruning.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::claims::Claims;
use super::drive::drive;
use super::plan::{Declared, Removal};
use super::planner::{known_home, report};
use super::record::Records;
use super::sites::{Site, Sites};
use super::{Draft, Event, Goal, Plan, Summary, order, outputs};
use crate::config::{Address, Findings, Provider, Stage, Task, Work};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::Phase;
use crate::graph::NodeId;
use crate::object::Identity;
use crate::plan::Action;
use crate::resource::{Context, Mandate, Outcome, Resource, build};
use crate::stack::Memory;
use crate::value::{Block, Value};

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
    under_way: RefCell<HashMap<Address, UnderWay>>,
}

/// An instance between its stages.
struct UnderWay {
    resource: Box<dyn Resource>,
    context: Context,
    /// `None` once it has been reported as finished.
    action: Option<Action>,
}

pub async fn apply(draft: &mut Draft<'_>, sites: &Sites, plan: &Plan<'_>) -> Outcome {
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
    };
    let mut errors = Diagnostics::default();
    if plan.goal == Goal::Converge {
        drive(&mut draft.evaluation, async |task| applier.run(task).await).await;
        errors.take(report(sites, draft.evaluation.take_diagnostics()));
    }
    if errors.has_errors() {
        applier.summary.borrow_mut().unpruned = applier.prunable().count();
    } else {
        errors = applier.prune().await;
    }
    let stored = applier.store(draft, !errors.has_errors()).await;
    errors.take(stored);
    let summary = Summary { is_success: !errors.has_errors(), ..applier.summary.take() };
    sites.emit(Event::Ended(&summary));
    errors.into_result(())
}

impl Applier<'_> {
    async fn run(&self, task: Task<'_>) -> Option<(NodeId, Outcome<Value>)> {
        let outcome = match &task.work {
            Work::Write { block, provider } => self.write(&task, block, provider).await,
            Work::Wait(stage) => self.wait(&task.address, *stage).await,
            Work::Skip { cause } => {
                let skipped = self
                    .planned
                    .get(&task.address)
                    .map(|_| (task.address.to_string(), cause.to_string()));
                self.summary.borrow_mut().skipped.extend(skipped);
                return None;
            }
        };
        Some((task.node, outcome.inspect_err(|_| self.failed(task.address.to_string()))))
    }

    pub fn failed(&self, subject: String) {
        self.sites.emit(Event::Failed { subject: &subject });
        self.summary.borrow_mut().failed.push(subject);
    }

    pub fn spared_in(&self, site: &Site) -> Rc<HashSet<Identity>> {
        self.spared.borrow().get(&site.key).cloned().unwrap_or_default()
    }

    async fn write(&self, task: &Task<'_>, content: &Block, provider: &Provider) -> Outcome<Value> {
        let Task { address, resource: block, .. } = task;
        let mut findings = Findings::default();
        let resource = build(block, content, &mut findings);
        report(self.sites, findings.diagnostics)?;
        let connection = self.sites.connect(provider).await?.filter(|_| !address.is_placeholder());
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
            ..self.sites.context(&connection, address, address.to_string())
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
            named.replace(Some(identity.clone()));
            Ok(())
        };
        let was_uncertain = || {
            self.plan
                .removals_in(site)
                .any(|old| old.change.uncertain && old.address.as_ref() == Some(address))
        };
        let options = &self.sites.options;
        let mandate = Mandate {
            writer: &*self.records.writer(site).await?,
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
        let action =
            applied.map(|action| if predecessor.is_some() { Action::Replace } else { action })?;
        let value = resource.read();
        self.under_way
            .borrow_mut()
            .insert(address.clone(), UnderWay { resource, context, action: Some(action) });
        Ok(value)
    }

    async fn wait(&self, address: &Address, stage: Stage) -> Outcome<Value> {
        let Some(mut instance) = self.under_way.borrow_mut().remove(address) else {
            return Ok(Value::unknown());
        };
        if instance.resource.wait(&instance.context, stage).await? == Stage::Settled
            && let Some(action) = instance.action.take()
        {
            self.sites.emit(Event::Finished { subject: &address.to_string(), action });
            *self.summary.borrow_mut().done.entry(action).or_default() += 1;
        }
        let value = instance.resource.read();
        if stage != Stage::Settled {
            self.under_way.borrow_mut().insert(address.clone(), instance);
        }
        Ok(value)
    }

    /// Stores the outputs and the records, or erases those that have no more to say.
    async fn store(&self, draft: &Draft<'_>, is_success: bool) -> Outcome {
        let is_destroy = self.plan.goal == Goal::Destroy;
        let home = match &self.plan.home {
            None if is_success && !is_destroy => Some(known_home(draft, self.sites).await?),
            home => home.clone(),
        };
        if let Some(home) = home.as_ref().filter(|_| !is_destroy) {
            let outputs = outputs::after_apply(home, &draft.evaluation);
            self.records.writer(home).await?.remember(&Memory { outputs: outputs.clone() }).await?;
            self.summary.borrow_mut().outputs = outputs;
        }
        let is_whole = is_success && !self.sites.options.selection.is_partial();
        let is_home = |site: &Site| home.as_ref().is_some_and(|home| home.key == site.key);
        let mut sites = self.sites.opened();
        // The home lists the others, so it goes last.
        sites.sort_by_key(|site| is_home(site));
        for site in sites.iter().filter(|site| !is_destroy || site.stack.exists()) {
            if is_whole && (is_destroy || !is_home(site) && self.records.is_empty(site)) {
                self.erase(site).await?;
            } else {
                self.records
                    .finish(site, home.as_deref(), draft.evaluation.graph(), is_whole)
                    .await?;
            }
        }
        Ok(())
    }
}
