//! The interface to wherever stacks are kept.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::{History, Outputs, RevisionContent, Snapshot, StackName, State};
use crate::config::ProviderConfig;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::plan::ResourceId;

/// Keeps stacks. A stack may be spread over several locations, each with a [`Store`] of its own.
#[async_trait(?Send)]
pub trait Backend {
    /// The provider blocks that lead to locations, out of those that are `written` and those that are
    /// `used` by resources which keep their state beside them. The first leads to the stack's home,
    /// and is always there.
    fn select(
        &self,
        written: Vec<Rc<ProviderConfig>>,
        used: Vec<Rc<ProviderConfig>>,
    ) -> Vec<Rc<ProviderConfig>>;

    /// Is told all such blocks before the first is opened, and checks that they fit together.
    async fn prepare(&self, providers: &[Rc<ProviderConfig>]) -> Outcome;

    /// The store for the resources of `provider`. `None` while its settings are not known.
    async fn open(
        &self,
        provider: &Rc<ProviderConfig>,
        name: &StackName,
    ) -> Outcome<Option<Rc<dyn Store>>>;

    /// Waits while a lock of this run is overdue, and fails if one is lost.
    async fn confirm_locks(&self) -> Result<(), Diagnostic>;

    /// Holds new requests back, and returns once those in flight have ended.
    async fn drain(&self);
}

/// One stack at one location.
#[async_trait(?Send)]
pub trait Store {
    fn location(&self) -> &Location;

    /// The same at each address of the location, as far as this user can tell.
    async fn location_id(&self) -> Result<String, Diagnostic>;

    async fn read(&self) -> Result<Snapshot, Diagnostic>;

    /// Needs no access to the rest of the state. `None` if there is no such stack.
    async fn read_outputs(&self) -> Result<Option<Outputs>, Diagnostic>;

    /// Needs no access to anything secret. `None` if there is no record.
    async fn read_history(&self) -> Result<Option<History>, Diagnostic>;

    /// `None` if it is gone.
    async fn read_revision(&self, number: u64) -> Result<Option<RevisionContent>, Diagnostic>;

    /// Whether no other run has written since `read`.
    async fn is_current(&self) -> Result<bool, Diagnostic>;

    /// `on_wait` is given the name of a holder that has to be waited for.
    async fn lock(
        &self,
        times: LockTimes,
        on_wait: &dyn for<'a> Fn(&'a str),
    ) -> Result<Rc<dyn Lock>, Diagnostic>;

    /// Whether a run holds the lock, or died holding it.
    async fn is_locked(&self) -> bool;

    /// Replaces the state. A crash leaves the old one or the new one, never a mixture.
    async fn write(&self, state: &State) -> Result<(), Diagnostic>;

    /// Is called after the first `write`.
    async fn write_outputs(&self, outputs: &Outputs) -> Result<(), Diagnostic>;

    /// Is called before the `write` whose history calls the revision restorable.
    async fn write_revision(&self, number: u64, it: &RevisionContent) -> Result<(), Diagnostic>;

    /// Is called before the `write` whose history drops the revision.
    async fn delete_revision(&self, number: u64) -> Result<(), Diagnostic>;

    /// Removes the state, the outputs and the revisions.
    async fn erase(&self) -> Result<(), Diagnostic>;

    /// The resource in which the state is kept, if a configuration could declare it.
    fn container(&self) -> Option<ResourceId>;

    /// Creates that resource, empty, for a stack that declares it.
    async fn create_container(&self) -> Result<(), Diagnostic>;

    /// Lists the stacks at this location.
    async fn list_stacks(&self) -> Result<Vec<Overview>, Diagnostic>;
}

/// Keeps other runs away from one store.
#[async_trait(?Send)]
pub trait Lock {
    /// A lock that cannot be released expires, so there is nothing to report.
    async fn release(&self);
}

/// Where a store is.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The same for every way of reaching it.
    pub key: String,
    pub server: String,
    /// The kubeconfig context that led there.
    pub context: Option<String>,
}

/// How long a lock lasts, and how long a run waits for one.
#[derive(Clone, Copy, Debug)]
pub struct LockTimes {
    /// How long a lock lasts without renewal.
    pub term: Duration,
    /// How long to wait for a living holder. A dead one is always waited out.
    pub patience: Duration,
}

/// One line of `hullform stacks`.
#[derive(serde::Serialize)]
pub struct Overview {
    pub namespace: String,
    pub name: String,
    /// `None` if its record cannot be read.
    pub members: Option<usize>,
    pub origin: Option<String>,
}
