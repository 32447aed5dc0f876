//! Working out what happens to one resource, in the sequence of calls that Terraform makes.

use super::block::PluginBlock;
use super::calls::{Calls, State};
use super::installed::Client;
use super::stored::Stored;
use super::values::ignore::{arguments_of, keep_ignored};
use super::values::{marks, proposed, tree};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::object::{Path, digest};
use crate::plan::{Action, Drift, DriftKind};
use crate::provider::Context;
use crate::state::StateKey;
use crate::value::Value;

/// How a resource is known to exist.
#[derive(Clone)]
pub enum Source {
    Stack(Stored),
    TerraformState(Stored),
    /// By the `id` or `identity` of an `import` block.
    Import(Value),
}

/// What is to happen to one resource.
#[derive(Clone)]
pub struct Step {
    /// `Keep`, `Create`, `Update` or `Replace`.
    pub action: Action,
    pub source: Option<Source>,
    /// The object as it was stored, before the provider refreshed it.
    pub unrefreshed: Value,
    pub prior: State,
    pub planned: State,
    /// The arguments to apply it with, after `ignore_changes`.
    pub config: Value,
    pub forced_by: Vec<String>,
    /// The provider was not ready, so this follows from the stored state alone.
    pub is_assumed: bool,
}

/// Plans one instance of a `resource` block.
pub struct Planner<'a> {
    pub block: &'a PluginBlock,
    pub ignored: &'a [Path],
    pub context: &'a Context,
}

impl Source {
    pub fn stored(&self) -> Option<&Stored> {
        match self {
            Self::Stack(stored) | Self::TerraformState(stored) => Some(stored),
            Self::Import(_) => None,
        }
    }
}

impl Step {
    /// The attributes that the refresh has changed, and that the step changes again.
    pub fn drift(&self) -> Option<Drift> {
        let names = self.prior.value.attributes()?.keys().map(|name| Path::of(&[name]));
        let differs = |other: &Value, path: &Path| {
            let other = tree::at(other, path);
            !other.is_unknown() && !tree::is_same(&other, &tree::at(&self.prior.value, path))
        };
        let fields =
            names.filter(|it| differs(&self.unrefreshed, it) && differs(&self.planned.value, it));
        Drift::of_fields(DriftKind::Changed, vec![], fields.collect())
    }
}

/// Tells whether a block has changed, when its provider cannot be asked.
pub fn digest_of_arguments(block: &PluginBlock) -> String {
    digest(&marks::without_write_only(&block.ty.object, &block.config).to_json())
}

