//! What a release is given, beyond a resource in a cluster.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use tokio::sync::{OnceCell, Semaphore};

use super::chart::files::Chart;
use super::chart::source::Source;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::memo::Memo;
use crate::provider::Context;
use crate::providers::kubernetes::{ClusterContext, Shared};

/// Each takes some hundred megabytes.
const READS_AT_ONCE: usize = 4;
/// These mostly wait, and have their own bound so that slow hooks hold up no rendering.
const WRITES_AT_ONCE: usize = 16;

/// Major, minor and patch.
pub type HelmVersion = [u32; 3];

/// What the releases of a run share.
pub struct HelmCache {
    pub kubernetes: Rc<Shared>,
    pub version: OnceCell<Result<HelmVersion, Diagnostic>>,
    /// Each is fetched once, so an apply installs the very chart that its plan showed.
    pub charts: RefCell<HashMap<Source, Rc<OnceCell<Rc<Chart>>>>>,
    /// The version of Kubernetes, by location.
    cluster_versions: Memo<Option<String>>,
    /// Turns for a `helm` that renders or downloads.
    pub reads: Arc<Semaphore>,
    /// Turns for a `helm` that changes a release.
    pub writes: Arc<Semaphore>,
}

impl HelmCache {
    pub fn new(kubernetes: Rc<Shared>) -> Rc<Self> {
        Rc::new(Self {
            kubernetes,
            version: OnceCell::new(),
            charts: RefCell::default(),
            cluster_versions: Memo::default(),
            reads: Semaphore::new(READS_AT_ONCE).into(),
            writes: Semaphore::new(WRITES_AT_ONCE).into(),
        })
    }

    pub async fn context(self: &Rc<Self>, base: &Context) -> Outcome<HelmContext> {
        Ok(HelmContext { in_cluster: self.kubernetes.context(base).await?, cache: self.clone() })
    }
}

/// A [`ClusterContext`] with the run's charts.
pub struct HelmContext {
    in_cluster: ClusterContext,
    pub cache: Rc<HelmCache>,
}

impl HelmContext {
    pub async fn cluster_version(&self) -> Outcome<Option<String>> {
        let read = async || match self.cluster.read("/version").await {
            Ok(version) => Ok(version["gitVersion"].as_str().map(str::to_owned)),
            Err(error) => Err(error.while_trying_to("read the cluster's version").into()),
        };
        self.cache.cluster_versions.get(&self.stack.location.key, read).await
    }
}

impl std::ops::Deref for HelmContext {
    type Target = ClusterContext;

    fn deref(&self) -> &ClusterContext {
        &self.in_cluster
    }
}
