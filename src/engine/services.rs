//! What every part of a run works with, and what it hands to a resource.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashSet;

use super::decoded_objects::DecodedObjects;
use super::draft::Draft;
use super::event::{Event, Events};
use super::moves::Moves;
use super::options::Options;
use super::plan::Declared;
use crate::config::{Address, Findings, Refactorings, Task, Write};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::object::digest;
use crate::provider::{
    Context, DecodeRequest, Decoded, Policy, Progress, Registry, Replacement, RunState,
    TakeOverState,
};
use crate::state::{Stack, StateKey};

/// The options, providers and event stream of one run.
pub struct Services {
    pub options: Options,
    pub registry: Rc<Registry>,
    pub refactorings: Refactorings,
    pub run: Rc<RunState>,
    /// For a data source that needs no state.
    pub no_stack: Rc<Stack>,
    /// As in Terraform, `create_before_destroy` holds for all that its block depends on too.
    blocks_created_first: HashSet<Address>,
    blocks_leading_to_home: HashSet<Address>,
    drafted: DecodedObjects,
    is_stopping: Cell<bool>,
    events: Events,
}

impl Services {
    pub fn new(mut options: Options, draft: &mut Draft, events: Events) -> Self {
        let drafted = draft.decoded.take().unwrap_or_default();
        let (registry, refactorings) =
            (draft.registry.clone(), draft.evaluation.tree().refactorings());
        let mut terraform_state = std::mem::take(&mut options.terraform_state);
        let moves = Moves { refactorings: &refactorings, registry: &registry };
        moves.apply_to_terraform_state(&mut terraform_state);
        let terraform_state = TakeOverState::new(terraform_state);
        let run = RunState {
            environment: draft.environment.clone(),
            terraform_state,
            imports: RefCell::default(),
            providers: RefCell::default(),
            last_progress: Cell::default(),
            next_manager: options.next_manager.clone(),
            busy: Default::default(),
        };
        let blocks = |all: Vec<&Declared>| all.iter().map(|it| it.address.block()).collect();
        let flagged = draft.declared.iter().filter(|it| it.block.lifecycle.create_before_destroy);
        Self {
            no_stack: Stack::empty(options.stack.clone()).into(),
            blocks_created_first: blocks(draft.upstream(flagged.map(|it| it.node))),
            blocks_leading_to_home: blocks(draft.cluster_resources()),
            options,
            registry,
            refactorings,
            run: run.into(),
            drafted,
            is_stopping: Cell::new(false),
            events,
        }
    }

    /// Keeps the provider blocks of the walk that has just ended, for the removals.
    pub fn note_providers(&self, draft: &Draft) {
        let all = draft.evaluation.tree().providers().into_iter();
        self.run.providers.replace(all.map(|(_, provider)| provider).collect());
    }

    /// Lets no further step begin, and returns once the writes under way have ended.
    pub async fn stop(&self) {
        self.is_stopping.set(true);
        // What a plugin has made must be stored before requests are held back.
        if let Some(plugins) = &self.registry.plugins {
            plugins.stop().await;
        }
        self.registry.backend.drain().await;
    }

    /// Never returns once the run is stopping.
    pub async fn unless_stopping(&self) {
        if self.is_stopping.get() {
            std::future::pending().await
        }
    }

    pub fn emit(&self, event: Event) {
        (self.events)(event);
    }

    pub fn warn(&self, warning: &Diagnostic) {
        self.emit(Event::Diagnostic(warning));
    }

    /// Emits the warnings, and returns the errors.
    pub fn report(&self, found: Diagnostics) -> Outcome {
        let (errors, warnings): (Diagnostics, Diagnostics) =
            found.into_iter().partition(Diagnostic::is_error);
        warnings.iter().for_each(|warning| self.warn(warning));
        errors.into_result(())
    }

    /// `None` for a type that no provider serves.
    pub fn decode(&self, task: &Task, write: &Write) -> Outcome<Option<Decoded>> {
        if let Some(decoded) = self.drafted.take(task.node, &write.block) {
            return Ok(Some(decoded));
        }
        let request = DecodeRequest {
            block: task.resource,
            address: &task.address,
            content: &write.block,
            provider: Some(&write.provider),
        };
        let mut findings = Findings::default();
        let decoded = self.registry.decode(&request, &mut findings);
        self.report(findings.diagnostics).map(|()| decoded)
    }

    /// For a member that no block declares. Its progress is reported under `subject`.
    pub fn member_context(&self, stack: &Rc<Stack>, subject: String) -> Context {
        let events = self.events.clone();
        let emit = move |progress| match progress {
            Progress::Waiting(obstacle) => {
                events(Event::Waiting { subject: &subject, obstacle: &obstacle })
            }
            Progress::Output(line) => events(Event::Output { subject: &subject, line: &line }),
            Progress::Diagnostic(diagnostic) => events(Event::Diagnostic(&diagnostic)),
        };
        Context {
            run: self.run.clone(),
            policy: self.options.policy,
            stack: stack.clone(),
            provider: None,
            own_provider: None,
            provider_follows_change: false,
            uses_change: false,
            creates_first: false,
            leads_to_home: false,
            only_reads: false,
            address: Address::default(),
            replace: None,
            follows_change: false,
            is_wanted: Rc::new(|_| false),
            staying_patches: Rc::default(),
            emit: Rc::new(emit),
        }
    }

    pub fn instance_context(&self, stack: &Rc<Stack>, address: &Address, write: &Write) -> Context {
        let subject = address.to_string();
        let before = stack.state.values.get(&subject, StateKey::Triggers);
        let is_triggered = write.triggers.as_ref().zip(before).is_some_and(|(now, before)| {
            now.contains_unknown() || *before != digest(&now.to_json())
        });
        let asked = self.options.replaces(address).then_some(Replacement::Asked);
        let is_in = |blocks: &HashSet<_>| !blocks.is_empty() && blocks.contains(&address.block());
        Context {
            own_provider: Some(write.own_provider.clone()),
            provider_follows_change: write.provider_follows_change,
            uses_change: write.uses_change,
            creates_first: is_in(&self.blocks_created_first),
            leads_to_home: is_in(&self.blocks_leading_to_home),
            policy: Policy { release: self.options.releases.of(address), ..self.options.policy },
            provider: Some(write.provider.clone()),
            address: address.clone(),
            replace: asked.or(is_triggered.then_some(Replacement::Triggered)),
            follows_change: write.follows_change,
            ..self.member_context(stack, subject)
        }
    }
}
