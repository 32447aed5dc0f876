//! The clusters of a run, each reached when a provider block first leads there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use foldhash::HashMap;
use itertools::Itertools;

use super::access::access;
use super::home::Home;
use super::store::ClusterStore;
use crate::cluster::{Cluster, ClusterOverrides, ConnectionSettings, Gate, IgnoredKeys, Notice};
use crate::config::{ProviderAddress, ProviderConfig};
use crate::diagnostic::{Diagnostic, Outcome};
use crate::environment::Environment;
use crate::memo::Memo;
use crate::state::{Backend, Location, StackName, Store};

const DEFAULT_PROVIDER: &str = "provider.kubernetes";
/// The providers whose blocks describe a cluster.
const CLUSTER_PROVIDERS: [&str; 3] = ["kubernetes", "helm", "kubectl"];

/// How a run reaches its clusters.
pub struct ClusterOptions {
    pub environment: Environment,
    pub overrides: ClusterOverrides,
    /// How many requests may be in flight at once, for each provider block.
    pub parallelism: usize,
    pub notify: Arc<dyn Fn(Notice) + Send + Sync>,
}

/// The connections of one run. Nothing is reached until it is asked for.
pub struct Clusters {
    options: ClusterOptions,
    gate: Arc<Gate>,
    has_several_providers: Cell<bool>,
    /// By provider address.
    reached: Memo<(Arc<Cluster>, Location)>,
    /// The last evaluation of each provider block, so that it is read once and not for each resource.
    latest: RefCell<HashMap<String, Evaluated>>,
    /// By location: the first connection that a stack was opened with.
    of_stacks: RefCell<HashMap<String, Arc<Cluster>>>,
}

type Evaluated = (Rc<ProviderConfig>, Rc<Connection>);

/// A cluster with the credentials and settings of one provider block.
pub struct Connection {
    pub cluster: Arc<Cluster>,
    pub ignored_keys: IgnoredKeys,
    pub location: Location,
}

impl Clusters {
    pub fn new(options: ClusterOptions) -> Self {
        Self {
            options,
            gate: Arc::default(),
            has_several_providers: Cell::new(false),
            reached: Memo::default(),
            latest: RefCell::default(),
            of_stacks: RefCell::default(),
        }
    }

    /// `None` while the provider's settings are not known.
    pub async fn connect(&self, provider: &Rc<ProviderConfig>) -> Outcome<Option<Rc<Connection>>> {
        if let Some((read, connection)) = self.latest.borrow().get(&provider.address)
            && (Rc::ptr_eq(read, provider) || provider.block.is_none())
        {
            return Ok(Some(connection.clone()));
        }
        let access = access(provider)?;
        if access.unknown.is_some() && !self.options.overrides.is_given() {
            return Ok(None);
        }
        let (cluster, location) =
            self.reached.get(&provider.address, || self.reach(&access)).await?;
        let connection =
            Rc::new(Connection { cluster, ignored_keys: access.ignored_keys, location });
        let latest = (provider.clone(), connection.clone());
        self.latest.borrow_mut().insert(provider.address.clone(), latest);
        Ok(Some(connection))
    }

    /// The cluster of an open stack, with the credentials that the stack is read with.
    pub fn at(&self, location: &Location) -> Result<Arc<Cluster>, Diagnostic> {
        let cluster = self.of_stacks.borrow().get(&location.key).cloned();
        cluster
            .ok_or_else(|| Diagnostic::error(format!("{} has not been reached", location.server)))
    }

    async fn reach(&self, access: &ConnectionSettings) -> Outcome<(Arc<Cluster>, Location)> {
        let ClusterOptions { overrides, parallelism, notify, .. } = &self.options;
        let (endpoint, notify) = (access.resolve(overrides).await?, notify.clone());
        overrides.pins.admit(&endpoint.server())?;
        let cluster =
            Cluster::new(endpoint, *parallelism, self.gate.clone(), move |it| notify(it))?;
        let mut key = cluster.server.clone();
        if self.has_several_providers.get() {
            // Two addresses of one cluster must not be taken for two clusters that prune each other.
            key = cluster.id().await?;
            // One of two providers at one address may be allowed to ask, and the other not.
            let earlier =
                self.reached.opened().into_iter().find(|(it, _)| it.server == cluster.server);
            key = earlier.map_or(key, |(_, location)| location.key);
        }
        let location =
            Location { key, server: cluster.server.clone(), context: cluster.context.clone() };
        Ok((cluster, location))
    }

    /// Sending the objects of several clusters to one is never what was meant.
    async fn check_redirect(&self, providers: &[Rc<ProviderConfig>]) -> Outcome {
        let plain = self.options.overrides.without_flags();
        let mut named = vec![];
        for provider in providers {
            let access = access(provider)?;
            let endpoint = access.resolve(&plain).await;
            named.push((
                &provider.address,
                endpoint.map_or_else(|_| access.describe(), |it| it.server()),
            ));
        }
        if named.iter().map(|(_, server)| server).all_equal() {
            return Ok(());
        }
        let error = Diagnostic::error(
            "--context and --kubeconfig redirect every provider, but these name different clusters",
        );
        let notes = named.iter().map(|(address, server)| format!("{address}: {server}"));
        Err((notes.fold(error, Diagnostic::note))
            .hint("choose each cluster in its own provider block, through variables if need be")
            .into())
    }
}

#[async_trait(?Send)]
impl Backend for Clusters {
    fn select(
        &self,
        written: Vec<Rc<ProviderConfig>>,
        used: Vec<Rc<ProviderConfig>>,
    ) -> Vec<Rc<ProviderConfig>> {
        let written = written.into_iter().filter(|provider| {
            CLUSTER_PROVIDERS.iter().any(|name| provider.is_of(name))
                || used.iter().any(|used| used.address == provider.address)
        });
        let mut all = written.chain(used.clone()).unique_by(|it| it.address.clone()).collect_vec();
        all.sort_by_key(|it| {
            (it.address != DEFAULT_PROVIDER, !it.is_of("kubernetes"), it.address.clone())
        });
        if all.is_empty() {
            all.push(ProviderConfig::implied(ProviderAddress::implied("kubernetes")).into());
        }
        all
    }

    async fn prepare(&self, providers: &[Rc<ProviderConfig>]) -> Outcome {
        self.has_several_providers.set(providers.len() > 1);
        match self.options.overrides.is_given() && providers.len() > 1 {
            true => self.check_redirect(providers).await,
            false => Ok(()),
        }
    }

    async fn open(
        &self,
        provider: &Rc<ProviderConfig>,
        name: &StackName,
    ) -> Outcome<Option<Rc<dyn Store>>> {
        let Some(connection) = self.connect(provider).await? else { return Ok(None) };
        let Connection { cluster, location, .. } = &*connection;
        self.of_stacks.borrow_mut().entry(location.key.clone()).or_insert_with(|| cluster.clone());
        let home = Home { cluster: cluster.clone(), name: name.clone() };
        Ok(Some(Rc::new(ClusterStore::new(
            home,
            location.clone(),
            self.options.environment.clone(),
        ))))
    }

    async fn confirm_locks(&self) -> Result<(), Diagnostic> {
        self.gate.pass_to_write().await.map(drop).map_err(|error| error.while_trying_to("write"))
    }

    async fn drain(&self) {
        drop(self.gate.close().await);
    }
}
