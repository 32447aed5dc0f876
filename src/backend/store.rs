//! One stack in one cluster.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use serde_json::json;

use super::format_1::StateSecret;
use super::home::{Home, config_maps, leases};
use super::lock::LeaseLock;
use super::parent::{FORMAT, Parent, Sections};
use super::sections::{self, Section, Slot, Version};
use super::{outputs, overview, revisions};
use crate::cluster::{Api, Mode};
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::object::{FIELD_MANAGER, JsonExt, ObjectId, PART_OF_LABEL};
use crate::plan::ResourceId;
use crate::state::{
    Condition, History, Location, Lock, LockTimes, Outputs, Overview, RevisionContent, Snapshot,
    StackName, State, StateKey, Store, Values,
};

/// The section that holds [`Values`].
const VALUES: &str = "values";

/// The objects that an apply writes in order to keep the stack.
pub fn written_objects(stack: &StackName, has_secrets: bool) -> Vec<ObjectId> {
    let secret = (Api::secrets(), sections::secret_name(stack, VALUES, Slot::A, 0));
    let plain = [config_maps(), leases()].map(|api| (api, stack.object_name()));
    let all = plain.into_iter().chain(has_secrets.then_some(secret));
    all.map(|(api, name)| ObjectId::new(api.kind, Some(&stack.home), &name)).collect()
}

/// Keeps a stack in its home namespace.
pub struct ClusterStore {
    home: Home,
    location: Location,
    environment: Environment,
    stored: RefCell<Stored>,
    /// A write failed or was cut short, so the server may or may not have it.
    is_unsure: Cell<bool>,
}

/// What the cluster had at the last read or write.
#[derive(Clone, Default)]
struct Stored {
    /// The parent's resource version. Empty if there is none.
    version: String,
    serial: u64,
    sections: Sections,
    values: Values,
    /// The outputs in the Secret of format 1, while that exists.
    old_outputs: Option<Outputs>,
}

impl ClusterStore {
    pub fn new(home: Home, location: Location, environment: Environment) -> Self {
        Self {
            home,
            location,
            environment,
            stored: RefCell::default(),
            is_unsure: Cell::new(false),
        }
    }

    fn values(&self) -> Section<'_> {
        Section { home: &self.home, name: VALUES }
    }

    /// Also returns whether the values are those that the parent names.
    async fn read_once(&self) -> Result<(Snapshot, bool), Diagnostic> {
        let (parent, outputs) = tokio::join!(Parent::read(&self.home), outputs::read(&self.home));
        let (parent, outputs) = (parent?, outputs?);
        let record = parent.as_ref().and_then(Parent::record);
        let sections = parent.as_ref().and_then(Parent::sections);
        let named = sections.as_ref().and_then(|sections| sections.get(VALUES).copied());
        let mut copy: Option<(Version, Values)> = match named {
            Some(named) => self.values().read(named.slot).await?,
            None => None,
        };
        let mut is_as_named = copy.as_ref().map(|(version, _)| *version) == named;
        // A backup may have been restored since the values were found to be lost.
        let lacks_values = record.iter().any(|record| !record.lost_values.is_empty());
        let is_old = parent.as_ref().is_some_and(|parent| parent.format() < FORMAT);
        let may_have_any = !is_as_named || sections.is_none() || copy.is_none() && lacks_values;
        let mut old = None;
        if may_have_any {
            let is_expected = parent.as_ref().is_some_and(Parent::expects_old_secret);
            let recovered = async { if is_old { Ok(None) } else { self.values().recover().await } };
            (copy, old) = tokio::try_join!(recovered, StateSecret::read(&self.home, is_expected))?;
            is_as_named &= old.is_some() || !is_expected;
        }

        let condition = match &record {
            Some(_) if is_old || may_have_any => Condition::Outdated,
            Some(_) => Condition::Current,
            None if parent.is_none() && copy.is_none() && old.is_none() && outputs.is_none() => {
                Condition::Absent
            }
            None => Condition::Lost,
        };
        let (old_values, old_outputs) = old.map(|old| (old.values, old.outputs)).unzip();
        let (version, values) = copy.unzip();
        let mut stored = Stored {
            version: parent
                .as_ref()
                .map(|it| it.0.resource_version().to_owned())
                .unwrap_or_default(),
            serial: parent
                .iter()
                .map(Parent::serial)
                .chain(version.map(|it| it.serial))
                .max()
                .unwrap_or(0),
            sections: sections.unwrap_or_default(),
            values: values.clone().unwrap_or_default(),
            old_outputs: old_outputs.map(|old| outputs.clone().filter(|_| !is_old).unwrap_or(old)),
        };
        stored.sections.remove(VALUES);
        stored.sections.extend(version.map(|version| (VALUES.to_owned(), version)));

        let mut state = State {
            record: record.unwrap_or_default(),
            scope: parent.as_ref().map(Parent::scope).unwrap_or_default(),
            values: values.or(old_values).unwrap_or_default(),
        };
        if !is_as_named {
            let addresses = state.record.entries().filter_map(|entry| entry.id.as_address());
            let lost = addresses.filter(|it| state.values.get(it, StateKey::Value).is_none());
            let lost: Vec<_> = lost.map(str::to_owned).collect();
            state.record.lost_values.extend(lost);
        }
        let outputs = stored.old_outputs.clone().or(outputs).unwrap_or_default();
        self.stored.replace(stored);
        Ok((Snapshot { state, outputs, condition }, is_as_named))
    }
}

#[async_trait(?Send)]
impl Store for ClusterStore {
    fn location(&self) -> &Location {
        &self.location
    }

