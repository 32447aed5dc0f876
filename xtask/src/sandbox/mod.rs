//! A throw-away cluster on loopback: the real control plane, with a simulated kubelet and cloud.

mod access;
mod cloud;
mod control_plane;
mod controller;
mod credentials;
pub mod detached;
mod kubelet;
mod objects;
mod processes;
mod proxy;
mod rest_api;
mod server;
mod servers;
mod webhook;
mod website;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use tokio::runtime::{self, Runtime};

pub use access::Access;
use credentials::Credentials;
pub use credentials::User;
pub use objects::{Collection, Objects};
pub(crate) use processes::Processes;
pub use proxy::{Fault, Proxy, Request};
pub use rest_api::RestApi;
pub use servers::{Moto, Postgres};
pub use webhook::{Admission, Webhook};
pub use website::{Page, Visit, Website};

/// A running cluster. It stops, and its folder goes, when it is dropped or this process ends.
///
/// Its methods block, so they are not for async code.
pub struct Sandbox {
    simulators: Runtime,
    processes: Processes,
    admin: Access,
    objects: Objects,
    spare_users: Vec<User>,
    users_taken: AtomicUsize,
}

impl Sandbox {
    /// Starts a cluster, and returns when it can run pods.
    pub fn start() -> Result<Self> {
        Self::start_in(&std::env::temp_dir())
    }

    /// Starts a cluster that keeps its files in a new folder under `parent`.
    pub fn start_in(parent: &Path) -> Result<Self> {
        let credentials = Credentials::generate()?;
        let mut processes = Processes::new(parent)?;
        let simulators = background_runtime()?;
        let (admin, objects) = simulators.block_on(async {
            let admin = control_plane::start(&mut processes, &credentials, "").await?;
            let client = admin.client()?;
            kubelet::start(&client, credentials.tls_acceptor()?).await?;
            cloud::start(&client);
            anyhow::Ok((admin, Objects::discover(client).await?))
        })?;
        Ok(Self {
            simulators,
            processes,
            admin,
            objects,
            spare_users: credentials.spare_users,
            users_taken: AtomicUsize::new(0),
        })
    }

    /// The API server's URL and CA, and a token that may do everything.
    pub fn admin(&self) -> &Access {
        &self.admin
    }

    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    /// The path of the administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join(control_plane::KUBECONFIG)
    }

    /// The cluster's files, among them a `<program>.log` for each of its processes.
    pub fn folder(&self) -> &Path {
        self.processes.folder()
    }

    /// The processes of the control plane. The simulated kubelet is part of this process.
    pub fn process_ids(&self) -> impl Iterator<Item = u32> {
        self.processes.ids()
    }

    /// Kills the API server, and returns when a new one is ready at the same address.
    pub fn restart_api_server(&mut self) -> Result<()> {
        self.simulators.block_on(async {
            control_plane::start_api_server(&mut self.processes, &self.admin.client()?).await
        })
    }

    /// A user who has no permissions yet, and whom no other caller gets.
    pub fn spare_user(&self) -> Result<&User> {
        let next = self.users_taken.fetch_add(1, Ordering::Relaxed);
        self.spare_users.get(next).context("the sandbox has run out of spare users")
    }
}

/// Starts only the control plane, with these further flags for the API server.
pub(crate) fn start_control_plane(processes: &mut Processes, flags: &str) -> Result<()> {
    let credentials = Credentials::generate()?;
    background_runtime()?.block_on(control_plane::start(processes, &credentials, flags)).map(drop)
}

/// A runtime whose tasks go on while its owner is busy, and end when it is dropped.
fn background_runtime() -> Result<Runtime> {
    Ok(runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?)
}
