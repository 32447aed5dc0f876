//! A `resource` block of a plugin's type.

use std::rc::Rc;

use async_trait::async_trait;
use base64::prelude::*;
use serde_json::json;

use super::block::PluginBlock;
use super::calls::State;
use super::member::{PluginMember, Role};
use super::planning::{Planner, Source, Step, digest_of_arguments};
use super::stored::{self, Stored};
use super::values::{diff, marks, proposed, tree, wire};
use crate::config::{ProviderConfig, RecordedResource};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::object::Path;
use crate::plan::{Action, Adoption, Change, Drift, Family, ResourceId, Unchecked};
use crate::provider::{AttemptError, Context, EXTERNAL, Member, Resource, WritePermit};
use crate::state::{Entry, StateKey, Values};
use crate::value::{Block, Value};

pub struct PluginResource {
    block: PluginBlock,
    ignored: Vec<Path>,
    /// What the last plan found, and the provider block that it was made with.
    planned: Option<(Step, Rc<ProviderConfig>)>,
    creates_first: bool,
    /// The last write has shown it to be the cluster that holds the stack's state.
    holds_the_state: bool,
    /// What references see, once the provider has said so.
    value: Option<Value>,
}

/// Passes from the plan to the apply, if the provider found nothing to do and was itself ready.
struct Unchanged {
    step: Step,
    config: Value,
}

impl PluginResource {
    pub fn new(block: PluginBlock, ignored: Vec<Path>) -> Self {
        Self {
            block,
            ignored,
            planned: None,
            creates_first: false,
            holds_the_state: false,
            value: None,
        }
    }

    /// A change to the state `after`, which has its marks.
    fn change(&self, action: Action, after: &Value) -> Change {
        Change {
            family: Family::Addressed,
            action,
            id: Some(ResourceId::addressed(&self.block.address)),
            plugin: Some(self.block.plugin.launch.address.to_string()),
            body: after.to_json().into(),
            unknown: tree::paths_where(after, Value::is_unknown),
            sensitive: tree::paths_where(after, Value::is_sensitive),
            ..Change::default()
        }
    }

    fn accept(&mut self, step: Step, context: &Context) -> Outcome<Change> {
        let was_sensitive =
            step.source.as_ref().and_then(Source::stored).map(|it| &it.sensitive[..]);
        let before = marks::mark_paths(&step.prior.value, was_sensitive.unwrap_or_default());
        let (before, after) = (self.block.masked(&before), self.block.masked(&step.planned.value));
        let mut change = Change {
            diff: diff::between(&before, &after),
            forced_by: step.forced_by.clone(),
            unchecked: step.is_assumed.then_some(Unchecked::ProviderNotReady),
            holds_the_state: self.is_the_cluster(&before, context),
            uncertain: step.is_assumed && step.action == Action::Update,
            ..self.change(step.action, &after)
        };
        match &step.source {
            Some(Source::Stack(_)) if step.action == Action::Create => {
                change.drift.push(Drift::deleted());
            }
            Some(Source::Stack(_)) => change.drift.extend(step.drift()),
            Some(Source::TerraformState(_)) if step.action != Action::Create => {
                change.adoption = Some(Adoption::Unowned);
                change.notes.push(format!("its state is in {}", context.run.terraform_state.file));
            }
            Some(Source::Import(_)) => change.adoption = Some(Adoption::Asked),
            _ => {}
        }
        if change.adoption.is_some() && step.action != Action::Replace {
            change.action = Action::Adopt;
        }
        (self.creates_first, self.value) =
            (context.creates_first, Some(self.block.marked(&step.planned.value)));
        if step.action == Action::Replace && self.creates_first {
            change.creates_first = true;
            change.notes.push("the new object is created before the old one is deleted".to_owned());
        }
        if step.action == Action::Keep && !step.is_assumed && !context.provider_follows_change {
            let unchanged = Unchanged { step: step.clone(), config: self.block.config.clone() };
            change.private = Some(Rc::new(unchanged));
        }
        self.value.take_if(|_| step.is_assumed && step.action != Action::Keep);
        self.planned = Some((step, self.block.provider(context)?.clone()));
        Ok(change)
    }

    /// A cluster is known by the provider block that is made from it, or by its endpoint.
    fn is_the_cluster(&self, state: &Value, context: &Context) -> bool {
        let host = |url: &str| {
            let bare = url.trim_start_matches("https://").trim_end_matches('/');
            bare.trim_end_matches(":443").to_lowercase()
        };
        let server = host(&context.stack.location.server);
        let mut results = self.block.ty.object.fields.iter().filter(|(_, it)| !it.is_argument);
        let names_the_server = results.any(|(name, _)| {
            let result = tree::at(state, &[name.as_str().into()]).to_json();
            let leaves = Path::leaves(&result);
            let mut texts = leaves.iter().filter_map(|it| it.find(&result)?.as_str());
            texts.any(|text| !text.is_empty() && host(text) == server)
        });
        let entry = context.stack.entry(&ResourceId::addressed(&self.block.address));
        context.leads_to_home || names_the_server || entry.is_some_and(|it| it.holds_the_state)
    }

    fn stored(&self, state: &State, provider: &ProviderConfig) -> Stored {
        let PluginBlock { plugin, ty, .. } = &self.block;
        Stored {
            provider: plugin.launch.address.on(plugin.launch.address.registry()),
            provider_block: provider.block.as_ref().map(|_| provider.address.clone()),
            type_name: ty.name.clone(),
            schema_version: ty.version,
            attributes: wire::to_state(&state.value, &ty.object.ty),
            private: BASE64_STANDARD.encode(&state.private),
            sensitive: tree::paths_where(&self.block.masked(&state.value), Value::is_sensitive),
            arguments: digest_of_arguments(&self.block),
            ..Stored::default()
        }
    }

