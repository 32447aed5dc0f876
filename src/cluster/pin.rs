//! Keeps `apply --watch` on the clusters that it started on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::kubeconfig::Kubeconfig;
use super::login::Login;
use crate::diagnostic::Diagnostic;

/// The kubeconfigs, logins and servers that the runs of one `apply --watch` must keep using.
#[derive(Default)]
pub struct Pins {
    /// Each kubeconfig as first read, so that `kubectl config use-context` has no effect.
    pub(super) kubeconfigs: RefCell<HashMap<Vec<PathBuf>, Kubeconfig>>,
    /// By the user's entry, so that a credential plugin runs once for all who name it.
    pub(super) logins: RefCell<HashMap<String, Arc<Login>>>,
    servers: RefCell<BTreeSet<String>>,
    is_closed: Cell<bool>,
}

impl Pins {
    /// From now on, only the servers reached so far are allowed, if there are any.
    pub fn close(&self) {
        self.is_closed.set(!self.servers.borrow().is_empty());
    }

    pub fn admit(&self, server: &str) -> Result<(), Diagnostic> {
        if self.is_closed.get() && !self.servers.borrow().contains(server) {
            return Err(Diagnostic::error(format!(
                "the configuration now points to another cluster, {server}"
            ))
            .hint("if that is meant, stop this watch and start a new one"));
        }
        self.servers.borrow_mut().insert(server.to_owned());
        Ok(())
    }
}
