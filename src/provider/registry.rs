//! Which provider serves which type of block.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{DecodeRequest, Decoded, PluginHost, Provider};
use crate::config::{Config, Findings, Mode, ProviderConfig, ResourceBlock};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::environment::Environment;
use crate::plan::Secrets;
use crate::state::Backend;
use crate::value::{Block, Content};

const MODES: [Mode; 3] = [Mode::Managed, Mode::Data, Mode::Ephemeral];

/// The arguments that are secret however they are written.
const SECRET_ARGUMENTS: &[&str] = &["client_key", "password", "repository_password", "token"];

/// No type of these comes from a plugin, since their resources are not kept in the stack's state.
const ONLY_NATIVE: [&str; 5] = ["helm", "hullform", "kubectl", "kubernetes", "terraform"];

/// The providers of one run, and the backend that keeps its stack.
pub struct Registry {
    pub backend: Rc<dyn Backend>,
    pub plugins: Option<Rc<dyn PluginHost>>,
    environment: Environment,
    providers: Vec<Box<dyn Provider>>,
    /// A position in `providers`, by the keyword of a block and its type.
    types: HashMap<(&'static str, &'static str), usize>,
}

impl Registry {
    pub fn new(
        environment: Environment,
        backend: Rc<dyn Backend>,
        providers: Vec<Box<dyn Provider>>,
    ) -> Self {
        let mut types = HashMap::default();
        for ((position, provider), mode) in providers.iter().enumerate().cartesian_product(MODES) {
            let names = provider.type_names(mode).into_iter();
            types.extend(names.map(|name| ((mode.keyword(), name), position)));
        }
        Self { backend, plugins: None, environment, providers, types }
    }

    pub fn with_plugins(self, plugins: Rc<dyn PluginHost>) -> Self {
        Self { plugins: Some(plugins), ..self }
    }

    pub fn providers(&self) -> impl Iterator<Item = &dyn Provider> {
        let plugins = self.plugins.iter().map(|it| &**it as &dyn Provider);
        self.providers.iter().map(Box::as_ref).chain(plugins)
    }

    /// `None` for an unknown type, and for one whose plugin is not installed.
    pub fn provider_of(&self, block: &ResourceBlock) -> Option<&dyn Provider> {
        if let Some(position) = self.types.get(&(block.mode.keyword(), &*block.type_name.text)) {
            return Some(&*self.providers[*position]);
        }
        let plugins = self.plugins.as_deref().filter(|_| self.is_of_plugin(block))?;
        plugins.check_installed(&block.provider_address).is_ok().then_some(plugins)
    }

    pub fn is_of_plugin(&self, block: &ResourceBlock) -> bool {
        self.is_plugin_type(block.mode, &block.type_name.text)
    }

    /// Whether a `resource` block of this type needs no plugin.
    pub fn serves_natively(&self, type_name: &str) -> bool {
        self.types.contains_key(&(Mode::Managed.keyword(), type_name))
    }

    fn is_plugin_type(&self, mode: Mode, name: &str) -> bool {
        !self.types.contains_key(&(mode.keyword(), name)) && !ONLY_NATIVE.contains(&prefix_of(name))
    }

    /// Begins to load the plugins that the configuration's blocks need, all at once.
    pub fn prepare(&self, config: &Config) {
        let blocks = config.resources().into_iter().filter(|block| self.is_of_plugin(block));
        let used = blocks.map(|block| &block.provider_address).unique().collect_vec();
        self.plugins.iter().for_each(|plugins| plugins.prepare(config, &used));
    }

    /// `None` after an error, or for a type that `unserved_types` reports.
    pub fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        self.register_secrets(request.content);
        self.provider_of(request.block)?.decode(request, findings)
    }

    /// Whether what was stored for a resource of one type makes sense for the other.
    pub fn allows_move(&self, from: &str, to: &str) -> bool {
        // A plugin says so itself, when it is asked to move the state.
        from == to
            || [from, to].iter().all(|name| self.is_plugin_type(Mode::Managed, name))
            || self.providers().any(|provider| provider.allows_move(from, to))
    }

    /// All that is wrong with a written `provider` block.
    pub fn check_config(&self, config: &ProviderConfig) -> Diagnostics {
        config.block.iter().for_each(|block| self.register_secrets(block));
        self.providers().flat_map(|provider| provider.check_config(config)).collect()
    }

    /// The same for a block that a plugin's resources use.
    pub fn check_plugin_config(&self, config: &ProviderConfig) -> Diagnostics {
        config.block.iter().for_each(|block| self.register_secrets(block));
        self.plugins.iter().flat_map(|plugins| plugins.check_settings(config)).collect()
    }

    /// Comes before the block is read, since an error in it quotes its lines.
    fn register_secrets(&self, block: &Block) {
        for entry in &block.entries {
            let is_secret = SECRET_ARGUMENTS.contains(&entry.name.as_str());
            let value = match &entry.content {
                Content::Value(value, _) if is_secret || value.contains_sensitive() => {
                    value.clone()
                }
                Content::Value(..) => continue,
                Content::Block(inner) if is_secret => inner.to_value(),
                Content::Block(inner) | Content::UnknownBlocks(inner) => {
                    self.register_secrets(inner);
                    continue;
                }
            };
            Secrets::in_value(&value.sensitive_if(is_secret)).register_in(&self.environment);
        }
    }

    /// An error for each type that is misspelt, and one for each plugin that is missing, if the header
    /// of one of its blocks is among those `with_instances`.
    pub fn unserved_types(
        &self,
        blocks: &[&ResourceBlock],
        with_instances: &HashSet<&Span>,
    ) -> Diagnostics {
        let is_near = |prefix: &str| {
            let mut served = self.types.keys().map(|(_, name)| prefix_of(name));
            served.any(|served| strsim::damerau_levenshtein(prefix, served) <= served.len() / 5)
        };
        let unserved = blocks.iter().copied().filter(|block| self.provider_of(block).is_none());
        let (misspelt, mut foreign): (Vec<_>, Vec<_>) = unserved.partition(|block| {
            // A provider that `required_providers` gives a source is meant.
            let prefix = prefix_of(&block.type_name.text);
            ONLY_NATIVE.contains(&prefix)
                || block.provider_address.namespace == "hashicorp" && is_near(prefix)
        });
        foreign.retain(|block| with_instances.contains(&block.header));
        let misspelt = misspelt.into_iter().map(|block| self.unknown_type(block));
        let missing = foreign.iter().unique_by(|block| &block.provider_address);
        let missing = missing.filter_map(|block| {
            self.plugins.as_ref()?.check_installed(&block.provider_address).err()
        });
        misspelt.chain(missing).collect()
    }

    fn unknown_type(&self, block: &ResourceBlock) -> Diagnostic {
        let name = &block.type_name.text;
        let what = block.mode.described();
        let known = || self.providers().flat_map(|provider| provider.type_names(block.mode));
        let error = Diagnostic::error(format!("unknown {what} `{name}`"))
            .at(&block.type_name.span)
            .suggest(name, known());
        if !error.hints.is_empty() {
            return error;
        }
        match self.providers().find_map(|it| it.hint_for_unknown_type(name, block.mode)) {
            Some(hint) => error.hint(hint),
            None => {
                let served = known().filter(|it| it.starts_with(prefix_of(name))).join(", ");
                let error = error.hint(format!("hullform serves these: {served}"));
                match self.is_of_plugin(block) {
                    true => {
                        error.hint("for any other, `hullform init` installs the provider's plugin")
                    }
                    false => error,
                }
            }
        }
    }
}

/// The name of a type's provider in Terraform.
fn prefix_of(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}
