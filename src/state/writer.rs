//! Changing what a stack stores. The scope is widened before a write and narrowed after a prune.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use foldhash::HashSet;
use tokio::sync::Mutex;

use super::{Entry, Lock, State, StateKey, Store, Values};
use crate::diagnostic::Diagnostic;
use crate::object::Json;
use crate::plan::ResourceId;

/// Holds the state that a run is building, and stores it. Whoever stores next takes every change so
/// far, so many resources share one write.
pub struct Writer {
    store: Rc<dyn Store>,
    home: String,
    state: RefCell<State>,
    recorded: RefCell<HashSet<ResourceId>>,
    /// Counts the changes to `state`. The one that it starts with is the first.
    changes: Cell<u64>,
    /// How many of them the store has.
    stored: Mutex<u64>,
    has_written: Cell<bool>,
}

impl Writer {
    /// Writes nothing yet, so a run that changes nothing leaves the state as it is. The lock is
    /// asked for as proof that it is held.
    pub fn new(store: Rc<dyn Store>, _: &dyn Lock, home: &str, state: State) -> Self {
        let recorded: HashSet<_> = state.record.entries().map(|entry| entry.id.clone()).collect();
        Self {
            store,
            home: home.to_owned(),
            state: state.into(),
            recorded: recorded.into(),
            changes: Cell::new(1),
            stored: Mutex::new(0),
            has_written: Cell::new(false),
        }
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// Whether a write was begun, even one that failed.
    pub fn has_written(&self) -> bool {
        self.has_written.get()
    }

    /// Returns once the stack would find the resource again after a crash.
    pub async fn record(&self, entry: Entry) -> Result<(), Diagnostic> {
        if !self.recorded.borrow_mut().insert(entry.id.clone()) {
            return self.flush().await;
        }
        self.change(|state| {
            state.scope.include(&entry.id, &self.home);
            state.record.append(entry);
        })
        .await
    }

    /// Returns once the value is stored.
    pub async fn set(&self, subject: &str, key: StateKey, value: Json) -> Result<(), Diagnostic> {
        self.change_values(|values| values.set(subject, key, value)).await
    }

    pub async fn remove(&self, subject: &str, key: StateKey) -> Result<(), Diagnostic> {
        self.change_values(|values| values.remove(subject, key)).await
    }

    /// Stores all of a change in one write. `change` returns whether it changed anything.
    pub async fn change_values(
        &self,
        change: impl FnOnce(&mut Values) -> bool,
    ) -> Result<(), Diagnostic> {
        let is_changed = change(&mut self.state.borrow_mut().values);
        if is_changed { self.change(|_| {}).await } else { Ok(()) }
    }

    /// Returns once the changed state is stored.
    pub async fn change(&self, change: impl FnOnce(&mut State)) -> Result<(), Diagnostic> {
        change(&mut self.state.borrow_mut());
        self.changes.update(|count| count + 1);
        self.flush().await
    }

    /// Returns once every change so far is stored.
    pub async fn flush(&self) -> Result<(), Diagnostic> {
        let needed = self.changes.get();
        let mut stored = self.stored.lock().await;
        if *stored < needed {
            let (changes, state) = (self.changes.get(), self.state.borrow().clone());
            self.has_written.set(true);
            self.store.write(&state).await?;
            *stored = changes;
        }
        Ok(())
    }
}
