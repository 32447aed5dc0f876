//! Loads a directory of `.tf` files, and evaluates it as a graph.
//!
//! [`Config`] is the tree of modules, [`Inputs`] the values of its variables, and [`Evaluation`] a
//! walk that returns a [`Task`] for each resource instance, named by its [`Address`]. This module
//! must not know how a resource is planned or applied, and never contacts a cluster.

mod address;
mod backend;
mod blocks;
mod call;
mod connection_string;
mod early;
mod evaluation;
mod files;
mod findings;
mod implied_moves;
mod inputs;
mod json;
mod link;
mod load;
mod module;
mod overrides;
mod provider_address;
mod provider_config;
mod pull;
mod refactorings;
mod referent;
mod requirement;
mod restore;
mod settings;
mod source;
mod stage;
mod state;
mod token;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

pub use address::Address;
pub use backend::backend_config_digest;
pub use blocks::{
    Mode, RecordedResource, ResourceBlock, RestoredResource, StateLocation, Variable, dotted_path,
};
pub use evaluation::{
    Done, Evaluation, Import, Node, ProviderFunctions, Provision, Task, Work, Write,
};
pub use findings::Findings;
use foldhash::HashSet;
pub use inputs::{Assignment, Inputs, Missing};
use itertools::Itertools;
use module::{Item, Kind, Module};
pub use provider_address::ProviderAddress;
pub use provider_config::ProviderConfig;
pub use pull::{has_initialised_backend, pull_own_state, pull_state};
pub use refactorings::Refactorings;
pub use requirement::ProviderRequirement;
pub use settings::{ReleaseSettings, Releases, Settings, duration};
pub use source::Fetcher;
pub use stage::Stage;
pub use state::TerraformState;

use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::graph::Graph;
use crate::object::Json;
use crate::value::Value;

/// The root module in the working directory, and all that it calls.
pub struct Config {
    root: Rc<Module>,
    /// Provider blocks that another configuration has evaluated. Only a rollback has any.
    providers: Vec<Rc<ProviderConfig>>,
}

impl Config {
    /// Loads as much as can be read, so that one run reports all errors. The variables need not be
    /// assigned yet: `assignments` is read only if the source of a module needs it.
    pub fn load(
        inputs: &Inputs,
        assignments: &[Assignment],
        fetcher: &mut Fetcher,
        findings: &mut Findings,
    ) -> Self {
        Self { root: load::tree(inputs, assignments, fetcher, findings), providers: vec![] }
    }

    /// Like `load`, but a directory without `.tf` files is an empty configuration.
    pub fn load_if_any(
        inputs: &Inputs,
        assignments: &[Assignment],
        fetcher: &mut Fetcher,
        findings: &mut Findings,
    ) -> Self {
        match files::list(&inputs.environment, Path::new(".")) {
            Ok(files) if files.is_empty() => Self { root: Rc::default(), providers: vec![] },
            _ => Self::load(inputs, assignments, fetcher, findings),
        }
    }

    /// The configuration of a rollback: recorded instances in their `order`, and constant outputs.
    pub fn restoring(
        title: &str,
        order: &Graph<Option<RestoredResource>>,
        outputs: Vec<(String, Value)>,
        providers: Vec<Rc<ProviderConfig>>,
        environment: &Environment,
    ) -> Result<Self, Diagnostic> {
        Ok(Self { root: restore::module(title, order, outputs, environment)?.into(), providers })
    }

    /// Whether it comes from a revision, and not from files.
    pub fn is_restored(&self) -> bool {
        !self.providers.is_empty()
    }

    /// Whether it has neither a resource nor a backend, as in a directory with no files.
    pub fn is_empty(&self) -> bool {
        self.resources().is_empty() && self.backend().is_none()
    }

    /// As Terraform's JSON plan has it. Its constants may be secrets.
    pub fn to_json(&self) -> Json {
        json::configuration(&self.root)
    }

    /// Gives each variable of the root module its value in `inputs`.
    pub fn assign(
        &self,
        inputs: &mut Inputs,
        assignments: &[Assignment],
        missing: Missing,
        findings: &mut Findings,
    ) {
        inputs.assign(&self.root, assignments, missing, findings);
    }

    /// The backend settings, which distinguish one Terraform state from another.
    pub fn backend(&self) -> Option<&str> {
        Some(&self.root.backend.as_ref()?.fixed)
    }

    pub fn has_variables(&self) -> bool {
        self.root.variables().next().is_some()
    }

    /// Whether any file has `word` in it.
    pub fn mentions(&self, word: &str) -> bool {
        self.items()
            .map(|item| item.span.source())
            .unique_by(|source| &source.name)
            .any(|source| source.text.contains(word))
    }

    /// Every resource block once, however many instances it has.
    pub fn resources(&self) -> Vec<&ResourceBlock> {
        let resources = self.items().filter_map(|item| {
            if let Kind::Resource(it) = &item.kind { Some(&**it) } else { None }
        });
        resources.sorted_by_key(|resource| &resource.header).collect()
    }

    /// Each provider that any module declares, configures or uses, with the constraints of all.
    pub fn required_providers(&self) -> BTreeMap<ProviderAddress, ProviderRequirement> {
        let mut merged = BTreeMap::<_, ProviderRequirement>::new();
        for one in self.modules().flat_map(|module| module.provider_requirements()) {
            merged.entry(one.address.clone()).and_modify(|all| all.add(&one)).or_insert(one);
        }
        merged
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.modules().flat_map(|module| &module.items)
    }

    fn modules(&self) -> impl Iterator<Item = &Rc<Module>> {
        let (mut pending, mut seen) = (vec![&self.root], HashSet::default());
        std::iter::from_fn(move || {
            let module = pending.pop()?;
            let calls = module.items.iter().filter_map(|item| {
                if let Kind::ModuleCall(call) = &item.kind { Some(&call.module) } else { None }
            });
            pending.extend(calls.filter(|called| seen.insert(Rc::as_ptr(called))));
            Some(module)
        })
    }
}

/// The backend settings that `Config::backend` lacks: all of them if any holds a reference, and the
/// database of a `conn_str`.
pub fn rest_of_backend(config: &Config, inputs: &Inputs) -> Option<String> {
    let variables = |_: &Module, variable: &Variable| inputs.of(variable);
    config
        .root
        .backend
        .as_ref()?
        .rest(|expr| early::EarlyScope::new(&config.root, inputs, &variables).value(expr))
}

#[cfg(test)]
mod tests;
