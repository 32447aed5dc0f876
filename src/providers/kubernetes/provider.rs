//! The provider of the `kubernetes_*` types.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use foldhash::{HashMap, HashSet};
use futures::future::join_all;
use itertools::Itertools;

use super::context::Shared;
use super::custom::is_custom_kind;
use super::inventory::Inventory;
use super::object::{Desired, Object, ObjectMember};
use super::patch::{FieldPatch, PatchMember};
use super::query::ObjectQuery;
use super::{advice, credential, cures, order, permissions, prerequisites};
use crate::backend::access;
use crate::config::{Findings, Mode, ProviderConfig, ResourceBlock};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::environment::Environment;
use crate::eval::Phase;
use crate::manifest::{Patch, Query, Request};
use crate::plan::{Change, Refusal, ResourceId, Secrets};
use crate::provider::{
    DecodeRequest, Decoded, Dependency, Expected, Found, Instance, Member, Provider, RemovalOrder,
    Review, Search,
};
use crate::schema::ResourceType;
use crate::state::Location;
use crate::value::Content;

/// Objects, patches, tokens and certificates, and the data sources that read a cluster.
pub struct Kubernetes {
    shared: Rc<Shared>,
    environment: Environment,
    /// The types that go by a cluster's schema, and not by the embedded one.
    refreshed: RefCell<HashMap<&'static str, &'static ResourceType>>,
}

impl Kubernetes {
    pub fn new(shared: Rc<Shared>, environment: Environment) -> Self {
        Self { shared, environment, refreshed: RefCell::default() }
    }

    /// A Secret's data is secret however it is written, and an error in its block quotes its lines.
    fn register_secrets(&self, request: &DecodeRequest) {
        let is_secret_type = request.block.type_name.text.starts_with("kubernetes_secret");
        for entry in &request.content.entries {
            let is_data =
                ["data", "binary_data", "data_wo", "binary_data_wo"].contains(&&*entry.name);
            let secrets = match &entry.content {
                Content::Value(value, _) if entry.name == "manifest" => {
                    Secrets::of(&[&value.to_json()], &[])
                }
                Content::Value(value, _) if is_secret_type && is_data => {
                    Secrets::in_value(&value.clone().sensitive_if(true))
                }
                Content::Block(block) if is_secret_type && is_data => {
                    Secrets::in_value(&block.to_value().sensitive_if(true))
                }
                _ => continue,
            };
            secrets.register_in(&self.environment);
        }
    }

    async fn served_type(
        &self,
        name: &str,
        config: &Rc<ProviderConfig>,
    ) -> Option<&'static ResourceType> {
        let ty = ResourceType::named(name)
            .filter(|ty| !self.refreshed.borrow().contains_key(ty.name))?;
        let connection = self.shared.clusters.connect(config).await.ok()??;
        ty.as_served(&connection.cluster.read(&ty.openapi_path()?).await.ok()?)
    }
}

