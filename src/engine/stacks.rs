//! Opening and locking a run's stack at each of its locations.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use futures::FutureExt;
use futures::future::{join_all, try_join, try_join_all};

use super::draft::Draft;
use super::event::Event;
use super::moves::Moves;
use super::open_stack::OpenStack;
use super::services::Services;
use crate::config::{Address, ProviderConfig};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::memo::Memo;
use crate::object::JsonExt;
use crate::plan::{ResourceId, Secrets};
use crate::provider::{Expected, Found, Search};
use crate::state::{Condition, Lock, Snapshot, Stack, StackName, Store};

/// Provider blocks that reach the same location share its stack and its lock.
pub struct Stacks {
    services: Rc<Services>,
    /// Every address of the configuration, without its keys.
    blocks: HashSet<Address>,
    /// Those of every provider, since which of them share a location is not known yet.
    expected: Vec<Expected>,
    opened: Memo<Rc<OpenStack>>,
    locks: Memo<Rc<dyn Lock>>,
}

impl Stacks {
    pub fn new(services: Rc<Services>, draft: &Draft) -> Self {
        let expected = draft.declared.iter().filter_map(|it| {
            let api_version = it.change.body["apiVersion"].text().to_owned();
            Some(Expected { id: it.change.id.clone()?, api_version })
        });
        Self {
            services,
            blocks: draft.declared.iter().map(|declared| declared.address.block()).collect(),
            expected: expected.collect(),
            opened: Memo::default(),
            locks: Memo::default(),
        }
    }

    /// `None` while the provider's settings are not known.
    pub async fn open(&self, provider: &Rc<ProviderConfig>) -> Outcome<Option<Rc<OpenStack>>> {
        let (backend, options) = (&self.services.registry.backend, &self.services.options);
        let Some(store) = backend.open(provider, &options.stack).await? else { return Ok(None) };
        let read = async || {
            let source = self.open_source(provider).await?;
            self.read(store.clone(), &options.stack, &self.expected, source).await
        };
        self.opened.get(&store.location().key, read).await.map(Some)
    }

    async fn open_source(&self, provider: &Rc<ProviderConfig>) -> Outcome<Option<Rc<OpenStack>>> {
        let Some(name) = &self.services.options.adopt_from else { return Ok(None) };
        let Some(store) = self.services.registry.backend.open(provider, name).await? else {
            return Ok(None);
        };
        let source = self.read(store, name, &[], None).await?;
        if !source.exists() {
            self.services.warn(&Diagnostic::warning(format!(
                "there is no stack `{}` at {} to adopt from",
                name.name, source.stack.location.server
            )));
        }
        Ok(source.exists().then_some(source))
    }

    /// Reads a stack with the configuration's moves applied.
    async fn read(
        &self,
        store: Rc<dyn Store>,
        name: &StackName,
        expected: &[Expected],
        source: Option<Rc<OpenStack>>,
    ) -> Outcome<Rc<OpenStack>> {
        let Services { refactorings, registry, .. } = &*self.services;
        let preparations =
            registry.providers().map(|it| it.prepare_search(store.location(), expected));
        let (Snapshot { mut state, outputs, mut condition }, _) =
            try_join(store.read(), join_all(preparations).map(Ok)).await?;
        let (has_moved, found) = Moves { refactorings, registry }.apply(&mut state);
        self.services.report(found)?;

        let has_block = |address: &str| self.has_block(address);
        let search = Search {
            stack: name,
            location: store.location(),
            state: &state,
            expected,
            is_lost: condition == Condition::Lost,
            has_block: &has_block,
        };
        let mut found = self.find(&search).await?;
        if condition == Condition::Absent && !found.members.is_empty() {
            condition = Condition::Lost;
            found = self.find(&Search { is_lost: true, ..search }).await?;
        }
        let members: BTreeMap<_, _> = found.members.into_iter().map(|it| (it.id(), it)).collect();
        let is_unserved = |address: &&str| !members.contains_key(&ResourceId::addressed(address));
        if let Some(address) = state.values.resources().map(|(it, _)| it).find(is_unserved) {
            let error = format!("stack `{}` holds {address}, whose type is not served", name.name);
            return Err(Diagnostic::error(error).hint("use the version that applied it").into());
        }

        if let Some(source) = &source {
            let mut offered = source.stack.state.values.clone();
            let with_no_block: HashSet<_> = (source.members.keys())
                .filter_map(ResourceId::as_address)
                .filter(|address| !self.has_block(address))
                .collect();
            offered.retain(|subject| !with_no_block.contains(subject));
            state.values.fill_from(offered);
            state.record.lost_values.extend(source.record().lost_values.iter().cloned());
        }
        let stack = Stack::new(
            name.clone(),
            store.location().clone(),
            state,
            members.keys().cloned().collect(),
            source.as_ref().map(|source| source.stack.clone()),
            condition == Condition::Lost,
        );
        for (id, object) in members.iter().filter_map(|(id, it)| Some((id, it.object()?))) {
            Secrets::of(&[object], stack.was_sensitive(id))
                .register_in(&self.services.run.environment);
        }
        Ok(Rc::new(OpenStack {
            is_stored_as_seen: condition == Condition::Current && !has_moved && source.is_none(),
            stack: stack.into(),
            store,
            members,
            copies: found.copies,
            outputs,
            condition,
            source,
        }))
    }

    async fn find(&self, search: &Search<'_>) -> Outcome<Found> {
        let searches = self.services.registry.providers().map(|it| it.find_members(search));
        let mut all = Found::default();
        for found in try_join_all(searches).await? {
            all.members.extend(found.members);
            all.copies.extend(found.copies);
        }
        Ok(all)
    }

    fn has_block(&self, address: &str) -> bool {
        address.parse::<Address>().is_ok_and(|address| self.blocks.contains(&address.block()))
    }

    /// In the order of their keys.
    pub fn opened(&self) -> Vec<Rc<OpenStack>> {
        self.opened.opened()
    }

    /// Makes the next `open` read again.
    pub fn clear(&self) {
        self.opened.clear();
    }

    pub async fn lock(&self, open: &OpenStack) -> Outcome<Rc<dyn Lock>> {
        let acquire = async || {
            let on_wait = |holder: &str| self.services.emit(Event::WaitingForLock { holder });
            Ok(open.store.lock(self.services.options.lock, &on_wait).await?)
        };
        self.locks.get(&format!("{} {}", open.key(), open.stack.name.id()), acquire).await
    }

    pub async fn unlock(&self) {
        join_all(self.locks.opened().iter().map(|lock| lock.release())).await;
    }
}
