//! What a resource is told of its run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::RwLock;
use tokio::time::Instant;

use super::take_over::TakeOverState;
use crate::config::{Address, Import, ProviderConfig, ReleaseSettings};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::object::{Json, Path};
use crate::plan::{Change, ResourceId};
use crate::state::{Entry, Stack, StateKey};

/// The settings of a run that bear on a single resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Ask the server even about objects that are seen to be unchanged.
    pub verify: bool,
    /// For a block that has no `timeouts`.
    pub timeout: Option<Duration>,
    /// How long a custom resource may go without a status before it is taken to have none.
    pub status_grace: Duration,
    /// How long a pod may fail in the same way while nothing else in the run moves.
    pub patience: Duration,
    pub rerun_expired_jobs: bool,
    /// A rollback runs the Jobs and the hooks of its revision again.
    pub reruns_jobs: bool,
    /// Remove the fields that people have added with kubectl.
    pub reverts_edits: bool,
    /// The configuration may read a resource version, which adopting must then not change.
    pub reads_versions: bool,
    /// After a failure, put back what the run updated in place.
    pub rolls_back: bool,
    /// Those of `hullform.hcl` for this resource's address.
    pub release: ReleaseSettings,
}

impl Policy {
    pub fn timeout_or_default(&self, own: Option<Duration>) -> Duration {
        own.or(self.timeout).unwrap_or(Duration::from_mins(10))
    }
}

/// What all the resources of a run share.
pub struct RunState {
    pub environment: Environment,
    /// Where values come from that the stack does not have yet, with the moves applied.
    pub terraform_state: TakeOverState,
    /// The `import` blocks, as far as they are known.
    pub imports: RefCell<Vec<Import>>,
    /// Every provider block as the last walk evaluated it, for the members that have no block.
    pub providers: RefCell<Vec<Rc<ProviderConfig>>>,
    /// When any resource last made progress.
    pub last_progress: Cell<Option<Instant>>,
    /// The field manager that gets the fields of what is forgotten, if the user has named one.
    pub next_manager: Option<String>,
    /// Is read-locked while a provisioner or a plugin is at work, which only the user may cut short.
    pub busy: RwLock<()>,
}

impl RunState {
    pub fn note_progress(&self) {
        self.last_progress.set(Some(Instant::now()));
    }
}

/// Why a resource is to be replaced although it could be updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacement {
    Asked,
    Triggered,
}

impl Replacement {
    pub fn cause(self) -> String {
        match self {
            Self::Asked => "--replace",
            Self::Triggered => "replace_triggered_by",
        }
        .to_owned()
    }
}

/// What one resource is given for one step.
#[derive(Clone)]
pub struct Context {
    pub run: Rc<RunState>,
    pub policy: Policy,
    pub stack: Rc<Stack>,
    /// The provider block that leads to its cluster. `None` for a member that no block declares.
    pub provider: Option<Rc<ProviderConfig>>,
    /// The provider block that it names. For a resource that is stored, that is another one.
    pub own_provider: Option<Rc<ProviderConfig>>,
    /// A resource that `own_provider` is made from is about to change.
    pub provider_follows_change: bool,
    pub address: Address,
    pub replace: Option<Replacement>,
    /// Something that it refers to or depends on is about to change.
    pub follows_change: bool,
    /// The same, leaving out what it reaches only through a resource that stays as it is.
    pub uses_change: bool,
    /// `create_before_destroy` holds for it, or for something that depends on it.
    pub creates_first: bool,
    /// The provider block of the stack's home is made from it.
    pub leads_to_home: bool,
    /// It is planned only for the value that it has now.
    pub only_reads: bool,
    /// Whether the stack is to have a resource after the run. A plan knows of none yet.
    pub is_wanted: Rc<dyn Fn(&ResourceId) -> bool>,
    /// The entries of the patches that are to stay, as the whole plan has them. Empty while the
    /// blocks are being planned.
    pub staying_patches: Rc<[Entry]>,
    pub emit: Rc<dyn Fn(Progress)>,
}

impl Context {
    /// The members that are recorded at this address.
    pub fn predecessors(&self) -> &[ResourceId] {
        self.stack.members_at(&self.address.to_string())
    }

    /// A value that the stack held when it was read.
    pub fn stored(&self, subject: &str, key: StateKey) -> Option<&Json> {
        self.stack.state.values.get(subject, key)
    }

    /// The fields of a change's resource that were sensitive when it was last written.
    pub fn was_sensitive(&self, change: &Change) -> &[Path] {
        change.id.as_ref().map_or(&[], |id| self.stack.was_sensitive(id))
    }

    /// How long to wait for a member to go, by what its block said when it was last applied.
    pub fn delete_timeout(&self, id: &ResourceId) -> Duration {
        let own = self.stack.entry(id).and_then(|entry| entry.delete_timeout_seconds);
        // The record can be edited, and a deadline that far away would overflow.
        self.policy.timeout_or_default(
            own.map(|seconds| Duration::from_secs(seconds.min(u32::MAX.into()))),
        )
    }

    pub fn warn(&self, warning: Diagnostic) {
        (self.emit)(Progress::Diagnostic(warning));
    }

    pub fn waiting_for(&self, obstacle: impl Into<String>) {
        (self.emit)(Progress::Waiting(obstacle.into()));
    }
}

/// What a resource reports while it works.
pub enum Progress {
    /// What keeps it from going on.
    Waiting(String),
    /// A line from a provisioner.
    Output(String),
    Diagnostic(Diagnostic),
}
