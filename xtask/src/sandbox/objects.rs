//! Plain requests for the objects of the built-in kinds. Starting kubectl for each of them would take
//! a fifth of the tests' time.

use std::sync::Arc;

use anyhow::Result;
use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject, ListParams, Patch, PatchParams, PostParams};
use kube::discovery::{Discovery, Scope};
use serde_json::{Value, json};
use tokio::runtime::Handle;

/// The administrator's client, with the kinds that a new cluster serves.
#[derive(Clone)]
pub struct Objects {
    runtime: Handle,
    client: Client,
    kinds: Arc<[(ApiResource, Scope)]>,
}

/// The objects of one kind in one namespace. Its methods block.
pub struct Collection<'a> {
    runtime: &'a Handle,
    api: Api<DynamicObject>,
}

impl Objects {
    pub(super) async fn discover(client: Client) -> Result<Self> {
        let discovery = Discovery::new(client.clone()).run().await?;
        let kinds = discovery.groups_alphabetical().into_iter();
        let kinds = kinds.flat_map(|group| group.recommended_resources());
        let kinds = kinds.map(|(resource, capabilities)| (resource, capabilities.scope)).collect();
        Ok(Self { runtime: Handle::current(), client, kinds })
    }

    /// `None` unless `kind` is the name or the plural of a built-in kind.
    pub fn of(&self, kind: &str, namespace: &str) -> Option<Collection<'_>> {
        let is_named = |it: &ApiResource| it.kind.eq_ignore_ascii_case(kind) || it.plural == kind;
        let (resource, scope) = self.kinds.iter().find(|(it, _)| is_named(it))?;
        Some(self.collection(resource, scope, namespace))
    }

    /// The same for an object's `apiVersion` and `kind`.
    pub fn of_version(&self, version: &str, kind: &str, namespace: &str) -> Option<Collection<'_>> {
        let (resource, scope) = self.kinds.iter().find(|(it, _)| it.kind == kind)?;
        let resource = ApiResource {
            api_version: version.to_owned(),
            version: version.rsplit('/').next()?.to_owned(),
            ..resource.clone()
        };
        Some(self.collection(&resource, scope, namespace))
    }

    fn collection(&self, resource: &ApiResource, scope: &Scope, namespace: &str) -> Collection<'_> {
        let api = match scope {
            Scope::Cluster => Api::all_with(self.client.clone(), resource),
            Scope::Namespaced => Api::namespaced_with(self.client.clone(), namespace, resource),
        };
        Collection { runtime: &self.runtime, api }
    }
}

impl Collection<'_> {
    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.runtime.block_on(self.api.get_opt(name))?.map(|it| json!(it)))
    }

    pub fn list(&self) -> Result<Vec<Value>> {
        let list = self.runtime.block_on(self.api.list(&ListParams::default()))?;
        Ok(list.items.into_iter().map(|it| json!(it)).collect())
    }

    pub fn create(&self, object: Value) -> Result<()> {
        let object = serde_json::from_value(object)?;
        self.runtime.block_on(self.api.create(&PostParams::default(), &object))?;
        Ok(())
    }

    pub fn merge(&self, name: &str, patch: Value) -> Result<()> {
        self.runtime.block_on(self.api.patch(
            name,
            &PatchParams::default(),
            &Patch::Merge(patch),
        ))?;
        Ok(())
    }
}
