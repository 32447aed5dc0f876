//! The one stream that every printer reads.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::plan::{Goal, Plan};
use crate::diagnostic::Diagnostic;
use crate::plan::Action;
use crate::state::Outputs;

/// Receives the events of a run.
pub type Events = Arc<dyn Fn(Event) + Send + Sync>;

/// Something that has happened. A `subject` is an address or, for a member that has none, its id.
pub enum Event<'a> {
    /// A warning or a note. Errors are returned.
    Diagnostic(&'a Diagnostic),
    /// A request has been answered.
    Answered {
        request: &'a str,
        code: u16,
        took: Duration,
    },
    /// A request has failed, and is sent again.
    Retrying {
        request: &'a str,
        cause: &'a str,
    },
    Planned(&'a Plan<'a>),
    WaitingForLock {
        holder: &'a str,
    },
    /// Another run changed the stack after the plan was made.
    Outdated,
    /// The run was interrupted, and waits for the writes in flight.
    Stopping,
    Began {
        subject: &'a str,
        action: Action,
        /// What it acts on, in words.
        what: &'a str,
    },
    Waiting {
        subject: &'a str,
        obstacle: &'a str,
    },
    /// From a provisioner.
    Output {
        subject: &'a str,
        line: &'a str,
    },
    Finished {
        subject: &'a str,
        action: Action,
    },
    Failed {
        subject: &'a str,
    },
    /// All is ready, and is watched for this much longer.
    Settling(Duration),
    RollingBack {
        subject: &'a str,
    },
    Ended(&'a Summary),
}

/// How an apply ended.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub goal: Goal,
    /// How many resources went through each action, and are ready or gone.
    pub done: BTreeMap<Action, usize>,
    /// Those that changed, and are ready.
    pub ready: Vec<String>,
    pub removed: Vec<String>,
    pub failed: Vec<String>,
    /// What an interruption cut short, or came before.
    pub unfinished: Vec<String>,
    /// Each with the failure that stopped it.
    pub skipped: Vec<(String, String)>,
    /// Planned removals that were left, because pruning follows only a run that succeeded.
    pub unpruned: usize,
    pub rolled_back: Vec<String>,
    /// What a rollback does not undo.
    pub left: Vec<(String, Action)>,
    pub is_success: bool,
    pub was_interrupted: bool,
    /// The number of the revision that the run has made, if it made one.
    pub revision: Option<u64>,
    /// The revision that a `rollback` would now return to.
    pub previous_revision: Option<u64>,
    pub outputs: Outputs,
}
