//! The entry point of the engine.

use std::rc::Rc;

use foldhash::HashSet;

use super::draft::Draft;
use super::event::{Event, Events};
use super::export::Export;
use super::members::{self, ListedMember};
use super::open_stack::OpenStack;
use super::options::Options;
use super::plan::{Goal, Plan};
use super::planner::{Planner, unknown_home};
use super::rollback::{Preparation, Rollback};
use super::services::Services;
use super::stacks::Stacks;
use super::{apply, guards, review};
use crate::config::{Config, TerraformState};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::Json;
use crate::plan::Action;
use crate::state::{History, Outputs, Overview, Store};

/// One plan, apply or query of a stack.
pub struct Run<'c> {
    draft: Draft<'c>,
    services: Rc<Services>,
    stacks: Stacks,
}

impl<'c> Run<'c> {
    pub fn new(mut draft: Draft<'c>, options: Options, events: Events) -> Self {
        let services = Rc::new(Services::new(options, &mut draft, events));
        Self { stacks: Stacks::new(services.clone(), &draft), services, draft }
    }

    /// The state that values were taken over from, with the moves applied.
    pub fn terraform_state(&self) -> &TerraformState {
        &self.services.run.terraform_state
    }

    /// Writes nothing. A plan that may not be applied is shown, and then refused.
    pub async fn plan(&mut self, goal: Goal) -> Outcome<Plan<'c>> {
        let Self { draft, services, stacks } = self;
        let plan = Planner { services, stacks, goal }.plan(draft).await?;
        if let Some(saved) = &services.options.saved_plan {
            saved.check(&plan).await?;
        }
        services.emit(Event::Planned(&plan));
        guards::refusals(&plan, draft, &services.options).into_result(plan)
    }

    /// Once `interruption` ends, nothing new begins.
    pub async fn apply(
        &mut self,
        goal: Goal,
        approve: impl AsyncFn(&Plan) -> Result<(), Diagnostic>,
        interruption: impl Future<Output = ()>,
    ) -> Outcome {
        let mut interruption = std::pin::pin!(interruption);
        let plan = tokio::select! {
            plan = self.prepare(goal, approve) => plan?,
            () = &mut interruption => {
                return Err(Diagnostic::error("interrupted; nothing was changed").into());
            }
        };
        apply::apply(&mut self.draft, &self.services, &self.stacks, &plan, interruption).await
    }

    /// No lock is held while the user reads the plan. If another run got in between, there is a
    /// new plan to approve.
    async fn prepare(
        &mut self,
        goal: Goal,
        approve: impl AsyncFn(&Plan) -> Result<(), Diagnostic>,
    ) -> Outcome<Plan<'c>> {
        loop {
            let plan = self.plan(goal).await?;
            if plan.has_changes() {
                let whole = review::of(&plan, &self.draft);
                for provider in self.services.registry.providers() {
                    provider.check_permissions(&whole).await?;
                }
            }
            approve(&plan).await?;
            if self.lock_for(&plan).await? {
                return Ok(plan);
            }
            self.services.emit(Event::Outdated);
            self.stacks.clear();
        }
    }

    /// Returns whether the plan still holds.
    async fn lock_for(&self, plan: &Plan<'_>) -> Outcome<bool> {
        let mut is_current = true;
        for stack in &plan.stacks {
            // A destroy that died at its very end has left only its lock, which goes with ours.
            if plan.goal != Goal::Converge && !stack.exists() && !stack.store.is_locked().await {
                continue;
            }
            let mut created =
                plan.declared_in(stack).filter(|it| it.change.action == Action::Create);
            if let Some(container) = stack.store.container()
                && created.any(|it| it.change.id.as_ref() == Some(&container))
            {
                stack.store.create_container().await?;
            }
            for stack in [stack].into_iter().chain(&stack.source) {
                self.stacks.lock(stack).await?;
                is_current &= stack.store.is_current().await?;
            }
        }
        Ok(is_current)
    }

    /// As the last apply left them. `None` if there is no such stack.
    pub async fn stored_outputs(&mut self) -> Outcome<Option<Outputs>> {
        Ok(self.home_store().await?.read_outputs().await?)
    }

    /// `None` if there is no such stack. Each call reads it anew.
    pub async fn members(&mut self) -> Outcome<Option<Vec<ListedMember>>> {
        Ok(self.open_home().await?.map(|_| members::of(&self.stacks.opened())))
    }

    /// Reads the stack anew at all its locations, and evaluates no more than that takes.
    async fn open_home(&mut self) -> Outcome<Option<Rc<OpenStack>>> {
        let Self { draft, services, stacks } = self;
        stacks.clear();
        let planner = Planner { services, stacks, goal: Goal::Forget };
        planner.evaluate_providers(draft).await?;
        let home = planner.open_all(draft).await?.ok_or_else(|| unknown_home(draft))?;
        Ok(home.exists().then_some(home))
    }

    /// `None` if there is no such stack.
    pub async fn history(&mut self) -> Outcome<Option<History>> {
        Ok(self.home_store().await?.read_history().await?)
    }

    /// The configuration and the option for a run that returns the stack to a revision. `None` if
    /// there is no such stack.
    pub async fn prepare_rollback(
        &mut self,
        number: Option<u64>,
    ) -> Outcome<Option<(Config, Rollback)>> {
        let Some(home) = self.open_home().await? else { return Ok(None) };
        let Self { draft, services, .. } = self;
        let preparation = Preparation {
            home: &home,
            providers: draft.providers(),
            registry: &services.registry,
            environment: &services.run.environment,
            reruns_jobs: services.options.policy.reruns_jobs,
        };
        Ok(Some(preparation.of(number).await?))
    }

    /// The stack as a Terraform state, with its secrets. `None` if there is no such stack.
    pub async fn export(&mut self) -> Outcome<Option<Json>> {
        let Self { draft, services, stacks } = self;
        let planner = Planner { services, stacks, goal: Goal::Converge };
        let declared = planner.plan_instances(draft, HashSet::default()).await?;
        let home = planner.open_all(draft).await?.ok_or_else(|| unknown_home(draft))?;
        if !home.exists() {
            return Ok(None);
        }
        let export = Export::of(&declared, &stacks.opened());
        export.warnings().for_each(|warning| services.warn(&warning));
        Ok(Some(export.into_state(&home)))
    }

    /// Lists the stacks in the default provider's cluster.
    pub async fn stacks(&mut self) -> Outcome<Vec<Overview>> {
        Ok(self.home_store().await?.list_stacks().await?)
    }

    /// Reads nothing of the stack, unless the provider block is made from its resources.
    async fn home_store(&mut self) -> Outcome<Rc<dyn Store>> {
        let Self { draft, services, stacks } = self;
        Planner { services, stacks, goal: Goal::Forget }.evaluate_providers(draft).await?;
        let store = match draft.providers().first() {
            Some(home) => services.registry.backend.open(home, &services.options.stack).await?,
            None => None,
        };
        Ok(store.ok_or_else(|| unknown_home(draft))?)
    }

    pub fn credential_variables(&self) -> HashSet<&'c str> {
        self.draft.evaluation.credential_variables()
    }

    /// To be called however the run ended.
    pub async fn unlock(&self) {
        self.stacks.unlock().await;
    }
}
