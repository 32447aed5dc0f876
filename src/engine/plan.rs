//! What a run means to do.

use std::rc::Rc;

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::losses::Loss;
use super::open_stack::{OpenStack, subject};
use super::wanted::Wanted;
use crate::config::{Address, Import, ProviderConfig, ResourceBlock};
use crate::graph::NodeId;
use crate::plan::{Action, Change, Command, ResourceId};
use crate::provider::{Decoded, Instance, Member};
use crate::state::{Location, Output, StackName};
use crate::value::{RecordedBlock, Value};

/// What a run is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    #[default]
    Converge,
    /// A plan with nothing desired.
    Destroy,
    /// The same for the targets alone, which stay where they are.
    #[serde(rename = "let_go")]
    Forget,
}

/// Every step of a run. Once approved, it is the ceiling of what the apply may destroy.
pub struct Plan<'c> {
    pub goal: Goal,
    pub stack: StackName,
    /// The revision that a rollback returns to.
    pub returns_to: Option<u64>,
    pub outputs: Vec<OutputChange>,
    /// `None` while the default provider's settings are not known.
    pub(super) home: Option<Rc<OpenStack>>,
    pub(super) stacks: Vec<Rc<OpenStack>>,
    /// Sorted by address.
    pub(super) declared: Vec<Declared<'c>>,
    pub(super) removals: Vec<Removal>,
    /// By location.
    pub(super) wanted: HashMap<String, Wanted>,
    pub(super) imports: Vec<Import>,
    /// The first node of each pair is refused until the second has run.
    pub(super) cures: Vec<(NodeId, NodeId)>,
}

/// An output that is added, changed or removed.
pub struct OutputChange {
    pub name: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// An instance of a block in the configuration.
pub(super) struct Declared<'c> {
    pub address: Address,
    pub node: NodeId,
    pub block: &'c ResourceBlock,
    pub provider: Rc<ProviderConfig>,
    /// `None` in a draft, while the provider's settings are not known, and for what needs no state.
    pub stack: Option<Rc<OpenStack>>,
    /// `None` in a draft.
    pub decoded: Option<Decoded>,
    pub change: Change,
    pub side_effects: SideEffects,
}

/// A member that leaves the stack.
pub(super) struct Removal {
    pub address: Option<Address>,
    pub stack: Rc<OpenStack>,
    pub id: ResourceId,
    pub member: Rc<dyn Member>,
    /// `prevent_destroy` holds for it.
    pub is_protected: bool,
    pub change: Change,
    pub side_effects: SideEffects,
    /// The block at the same address now names another resource, and this step covers both.
    pub replacement: Option<Change>,
    /// It goes before its replacement is made, and not with the pruning.
    pub goes_first: bool,
}

/// What a step does besides its change.
#[derive(Clone, Default)]
pub struct SideEffects {
    /// What it takes along.
    pub losses: Vec<Loss>,
    /// What it may take along too, but the plan could not look at.
    pub unseen: Vec<String>,
    /// The provisioners that run before the resource is deleted or replaced.
    pub destroy_commands: Vec<Command>,
    /// Those that run once it is made.
    pub commands: Vec<Command>,
}

/// One entry of the plan as it is shown.
pub struct Step<'a> {
    pub address: Option<&'a Address>,
    pub location: Option<&'a Location>,
    /// The member that is replaced by a resource with another id.
    pub previous: Option<&'a ResourceId>,
    pub change: &'a Change,
    pub side_effects: &'a SideEffects,
}

impl Step<'_> {
    pub fn subject(&self) -> String {
        let id = || self.change.id.as_ref().map(ResourceId::to_string);
        self.address.map(Address::to_string).or_else(id).unwrap_or_default()
    }

    /// Whether anything may be lost by it: the resource itself, or what it takes along.
    pub fn may_destroy(&self) -> bool {
        self.change.may_delete() || !self.side_effects.losses.is_empty()
    }
}

