//! Starts etcd, the API server, the controller manager and the scheduler.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use kube::Client;
use tokio::time::{sleep, timeout};

use super::{Access, Credentials, Processes};
use crate::tools;

pub(super) const KUBECONFIG: &str = "kubeconfig";

/// The file that holds the API server's ports, and any further flags.
const ADDRESSES: &str = "kube-apiserver.flags";
const START_TIMEOUT: Duration = Duration::from_secs(120);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);

const API_SERVER: &[&str] = &[
    "--tls-cert-file=serving.crt",
    "--tls-private-key-file=serving.key",
    "--client-ca-file=ca.crt",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=service-account.pub",
    "--service-account-signing-key-file=service-account.key",
    "--kubelet-certificate-authority=ca.crt",
    "--allow-privileged",
    // Every address that it listens on, or dials for a Service or a Node, is on loopback.
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=127.96.0.0/16",
    "--kubelet-preferred-address-types=InternalIP",
    // No node lifecycle controller runs to lift the not-ready taint from a new Node.
    "--disable-admission-plugins=TaintNodesByCondition",
];

const CONTROLLER_MANAGER: &[&str] = &[
    // The simulated kubelet sends no heartbeats and mounts no volumes.
    "--controllers=*,-node-lifecycle-controller,-persistentvolume-attach-detach-controller",
    "--root-ca-file=ca.crt",
    "--service-account-private-key-file=service-account.key",
    "--concurrent-namespace-syncs=32",
    "--pvclaimbinder-sync-period=1s",
];

/// The flags that the controller manager and the scheduler share.
const API_CLIENT: &[&str] = &[
    "--kubeconfig=kubeconfig",
    "--leader-elect=false",
    "--secure-port=0",
    "--kube-api-qps=2000",
    "--kube-api-burst=4000",
];

/// Returns the administrator's access, once the controllers are at work.
pub(super) async fn start(
    processes: &mut Processes,
    credentials: &Credentials,
    flags: &str,
) -> Result<Access> {
    // An installation takes a while, in which a free port would not stay free.
    let mut etcd = command("etcd")?;
    let [client_port, peer_port, api_port] = free_ports()?;
    let admin = Access {
        url: format!("https://127.0.0.1:{api_port}"),
        ca_pem: credentials.ca_pem.clone(),
        token: credentials.admin.token.clone(),
    };
    credentials.write_to(processes.folder())?;
    fs::write(processes.folder().join(KUBECONFIG), admin.kubeconfig_text())?;
    let client = admin.client()?;

    let etcd_url = format!("http://127.0.0.1:{client_port}");
    let peer_url = format!("http://127.0.0.1:{peer_port}");
    etcd.args(["--data-dir=etcd", "--unsafe-no-fsync", "--logger=zap"])
        .args(["--heartbeat-interval=10", "--election-timeout=100"])
        .args(["--listen-client-urls", &etcd_url, "--advertise-client-urls", &etcd_url])
        .args(["--listen-peer-urls", &peer_url, "--initial-advertise-peer-urls", &peer_url])
        .arg(format!("--initial-cluster=default={peer_url}"))
        .env("ETCD_UNSUPPORTED_ARCH", "arm64");
    processes.spawn("etcd", &mut etcd)?;

    fs::write(
        processes.folder().join(ADDRESSES),
        format!("--etcd-servers={etcd_url} --secure-port={api_port} {flags}"),
    )?;
    start_api_server(processes, &client).await?;

    let name = "kube-scheduler";
    processes.spawn(name, command(name)?.args(API_CLIENT))?;
    let name = "kube-controller-manager";
    processes.spawn(name, command(name)?.args(API_CLIENT).args(CONTROLLER_MANAGER))?;
    for object in ["serviceaccounts/default", "configmaps/kube-root-ca.crt"] {
        wait_for(processes, name, &client, &format!("/api/v1/namespaces/default/{object}")).await?;
    }
    Ok(admin)
}

/// Starts the API server, after killing it if it is running.
pub(super) async fn start_api_server(processes: &mut Processes, client: &Client) -> Result<()> {
    let (name, addresses) =
        ("kube-apiserver", fs::read_to_string(processes.folder().join(ADDRESSES))?);
    processes.kill(name)?;
    processes.spawn(name, command(name)?.args(API_SERVER).args(addresses.split_whitespace()))?;
    wait_for(processes, name, client, "/readyz").await
}

/// A command that sees none of the developer's variables, such as a proxy or `ETCD_*` settings.
fn command(program: &str) -> Result<Command> {
    let mut command = Command::new(tools::program(program)?);
    command.env_clear();
    // Less garbage collection shortens the tests. The benchmark is optimised, and keeps the default.
    if cfg!(debug_assertions) {
        command.env("GOGC", "400");
    }
    Ok(command)
}

fn free_ports() -> Result<[u16; 3]> {
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (first, second, third) = (bind()?, bind()?, bind()?);
    Ok([first.local_addr()?.port(), second.local_addr()?.port(), third.local_addr()?.port()])
}

/// Waits until the process `name` has made a GET of `path` succeed.
async fn wait_for(
    processes: &mut Processes,
    name: &str,
    client: &Client,
    path: &str,
) -> Result<()> {
    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        processes.ensure_running()?;
        let request = http::Request::get(path).body(Vec::new())?;
        if let Ok(Ok(_)) = timeout(PROBE_TIMEOUT, client.request_text(request)).await {
            return Ok(());
        }
        ensure!(
            Instant::now() < deadline,
            "{name} is not ready after {START_TIMEOUT:?}. {}",
            processes.log_tail(name)
        );
        sleep(PROBE_INTERVAL).await;
    }
}
