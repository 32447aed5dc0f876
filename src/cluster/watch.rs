//! Watches, shared by all who wait on one kind in one namespace. They hold no request slot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use futures::StreamExt;
use kube::runtime::watcher;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};

use super::Api;
use super::untyped::Untyped;
use crate::object::{Json, JsonExt};

/// A cache is optional, so a list that keeps failing holds its readers up only for this long.
const FIRST_LIST: Duration = Duration::from_secs(10);

/// The pause after a watch error. It does not grow, or the end of a rollout would be seen late.
const PAUSE: Duration = Duration::from_millis(500);

/// The latest state of one watched object.
#[derive(Clone, Debug, Default)]
pub enum WatchState {
    /// The watch has not finished its first list.
    #[default]
    Pending,
    /// The object has not been seen. One that was just created may still appear.
    Absent,
    Present(Arc<Json>),
    /// The object was deleted; this is its last state.
    Deleted(Arc<Json>),
    /// The server refused the watch.
    Refused,
}

/// A stream of the states of one watched object.
pub struct Subscription(watch::Receiver<WatchState>);

impl Subscription {
    /// Returns the current state at first, and then each newer one.
    pub async fn next(&mut self) -> WatchState {
        if self.0.changed().await.is_err() {
            // The watch has ended, so there will be no more events.
            std::future::pending::<()>().await;
        }
        self.0.borrow_and_update().clone()
    }

    /// Returns the current state, and leaves it for `next` too.
    pub fn peek(&self) -> WatchState {
        self.0.borrow().clone()
    }

    /// Waits for the first list, after which no change to the object can be missed.
    pub async fn established(&mut self) {
        drop(self.0.wait_for(|watch_state| !matches!(watch_state, WatchState::Pending)).await);
        self.0.mark_changed();
    }
}

/// A watch cache of one kind in one namespace. It keeps deleted objects too.
#[derive(Default)]
pub struct WatchCache(Arc<Mutex<Store>>);

impl WatchCache {
    /// The objects that `subject` controls, or the events that involve it.
    pub fn about(&self, subject: &Json) -> Vec<Arc<Json>> {
        let store = locked(&self.0);
        let seen = |name| match &*store.names.get(name)?.borrow() {
            WatchState::Present(object) | WatchState::Deleted(object) => Some(object.clone()),
            _ => None,
        };
        store.by_subject.get(subject.uid()).into_iter().flatten().filter_map(seen).collect()
    }

    /// The objects that still exist, and whose controller's name is `name`, or starts with `name-`.
    pub fn with_controller_named_like(&self, name: &str) -> Vec<Arc<Json>> {
        let store = locked(&self.0);
        let present = |name| match &*store.names.get(name)?.borrow() {
            WatchState::Present(object) => Some(object.clone()),
            _ => None,
        };
        // A dot is the character after the hyphen.
        let controllers = store.by_controller.range(name.to_owned()..format!("{name}."));
        controllers.flat_map(|(_, names)| names).filter_map(present).collect()
    }
}

#[derive(Default)]
pub(super) struct Watches {
    stores: Mutex<HashMap<Scope, Arc<Mutex<Store>>>>,
    /// The watch tasks, which end when this is dropped.
    tasks: Mutex<JoinSet<()>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope {
    api: Api,
    namespace: Option<String>,
    labels: String,
    fields: &'static str,
}

#[derive(Default)]
struct Store {
    names: HashMap<String, watch::Sender<WatchState>>,
    /// Object names by the uid of their controller or, for events, of the involved object.
    by_subject: HashMap<String, BTreeSet<String>>,
    /// Object names by the name of their controller.
    by_controller: BTreeMap<String, BTreeSet<String>>,
    /// When someone first waited for its list.
    first_asked: Option<Instant>,
    /// The state of a name that has not been seen.
    unseen: WatchState,
}

impl Store {
    fn channel(&mut self, name: &str) -> &watch::Sender<WatchState> {
        self.names.entry(name.to_owned()).or_insert_with(|| watch::Sender::new(self.unseen.clone()))
    }