impl Declared<'_> {
    /// Tells locations apart, as far as they are known.
    pub fn location(&self) -> &str {
        self.stack.as_ref().map_or(&self.provider.address, |stack| stack.key())
    }

    pub fn as_instance(&self) -> Instance<'_> {
        Instance {
            address: &self.address,
            block: self.block,
            provider: &self.provider,
            location: self.location(),
            change: &self.change,
            resource: self.decoded.as_ref().and_then(Decoded::as_resource),
        }
    }
}

impl Removal {
    pub fn subject(&self) -> String {
        subject(self.address.as_ref(), &self.id)
    }

    /// Writing its replacement does away with it, so nothing is deleted.
    pub fn is_taken_over(&self) -> bool {
        self.replacement.as_ref().is_some_and(|it| it.action == Action::Update)
    }

    pub fn may_delete(&self) -> bool {
        self.change.action == Action::Delete && !self.is_taken_over()
    }

    /// Whether it may go before the pruning, if it is in the way of a write.
    pub fn may_go_early(&self) -> bool {
        let is_free = self.replacement.is_none() && !self.change.uncertain && !self.id.holds_data();
        self.goes_first || self.may_delete() && is_free
    }
}

impl<'c> Plan<'c> {
    /// The home first.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.home_first().map(|open| &open.stack.location)
    }

    pub(super) fn home_first(&self) -> impl Iterator<Item = &Rc<OpenStack>> {
        self.home.iter().chain(&self.stacks).unique_by(|open| open.key())
    }

    /// All that changes, by address, with what is destructive last.
    pub fn steps(&self) -> Vec<Step<'_>> {
        let replaced = self.replaced();
        let declared = self
            .declared
            .iter()
            .filter(|it| it.change.action != Action::Keep && !replaced.contains_key(&it.address));
        let declared = declared.map(|it| Step {
            address: Some(&it.address),
            location: it.stack.as_ref().map(|open| &open.stack.location),
            previous: None,
            change: &it.change,
            side_effects: &it.side_effects,
        });
        let removals = self.removals.iter().map(|it| Step {
            address: it.address.as_ref(),
            location: Some(&it.stack.stack.location),
            previous: it.replacement.is_some().then_some(&it.id),
            change: it.replacement.as_ref().unwrap_or(&it.change),
            side_effects: &it.side_effects,
        });
        let steps = declared.chain(removals);
        steps.sorted_by_key(|step| (step.may_destroy(), step.address, &step.change.id)).collect()
    }

    /// Every instance of the configuration, changed or not, by address.
    pub fn instances(&self) -> impl Iterator<Item = Instance<'_>> {
        self.declared.iter().map(Declared::as_instance)
    }

    /// As the last apply left them.
    pub fn stored_outputs(&self) -> impl Iterator<Item = (&String, &Output)> {
        self.home.iter().flat_map(|home| &home.outputs)
    }

    /// The arguments of each instance in the last successful revision, as far as those can be read.
    pub async fn last_arguments(&self) -> HashMap<String, RecordedBlock> {
        let read = async || {
            let home = self.home.as_ref()?;
            let number = home.record().history.last_restorable()?.number;
            home.store.read_revision(number).await.ok()?
        };
        let resources = read().await.unwrap_or_default().resources.into_iter();
        resources.filter_map(|(at, it)| Some((at, it.block.ok()?.content))).collect()
    }

    pub fn has_changes(&self) -> bool {
        let is_change = |it: &Declared| !matches!(it.change.action, Action::Keep | Action::Read);
        !self.outputs.is_empty() || !self.removals.is_empty() || self.declared.iter().any(is_change)
    }

    /// The members that go because their block now names another, by that block's address.
    pub(super) fn replaced(&self) -> HashMap<&Address, &Removal> {
        let replaced = self.removals.iter().filter(|removal| removal.replacement.is_some());
        replaced.filter_map(|removal| Some((removal.address.as_ref()?, removal))).collect()
    }

    pub(super) fn declared_in(&self, stack: &OpenStack) -> impl Iterator<Item = &Declared<'c>> {
        self.declared.iter().filter(|declared| declared.location() == stack.key())
    }

    pub(super) fn removals_in(&self, stack: &OpenStack) -> impl Iterator<Item = &Removal> {
        self.removals.iter().filter(|removal| removal.stack.key() == stack.key())
    }
}