    /// The object as it was before this run. What was secret in it still is.
    fn stored_prior(&self, step: &Step, provider: &ProviderConfig) -> Stored {
        let mut stored = Stored { arguments: String::new(), ..self.stored(&step.prior, provider) };
        if let Some(old) = step.source.as_ref().and_then(Source::stored) {
            stored.sensitive.retain(|path| !old.sensitive.contains(path));
            stored.sensitive.extend(old.sensitive.iter().cloned());
        }
        stored
    }

    fn old_object(&self, role: Role) -> Option<Rc<dyn Member>> {
        let (step, provider) = self.planned.as_ref().filter(|it| it.0.action == Action::Replace)?;
        Some(Rc::new(PluginMember {
            shared: self.block.shared.clone(),
            address: self.block.address.clone(),
            objects: vec![self.stored_prior(step, provider)],
            role,
            provider: Some(provider.clone()),
        }))
    }

    async fn write(
        &self,
        (step, provider): &(Step, Rc<ProviderConfig>),
        context: &Context,
        permit: &WritePermit,
    ) -> Outcome<State> {
        let (block, address) = (&self.block, &self.block.address);
        let calls = block.connect(context).await?.ok_or_else(|| block.still_unknown())?;
        let _turn = calls.client.turns.acquire().await;
        let _under_way = block.shared.changes.read().await;
        let is_new = step.action != Action::Update;
        if is_new {
            permit.store(address, StateKey::Creating, json!(true)).await?;
        }
        let prior = if is_new { &Value::null() } else { &step.prior.value };
        let (state, mut errors) = calls.apply(prior, &step.planned, &step.config).await?;
        if !errors.has_errors() && (state.value.is_null() || state.value.contains_unknown()) {
            errors.take(calls.fail::<()>("did not return all of what it made".to_owned()));
        }
        let has_failed = errors.has_errors();
        let mut new = self.stored(&state, provider);
        if has_failed {
            // A failed update can leave the old secrets in place.
            new.sensitive.extend(self.stored_prior(step, provider).sensitive);
            (new.is_tainted, new.arguments) = (is_new, String::new());
        }
        let store = |values: &mut Values| {
            let was_creating = values.remove(address, StateKey::Creating);
            if state.value.is_null() {
                return was_creating;
            }
            if step.action == Action::Replace && self.creates_first {
                let old = self.stored_prior(step, provider);
                stored::change_deposed(values, address, |all| all.push(old));
            }
            values.set(address, StateKey::Value, new.to_json()) || was_creating
        };
        errors.take(permit.change_values(store).await.map_err(Diagnostics::from));
        errors.into_result(state)
    }
}

#[async_trait(?Send)]
impl Resource for PluginResource {
    fn value(&self) -> Value {
        self.block.value(self.value.as_ref())
    }

    fn draft(&self) -> Change {
        let PluginBlock { ty, config, .. } = &self.block;
        let after = proposed::proposed(&ty.object, &Value::unknown(), config);
        let after = marks::without_write_only(&ty.object, &after);
        self.change(Action::Create, &self.block.marked(&after))
    }

    async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        let step = Planner { block: &self.block, ignored: &self.ignored, context }.plan().await?;
        self.accept(step, context)
    }

    async fn replan(
        &mut self,
        context: &Context,
        planned: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        let unchanged = planned.and_then(Change::private::<Unchanged>);
        let is_current = |it: &&Unchanged| {
            tree::is_same(&it.config, &self.block.config) && context.replace.is_none()
        };
        let change = match unchanged.filter(is_current) {
            Some(unchanged) => self.accept(unchanged.step.clone(), context)?,
            None => self.plan(context).await?,
        };
        match change.unchecked {
            Some(_) => Err(self.block.still_unknown().into()),
            None => Ok(change),
        }
    }

    fn replaced(&self) -> Option<Rc<dyn Member>> {
        self.old_object(Role::Current)
    }

    fn deposed(&self) -> Option<Rc<dyn Member>> {
        self.old_object(Role::Deposed).filter(|_| self.creates_first)
    }

    async fn apply(
        &mut self,
        context: &Context,
        _: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError> {
        let Some(planned @ (step, provider)) = &self.planned else { return Ok(()) };
        let state = if step.action == Action::Keep {
            let (address, stored) = (&self.block.address, self.stored(&step.prior, provider));
            let store = |values: &mut Values| {
                values.remove(address, StateKey::Creating)
                    | values.set(address, StateKey::Value, stored.to_json())
            };
            permit.change_values(store).await?;
            step.prior.clone()
        } else {
            self.write(planned, context, permit).await?
        };
        self.holds_the_state = self.is_the_cluster(&state.value, context);
        self.value = Some(self.block.marked(&state.value));
        Ok(())
    }

    fn record(&self, _: &Block) -> Result<RecordedResource, &'static str> {
        Err(EXTERNAL)
    }

    fn complete_entry(&self, entry: &mut Entry) {
        entry.holds_the_state |= self.holds_the_state;
    }

    /// The plugin has been asked for just what the `import` block names.
    fn is_named_by(&self, _: &Change, _: &Value) -> Option<bool> {
        Some(true)
    }
}
