//! A module as a list of items, each of which becomes one node of the graph per module instance.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::backend::BackendBlock;
use super::blocks::{
    Condition, Output, ProviderBlock, ProviderRef, RefactoringBlocks, Repetition, ResourceBlock,
    Variable,
};
use super::implied_moves::ImpliedMoves;
use super::provider_address::ProviderAddress;
use super::requirement::ProviderRequirement;
use super::stage::Stage;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Attribute, Expr, Reference};

/// A position in `Module::items`.
pub type ItemId = usize;

/// The blocks of one directory, shared by all calls of it.
#[derive(Default)]
pub struct Module {
    pub directory: PathBuf,
    pub items: Vec<Item>,
    /// The item for each name: `var.a`, `kubernetes_secret.b`, `module.c.output`.
    pub names: HashMap<String, ItemId>,
    pub refactorings: RefactoringBlocks,
    pub implied_moves: Arc<ImpliedMoves>,
    /// The `configuration_aliases` that the caller must pass.
    pub expected_providers: Vec<String>,
    /// The entries of `required_providers`, by their local names.
    pub required_providers: BTreeMap<String, ProviderRequirement>,
    pub backend: Option<BackendBlock>,
    /// Part of the module could not be read, so a name that seems undeclared may be declared there.
    pub is_partial: bool,
    /// It uses a form of Terraform 0.11, so `["${a_list}"]` is flat in it.
    pub has_old_syntax: bool,
    /// The errors of the references that count only once they are evaluated, by their first word.
    pub deferred_errors: HashMap<Span, Diagnostic>,
    /// A `source` in it, or below it, is computed, so another call of it may load other modules.
    pub has_computed_sources: bool,
}

/// A block or local value of a module, or an aggregate of a block's instances.
pub struct Item {
    pub name: String,
    pub span: Span,
    pub kind: Kind,
    pub needs: Vec<ItemId>,
    /// The `Instances` or `Outputs` items that aggregate this block's instances.
    pub aggregates: Vec<ItemId>,
}

/// The content of an item.
pub enum Kind {
    Variable(Box<Variable>),
    Local(Expr),
    Output(Box<Output>),
    Provider(Box<ProviderBlock>),
    Check(Vec<Condition>),
    /// Expands into the block's instances. References resolve to its `Instances` items.
    Resource(Box<ResourceBlock>),
    Instances {
        of: ItemId,
        stage: Stage,
    },
    /// Expands into module instances. References resolve to its `Outputs` items.
    ModuleCall(Box<ModuleCall>),
    /// One output of every instance, or with `None` all of them, once the whole module is ready.
    Outputs {
        of: ItemId,
        only: Option<ItemId>,
    },
}

impl Kind {
    pub fn repetition(&self) -> &Repetition {
        match self {
            Self::Resource(resource) => &resource.repetition,
            Self::ModuleCall(call) => &call.repetition,
            Self::Provider(provider) => &provider.repetition,
            _ => &Repetition::Single,
        }
    }
}

/// The name of the item that holds a resource's status. It is not a valid reference.
pub fn status_of(resource: &str) -> String {
    format!("{resource} status")
}

impl Module {
    pub fn unreadable() -> Self {
        Self { is_partial: true, ..Self::default() }
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.items
            .iter()
            .filter_map(|item| if let Kind::Variable(it) = &item.kind { Some(&**it) } else { None })
    }

    pub fn outputs(&self) -> impl Iterator<Item = (ItemId, &Output)> {
        let items = self.items.iter().enumerate();
        items.filter_map(
            |(id, item)| if let Kind::Output(it) = &item.kind { Some((id, &**it)) } else { None },
        )
    }

    /// The resource block or module call of that name.
    pub fn block_named(&self, name: &str) -> Option<ItemId> {
        match self.items[*self.names.get(name)?].kind {
            Kind::Instances { of, .. } | Kind::Outputs { of, only: None } => Some(of),
            _ => None,
        }
    }

    /// The provider that a local name stands for. The name may have an alias after it.
    pub fn provider_address(&self, name: &str) -> ProviderAddress {
        let name = name.split('.').next().unwrap_or_default();
        let declared = self.required_providers.get(name);
        declared.map_or_else(|| ProviderAddress::implied(name), |it| it.address.clone())
    }

    /// One for each entry of `required_providers`, `provider` block and resource block.
    pub fn provider_requirements(&self) -> impl Iterator<Item = ProviderRequirement> {
        let of_blocks = self.items.iter().filter_map(|Item { name, span, kind, .. }| match kind {
            Kind::Resource(it) => Some(ProviderRequirement::new(it.provider_address.clone(), span)),
            Kind::Provider(it) => {
                let address = self.provider_address(name.strip_prefix("provider.")?);
                Some(ProviderRequirement::new(address, span).with_version(it.version.as_ref()))
            }
            _ => None,
        });
        self.required_providers.values().cloned().chain(of_blocks)
    }

    /// Gives each resource block the address of its provider. Call it after every block is declared.
    pub fn resolve_providers(&mut self) {
        let mut items = std::mem::take(&mut self.items);
        for item in &mut items {
            if let Kind::Resource(resource) = &mut item.kind {
                resource.provider_address = self.provider_address(&resource.provider.name.text);
            }
        }
        self.items = items;
    }

    /// Records the implied moves. Call it after every block is declared.
    pub fn record_implied_moves(&mut self) {
        let mut implied_moves = ImpliedMoves::default();
        for Item { name, kind, .. } in &self.items {
            match kind {
                Kind::Resource(resource) => implied_moves.add(name, &resource.repetition, None),
                Kind::ModuleCall(call) => implied_moves.add(
                    name,
                    &call.repetition,
                    Some(call.module.implied_moves.clone()),
                ),
                _ => {}
            }
        }
        self.implied_moves = Arc::new(implied_moves);
    }

    pub fn declare(&mut self, name: String, span: &Span, kind: Kind) -> Result<(), Diagnostic> {
        if let Some(&first) = self.names.get(&name) {
            let error = Diagnostic::error(format!("`{name}` is declared twice"))
                .label(span, "declared again here");
            return Err(error.label(&self.items[first].span, "first declared here"));
        }
        let of = self.items.len();
        let aggregates = match &kind {
            Kind::Resource(_) => vec![
                (name.clone(), Kind::Instances { of, stage: Stage::Ready }),
                (status_of(&name), Kind::Instances { of, stage: Stage::Settled }),
            ],
            Kind::ModuleCall(call) => (call.module.outputs())
                .map(|(id, output)| {
                    (format!("{name}.{}", output.name), Kind::Outputs { of, only: Some(id) })
                })
                .chain([(name.clone(), Kind::Outputs { of, only: None })])
                .collect(),
            _ => vec![],
        };
        let item = |kind, needs| Item {
            name: name.clone(),
            span: span.clone(),
            kind,
            needs,
            aggregates: vec![],
        };
        self.names.insert(name.clone(), of);
        self.items.push(item(kind, vec![]));
        for (key, kind) in aggregates {
            let id = self.items.len();
            self.names.insert(key, id);
            self.items.push(item(kind, vec![of]));
            self.items[of].aggregates.push(id);
        }
        Ok(())
    }
}

/// A `module` block, with the module that it calls.
pub struct ModuleCall {
    pub module: Rc<Module>,
    /// `None` if it is computed. It is without any credentials.
    pub source: Option<String>,
    pub arguments: BTreeMap<String, Attribute>,
    pub repetition: Repetition,
    pub depends_on: Vec<Reference>,
    /// Maps each provider name in the module to the caller's provider.
    pub providers: BTreeMap<String, ProviderRef>,
}