    async fn location_id(&self) -> Result<String, Diagnostic> {
        self.home.cluster.id().await
    }

    async fn read(&self) -> Result<Snapshot, Diagnostic> {
        loop {
            // A plan holds no lock, so an apply may have replaced the Secrets under it.
            let (snapshot, is_as_named) = self.read_once().await?;
            if is_as_named || self.is_current().await? {
                return Ok(snapshot);
            }
        }
    }

    async fn read_outputs(&self) -> Result<Option<Outputs>, Diagnostic> {
        if let Some(outputs) = outputs::read(&self.home).await? {
            return Ok(Some(outputs));
        }
        let Snapshot { outputs, condition, .. } = self.read().await?;
        if outputs.is_empty() && condition != Condition::Absent {
            // "No outputs" must not stand for "may not read them".
            self.home.read(&Api::secrets(), &outputs::secret_name(&self.home.name)).await?;
        }
        Ok((condition != Condition::Absent).then_some(outputs))
    }

    async fn read_history(&self) -> Result<Option<History>, Diagnostic> {
        let record = Parent::read(&self.home).await?.and_then(|parent| parent.record());
        Ok(record.map(|record| record.history))
    }

    async fn read_revision(&self, number: u64) -> Result<Option<RevisionContent>, Diagnostic> {
        revisions::read(&self.home, number).await
    }

    async fn is_current(&self) -> Result<bool, Diagnostic> {
        let parent = Parent::read(&self.home).await?;
        Ok(parent.as_ref().map_or("", |it| it.0.resource_version()) == self.stored.borrow().version)
    }

    async fn lock(
        &self,
        times: LockTimes,
        on_wait: &dyn for<'a> Fn(&'a str),
    ) -> Result<Rc<dyn Lock>, Diagnostic> {
        let (home, environment) = (self.home.clone(), self.environment.clone());
        Ok(Rc::new(LeaseLock::acquire(home, environment, times, on_wait).await?))
    }

    async fn is_locked(&self) -> bool {
        matches!(self.home.read(&leases(), &self.home.name.object_name()).await, Ok(Some(_)))
    }

    async fn write(&self, state: &State) -> Result<(), Diagnostic> {
        if self.is_unsure.replace(true) {
            self.read().await?;
        }
        let Stored { serial, mut sections, values, old_outputs, .. } = self.stored.take();
        let (serial, current) = (serial.wrapping_add(1), sections.get(VALUES).copied());
        if let Some(outputs) = &old_outputs {
            outputs::write(&self.home, outputs).await?;
        }
        if state.values.is_empty() {
            sections.remove(VALUES);
        } else if state.values != values {
            let written = self.values().write(current, serial, &state.values).await?;
            sections.insert(VALUES.to_owned(), written);
        }
        let parent = Parent::write(&self.home, state, serial, &sections).await?;
        if let Some(replaced) = current.filter(|current| sections.get(VALUES) != Some(current)) {
            self.values().clear(replaced.slot).await?;
        }
        if old_outputs.is_some() {
            self.home.delete_secret(&self.home.name.object_name()).await?;
        }
        let (version, values) = (parent.0.resource_version().to_owned(), state.values.clone());
        self.stored.replace(Stored { version, serial, sections, values, old_outputs: None });
        self.is_unsure.set(false);
        Ok(())
    }

    async fn write_outputs(&self, outputs: &Outputs) -> Result<(), Diagnostic> {
        outputs::write(&self.home, outputs).await
    }

    async fn write_revision(&self, number: u64, it: &RevisionContent) -> Result<(), Diagnostic> {
        revisions::write(&self.home, number, it).await
    }

    async fn delete_revision(&self, number: u64) -> Result<(), Diagnostic> {
        revisions::delete(&self.home, number).await
    }

    async fn erase(&self) -> Result<(), Diagnostic> {
        revisions::delete_all(&self.home).await?;
        let Stored { sections, old_outputs, .. } = self.stored.borrow().clone();
        if sections.contains_key(VALUES) || old_outputs.is_some() {
            // Otherwise a crash between two deletions would look like a lost Secret.
            self.write(&State::default()).await?;
        }
        for name in sections.keys().map(String::as_str).filter(|it| *it != VALUES).chain([VALUES]) {
            let section = Section { home: &self.home, name };
            tokio::try_join!(section.clear(Slot::A), section.clear(Slot::B))?;
        }
        let [outputs, old] = [outputs::secret_name(&self.home.name), self.home.name.object_name()];
        tokio::try_join!(self.home.delete_secret(&outputs), self.home.delete_secret(&old))?;
        match Parent::read(&self.home).await? {
            Some(parent) => self.home.delete(&config_maps(), &parent.0).await,
            None => Ok(()),
        }
    }

    fn container(&self) -> Option<ResourceId> {
        Some(ObjectId::of_namespace(&self.home.name.home).into())
    }

    async fn create_container(&self) -> Result<(), Diagnostic> {
        let Home { cluster, name } = &self.home;
        // No object has this version, so the apply can only create.
        let metadata = json!({"name": name.home, "resourceVersion": "1", "labels": {PART_OF_LABEL: name.id()}});
        let body = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        match cluster.apply(&Api::namespaces(), &body, FIELD_MANAGER, Mode::Write).await {
            Err(error) if !error.is_conflict() => {
                Err(error.while_trying_to(format!("create the namespace {}", name.home)))
            }
            _ => Ok(()),
        }
    }

    async fn list_stacks(&self) -> Result<Vec<Overview>, Diagnostic> {
        overview::list(&self.home).await
    }
}
