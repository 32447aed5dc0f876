//! The walk that asks the providers what would change.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::draft::Draft;
use super::drive::drive;
use super::names::Names;
use super::open_stack::OpenStack;
use super::order::Edge;
use super::plan::{Declared, Goal, Plan, SideEffects};
use super::services::Services;
use super::stacks::Stacks;
use super::take_over;
use super::{
    advice, cures, local_exec, order, outputs, own_cluster, provisioners, removals, review,
    side_effects, successors,
};
use crate::config::{Done, ProviderConfig, StateLocation, Task, Work, Write};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::eval::Phase;
use crate::graph::NodeId;
use crate::plan::{Change, Diff, Family, Unchecked};
use crate::provider::{Context, Decoded};
use crate::value::Value;

/// Makes the plan for one goal.
pub struct Planner<'a> {
    pub services: &'a Services,
    pub stacks: &'a Stacks,
    pub goal: Goal,
}

/// Whether a walk reads what the stack has stored.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Stack,
    NoStack,
}

impl Planner<'_> {
    pub async fn plan<'c>(&self, draft: &mut Draft<'c>) -> Outcome<Plan<'c>> {
        let Self { services, stacks, goal } = *self;
        let selection = &services.options.selection;
        let left_out = match goal {
            Goal::Converge if selection.is_partial() => {
                let members = draft.declared.iter().map(|it| (it.node, Some(&it.address)));
                selection.left_out(&draft.ordered_graph(), &members.collect_vec())
            }
            Goal::Converge => HashSet::default(),
            Goal::Destroy => all_but(draft, &draft.evaluation.tree().providers()),
            Goal::Forget => all_but_clusters(draft),
        };
        let mut declared = self.plan_instances(draft, left_out.clone()).await?;
        declared.retain(|_| goal == Goal::Converge);
        let home = self.open_all(draft).await?;
        let mut plan = Plan {
            goal,
            stack: services.options.stack.clone(),
            returns_to: services.options.rollback.as_ref().map(|rollback| rollback.number),
            outputs: outputs::changes(
                home.as_deref(),
                &draft.evaluation,
                goal,
                selection.is_partial(),
            ),
            home,
            stacks: stacks.opened(),
            imports: if declared.is_empty() { vec![] } else { draft.evaluation.imports()? },
            declared,
            removals: vec![],
            wanted: HashMap::default(),
            cures: vec![],
        };
        let mut found = Diagnostics::default();
        let is_left_out = |it: &&Declared| goal == Goal::Converge && left_out.contains(&it.node);
        let left_out = draft.declared.iter().filter(is_left_out).collect_vec();
        for stack in plan.stacks.clone() {
            plan.removals.extend(removals::of(&stack, &plan, draft, &left_out, services));
            found.take(side_effects::add_to(&mut plan, &stack, &left_out, services).await);
        }
        successors::pair(&mut plan, services);
        successors::add_deposed(&mut plan);
        found.extend(cures::add_to(&mut plan, draft, services).await);
        found.extend(provisioners::add_destroy_commands(&mut plan, draft));
        let whole = review::of(&plan, draft);
        found.extend(services.registry.providers().flat_map(|provider| provider.review(&whole)));
        drop(whole);
        found.extend(advice::give(&plan, draft, &services.options));
        services.report(found).map(|()| plan)
    }

    /// Evaluates only what it takes to reach the stack.
    pub async fn evaluate_providers(&self, draft: &mut Draft<'_>) -> Outcome {
        self.plan_instances(draft, all_but_clusters(draft)).await.map(drop)
    }

    /// Opens the stack wherever it has members, even where no resource is declared any more.
    /// Returns its home.
    pub async fn open_all(&self, draft: &Draft<'_>) -> Outcome<Option<Rc<OpenStack>>> {
        let home = self.open_home(draft).await?;
        if home.as_ref().is_none_or(|it| it.stack.was_lost || !it.record().clusters.is_empty()) {
            for provider in draft.providers().iter().skip(1) {
                self.stacks.open(provider).await?;
            }
        }
        Ok(home)
    }

    /// Compares each instance with what exists, and judges nothing.
    pub async fn plan_instances<'c>(
        &self,
        draft: &mut Draft<'c>,
        left_out: HashSet<NodeId>,
    ) -> Outcome<Vec<Declared<'c>>> {
        let registry = &self.services.registry;
        self.note_imports(draft);
        registry.backend.prepare(&draft.providers()).await?;
        self.find_own_cluster(draft).await?;
        draft.evaluation.exclude(left_out);
        let edges = order::for_plan(&draft.evaluation, registry, &draft.declared);
        let mut declared = self.walk(draft, edges, Reach::Stack).await;
        let edges = order::of_early_reads(&draft.evaluation, registry, &declared);
        let has_new_imports = self.note_imports(draft);
        if self.goal == Goal::Converge && (has_new_imports || !edges.is_empty()) {
            // The errors too may come from what was read too early.
            draft.evaluation.take_diagnostics();
            self.stacks.clear();
            declared = self.walk(draft, edges, Reach::Stack).await;
        }
        self.services.note_providers(draft);
        self.services.report(draft.evaluation.take_diagnostics()).map(|()| declared)
    }

    /// A plugin needs an import's `id` in order to plan, and only a walk may have found that out.
    /// Returns whether more of them are known now.
    fn note_imports(&self, draft: &Draft) -> bool {
        if draft.declared.iter().all(|it| it.change.plugin.is_none()) {
            return false;
        }
        let mut imports = draft.evaluation.imports().unwrap_or_default();
        imports.retain(|it| !it.id.contains_unknown() && !it.to.is_placeholder());
        imports.len() > self.services.run.imports.replace(imports).len()
    }

    /// Reaches the home of a directory that creates its own cluster. The state of that cluster is in
    /// the cluster, so the way there comes from data sources and from Terraform's state.
    async fn find_own_cluster(&self, draft: &mut Draft<'_>) -> Outcome {
        if draft.cluster_resources().is_empty() {
            return Ok(());
        }
        let mut home = self.open_home(draft).await;
        if let Ok(None) = home {
            draft.evaluation.exclude(all_but_clusters(draft));
            Planner { goal: Goal::Forget, ..*self }.walk(draft, vec![], Reach::NoStack).await;
            home = match draft.evaluation.take_diagnostics().into_result(()) {
                Ok(()) => self.open_home(draft).await,
                Err(errors) => Err(errors),
            };
        }
        if !matches!(home, Ok(Some(_))) {
            return Err(own_cluster::unreachable(draft, home.err().unwrap_or_default()));
        }
        let providers = draft.providers();
        providers.iter().take(1).for_each(|home| draft.evaluation.set_home(home.clone()));
        draft.evaluation.pin_providers(providers);
        Ok(())
    }

    async fn open_home(&self, draft: &Draft<'_>) -> Outcome<Option<Rc<OpenStack>>> {
        match draft.providers().first() {
            Some(home) => self.stacks.open(home).await,
            None => Ok(None),
        }
    }

    /// Leaves its errors in the evaluation.
    async fn walk<'c>(
        &self,
        draft: &mut Draft<'c>,
        edges: Vec<Edge>,
        reach: Reach,
    ) -> Vec<Declared<'c>> {
        let (names, declared) = (Names::default(), RefCell::new(vec![]));
        let commands = RefCell::new(HashMap::default());
        draft.evaluation.restart(Phase::Plan, edges);
        drive(&mut draft.evaluation, async |task: Task<'c>| match &task.work {
            Work::Write(write) => {
                Some((task.node, self.plan_instance(&task, write, reach, &names, &declared).await))
            }
            Work::Provision(all) => {
                let planned = local_exec::commands(all)
                    .map(|all| commands.borrow_mut().insert(task.address.clone(), all));
                Some((task.node, planned.map(|_| Value::null().into())))
            }
            _ => None,
        })
        .await;
        let mut declared: Vec<Declared> = declared.into_inner();
        declared.sort_unstable_by(|one, other| one.address.cmp(&other.address));
        provisioners::add_commands(&mut declared, commands.into_inner());
        declared
    }

    /// Adds the instance to `all`, with its draft if it cannot be planned.
    async fn plan_instance<'c>(
        &self,
        task: &Task<'c>,
        write: &Write,
        reach: Reach,
        names: &Names,
        all: &RefCell<Vec<Declared<'c>>>,
    ) -> Outcome<Done> {
        let Task { address, resource: block, .. } = task;
        let Some(mut decoded) = self.services.decode(task, write)? else {
            return Ok(Value::unknown().into());
        };
        // Unless it is applied, what a provider block is made from stays as it is.
        let only_reads = self.goal != Goal::Converge;
        let [follows_change, uses_change] = [write.follows_change, write.uses_change]
            .map(|holds| holds && !only_reads || address.is_placeholder());
        let provider_follows_change = write.provider_follows_change && !only_reads;
        let needs_state = block.state_location() != StateLocation::Nowhere
            && !(block.is_stored() && reach == Reach::NoStack);
        let stack = if needs_state { self.stacks.open(&write.provider).await? } else { None };
        if block.is_stored() && (stack.is_some() || !needs_state) {
            take_over::pull_if_new(self.services, stack.as_deref(), address).await;
        }
        let mut errors = Diagnostics::default();
        let change = match &stack {
            None if needs_state => unasked(&decoded, Unchecked::UnknownCluster),
            Some(_) if address.is_placeholder() => unasked(&decoded, Unchecked::UnknownInstances),
            _ => {
                let stack = stack.as_ref().map_or(&self.services.no_stack, |open| &open.stack);
                let context = self.services.instance_context(stack, address, write);
                let context = Context {
                    follows_change,
                    uses_change,
                    provider_follows_change,
                    only_reads,
                    ..context
                };
                let planned = decoded.plan(&context).await;
                errors.take(planned).unwrap_or_else(|| decoded.draft())
            }
        };
        let done = Done { value: decoded.value_for(task), is_changing: change.alters_content() };
        let declared = Declared {
            address: address.clone(),
            node: task.node,
            block,
            provider: write.provider.clone(),
            stack,
            decoded: Some(decoded),
            change,
            side_effects: SideEffects::default(),
        };
        if let Some(id) = declared.change.id.as_ref().filter(|_| errors.is_empty()) {
            errors.take(names.add(declared.location(), id, address, &block.header));
        }
        all.borrow_mut().push(declared);
        errors.into_result(done)
    }
}

