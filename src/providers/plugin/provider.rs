//! The provider of all the types that plugins serve.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use async_trait::async_trait;

use super::block::PluginBlock;
use super::data::PluginData;
use super::ephemeral::PluginEphemeral;
use super::installed::blocking;
use super::member::{PluginMember, Role};
use super::resource::PluginResource;
use super::shared::Shared;
use super::stored::{self, Stored};
use super::{functions, warnings};
use crate::config::{Config, Findings, Mode, ProviderAddress, ProviderConfig, ProviderFunctions};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::environment::Environment;
use crate::eval::ProviderCall;
use crate::plan::Secrets;
use crate::provider::{
    DecodeRequest, Decoded, Found, Member, PluginHost, Provider, Review, Search,
};
use crate::state::StateKey;
use crate::value::Value;

/// Every provider that is not native. It starts nothing until a block or a function needs it.
pub struct Plugins {
    shared: Rc<Shared>,
    /// Decoding has the plugin validate each block too. A plan does that later, and concurrently.
    validates: bool,
    /// The addresses at which an earlier run left a creation unanswered.
    unanswered: RefCell<BTreeSet<String>>,
}

impl Plugins {
    pub fn new(environment: Environment, validates: bool) -> Self {
        Self { shared: Shared::new(environment).into(), validates, unanswered: RefCell::default() }
    }

    fn check_ignored(block: &PluginBlock, request: &DecodeRequest) -> Outcome {
        let fields = &block.ty.object.fields;
        let unknown = request.block.lifecycle.ignore_changes.iter().filter_map(|(path, span)| {
            let name = path.keys().next().filter(|name| !fields.contains_key(*name))?;
            let error = Diagnostic::error(format!("`{}` has no attribute `{name}`", block.ty.name));
            Some(error.at(span).suggest(name, fields.keys()))
        });
        unknown.collect::<Diagnostics>().into_result(())
    }

    fn member(&self, address: &str, objects: Vec<Stored>, role: Role) -> Rc<dyn Member> {
        for object in &objects {
            Secrets::in_value(&object.value()).register_in(&self.shared.environment);
        }
        let (shared, address) = (self.shared.clone(), address.to_owned());
        Rc::new(PluginMember { shared, address, objects, role, provider: None })
    }
}

#[async_trait(?Send)]
impl Provider for Plugins {
    /// A plugin is chosen by the provider of a block, and not by its type.
    fn type_names(&self, _: Mode) -> Vec<&'static str> {
        vec![]
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        let found = &mut findings.diagnostics;
        let block = found.take(PluginBlock::new(&self.shared, request))?;
        found.take(Self::check_ignored(&block, request))?;
        if self.validates {
            let warnings = RefCell::new(vec![]);
            let checked = blocking(block.validate(&|it| warnings.borrow_mut().push(it)));
            found.extend(warnings.take());
            found.take(checked)?;
        }
        let ignored = request.block.lifecycle.ignore_changes.iter().map(|(path, _)| path.clone());
        Some(match request.block.mode {
            Mode::Managed => {
                Decoded::Resource(Box::new(PluginResource::new(block, ignored.collect())))
            }
            Mode::Data => Decoded::DataSource(Box::new(PluginData::new(block))),
            Mode::Ephemeral => Decoded::DataSource(Box::new(PluginEphemeral::new(block))),
        })
    }

    /// It starts no plugin: only the local files may have one run.
    async fn find_members(&self, search: &Search<'_>) -> Outcome<Found> {
        let values = &search.state.values;
        let creating = values.subjects_with(StateKey::Creating).map(str::to_owned);
        self.unanswered.borrow_mut().extend(creating);
        let current = values.resources().filter_map(|(address, json)| {
            Some(self.member(address, vec![Stored::from_json(json)?], Role::Current))
        });
        let deposed = values.subjects_with(StateKey::Deposed).map(|address| {
            self.member(
                address,
                stored::deposed(values.get(address, StateKey::Deposed)),
                Role::Deposed,
            )
        });
        Ok(current.chain(deposed).collect())
    }

    fn review(&self, plan: &Review) -> Diagnostics {
        let is_imported = |address: &&String| {
            let mut adopted = plan.instances.iter().filter(|it| it.change.adoption.is_some());
            adopted.any(|it| it.address.to_string() == **address)
        };
        let unanswered = self.unanswered.borrow();
        let unanswered = unanswered.iter().filter(|it| !is_imported(it));
        (self.shared.plugins().iter().filter_map(|it| it.warning.clone()))
            .chain(unanswered.map(|address| warnings::may_exist(address)))
            .chain(warnings::taken_over(plan))
            .collect()
    }
}

impl ProviderFunctions for Plugins {
    fn call(&self, provider: &ProviderAddress, call: &ProviderCall) -> Result<Value, Diagnostic> {
        functions::call(&*self.shared.plugin(provider)?, call)
    }
}

#[async_trait(?Send)]
impl PluginHost for Plugins {
    fn prepare(&self, config: &Config, used: &[&ProviderAddress]) {
        *self.shared.required.borrow_mut() = config.required_providers();
        used.iter().for_each(|address| drop(self.shared.load(address)));
    }

    fn check_installed(&self, provider: &ProviderAddress) -> Result<(), Diagnostic> {
        self.shared.plugin(provider).map(drop)
    }

    /// A plugin that is not installed is reported where a resource needs it.
    fn check_settings(&self, config: &ProviderConfig) -> Diagnostics {
        let found = match self.shared.plugin(&config.source) {
            Ok(plugin) if self.validates && config.block.is_some() => {
                blocking(plugin.validate(config))
            }
            Ok(plugin) => plugin.settings(config).map(|_| Diagnostics::default()),
            Err(_) => return Diagnostics::default(),
        };
        found.unwrap_or_else(|errors| errors)
    }

    async fn stop(&self) {
        self.shared.stop().await;
    }

    async fn close(&self) -> Diagnostics {
        self.shared.close().await
    }
}
