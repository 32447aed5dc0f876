//! Which provider serves which type of block.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;

use super::{DecodeRequest, Decoded, Provider};
use crate::config::{Findings, Mode, ProviderConfig, ResourceBlock};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::environment::Environment;
use crate::plan::Secrets;
use crate::state::Backend;
use crate::value::{Block, Content};

const MODES: [Mode; 3] = [Mode::Managed, Mode::Data, Mode::Ephemeral];

/// The arguments that are secret however they are written.
const SECRET_ARGUMENTS: &[&str] = &["client_key", "password", "repository_password", "token"];

/// The providers of one run, and the backend that keeps its stack.
pub struct Registry {
    pub backend: Rc<dyn Backend>,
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
        let mut types = HashMap::new();
        for ((position, provider), mode) in providers.iter().enumerate().cartesian_product(MODES) {
            let names = provider.type_names(mode).into_iter();
            types.extend(names.map(|name| ((mode.keyword(), name), position)));
        }
        Self { backend, environment, providers, types }
    }

    pub fn providers(&self) -> impl Iterator<Item = &dyn Provider> {
        self.providers.iter().map(Box::as_ref)
    }

    pub fn provider_of(&self, block: &ResourceBlock) -> Option<&dyn Provider> {
        let position = self.types.get(&(block.mode.keyword(), &*block.type_name.text))?;
        Some(&*self.providers[*position])
    }

    /// `None` after an error, or for a type that `unserved_types` reports.
    pub fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        self.register_secrets(request.content);
        self.provider_of(request.block)?.decode(request, findings)
    }

    /// Whether what was stored for a resource of one type makes sense for the other.
    pub fn allows_move(&self, from: &str, to: &str) -> bool {
        from == to || self.providers().any(|provider| provider.allows_move(from, to))
    }

    /// All that is wrong with a written `provider` block.
    pub fn check_config(&self, config: &ProviderConfig) -> Diagnostics {
        config.block.iter().for_each(|block| self.register_secrets(block));
        self.providers().flat_map(|provider| provider.check_config(config)).collect()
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

    /// An error for each type that is misspelt, and one for all the blocks of other providers, if
    /// their headers are among those `with_instances`.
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
        let (misspelt, mut foreign): (Vec<_>, Vec<_>) =
            unserved.partition(|block| is_near(prefix_of(&block.type_name.text)));
        foreign.retain(|block| with_instances.contains(&block.header));
        let misspelt = misspelt.into_iter().map(|block| self.unknown_type(block));
        misspelt.chain(foreign_blocks(&foreign)).collect()
    }

    fn unknown_type(&self, block: &ResourceBlock) -> Diagnostic {
        let name = &block.type_name.text;
        let what = match block.mode {
            Mode::Managed => "resource type",
            Mode::Data => "data source",
            Mode::Ephemeral => "ephemeral resource",
        };
        let known = || self.providers().flat_map(|provider| provider.type_names(block.mode));
        let error = Diagnostic::error(format!("unknown {what} `{name}`"))
            .at(&block.type_name.span)
            .suggest(name, known());
        if !error.hints.is_empty() {
            return error;
        }
        match self.providers().find_map(|it| it.hint_for_unknown_type(name, block.mode)) {
            Some(hint) => error.hint(hint),
            None => error.hint(format!(
                "hullform serves these: {}",
                known().filter(|it| it.starts_with(prefix_of(name))).join(", ")
            )),
        }
    }
}

/// The name of a type's provider in Terraform.
fn prefix_of(type_name: &str) -> &str {
    type_name.split('_').next().unwrap_or_default()
}

fn foreign_blocks(blocks: &[&ResourceBlock]) -> Option<Diagnostic> {
    let providers = blocks
        .iter()
        .map(|block| format!("`{}`", prefix_of(&block.type_name.text)))
        .unique()
        .collect_vec();
    let plural = if providers.len() == 1 { "" } else { "s" };
    let error = Diagnostic::error(format!(
        "hullform does not serve the provider{plural} {}",
        providers.join(", ")
    ));
    let error = blocks.iter().fold(error, |error, block| error.at(&block.header));
    (!blocks.is_empty()).then(|| {
        error
            .hint(
                "keep these blocks in a Terraform configuration of their own, and export what is \
                 needed as outputs",
            )
            .hint(
                "declare a `variable` here for each, and pass it in: --var \"NAME=$(terraform \
                 output -raw NAME)\"",
            )
    })
}