#[async_trait(?Send)]
impl Provider for Kubernetes {
    fn type_names(&self, mode: Mode) -> Vec<&'static str> {
        let objects = ResourceType::all().map(|ty| ty.name);
        match mode {
            Mode::Managed => {
                objects.chain(Patch::type_names()).chain(Request::type_names()).collect()
            }
            Mode::Data => Query::type_names().collect(),
            Mode::Ephemeral => Request::ephemeral_type_names().collect(),
        }
    }

    fn decode(&self, request: &DecodeRequest, findings: &mut Findings) -> Option<Decoded> {
        let (DecodeRequest { block, content, .. }, shared) = (*request, self.shared.clone());
        let name = block.type_name.text.as_str();
        self.register_secrets(request);
        Some(match block.mode {
            Mode::Managed if let Some(ty) = ResourceType::named(name) => {
                let ty = self.refreshed.borrow().get(name).copied().unwrap_or(ty);
                let desired =
                    Desired::new(ty, block, content, &block.lifecycle.ignore_changes, findings)?;
                Decoded::Resource(Box::new(Object::new(shared, desired, None)))
            }
            Mode::Managed if Patch::type_names().any(|patch| patch == name) => {
                Decoded::Resource(Box::new(FieldPatch::new(shared, block, content, findings)?))
            }
            Mode::Managed | Mode::Ephemeral => credential::decode(shared, request, findings)?,
            Mode::Data => {
                Decoded::DataSource(Box::new(ObjectQuery::new(shared, block, content, findings)?))
            }
        })
    }

    async fn prepare_search(&self, location: &Location, expected: &[Expected]) {
        let Ok(cluster) = self.shared.clusters.at(location) else { return };
        // A failure is left for the search to report, so an API that may be down would be waited
        // for twice.
        let is_built_in =
            |it: &&Expected| it.id.as_object().is_some_and(|id| !is_custom_kind(&id.kind));
        let api_versions = expected.iter().filter(is_built_in).map(|it| &it.api_version).unique();
        join_all(api_versions.map(|api_version| cluster.discover(api_version))).await;
    }

    async fn find_members(&self, search: &Search<'_>) -> Outcome<Found> {
        let cluster = self.shared.clusters.at(search.location)?;
        let inventory = Rc::new(Inventory::read(&cluster, search).await?);
        self.shared.set_inventory(search.location, search.stack, inventory.clone());
        let objects = inventory.objects.iter().map(|(id, live)| -> Rc<dyn Member> {
            let (shared, cluster, id, live) =
                (self.shared.clone(), cluster.clone(), id.clone(), live.clone());
            Rc::new(ObjectMember { shared, cluster, id, live, replacement: None })
        });
        let patches = inventory.patches.iter().map(|(id, target)| -> Rc<dyn Member> {
            Rc::new(PatchMember {
                cluster: cluster.clone(),
                id: id.clone(),
                target: target.clone(),
            })
        });
        let credentials = search.stored_resources().filter_map(|(ty, address, _)| {
            Request::type_names().any(|name| name == ty).then(|| credential::member(address))
        });
        let labelled: HashSet<_> = inventory.only_labelled.iter().collect();
        let recorded = search.state.record.entries().map(|entry| &entry.id);
        let is_copy = |id: &&ResourceId| id.as_object().is_some_and(|id| labelled.contains(id));
        Ok(Found {
            members: objects.chain(patches).chain(credentials).collect(),
            copies: recorded.filter(is_copy).cloned().collect(),
        })
    }

    fn check_config(&self, config: &ProviderConfig) -> Diagnostics {
        config.block.as_ref().and_then(|_| access(config).err()).unwrap_or_default()
    }

    fn hint_for_unknown_type(&self, name: &str, mode: Mode) -> Option<&'static str> {
        name.starts_with("kubernetes").then_some(match mode {
            Mode::Managed => "`kubernetes_manifest` serves any kind of object",
            Mode::Data => "`kubernetes_resource` reads any kind of object",
            Mode::Ephemeral => "only token requests and signing requests are ephemeral",
        })
    }

    async fn refresh_schema(&self, block: &ResourceBlock, config: &Rc<ProviderConfig>) {
        if let Some(ty) = self.served_type(&block.type_name.text, config).await {
            self.refreshed.borrow_mut().insert(ty.name, ty);
        }
    }

    fn infer_order(&self, instances: &[Instance], phase: Phase) -> Vec<Dependency> {
        match phase {
            Phase::Plan => order::for_plan(instances),
            Phase::Apply => order::for_apply(instances),
        }
    }

    fn order_removals(&self, members: &[&dyn Member]) -> RemovalOrder {
        order::for_removal(members)
    }

    fn could_cure(&self, refusal: &Refusal, earlier: &Instance) -> bool {
        cures::could_cure(refusal, earlier)
    }

    async fn find_cures(
        &self,
        config: &Rc<ProviderConfig>,
        refusal: &Refusal,
        steps: &[&Change],
    ) -> Vec<usize> {
        match self.shared.clusters.connect(config).await {
            Ok(Some(connection)) => cures::find(&connection.cluster, refusal, steps).await,
            _ => vec![],
        }
    }

    fn review(&self, plan: &Review) -> Diagnostics {
        advice::give(&plan.instances).into_iter().chain(prerequisites::unmet(plan)).collect()
    }

    async fn check_permissions(&self, plan: &Review<'_>) -> Outcome {
        permissions::check(plan, &self.shared.clusters).await
    }
}
