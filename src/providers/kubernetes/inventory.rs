//! Reading a stack's live objects in few requests.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use futures::future::{join_all, try_join_all};
use itertools::Itertools;

use super::membership::Membership;
use crate::cluster::{Api, ApiError, Cluster, Detail};
use crate::diagnostic::Diagnostic;
use crate::object::{GroupKind, Json, JsonExt, ObjectId, PART_OF_LABEL};
use crate::plan::{PatchId, ResourceId};
use crate::provider::Search;
use crate::state::{Scope, StackName};

/// From this many requests on, one wider list is cheaper.
const MANY: usize = 8;

/// An object that the configuration holds.
struct Expected {
    id: ObjectId,
    api_version: String,
}

/// An object as it was read, with the API that it was read from.
#[derive(Clone, Debug)]
pub struct LiveObject {
    pub api: Api,
    pub object: Arc<Json>,
}

/// What one cluster had of a stack when that was read.
#[derive(Default)]
pub struct Inventory {
    pub objects: BTreeMap<ObjectId, LiveObject>,
    /// The target of each patch.
    pub patches: HashMap<PatchId, LiveObject>,
    /// These have the stack's label, but hullform did not write them.
    pub only_labelled: Vec<ObjectId>,
    /// Members with a generated name whose block is gone, or not known. A block that fits one takes it.
    pub without_block: RefCell<Vec<ObjectId>>,
    /// Expected objects that are known not to exist.
    absent: HashSet<ObjectId>,
}

impl Inventory {
    pub async fn read(cluster: &Cluster, search: &Search<'_>) -> Result<Self, Diagnostic> {
        let expected = search.expected.iter().filter_map(|it| {
            Some(Expected { id: it.id.as_object()?.clone(), api_version: it.api_version.clone() })
        });
        let (expected, scope) = (expected.collect_vec(), &search.state.scope);
        let listed = async {
            let mut inventory = Self::take(cluster, search.stack, scope, &expected).await?;
            if search.is_lost && scope.kinds.is_empty() {
                inventory.search_everywhere(cluster, search.stack, &expected).await?;
            }
            Ok(inventory)
        };
        let (inventory, patches) = tokio::try_join!(listed, patched_objects(cluster, search))?;

        let has_generated_name =
            |it: &LiveObject| it.object["metadata"]["generateName"].is_string();
        let generated = inventory.objects.iter().filter(|(_, it)| has_generated_name(it));
        let mut without_block: BTreeSet<_> = generated.map(|(id, _)| id.clone()).collect();
        for entry in search.state.record.entries() {
            if let Some(id) = entry.id.as_object().filter(|id| without_block.contains(id))
                && (search.has_block)(&entry.address)
            {
                without_block.remove(id);
            }
        }
        Ok(Self { patches, without_block: Vec::from_iter(without_block).into(), ..inventory })
    }

    /// The object as it was when the stack was read, if that is known without asking.
    pub fn recall(&self, api: &Api, id: &ObjectId) -> Option<Option<Arc<Json>>> {
        match self.objects.get(id) {
            Some(live) if live.api.api_version == api.api_version => {
                Some(Some(live.object.clone()))
            }
            _ => self.absent.contains(id).then_some(None),
        }
    }

    async fn take(
        cluster: &Cluster,
        name: &StackName,
        scope: &Scope,
        expected: &[Expected],
    ) -> Result<Self, Diagnostic> {
        let expected = expected.iter().into_group_map_by(|it| &it.id.kind);
        let kinds: BTreeSet<&GroupKind> =
            scope.kinds.iter().chain(expected.keys().copied()).collect();
        let of_kind = |kind| {
            let recorded = scope.kinds.contains(kind).then_some(&scope.namespaces);
            let expected = expected.get(kind).map_or(&[][..], Vec::as_slice);
            async move {
                match Self::of_kind(cluster, name, kind, recorded, expected).await {
                    // Nothing is pruned of a kind that was never recorded, so this was only a shortcut.
                    Err(ApiError::Refused(_)) if recorded.is_none() => Ok(Self::default()),
                    result => result.map_err(|error| {
                        error.while_trying_to(format!("list the stack's {kind} objects"))
                    }),
                }
            }
        };
        let mut inventory = Self::default();
        for part in try_join_all(kinds.into_iter().map(of_kind)).await? {
            inventory.objects.extend(part.objects);
            inventory.absent.extend(part.absent);
            inventory.only_labelled.extend(part.only_labelled);
        }
        Ok(inventory)
    }

