//! What every end-to-end test needs: an isolated project, and the cluster that all of them share.

pub mod chart;
pub mod deletion;
pub mod hcl;
pub mod imports;
mod interference;
mod invocation;
pub mod network;
mod output;
pub mod plugins;
mod project;
pub mod store;
mod terminal;
mod terraform;
mod user;

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

pub use interference::Ending;
pub use invocation::{Invocation, Running};
pub use output::Output;
pub use project::Project;
pub use xtask::sandbox::{Fault, Proxy, Request, Sandbox};

/// How long anything may take. It is generous, as it only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// The cluster of this test process, started on first use.
pub fn sandbox() -> &'static Sandbox {
    static SANDBOX: LazyLock<anyhow::Result<Sandbox>> = LazyLock::new(Sandbox::start);
    SANDBOX.as_ref().unwrap_or_else(|error| panic!("the sandbox did not start: {error:#}"))
}

/// A proxy to the cluster, which records every request and treats it as `decide` says.
pub fn proxy(decide: impl FnMut(&Request) -> Fault + Send + 'static) -> Proxy {
    Proxy::start(sandbox(), decide).unwrap()
}

/// Waits until `holds` does, or fails the test.
#[track_caller]
pub fn eventually(expectation: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "still not true after {PATIENCE:?}: {expectation}");
        thread::sleep(Duration::from_millis(100));
    }
}
