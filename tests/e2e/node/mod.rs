//! The tests that need real containers. `cargo xtask node` gives them a cluster, and runs them.

mod causes;
mod jobs;
mod plugins;
mod releases;
mod rollouts;

use std::env;

use xtask::node::{IMAGE_VARIABLE, KUBECONFIG_VARIABLE, LABEL};

use crate::support::Project;
use crate::support::hcl::{With, workload};

const IDLE: &str = "trap exit TERM; sleep 9999 & wait";
const SERVE: &str = "echo hello > /tmp/up; httpd -p 8080 -h /tmp";
const CRASH: &str = "echo fatal: no database >&2; exit 3";
const LAST_WORDS: &str = "fatal: no database";
/// Nothing listens there, on any node.
const ABSENT_IMAGE: &str = "127.0.0.1:5000/absent:1";
/// Long enough for a few restarts on a busy node.
const PATIENCE: &str = "10s";

fn setting(name: &str) -> String {
    env::var(name).expect("these tests are run by `cargo xtask node`")
}

fn busybox() -> String {
    setting(IMAGE_VARIABLE)
}

/// It keeps all that it has in a new namespace, its stack too, since the cluster may be a user's.
fn project() -> Project {
    let project = Project::with_kubeconfig(setting(KUBECONFIG_VARIABLE).into());
    let metadata = format!("{{name: TEST_NAME, labels: {{{LABEL}: \"true\"}}}}");
    project.send("create", &format!("apiVersion: v1\nkind: Namespace\nmetadata: {metadata}"));
    project.write("hullform.hcl", "stack_namespace = \"TEST_NAME\"");
    project
}

fn command(script: &str) -> String {
    format!("command = [\"sh\", \"-c\", {script:?}]")
}

/// A workload `name` whose container `main` runs a script.
fn running(ty: &str, name: &str, script: &str) -> String {
    let block = workload(ty, name, &busybox()).with("container", &command(script));
    let block = block.with("pod", "termination_grace_period_seconds = 2");
    match ty {
        "stateful_set_v1" => block.with("spec", "service_name = \"none\""),
        _ => block,
    }
}

/// `kind` is `readiness`, `liveness` or `startup`.
fn probe(kind: &str, path: &str) -> String {
    format!(
        "{kind}_probe {{\n period_seconds = 1\n http_get {{\n path = {path:?}\n port = 8080\n}}\n}}"
    )
}

fn init_container(name: &str, script: &str, more: &str) -> String {
    let (image, command) = (busybox(), command(script));
    format!("init_container {{\n name = {name:?}\n image = {image:?}\n {command}\n {more}\n}}")
}
