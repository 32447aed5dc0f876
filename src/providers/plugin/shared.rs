//! What all the plugins of a run share.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use futures::future::{LocalBoxFuture, join_all};
use tokio::sync::RwLock;

use super::installed::{Background, Loaded, Plugin, blocking, in_background};
use crate::config::{ProviderAddress, ProviderRequirement};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::environment::Environment;

/// The plugins that a run has loaded, and what they have under way.
pub struct Shared {
    pub environment: Environment,
    /// The providers that the local files name. No other is ever run.
    pub required: RefCell<BTreeMap<ProviderAddress, ProviderRequirement>>,
    loading: RefCell<BTreeMap<ProviderAddress, Background<Loaded>>>,
    loaded: RefCell<BTreeMap<ProviderAddress, Rc<Plugin>>>,
    /// The addresses whose objects this run has deleted. The stack as it was read still has them.
    pub deleted: RefCell<HashSet<String>>,
    /// Each change holds this until its result is stored.
    pub changes: RwLock<()>,
    /// Each closes an ephemeral resource, in the order in which they were opened.
    pub closers: RefCell<Vec<LocalBoxFuture<'static, Diagnostics>>>,
}

impl Shared {
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            required: RefCell::default(),
            loading: RefCell::default(),
            loaded: RefCell::default(),
            deleted: RefCell::default(),
            changes: RwLock::default(),
            closers: RefCell::default(),
        }
    }

    /// Begins to load a plugin. `None` if the files do not name it.
    pub fn load(&self, address: &ProviderAddress) -> Option<Background<Loaded>> {
        let requirement = self.required.borrow().get(address)?.clone();
        let begin = || in_background(Loaded::load(self.environment.clone(), requirement));
        Some(self.loading.borrow_mut().entry(address.clone()).or_insert_with(begin).clone())
    }

    /// Blocks until the plugin is loaded.
    pub fn plugin(&self, address: &ProviderAddress) -> Result<Rc<Plugin>, Diagnostic> {
        if let Some(plugin) = self.loaded.borrow().get(address) {
            return Ok(plugin.clone());
        }
        let loading = self.load(address).ok_or_else(|| {
            Diagnostic::error(format!("the configuration does not name the provider {address}"))
                .hint("add it to `required_providers`, and run `hullform init`")
        })?;
        let plugin = Rc::new(Plugin::new(blocking(loading)?)?);
        self.loaded.borrow_mut().insert(address.clone(), plugin.clone());
        Ok(plugin)
    }

    pub fn plugins(&self) -> Vec<Rc<Plugin>> {
        self.loaded.borrow().values().cloned().collect()
    }

    /// Returns once every change that was under way has stored its result. No other begins.
    pub async fn stop(&self) {
        let processes: Vec<_> = self.plugins().iter().flat_map(|it| it.processes()).collect();
        let stops = join_all(processes.iter().map(|it| it.stop_calls()));
        let (all_ended, _) = tokio::join!(biased; self.changes.write(), stops);
        std::mem::forget(all_ended);
    }

    pub async fn close(&self) -> Diagnostics {
        let mut warnings = Diagnostics::default();
        // A later one may have been opened with what an earlier one gave.
        for closer in self.closers.take().into_iter().rev() {
            warnings.extend(closer.await);
        }
        let processes: Vec<_> = self.plugins().iter().flat_map(|it| it.processes()).collect();
        join_all(processes.iter().map(|it| it.shut_down())).await;
        warnings
    }
}