    async fn of_kind(
        cluster: &Cluster,
        name: &StackName,
        kind: &GroupKind,
        recorded: Option<&BTreeSet<String>>,
        expected: &[&Expected],
    ) -> Result<Self, ApiError> {
        let as_written = match expected.first() {
            Some(first) => cluster.api(&first.api_version, &kind.kind).await?,
            None => None,
        };
        let api =
            if as_written.is_some() { as_written } else { cluster.preferred_api(kind).await? };
        let Some(api) = api else { return Ok(Self::default()) };

        let recorded =
            recorded.into_iter().flat_map(|namespaces| namespaces.iter().chain([&name.home]));
        let namespaces =
            recorded.chain(expected.iter().filter_map(|it| it.id.namespace.as_ref())).collect();
        let mut inventory = Self::default();
        inventory.add(&api, list_labelled(cluster, name, &api, &namespaces).await?, name);

        let missing =
            expected.iter().map(|it| &it.id).filter(|it| !inventory.objects.contains_key(it));
        let groups = missing.into_group_map_by(|id| id.namespace.as_deref());
        let probes = groups.into_iter().filter(|(_, group)| group.len() >= MANY).map(
            |(namespace, group)| {
                let api = &api;
                async move {
                    let objects = cluster.list(api, namespace, "", Detail::Metadata).await.ok()?;
                    let names: HashSet<_> = objects.iter().filter_map(JsonExt::name).collect();
                    Some(
                        group
                            .into_iter()
                            .filter(|it| !names.contains(it.name.as_str()))
                            .cloned()
                            .collect_vec(),
                    )
                }
            },
        );
        inventory.absent = join_all(probes).await.into_iter().flatten().flatten().collect();
        Ok(inventory)
    }

    /// For a stack whose parent is lost. A kind that cannot be listed cannot be found, and so is
    /// never deleted.
    async fn search_everywhere(
        &mut self,
        cluster: &Cluster,
        name: &StackName,
        expected: &[Expected],
    ) -> Result<(), Diagnostic> {
        let failed =
            |error: ApiError| error.while_trying_to("search the cluster for the stack's members");
        let (apis, _) = cluster.available_apis().await.map_err(failed)?;
        let known: BTreeSet<_> =
            expected.iter().filter_map(|it| it.id.namespace.as_ref()).chain([&name.home]).collect();
        let search = async |api| match cluster
            .list(api, None, &name.selector(), Detail::Packed)
            .await
        {
            Err(error) if error.is_forbidden() => list_labelled(cluster, name, api, &known).await,
            listed => listed,
        };
        for (api, listed) in apis.iter().zip(join_all(apis.iter().map(search)).await) {
            match listed {
                Err(error) if error.is_forbidden() => {}
                listed => self.add(api, listed.map_err(failed)?, name),
            }
        }
        Ok(())
    }

    /// Some aggregated APIs ignore selectors, and one object can be served under two groups.
    fn add(&mut self, api: &Api, objects: Vec<Json>, name: &StackName) {
        let known: HashSet<_> =
            self.objects.values().map(|member| member.object.uid().to_owned()).collect();
        for object in objects {
            match ObjectId::of(&object).filter(|_| !known.contains(object.uid())) {
                Some(id) if Membership::of(&object, name) == Membership::Ours => {
                    self.objects.insert(id, LiveObject { api: api.clone(), object: object.into() });
                }
                Some(id) if object.label(PART_OF_LABEL) == Some(name.id()) => {
                    self.only_labelled.push(id)
                }
                _ => {}
            }
        }
    }
}

async fn list_labelled(
    cluster: &Cluster,
    name: &StackName,
    api: &Api,
    namespaces: &BTreeSet<&String>,
) -> Result<Vec<Json>, ApiError> {
    let selector = name.selector();
    if !api.namespaced || namespaces.len() >= MANY {
        match cluster.list(api, None, &selector, Detail::Packed).await {
            Err(error) if error.is_forbidden() && api.namespaced => {}
            listed => return listed,
        }
    }
    let lists = namespaces
        .iter()
        .map(|namespace| cluster.list(api, Some(namespace), &selector, Detail::Packed));
    Ok(try_join_all(lists).await?.into_iter().flatten().collect())
}

/// A patch leaves no label, so only the record knows where to look.
async fn patched_objects(
    cluster: &Cluster,
    search: &Search<'_>,
) -> Result<HashMap<PatchId, LiveObject>, Diagnostic> {
    let patches = search.state.record.entries().filter_map(|entry| match &entry.id {
        ResourceId::Patch(patch) => Some(patch),
        _ => None,
    });
    let find = async |patch: &PatchId| {
        let ObjectId { kind, namespace, name } = &patch.target;
        let failed = |error: ApiError| error.while_trying_to(format!("read {}", patch.target));
        let Some(api) = cluster.preferred_api(kind).await.map_err(failed)? else { return Ok(None) };
        let object = cluster.get(&api, namespace.as_deref(), name).await.map_err(failed)?;
        Ok::<_, Diagnostic>(object.map(|it| (patch.clone(), LiveObject { api, object: it.into() })))
    };
    Ok(try_join_all(patches.map(find)).await?.into_iter().flatten().collect())
}