/// The change for an instance that cannot be compared with anything yet.
fn unasked(decoded: &Decoded, why: Unchecked) -> Change {
    let draft = decoded.draft();
    let diff = match draft.family {
        Family::Data => Diff::default(),
        _ => Diff::creation(draft.marks(&[])),
    };
    Change { diff, unchecked: Some(why), ..draft }
}

/// The nodes that no provider block of a cluster needs.
fn all_but_clusters(draft: &Draft) -> HashSet<NodeId> {
    let ours: HashSet<_> = draft.providers().iter().map(|it| it.address.clone()).collect();
    let mut providers = draft.evaluation.tree().providers();
    providers.retain(|(_, provider)| ours.contains(&provider.address));
    all_but(draft, &providers)
}

fn all_but(draft: &Draft, providers: &[(NodeId, Rc<ProviderConfig>)]) -> HashSet<NodeId> {
    let graph = draft.evaluation.graph();
    let needed: HashSet<_> = graph.sorted(providers.iter().map(|it| it.0)).into_iter().collect();
    graph.ids().filter(|node| !needed.contains(node)).collect()
}

/// For when the stack's home is needed, and its provider's settings are not known.
pub fn unknown_home(draft: &Draft) -> Diagnostic {
    let error = Diagnostic::error(
        "the provider's settings are not known, so its cluster cannot be reached",
    );
    let place = draft.providers().first().and_then(|it| Some(it.block.as_ref()?.span.clone()));
    (place.iter().fold(error, Diagnostic::at))
        .hint("give its variables their values, or pass --kubeconfig or --context")
}
