//! A provider: a set of block types, and what is known of them together.

use std::rc::Rc;

use async_trait::async_trait;

use super::{Decoded, Dependency, Instance, Member, RemovalOrder, Review};
use crate::config::{Address, Findings, Mode, ProviderConfig, ResourceBlock};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::eval::Phase;
use crate::manifest::Arguments;
use crate::object::Json;
use crate::plan::{Change, Refusal, ResourceId};
use crate::schema::plain_type;
use crate::state::{Location, StackName, State};
use crate::value::Block;

/// Serves some types of block for the length of one run. Only the first three methods are required.
#[async_trait(?Send)]
pub trait Provider {
    /// The types that it serves in `resource`, `data` or `ephemeral` blocks.
    fn type_names(&self, mode: Mode) -> Vec<&'static str>;

    /// Reads a block of one of its types, and asks nobody. `None` after an error.
    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded>;

    /// Finds the resources of its types that a stack holds.
    async fn find_members(&self, search: &Search<'_>) -> Outcome<Found>;

    /// Runs while the stack's state is read, and fetches what `find_members` will need in any case.
    async fn prepare_search(&self, _location: &Location, _expected: &[Expected]) {}

    /// All that is wrong with a `provider` block, if it is one of its own. It asks nobody.
    fn check_config(&self, _config: &ProviderConfig) -> Diagnostics {
        Diagnostics::default()
    }

    /// What to use in place of a type that it lacks.
    fn hint_for_unknown_type(&self, _name: &str, _mode: Mode) -> Option<&'static str> {
        None
    }

    /// Whether a `moved` block may turn one type into another. Either may be another provider's.
    fn allows_move(&self, from: &str, to: &str) -> bool {
        let own = self.type_names(Mode::Managed);
        own.contains(&from) && own.contains(&to)
    }

    /// Asks for a newer description of a block's type, after the block failed to decode.
    async fn refresh_schema(&self, _block: &ResourceBlock, _config: &Rc<ProviderConfig>) {}

    /// The order that its resources imply for a plan or an apply, the strongest first.
    fn infer_order(&self, _instances: &[Instance], _phase: Phase) -> Vec<Dependency> {
        vec![]
    }

    /// The order in which members of one location can be deleted.
    fn order_removals(&self, _members: &[&dyn Member]) -> RemovalOrder {
        RemovalOrder::default()
    }

    /// Whether a step that comes earlier anyway could cure a refusal.
    fn could_cure(&self, _refusal: &Refusal, _earlier: &Instance) -> bool {
        false
    }

    /// The positions of the `steps` that bear on a refusal, and so are worth taking first. `config`
    /// is the provider block of what was refused.
    async fn find_cures(
        &self,
        _config: &Rc<ProviderConfig>,
        _refusal: &Refusal,
        _steps: &[&Change],
    ) -> Vec<usize> {
        vec![]
    }

    /// The errors and warnings that show only when a plan is seen whole.
    fn review(&self, _plan: &Review) -> Diagnostics {
        Diagnostics::default()
    }

    /// Finds a missing permission before the first write, and not halfway through.
    async fn check_permissions(&self, _plan: &Review<'_>) -> Outcome {
        Ok(())
    }
}

/// One evaluation of one instance.
#[derive(Clone, Copy)]
pub struct DecodeRequest<'a> {
    pub block: &'a ResourceBlock,
    pub address: &'a Address,
    pub content: &'a Block,
    /// `None` for a block that is only checked, because it has no instance.
    pub provider: Option<&'a ProviderConfig>,
}

impl DecodeRequest<'_> {
    /// The arguments of a type that `schema` describes as a plain list of attributes.
    pub fn arguments(&self, findings: &mut Findings) -> Option<Arguments> {
        let attributes = plain_type(self.block.mode.keyword(), &self.block.type_name.text)?;
        findings.diagnostics.take(Arguments::new(attributes, self.content))
    }
}

/// Where to look for a stack's members.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub stack: &'a StackName,
    pub location: &'a Location,
    pub state: &'a State,
    /// What the configuration is known to hold, so that it can be read in bulk.
    pub expected: &'a [Expected],
    /// The record is lost, so members can be anywhere.
    pub is_lost: bool,
    /// Whether the configuration has a block for a recorded address.
    pub has_block: &'a dyn Fn(&str) -> bool,
}

/// A resource that the configuration holds.
#[derive(Clone, Debug)]
pub struct Expected {
    pub id: ResourceId,
    /// The version that its block is written in. Empty if it has none.
    pub api_version: String,
}

/// What a search found.
#[derive(Default)]
pub struct Found {
    pub members: Vec<Rc<dyn Member>>,
    /// These are recorded and labelled, but someone else made them, as by restoring a backup.
    pub copies: Vec<ResourceId>,
}

impl Search<'_> {
    /// The type, address and stored state of each resource that its address identifies.
    pub fn stored_resources(&self) -> impl Iterator<Item = (String, &str, &Json)> {
        self.state.values.resources().filter_map(|(text, stored)| {
            let address: Address = text.parse().ok()?;
            Some((address.resource_type().to_owned(), text, stored))
        })
    }
}

impl FromIterator<Rc<dyn Member>> for Found {
    fn from_iter<I: IntoIterator<Item = Rc<dyn Member>>>(members: I) -> Self {
        Self { members: members.into_iter().collect(), copies: vec![] }
    }
}
