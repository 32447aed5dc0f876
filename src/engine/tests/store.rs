//! A backend that keeps one state in memory, with no cluster.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;

use crate::config::{ProviderAddress, ProviderConfig};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::plan::ResourceId;
use crate::state::{
    Backend, Condition, History, Location, Lock, LockTimes, Outputs, Overview, RevisionContent,
    Snapshot, StackName, State, Store,
};

#[derive(Clone, Default)]
pub struct MemoryStore(pub Rc<Stored>);

#[derive(Default)]
pub struct Stored {
    location: Location,
    pub snapshot: RefCell<Snapshot>,
    pub revisions: RefCell<BTreeMap<u64, RevisionContent>>,
    pub writes: Cell<usize>,
    pub is_locked: Cell<bool>,
}

#[async_trait(?Send)]
impl Backend for MemoryStore {
    fn select(
        &self,
        _: Vec<Rc<ProviderConfig>>,
        _: Vec<Rc<ProviderConfig>>,
    ) -> Vec<Rc<ProviderConfig>> {
        vec![ProviderConfig::implied(ProviderAddress::implied("memory")).into()]
    }

    async fn prepare(&self, _: &[Rc<ProviderConfig>]) -> Outcome {
        Ok(())
    }

    async fn open(&self, _: &Rc<ProviderConfig>, _: &StackName) -> Outcome<Option<Rc<dyn Store>>> {
        Ok(Some(Rc::new(self.clone())))
    }

    async fn confirm_locks(&self) -> Result<(), Diagnostic> {
        Ok(())
    }

    async fn drain(&self) {}
}

#[async_trait(?Send)]
impl Store for MemoryStore {
    fn location(&self) -> &Location {
        &self.0.location
    }

    async fn location_id(&self) -> Result<String, Diagnostic> {
        Ok("memory".to_owned())
    }

    async fn read(&self) -> Result<Snapshot, Diagnostic> {
        Ok(self.0.snapshot.borrow().clone())
    }

    async fn read_outputs(&self) -> Result<Option<Outputs>, Diagnostic> {
        Ok(Some(self.0.snapshot.borrow().outputs.clone()))
    }

    async fn read_history(&self) -> Result<Option<History>, Diagnostic> {
        Ok(Some(self.0.snapshot.borrow().state.record.history.clone()))
    }

    async fn read_revision(&self, number: u64) -> Result<Option<RevisionContent>, Diagnostic> {
        Ok(self.0.revisions.borrow().get(&number).cloned())
    }

    async fn is_current(&self) -> Result<bool, Diagnostic> {
        Ok(true)
    }

    async fn lock(
        &self,
        _: LockTimes,
        _: &dyn for<'a> Fn(&'a str),
    ) -> Result<Rc<dyn Lock>, Diagnostic> {
        assert!(!self.0.is_locked.replace(true), "the last run kept its lock");
        Ok(Rc::new(self.clone()))
    }

    async fn is_locked(&self) -> bool {
        self.0.is_locked.get()
    }

    async fn write(&self, state: &State) -> Result<(), Diagnostic> {
        assert!(self.0.is_locked.get(), "a write without the lock");
        self.0.writes.update(|count| count + 1);
        let mut snapshot = self.0.snapshot.borrow_mut();
        (snapshot.state, snapshot.condition) = (state.clone(), Condition::Current);
        Ok(())
    }

    async fn write_outputs(&self, outputs: &Outputs) -> Result<(), Diagnostic> {
        self.0.snapshot.borrow_mut().outputs = outputs.clone();
        Ok(())
    }

    async fn write_revision(&self, number: u64, it: &RevisionContent) -> Result<(), Diagnostic> {
        self.0.revisions.borrow_mut().insert(number, it.clone());
        Ok(())
    }

    async fn delete_revision(&self, number: u64) -> Result<(), Diagnostic> {
        self.0.revisions.borrow_mut().remove(&number);
        Ok(())
    }

    async fn erase(&self) -> Result<(), Diagnostic> {
        self.0.revisions.take();
        self.0.snapshot.take();
        Ok(())
    }

    fn container(&self) -> Option<ResourceId> {
        None
    }

    async fn create_container(&self) -> Result<(), Diagnostic> {
        Ok(())
    }

    async fn list_stacks(&self) -> Result<Vec<Overview>, Diagnostic> {
        Ok(vec![])
    }
}

#[async_trait(?Send)]
impl Lock for MemoryStore {
    async fn release(&self) {
        self.0.is_locked.set(false);
    }
}
