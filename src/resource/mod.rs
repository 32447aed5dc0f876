//! One interface to all that a configuration can hold, and an implementation for each family.

mod catalog;
mod leftover;
mod object;
mod observe;

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
pub use catalog::{build, unserved_types};
pub use leftover::Leftover;

use crate::cluster::Cluster;
use crate::config::{Address, Stage};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::object::{Identity, Path};
use crate::plan::{Action, Change};
use crate::stack::{Entry, Stack, Writer};
use crate::value::Value;

pub type Outcome<T = ()> = Result<T, Diagnostics>;

/// One evaluation of one instance. A plan and an apply each make their own.
#[async_trait(?Send)]
pub trait Resource {
    /// What references see, as far as it is known by now.
    fn read(&self) -> Value;

    /// What it would make in an empty cluster, with no diff.
    fn draft(&self) -> Change;

    async fn plan(&mut self, context: &Context) -> Outcome<Change>;

    /// Says what it did, which may be less than was planned.
    async fn apply(&mut self, context: &Context, mandate: Mandate<'_>) -> Outcome<Action>;

    /// Says which stage it has reached, which may be a later one.
    async fn wait(&mut self, context: &Context, until: Stage) -> Outcome<Stage>;

    /// What the stack must remember in order to delete it later.
    fn entry(&self, _address: &Address, _identity: &Identity) -> Option<Entry> {
        None
    }

    /// Where the configuration sets a field and keeps it set, and the attribute's name there.
    fn enforces(&self, _field: &Path) -> Option<(Span, String)> {
        None
    }
}

/// The settings of a run that bear on a single resource.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Ask the server even about objects that are seen to be unchanged.
    pub verify: bool,
    /// For a block that has no `timeouts`.
    pub timeout: Option<Duration>,
    /// How long a custom resource may go without a status before it is taken to have none.
    pub status_grace: Duration,
}

impl Policy {
    fn timeout_or_default(&self, own: Option<Duration>) -> Duration {
        own.or(self.timeout).unwrap_or(Duration::from_mins(10))
    }
}

#[derive(Clone)]
pub struct Context {
    /// With the credentials of the resource's own provider.
    pub cluster: Arc<Cluster>,
    pub stack: Rc<Stack>,
    pub policy: Policy,
    pub address: Address,
    /// The members that are recorded at this address.
    pub predecessors: Vec<Identity>,
    /// `--replace` names it.
    pub must_replace: bool,
    /// What the run wants to keep in this cluster.
    pub spared: Rc<HashSet<Identity>>,
    pub tell: Rc<dyn Fn(News)>,
}

pub enum News {
    Began(Action, Identity),
    Waiting(String),
    Diagnostic(Diagnostic),
}

/// Leave to write. What the user approved is a ceiling, which no later finding raises.
#[derive(Clone, Copy)]
pub struct Mandate<'a> {
    pub writer: &'a Writer,
    pub planned: Option<&'a Change>,
    pub may_destroy: bool,
    pub may_adopt: bool,
    /// Called with the object's name before it is written. It refuses a second claim.
    pub claim: &'a dyn Fn(&Identity) -> Result<(), Diagnostic>,
}