    /// Sets the state of every name except those in `except`.
    fn publish_to_all(&mut self, watch_state: WatchState, except: &HashSet<String>) {
        for (_, channel) in self.names.iter().filter(|(name, _)| !except.contains(*name)) {
            let last = channel.borrow().clone();
            channel.send_replace(match (last, &watch_state) {
                (WatchState::Present(object) | WatchState::Deleted(object), WatchState::Absent) => {
                    WatchState::Deleted(object)
                }
                _ => watch_state.clone(),
            });
        }
        self.unseen = watch_state;
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watches {
    pub fn subscribe(
        &self,
        client: impl FnOnce() -> kube::Client,
        api: &Api,
        namespace: Option<&str>,
        labels: &str,
        name: &str,
    ) -> Subscription {
        let scope = Scope {
            api: api.clone(),
            namespace: namespace.map(str::to_owned),
            labels: labels.to_owned(),
            fields: "",
        };
        let mut receiver = locked(&self.store(client, scope)).channel(name).subscribe();
        receiver.mark_changed();
        Subscription(receiver)
    }

    pub async fn watch_all(
        &self,
        client: impl FnOnce() -> kube::Client,
        api: &Api,
        namespace: &str,
        fields: &'static str,
    ) -> WatchCache {
        let store = self.store(
            client,
            Scope {
                api: api.clone(),
                namespace: Some(namespace.to_owned()),
                labels: String::new(),
                fields,
            },
        );
        let mut probe = Subscription(locked(&store).channel("").subscribe());
        let asked = *locked(&store).first_asked.get_or_insert_with(Instant::now);
        drop(timeout_at(asked + FIRST_LIST, probe.established()).await);
        WatchCache(store)
    }

    fn store(&self, client: impl FnOnce() -> kube::Client, scope: Scope) -> Arc<Mutex<Store>> {
        let mut stores = locked(&self.stores);
        let store = stores.entry(scope).or_insert_with_key(|scope| {
            let store = Arc::default();
            locked(&self.tasks).spawn(follow(client(), scope.clone(), Arc::clone(&store)));
            store
        });
        store.clone()
    }
}

async fn follow(
    client: kube::Client,
    Scope { api, namespace, labels, fields }: Scope,
    store: Arc<Mutex<Store>>,
) {
    let collection = match &namespace {
        Some(namespace) => kube::Api::<Untyped>::namespaced_with(client, namespace, &api),
        None => kube::Api::all_with(client, &api),
    };
    let publish = |Untyped { mut object, .. }, watch_state: fn(Arc<Json>) -> WatchState| {
        if !object.is_object() {
            return String::new();
        }
        object["apiVersion"] = api.api_version.as_str().into();
        object["kind"] = api.kind.kind.as_str().into();
        let name = object.name().unwrap_or_default().to_owned();
        let mut store = locked(&store);
        if let Some(uid) = object.controller().unwrap_or(&object["involvedObject"])["uid"].as_str()
        {
            store.by_subject.entry(uid.to_owned()).or_default().insert(name.clone());
        }
        if let Some(controller) = object.controller().and_then(|it| it["name"].as_str()) {
            store.by_controller.entry(controller.to_owned()).or_default().insert(name.clone());
        }
        store.channel(&name).send_replace(watch_state(Arc::new(object)));
        name
    };
    let mut events =
        watcher(collection, watcher::Config::default().labels(&labels).fields(fields)).boxed();
    let mut listed = HashSet::default();
    while let Some(event) = events.next().await {
        match event {
            Ok(watcher::Event::Init) => listed.clear(),
            Ok(watcher::Event::InitApply(object)) => {
                listed.insert(publish(object, WatchState::Present));
            }
            Ok(watcher::Event::InitDone) => {
                locked(&store).publish_to_all(WatchState::Absent, &listed)
            }
            Ok(watcher::Event::Apply(object)) => drop(publish(object, WatchState::Present)),
            Ok(watcher::Event::Delete(object)) => drop(publish(object, WatchState::Deleted)),
            Err(
                watcher::Error::InitialListFailed(kube::Error::Api(status))
                | watcher::Error::WatchStartFailed(kube::Error::Api(status))
                | watcher::Error::WatchError(status),
            ) if matches!(status.code, 401 | 403 | 405) => {
                return locked(&store).publish_to_all(WatchState::Refused, &HashSet::default());
            }
            // The watcher restarts by itself, and every waiter has a deadline.
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}
