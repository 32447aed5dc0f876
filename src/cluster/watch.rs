//! Watches, shared by all who wait on one kind in one namespace. They hold no request slot.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::watcher;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::untyped::Untyped;
use super::{Api, Cluster};
use crate::object::{Json, JsonExt};

/// A survey only explains, so it is not worth a long wait.
const FIRST_LIST: Duration = Duration::from_secs(2);

/// After a fault. It does not grow, or a rollout that has long ended would go unseen.
const PAUSE: Duration = Duration::from_millis(500);

/// The latest news of one name.
#[derive(Clone, Debug, Default)]
pub enum Sighting {
    /// The watch has not finished its first list.
    #[default]
    Pending,
    /// Not seen. An object that was only just made may still be on its way.
    Absent,
    Present(Arc<Json>),
    /// With its last state.
    Deleted(Arc<Json>),
    /// The server will not let us watch.
    Refused,
}

pub struct Subscription(watch::Receiver<Sighting>);

impl Subscription {
    /// The current sighting at first, and then each newer one.
    pub async fn next(&mut self) -> Sighting {
        if self.0.changed().await.is_err() {
            // The watch has ended, so there will be no more news.
            std::future::pending::<()>().await;
        }
        self.0.borrow_and_update().clone()
    }

    /// From here on no change to the object can be missed.
    pub async fn established(&mut self) {
        drop(self.0.wait_for(|sighting| !matches!(sighting, Sighting::Pending)).await);
        self.0.mark_changed();
    }
}

/// All of a kind that a namespace holds, or has held since the survey began.
#[derive(Default)]
pub struct Survey(Arc<Mutex<Store>>);

impl Survey {
    /// The objects that `subject` controls, or the events that tell of it.
    pub fn about(&self, subject: &Json) -> Vec<Arc<Json>> {
        let store = locked(&self.0);
        let seen = |name| match &*store.names.get(name)?.borrow() {
            Sighting::Present(object) | Sighting::Deleted(object) => Some(object.clone()),
            _ => None,
        };
        store.by_subject.get(subject.uid()).into_iter().flatten().filter_map(seen).collect()
    }
}

#[derive(Default)]
pub(super) struct Watches {
    stores: Mutex<HashMap<Scope, Arc<Mutex<Store>>>>,
    /// They end when this is dropped.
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
    names: HashMap<String, watch::Sender<Sighting>>,
    /// The names by the uid of their controller, or of the object that they are an event of.
    by_subject: HashMap<String, BTreeSet<String>>,
    /// What holds for a name that has not been seen.
    unseen: Sighting,
}

impl Store {
    fn channel(&mut self, name: &str) -> &watch::Sender<Sighting> {
        self.names.entry(name.to_owned()).or_insert_with(|| watch::Sender::new(self.unseen.clone()))
    }

    /// Tells every name but those in `except`.
    fn announce(&mut self, sighting: Sighting, except: &HashSet<String>) {
        for (_, channel) in self.names.iter().filter(|(name, _)| !except.contains(*name)) {
            let last = channel.borrow().clone();
            channel.send_replace(match (last, &sighting) {
                (Sighting::Present(object) | Sighting::Deleted(object), Sighting::Absent) => {
                    Sighting::Deleted(object)
                }
                _ => sighting.clone(),
            });
        }
        self.unseen = sighting;
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cluster {
    pub fn subscribe(
        &self,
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
        let mut receiver = locked(&self.store(scope)).channel(name).subscribe();
        receiver.mark_changed();
        Subscription(receiver)
    }

    /// It stays empty if the kind may not be watched.
    pub async fn survey(&self, api: &Api, namespace: &str, fields: &'static str) -> Survey {
        let store = self.store(Scope {
            api: api.clone(),
            namespace: Some(namespace.to_owned()),
            labels: String::new(),
            fields,
        });
        let mut nobody = Subscription(locked(&store).channel("").subscribe());
        drop(tokio::time::timeout(FIRST_LIST, nobody.established()).await);
        Survey(store)
    }

    fn store(&self, scope: Scope) -> Arc<Mutex<Store>> {
        let mut watches = locked(&self.watches.stores);
        let store = watches.entry(scope).or_insert_with_key(|scope| {
            let store = Arc::default();
            locked(&self.watches.tasks).spawn(follow(
                self.client(),
                scope.clone(),
                Arc::clone(&store),
            ));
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
    let tell = |Untyped { mut object, .. }, sighting: fn(Arc<Json>) -> Sighting| {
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
        store.channel(&name).send_replace(sighting(Arc::new(object)));
        name
    };
    let mut events =
        watcher(collection, watcher::Config::default().labels(&labels).fields(fields)).boxed();
    let mut listed = HashSet::new();
    while let Some(event) = events.next().await {
        match event {
            Ok(watcher::Event::Init) => listed.clear(),
            Ok(watcher::Event::InitApply(object)) => {
                listed.insert(tell(object, Sighting::Present));
            }
            Ok(watcher::Event::InitDone) => locked(&store).announce(Sighting::Absent, &listed),
            Ok(watcher::Event::Apply(object)) => drop(tell(object, Sighting::Present)),
            Ok(watcher::Event::Delete(object)) => drop(tell(object, Sighting::Deleted)),
            Err(
                watcher::Error::InitialListFailed(kube::Error::Api(status))
                | watcher::Error::WatchStartFailed(kube::Error::Api(status))
                | watcher::Error::WatchError(status),
            ) if matches!(status.code, 401 | 403 | 405) => {
                return locked(&store).announce(Sighting::Refused, &HashSet::new());
            }
            // The watcher starts over by itself, and whoever waits has a deadline.
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}
