//! What a resource in a cluster is given, beyond the engine's context.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::inventory::Inventory;
use super::membership::Membership;
use super::release_labels::release_of;
use super::schemas::Schemas;
use crate::backend::Clusters;
use crate::cluster::{Api, Cluster, IgnoredKeys};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::memo::Memo;
use crate::object::{Json, JsonExt, ObjectId};
use crate::provider::Context;
use crate::state::{Location, Stack, StackName};

/// What the Kubernetes resources of one run share.
pub struct Shared {
    pub clusters: Rc<Clusters>,
    pub(super) schemas: Schemas,
    /// By location and stack.
    inventories: RefCell<HashMap<(String, String), Rc<Inventory>>>,
    /// Whether a namespace is being deleted, by location and name.
    terminating: Memo<bool>,
}

impl Shared {
    pub fn new(clusters: Rc<Clusters>) -> Rc<Self> {
        Rc::new(Self {
            clusters,
            schemas: Schemas::default(),
            inventories: RefCell::default(),
            terminating: Memo::default(),
        })
    }

    pub(super) fn set_inventory(&self, location: &Location, stack: &StackName, it: Rc<Inventory>) {
        self.inventories.borrow_mut().insert((location.key.clone(), stack.id().to_owned()), it);
    }

    fn inventory(&self, stack: &Stack) -> Rc<Inventory> {
        let key = (stack.location.key.clone(), stack.name.id().to_owned());
        self.inventories.borrow().get(&key).cloned().unwrap_or_default()
    }

    /// With the credentials of the resource's own provider block or, if it has none, of the stack.
    pub async fn context(self: &Rc<Self>, base: &Context) -> Outcome<ClusterContext> {
        let connection = match &base.provider {
            Some(provider) => self.clusters.connect(provider).await?,
            None => None,
        };
        let (cluster, ignored_keys) = match connection {
            Some(connection) => (connection.cluster.clone(), connection.ignored_keys.clone()),
            None => (self.clusters.at(&base.stack.location)?, IgnoredKeys::default()),
        };
        Ok(ClusterContext {
            cluster,
            ignored_keys,
            inventory: self.inventory(&base.stack),
            shared: self.clone(),
            base: base.clone(),
        })
    }
}

/// The engine's [`Context`], with the cluster and the stack's objects there.
#[derive(Clone)]
pub struct ClusterContext {
    pub base: Context,
    pub cluster: Arc<Cluster>,
    pub(super) ignored_keys: IgnoredKeys,
    pub(super) inventory: Rc<Inventory>,
    pub(super) shared: Rc<Shared>,
}

impl std::ops::Deref for ClusterContext {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.base
    }
}

impl ClusterContext {
    pub(super) fn membership(&self, object: &Json) -> Membership {
        match &self.stack.source {
            Some(source) if Membership::of(object, &source.name) == Membership::Ours => {
                Membership::Offered
            }
            _ => Membership::of(object, &self.stack.name),
        }
    }

    pub fn is_in_another_stack(&self, object: &Json) -> bool {
        matches!(self.membership(object), Membership::OtherStack(_))
    }

    /// Whether a block of this stack or of another one has made the object its own.
    pub fn is_of_a_block(&self, object: &Json) -> bool {
        let is_member = matches!(
            self.membership(object),
            Membership::Ours | Membership::Offered | Membership::OtherStack(_)
        );
        is_member && release_of(object).is_none()
    }

    /// A member of this stack, or else of the source stack, as it was when the stack was read.
    pub(super) fn member(&self, id: &ObjectId) -> Option<Arc<Json>> {
        let source = self.stack.source.as_ref().map(|source| self.shared.inventory(source));
        let member = self.inventory.objects.get(id).or_else(|| source.as_ref()?.objects.get(id));
        member.map(|member| member.object.clone())
    }

    /// For a write that another program makes. The guard is to be kept until that has ended.
    pub async fn pass_to_write(&self) -> Result<impl Sized, Diagnostic> {
        self.cluster.gate.pass_to_write().await.map_err(|error| error.while_trying_to("write"))
    }

    /// What exists in a namespace that is being deleted can still be read and updated, but is about
    /// to go.
    pub async fn check_namespace(&self, namespace: Option<&str>) -> Outcome {
        let Some(name) = namespace.filter(|name| *name != "default") else { return Ok(()) };
        if self.member(&ObjectId::of_namespace(name)).is_some_and(|it| !it.is_terminating()) {
            return Ok(());
        }
        let ask = async || match self.cluster.get(&Api::namespaces(), None, name).await {
            Err(error) if error.is_forbidden() => Ok(false),
            Err(error) => Err(error.while_trying_to(format!("read Namespace {name}")).into()),
            Ok(namespace) => Ok(namespace.is_some_and(|it| it.is_terminating())),
        };
        let key = format!("{} {name}", self.stack.location.key);
        if !self.shared.terminating.get(&key, ask).await? {
            return Ok(());
        }
        let error = Diagnostic::error(format!("Namespace {name} is being deleted, with all in it"));
        Err(error.hint("once it is gone, create it again and run again").into())
    }
}
