//! One real node: containerd, the kubelet and kube-proxy, under the sandbox's control plane.
//!
//! This process must be in the node's network, which has no route out.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use serde_json::json;

use super::image::{self, BUSYBOX};
use super::namespaces::{self, ROOT, SYSTEM_PATH};
use crate::sandbox::{self, Processes};
use crate::tools::{self, stdout_of};

const ADDRESS: &str = "10.200.0.1";
const POD_NETWORK: &str = "10.244.0.0/24";
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// Beside the sandbox's own. The kubelet signs its own certificate.
const API_SERVER: &str = "--service-cluster-ip-range=10.96.0.0/16 --kubelet-certificate-authority=";

/// The host's cgroups and sysctls are read-only. Those under `net` belong to the node's network.
const MOUNTS: &str = r#"
    for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs "$folder"; done
    findmnt --raw --noheadings --submounts --output TARGET /sys/fs/cgroup |
        while read -r cgroup; do mount -o remount,bind,ro "$cgroup"; done
    mount --bind /proc/sys/net /proc/sys/net
    mount --rbind /proc/sys /proc/sys
    mount -o remount,bind,ro /proc/sys
    mount --make-rshared /
    busybox hostname node
    busybox ip link set lo up
    busybox ip address add "$1/32" dev lo
"#;

/// The processes of the cluster. They end, and their folder goes, when this is dropped.
pub struct Cluster {
    processes: Processes,
    programs: Programs,
}

/// Copies of the node's programs, since its user may not be able to read the cache of tools.
struct Programs {
    leader: u32,
    folder: PathBuf,
}

impl Cluster {
    pub fn start(leader: u32) -> Result<Self> {
        let mut processes = Processes::new(&env::temp_dir())?;
        let programs = Programs::copy(leader, processes.folder())?;
        write_settings(processes.folder())?;
        hand_over(processes.folder())?;
        stdout_of(programs.command("sh -e -c").args([MOUNTS, "mounts", ADDRESS]))?;
        processes
            .spawn("containerd", &mut programs.command("containerd --config containerd.toml"))?;
        sandbox::start_control_plane(&mut processes, API_SERVER)?;

        let mut cluster = Self { processes, programs };
        hand_over(&cluster.kubeconfig())?;
        let import = "ctr --namespace k8s.io images import --snapshotter native image.tar";
        cluster.retry("containerd", cluster.programs.command(import))?;
        let kubelet = format!("kubelet --config=kubelet.json --node-ip={ADDRESS}");
        // The limits of connection tracking are the host's, so they are left as they are.
        let proxy = format!(
            "kube-proxy --proxy-mode=nftables --cluster-cidr={POD_NETWORK} --oom-score-adj=0 \
             --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 \
             --conntrack-tcp-timeout-close-wait=0"
        );
        for (name, line) in [("kubelet", kubelet), ("kube-proxy", proxy)] {
            let mut command = cluster.programs.command(&line);
            cluster.processes.spawn(name, command.arg("--kubeconfig=kubeconfig"))?;
        }
        let mut is_ready = Command::new(tools::program("kubectl")?);
        is_ready.env_clear().env("HOME", cluster.processes.folder());
        is_ready.env("KUBECONFIG", cluster.kubeconfig());
        is_ready.args(["wait", "--for=condition=Ready", "--timeout=5s", "node/node"]);
        cluster.retry("kubelet", is_ready)?;
        cluster.retry("kube-proxy", cluster.programs.command("nft list table ip kube-proxy"))?;
        Ok(cluster)
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.processes.folder().join("kubeconfig")
    }

    /// Fails with the end of its log if any process has exited.
    pub fn ensure_running(&mut self) -> Result<()> {
        self.processes.ensure_running()
    }

    /// Runs `command` until the process `name` has made it succeed.
    fn retry(&mut self, name: &str, mut command: Command) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        while let Err(error) = stdout_of(&mut command) {
            self.ensure_running()?;
            let log = self.processes.log_tail(name);
            ensure!(Instant::now() < deadline, "{name} is not ready: {error}\n{log}");
            thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }
}

impl Programs {
    fn copy(leader: u32, folder: &Path) -> Result<Self> {
        let packages = tools::container_runtime()?;
        let (prefix, bin) = (folder.join("node"), folder.join("node/bin"));
        stdout_of(Command::new("cp").arg("--archive").arg(packages).arg(&prefix))?;
        for name in ["kubelet", "kube-proxy"] {
            fs::copy(tools::program(name)?, bin.join(name))?;
        }
        image::write(&bin.join("busybox"), &folder.join("image.tar"))?;
        Ok(Self { leader, folder: folder.to_owned() })
    }

    /// A command as the node's root, in the cluster's folder.
    fn command(&self, line: &str) -> Command {
        let (folder, mut command) = (self.folder.display(), namespaces::enter(self.leader));
        let libraries = format!("{folder}/node/lib/{}-linux-gnu", env::consts::ARCH);
        command.arg(format!("--wdns={folder}")).args(line.split(' '));
        command.env("PATH", format!("{folder}/node/bin:{folder}/node/sbin:{SYSTEM_PATH}"));
        command.env("LD_LIBRARY_PATH", libraries);
        command
    }
}

fn hand_over(path: &Path) -> Result<()> {
    stdout_of(Command::new("chown").args(["-R", &format!("{ROOT}:{ROOT}")]).arg(path)).map(drop)
}

/// There are no cgroups to write, so no limit is enforced.
fn write_settings(folder: &Path) -> Result<()> {
    let (plugins, networks) = (folder.join("node/lib/cni"), folder.join("networks"));
    let containerd = format!(
        r#"
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{BUSYBOX}"
disable_apparmor = true
disable_cgroup = true
restrict_oom_score_adj = true
cni = {{ bin_dir = {plugins:?}, conf_dir = {networks:?} }}

[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
runtimes.runc = {{ runtime_type = "io.containerd.runc.v2", options = {{ NoNewKeyring = true }} }}
"#
    );
    let addresses =
        json!({"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": "10.0.0.0/8"}]});
    let network = json!({
        "cniVersion": "0.4.0",
        "name": "pods",
        "plugins": [{"type": "ptp", "ipam": addresses}],
    });
    let kubelet = json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "featureGates": {"KubeletInUserNamespace": true},
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "cgroupsPerQOS": false,
        "enforceNodeAllocatable": [],
        "failSwapOn": false,
        "localStorageCapacityIsolation": false,
        "evictionHard": {"memory.available": "0%"},
        "imageGCHighThresholdPercent": 100,
        "makeIPTablesUtilChains": false,
        "volumePluginDir": "/var/lib/kubelet/volume-plugins",
        "resolvConf": "",
        // Nothing answers there, but without it each pod gets a warning.
        "clusterDNS": ["10.96.0.10"],
        // Only what is in the node's network can reach the kubelet.
        "authentication": {"anonymous": {"enabled": true}, "webhook": {"enabled": false}},
        "authorization": {"mode": "AlwaysAllow"},
    });
    fs::create_dir(&networks)?;
    fs::write(networks.join("pods.conflist"), network.to_string())?;
    fs::write(folder.join("containerd.toml"), containerd)?;
    Ok(fs::write(folder.join("kubelet.json"), kubelet.to_string())?)
}
