//! The watch loop and the writes that the simulated kubelet and cloud share.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use kube::api::{DeleteParams, Patch, PatchParams, Preconditions};
use kube::runtime::controller::{Action, Config};
use kube::runtime::{Controller, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const CONCURRENCY: u16 = 16;
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// A built-in kind of object.
pub trait Kind:
    Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static
{
}

impl<K> Kind for K where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static
{
}

/// Calls `reconcile` in the background whenever an object that the field selector matches changes.
pub fn spawn<K: Kind, F>(
    client: &Client,
    field_selector: &str,
    reconcile: impl Fn(Client, Arc<K>) -> F + Send + 'static,
) where
    F: Future<Output = kube::Result<Action>> + Send + 'static,
{
    let selection = watcher::Config::default().fields(field_selector);
    let results = Controller::new(Api::all(client.clone()), selection)
        .with_config(Config::default().concurrency(CONCURRENCY))
        .run(
            move |object, client: Arc<Client>| reconcile(Client::clone(&client), object),
            |object, error, _| retry(&*object, error),
            Arc::new(client.clone()),
        );
    tokio::spawn(results.for_each(|_| async {}));
}

fn retry<K: Kind>(object: &K, error: &kube::Error) -> Action {
    // Losing a race is routine, and so is the end of the cluster.
    if let kube::Error::Api(status) = error
        && matches!(status.code, 400 | 422)
    {
        eprintln!("sandbox: {} {}: {}", K::kind(&()), object.name_any(), status.message);
    }
    Action::requeue(RETRY_DELAY)
}

/// The API of the namespace that `object` is in.
pub fn api_of<K: Kind<Scope = NamespaceResourceScope>>(client: &Client, object: &K) -> Api<K> {
    Api::namespaced(client.clone(), &object.namespace().unwrap_or_default())
}

/// Merges `status` into the object's, unless the object has changed since it was read.
pub async fn set_status<K: Kind>(api: &Api<K>, object: &K, status: Value) -> kube::Result<()> {
    let version = object.resource_version();
    let patch = json!({ "metadata": { "resourceVersion": version }, "status": status });
    let params = PatchParams { field_manager: Some("sandbox".into()), ..PatchParams::default() };
    api.patch_status(&object.name_any(), &params, &Patch::Merge(patch)).await.map(drop)
}

/// Deletes this very object, and not a successor of the same name, with no grace period.
pub async fn delete_now<K: Kind>(api: &Api<K>, object: &K) -> kube::Result<()> {
    let same_object = Preconditions { uid: object.uid(), resource_version: None };
    let params = DeleteParams::default().grace_period(0).preconditions(same_object);
    api.delete(&object.name_any(), &params).await.map(drop)
}
