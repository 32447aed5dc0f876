//! Runs an exec credential plugin. kube's runner starts it three times, and always as interactive.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::*;
use serde_json::json;
use tokio::process::Command;

use super::credentials::Issued;
use crate::cluster::entries::{ClusterEntry, Exec, InteractiveMode, Variable, typed};
use crate::environment::Environment;
use crate::object::Json;
use crate::syntax::decode;

/// The extension of a cluster that is meant for its plugin.
const EXTENSION: &str = "client.authentication.k8s.io/exec";
/// `$0` is a file that tells whether the answer has been given.
const FIRST_ANSWER: &str = r#"
    [ -e "$0" ] || { : >"$0"; printf %s "$HULLFORM_CREDENTIAL"; exit; }
    unset HULLFORM_CREDENTIAL
    exec "$@"
"#;

pub async fn run(environment: &Environment, exec: &Exec, cluster: &ClusterEntry) -> Result<Issued> {
    let name = &exec.command;
    let is_interactive = match (exec.interactive_mode, io::stdin().is_terminal()) {
        (InteractiveMode::Always, false) => {
            bail!("the credential plugin `{name}` needs a terminal, and standard input is none")
        }
        (mode, has_terminal) => has_terminal && mode != InteractiveMode::Never,
    };
    let mut spec = json!({"interactive": is_interactive});
    if exec.provide_cluster_info {
        spec["cluster"] = cluster_info(environment, cluster)?;
    }
    let request = json!({"apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec});
    let child = Command::from(environment.command(program(environment, name)))
        .args(&exec.args)
        .envs(exec.env.iter().map(|variable| (&variable.name, &variable.value)))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let child = child.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            let missing = format!("the credential plugin `{name}` is not installed");
            anyhow!([&missing, exec.install_hint.trim()].join("\n").trim_end().to_owned())
        }
        _ => anyhow!("the credential plugin `{name}` cannot be started: {error}"),
    })?;
    let output = child.wait_with_output().await?;
    ensure!(output.status.success(), "the credential plugin `{name}` failed ({})", output.status);
    parse(&output.stdout)
        .with_context(|| format!("the credential plugin `{name}` printed no token or certificate"))
}

/// Go looks a program up in its own `PATH`, and not in one that the plugin is given.
fn program(environment: &Environment, name: &str) -> PathBuf {
    let folders = std::env::split_paths(environment.variable("PATH").unwrap_or_default());
    let mut places = folders.map(|folder| environment.path(folder).join(name));
    places.find(|place| cfg!(unix) && place.is_file()).unwrap_or_else(|| name.into())
}

fn cluster_info(environment: &Environment, cluster: &ClusterEntry) -> Result<Json> {
    let extension = cluster.extensions.iter().find(|extension| extension["name"] == EXTENSION);
    let fields = [
        ("server", json!(cluster.server)),
        ("tls-server-name", json!(cluster.tls_server_name)),
        ("insecure-skip-tls-verify", json!(cluster.insecure_skip_tls_verify)),
        (
            "certificate-authority-data",
            BASE64_STANDARD.encode(cluster.authority(environment)?).into(),
        ),
        ("proxy-url", json!(cluster.proxy_url)),
        ("disable-compression", json!(cluster.disable_compression)),
        ("config", json!(extension.map(|extension| &extension["extension"]))),
    ];
    Ok(fields.into_iter().filter(|(_, value)| *value != "" && *value != false).collect())
}

/// No error quotes the output, which is a secret.
fn parse(output: &[u8]) -> Option<Issued> {
    let mut answer: Json = serde_saphyr::from_str(&decode(output).ok()?).ok()?;
    let mut status = answer.get_mut("status")?.take();
    status.as_object_mut()?.retain(|_, value| !value.is_null());
    let issued: Issued = typed("status", status).ok()?;
    (!issued.token.is_empty() || !issued.client_certificate_data.is_empty()).then_some(issued)
}

/// A plugin that answers with `issued` once, and runs `exec` only if a program outlasts that. Helm
/// has no terminal to log in at, and is run several times for each release.
pub fn answering_first_with(issued: &Issued, exec: Exec, folder: &Path) -> Exec {
    if !cfg!(unix) {
        return exec;
    }
    let answer =
        json!({"apiVersion": exec.api_version, "kind": "ExecCredential", "status": issued});
    let answer = Variable { name: "HULLFORM_CREDENTIAL".to_owned(), value: answer.to_string() };
    let marker = folder.join("answered");
    let script = ["-c", FIRST_ANSWER, &marker.to_string_lossy(), &exec.command].map(str::to_owned);
    Exec {
        command: "/bin/sh".to_owned(),
        args: script.into_iter().chain(exec.args).collect(),
        env: exec.env.into_iter().chain([answer]).collect(),
        interactive_mode: InteractiveMode::Never,
        ..exec
    }
}
