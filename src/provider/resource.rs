//! One instance of a block, evaluated and decoded.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::{Context, Exported, Member, WritePermit};
use crate::config::{RecordedResource, Stage, Task};
use crate::diagnostic::{Diagnostics, Outcome, Span};
use crate::object::Path;
use crate::plan::{Change, Refusal, ResourceId};
use crate::state::Entry;
use crate::value::{Block, Selection, Value};

/// An instance of a `resource` block. A plan and an apply each have their own.
///
/// A plan calls `plan`. An apply calls `replan`, judges the change, deletes what `replaced` returns
/// if the action is `Replace`, and calls `apply`. It then calls `wait` for each stage, and
/// `check_again` once all resources are ready.
#[async_trait(?Send)]
pub trait Resource {
    /// What references see, as far as it is known by now.
    fn value(&self) -> Value;

    /// The same, and it may lack the attributes that `selection` leaves out.
    fn selected_value(&self, _selection: &Selection) -> Value {
        self.value()
    }

    /// What it would make if nothing existed, with no diff. It asks nobody.
    fn draft(&self) -> Change;

    /// Compares the block with what exists, and writes nothing.
    async fn plan(&mut self, context: &Context) -> Outcome<Change>;

    /// Plans again just before the write, with every value known. The change must have an id.
    async fn replan(
        &mut self,
        context: &Context,
        _planned: Option<&Change>,
    ) -> Result<Change, AttemptError> {
        Ok(self.plan(context).await?)
    }

    /// What exists in its place, if the last plan found anything.
    fn replaced(&self) -> Option<Rc<dyn Member>>;

    /// What that becomes once it is replaced, if the last plan's change has `creates_first`.
    fn deposed(&self) -> Option<Rc<dyn Member>> {
        None
    }

    /// Carries out what `replan` has just returned. It is called for `Keep` too.
    async fn apply(
        &mut self,
        context: &Context,
        change: &Change,
        permit: &WritePermit,
    ) -> Result<(), AttemptError>;

    /// Waits until the resource reaches `until`, and returns the stage reached.
    async fn wait(
        &mut self,
        _context: &Context,
        _permit: &WritePermit,
        _until: Stage,
    ) -> Outcome<Stage> {
        Ok(Stage::Settled)
    }

    /// Whether it was waited for, and could stop being ready before the run ends.
    fn can_fail_later(&self) -> bool {
        false
    }

    /// Looks at it again, and waits anew if it is no longer ready.
    async fn check_again(&mut self, _context: &Context, _check: Check) -> Outcome {
        Ok(())
    }

    /// Makes the next `replan` and `apply` put back what the last ones updated in place. Returns
    /// whether there is any such update.
    fn prepare_rollback(&mut self) -> bool {
        false
    }

    /// How to undo a write that failed or never became ready, if the block asks for that.
    fn undo(&mut self) -> Option<Undo> {
        None
    }

    /// Once it is applied: the `content` and `state` from which `rollback` decodes it again. The error
    /// says why it cannot be rolled back.
    fn record(&self, _content: &Block) -> Result<RecordedResource, &'static str> {
        Err("its type has no rollback")
    }

    /// What exists, for `state pull`. `change` is what `plan` has returned. With `None`, the member at
    /// its address is asked.
    fn export(&self, _change: &Change) -> Option<Exported> {
        None
    }

    /// Adds to its entry in the record what is needed to delete it later.
    fn complete_entry(&self, _entry: &mut Entry) {}

    /// Whether it may turn out to be `member`, once its values are known.
    fn could_be(&self, _member: &ResourceId) -> bool {
        false
    }

    /// Joins `change` and the `removal` of the member at the same address into one step. Its action
    /// is `Replace`, or `Update` if writing the resource also does away with that member.
    fn succeed(&self, _context: &Context, _change: &Change, _removal: &Change) -> Option<Change> {
        None
    }

    /// Whether the `id` or `identity` of an `import` block names the resource of `change`. `None` if
    /// its type cannot be imported.
    fn is_named_by(&self, _change: &Change, _import_id: &Value) -> Option<bool> {
        None
    }

    /// Where the block sets a field and keeps it set, and the attribute's name there.
    fn enforces(&self, _field: &Path) -> Option<(Span, String)> {
        None
    }
}

/// What is asked of a resource that has been ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// It is ready now, or becomes so again.
    Ready,
    /// The same, and none of its containers has exited since the last check.
    NoRestart,
}

/// An instance of a `data` or `ephemeral` block.
#[async_trait(?Send)]
pub trait DataSource {
    /// What references see, as far as it is known by now.
    fn value(&self) -> Value;

    /// A `Read` whose body is the request. It asks nobody.
    fn draft(&self) -> Change;

    /// Reads it and returns a `Keep` with the answer, or returns the draft if it has to wait.
    async fn plan(&mut self, context: &Context) -> Outcome<Change>;

    /// Reads it, unless the plan did: the user approved what was made from that answer.
    async fn read(&mut self, context: &Context, planned: Option<&Change>) -> Outcome;
}

/// What a provider makes of a block.
pub enum Decoded {
    Resource(Box<dyn Resource>),
    DataSource(Box<dyn DataSource>),
}

impl Decoded {
    /// What references to the task's instance see, as far as they read it.
    pub fn value_for(&self, task: &Task) -> Value {
        task.value(|selection| match self {
            Self::Resource(it) => it.selected_value(selection),
            Self::DataSource(it) => it.value(),
        })
    }

    pub fn draft(&self) -> Change {
        match self {
            Self::Resource(it) => it.draft(),
            Self::DataSource(it) => it.draft(),
        }
    }

    pub async fn plan(&mut self, context: &Context) -> Outcome<Change> {
        match self {
            Self::Resource(it) => it.plan(context).await,
            Self::DataSource(it) => it.plan(context).await,
        }
    }

    pub fn as_resource(&self) -> Option<&dyn Resource> {
        if let Self::Resource(it) = self { Some(&**it) } else { None }
    }
}

/// Why one attempt at a write did not succeed.
pub enum AttemptError {
    /// The executor plans it again, judges that plan, and makes another attempt.
    Retry(Retry),
    /// The same, after deleting what is in the way, and for as long as a controller may lag.
    Refused(Vec<Refusal>),
    Fatal(Diagnostics),
}

/// A failure that may pass.
pub struct Retry {
    /// For how long, from the first attempt, it is worth trying.
    pub patience: Duration,
    /// What to report after that.
    pub errors: Diagnostics,
}

impl<E: Into<Diagnostics>> From<E> for AttemptError {
    fn from(error: E) -> Self {
        Self::Fatal(error.into())
    }
}

/// How a failed write is undone.
pub struct Undo {
    /// What it created, to be deleted. With `None`, another `replan` and `apply` roll it back.
    pub created: Option<Rc<dyn Member>>,
    /// Is added to the errors once that is done.
    pub note: &'static str,
}