impl Planner<'_> {
    pub async fn plan(&self) -> Outcome<Step> {
        let (Self { block, context, .. }, source) = (self, self.source()?);
        block.validate(&|warning| context.warn(warning)).await?;
        let ask = async || match block.connect(context).await? {
            Some(calls) => self.ask(&calls, source.clone()).await.map(Some),
            None => Ok(None),
        };
        let step = match (context.provider_follows_change, &source) {
            (false, _) => ask().await?,
            // Its server may be there already, or may be what the run has yet to bring back.
            (true, Some(_)) => ask().await.unwrap_or_default(),
            (true, None) => None,
        };
        match step {
            Some(step) => Ok(step),
            None => self.assume(source).await,
        }
    }

    fn source(&self) -> Outcome<Option<Source>> {
        let (Self { block, context, .. }, address) = (self, &self.block.address);
        if block.shared.deleted.borrow().contains(address) {
            return Ok(None);
        }
        if let Some(json) = context.stored(address, StateKey::Value) {
            let stored = Stored::from_json(json).ok_or_else(|| {
                let error = Diagnostic::error("what is stored at this address is not a plugin's");
                block.subject().error(error.hint("give the block another name"))
            })?;
            return Ok(Some(Source::Stack(stored)));
        }
        let taken_over = Stored::in_terraform(&context.run.terraform_state, address);
        let imports = context.run.imports.borrow();
        let import =
            imports.iter().find(|it| it.to == context.address && !it.id.contains_unknown());
        Ok((taken_over.map(Source::TerraformState))
            .or_else(|| import.map(|it| Source::Import(it.id.clone()))))
    }

    async fn ask(&self, calls: &Calls<'_>, source: Option<Source>) -> Outcome<Step> {
        let mut prior = match &source {
            Some(Source::Stack(it) | Source::TerraformState(it)) => calls.upgrade(it).await?,
            Some(Source::Import(id)) => calls.import(id).await?,
            None => State::absent(),
        };
        let unrefreshed = prior.value.clone();
        if !prior.value.is_null() {
            prior = calls.refresh(prior).await?;
        }
        let mut step = Step { unrefreshed, ..self.unchanged(source, prior) };
        if step.prior.value.is_null() {
            if let Some(Source::Import(_)) = step.source {
                let error = Diagnostic::error(format!("cannot import {}", self.block.address))
                    .note("the provider finds no such object")
                    .hint("correct the `import` block or, to create the object, remove it");
                return Err(self.block.subject().error(error));
            }
            let planned = calls.plan(&State::absent(), &step.config).await?.state;
            return Ok(Step { action: Action::Create, prior: State::absent(), planned, ..step });
        }
        if self.context.only_reads {
            return Ok(step);
        }
        if step.forced_by.is_empty() {
            self.plan_update(calls, &mut step).await?;
        }
        if !step.forced_by.is_empty() {
            // Nothing of the old object carries over, not even what is ignored.
            step.config = self.block.config.clone();
            step.planned = calls.plan(&State::absent(), &step.config).await?.state;
            step.action = Action::Replace;
        }
        Ok(step)
    }

    async fn plan_update(&self, calls: &Calls<'_>, step: &mut Step) -> Outcome {
        let (object, prior) = (&self.block.ty.object, &step.prior.value);
        step.config =
            keep_ignored(object, self.ignored, &arguments_of(object, prior), &step.config);
        let mut proposal = calls.plan(&step.prior, &step.config).await?;
        if proposal.has_legacy_types {
            proposal.state.value = keep_ignored(object, self.ignored, prior, &proposal.state.value);
        }
        let planned = &proposal.state.value;
        let in_state = marks::without_write_only(object, &step.config);
        // Providers also list paths that do not change.
        let forces = |path: &&Path| {
            let is_write_only =
                tree::at(&in_state, path).is_null() && !tree::at(&step.config, path).is_null();
            is_write_only || !tree::is_same(&tree::at(prior, path), &tree::at(planned, path))
        };
        let mut forcing: Vec<_> = proposal.requires_replace.iter().filter(forces).collect();
        // The old SDK adds `id` to any replacement.
        if forcing.len() > 1 {
            forcing.retain(|path| **path != Path::of(&["id"]));
        }
        step.forced_by = forcing.into_iter().map(Path::to_string).collect();
        step.forced_by.sort();
        if !tree::is_same(prior, planned) {
            (step.action, step.planned) = (Action::Update, proposal.state);
        }
        Ok(())
    }

    /// A step that keeps `prior`, with the reasons for replacing it that are not the provider's.
    fn unchanged(&self, source: Option<Source>, prior: State) -> Step {
        let is_tainted = source.as_ref().and_then(Source::stored).is_some_and(|it| it.is_tainted);
        let tainted = is_tainted.then(|| "a creation that failed halfway".to_owned());
        let causes = self.context.replace.map(|it| it.cause()).into_iter().chain(tainted);
        Step {
            action: Action::Keep,
            forced_by: causes
                .filter(|_| !prior.value.is_null() && !self.context.only_reads)
                .collect(),
            source,
            unrefreshed: prior.value.clone(),
            planned: prior.clone(),
            prior,
            config: self.block.config.clone(),
            is_assumed: false,
        }
    }

    /// Plans without a provider block. The apply plans again, once that is ready.
    async fn assume(&self, source: Option<Source>) -> Outcome<Step> {
        let (Self { block, context, .. }, object) = (self, &self.block.ty.object);
        let prior = match &source {
            Some(Source::Stack(stored) | Source::TerraformState(stored)) => {
                let client = Client::new(block.plugin.any_process().await?);
                block.calls(client.into(), context).upgrade(stored).await?
            }
            Some(Source::Import(_)) => {
                let error = Diagnostic::error(format!("cannot import {} yet", block.address))
                    .note("its provider depends on something that this run is going to change")
                    .hint("apply that first, with --target");
                return Err(block.subject().error(error));
            }
            None => State::absent(),
        };
        let mut step = Step { is_assumed: true, ..self.unchanged(source, prior) };
        let stored = step.source.as_ref().and_then(Source::stored);
        let is_as_applied = !block.config.contains_unknown()
            && stored.is_some_and(|it| it.arguments == digest_of_arguments(block));
        let (action, basis) = match stored {
            None => (Action::Create, Value::unknown()),
            Some(_) if !step.forced_by.is_empty() => (Action::Replace, Value::unknown()),
            Some(_) if is_as_applied || context.only_reads => return Ok(step),
            Some(_) => (Action::Update, step.prior.value.clone()),
        };
        let planned = proposed::proposed(object, &basis, &block.config);
        (step.action, step.planned.value) = (action, marks::without_write_only(object, &planned));
        Ok(step)
    }
}
