//! Changing what a stack stores. The scope is widened before a write and narrowed after a prune.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use serde_json::json;
use tokio::sync::Mutex;

use super::memory::secrets;
use super::parent::{Parent, Scope, config_maps, read_store, store_error};
use super::{Entry, Lock, Memory, Record, Stack};
use crate::cluster::{Api, Mode, Propagation};
use crate::diagnostic::Diagnostic;
use crate::object::{FIELD_MANAGER, Identity, PART_OF_LABEL};

pub struct Writer {
    pub stack: Rc<Stack>,
    pub(super) lock: Rc<Lock>,
    /// Entries that wait to be stored. Whoever stores next takes them all.
    arrivals: RefCell<Vec<Entry>>,
    state: Mutex<State>,
}

struct State {
    stored: Parent,
    /// The record to store before the first write to a member.
    intended: Option<Record>,
    admitted: HashSet<Identity>,
    has_written: bool,
}

impl Writer {
    /// Writes nothing yet, so a run that changes nothing leaves the record as it is.
    pub fn new(stack: Rc<Stack>, lock: Rc<Lock>, intended: Record) -> Self {
        let admitted = intended.entries().map(|entry| entry.identity.clone()).collect();
        let state = State {
            stored: stack.parent.clone(),
            intended: Some(intended),
            admitted,
            has_written: false,
        };
        Self { stack, lock, arrivals: RefCell::default(), state: Mutex::new(state) }
    }

    /// Returns once the stack would find `entry` again after a crash.
    pub async fn admit(&self, entry: Entry) -> Result<(), Diagnostic> {
        self.arrivals.borrow_mut().push(entry);
        self.begin().await
    }

    /// Stores the intended record, unless that is done.
    pub async fn begin(&self) -> Result<(), Diagnostic> {
        let mut state = self.state.lock().await;
        let State { stored, intended, admitted, .. } = &mut *state;
        for entry in
            self.arrivals.take().into_iter().filter(|entry| admitted.insert(entry.identity.clone()))
        {
            intended.get_or_insert_with(|| stored.record.clone()).append(entry);
        }
        if let Some(record) = intended.clone() {
            let mut next = Parent { record, ..stored.clone() };
            next.widen(self.stack.members().keys(), &self.stack.name.home);
            self.store(&mut state, next).await?;
        }
        self.lock.held().await
    }

    /// Stores the final record. With `members`, the scope is narrowed to just those.
    pub async fn finish(
        &self,
        record: Record,
        members: Option<Vec<&Identity>>,
    ) -> Result<(), Diagnostic> {
        let mut state = self.state.lock().await;
        let mut next = Parent { record, ..state.stored.clone() };
        if members.is_some() {
            next.scope = Scope::default();
        }
        next.widen(
            members.unwrap_or_else(|| self.stack.members().keys().collect()),
            &self.stack.name.home,
        );
        if state.has_written || next.is_corrupt || next != state.stored {
            self.store(&mut state, next).await?;
        }
        Ok(())
    }

    pub async fn remember(&self, memory: &Memory) -> Result<(), Diagnostic> {
        if *memory == self.stack.memory {
            return Ok(());
        }
        self.lock.held().await?;
        memory.write(&self.stack.cluster, &self.stack.name).await?;
        let mut state = self.state.lock().await;
        // The run ends with `finish`, which stores this.
        (state.stored.has_secret, state.has_written) = (true, true);
        Ok(())
    }

    /// Removes the Secret and then the parent, once there are no members left.
    pub async fn erase(&self) -> Result<(), Diagnostic> {
        let Stack { cluster, name, parent, memory, .. } = &*self.stack;
        let has_secret = parent.has_secret || *memory != Memory::default();
        for api in has_secret.then(secrets).into_iter().chain([config_maps()]) {
            if let Some(object) = read_store(cluster, &api, name).await? {
                let deleted = cluster.delete(&api, &object, Propagation::Background).await;
                deleted.map_err(|error| store_error(error, "delete", &api, name))?;
            }
        }
        Ok(())
    }

    async fn store(&self, state: &mut State, mut next: Parent) -> Result<(), Diagnostic> {
        self.lock.held().await?;
        next.write(&self.stack.cluster, &self.stack.name).await?;
        (state.stored, state.intended, state.has_written) = (next, None, true);
        Ok(())
    }
}

impl Stack {
    /// The lock and the record need their namespace, so a stack that holds it makes it first, bare.
    pub async fn create_home(&self) -> Result<(), Diagnostic> {
        let metadata = json!({"name": self.name.home, "resourceVersion": "1", "labels": {PART_OF_LABEL: self.name.id()}});
        let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        match self.cluster.apply(&Api::namespaces(), &body, FIELD_MANAGER, Mode::Write).await {
            Err(error) if !error.is_conflict() => {
                Err(error.while_trying_to(format!("create the namespace {}", self.name.home)))
            }
            _ => Ok(()),
        }
    }
}
