//! `cargo xtask node`: the tests that need real containers, on a node of their own or on a cluster
//! that is named.

mod cluster;
mod image;
mod namespaces;
mod record;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, ensure};

use crate::tools::{self, stdout_of};
use cluster::Cluster;
use namespaces::Namespaces;

/// These tell the tests which cluster to use, and what it calls busybox.
pub const KUBECONFIG_VARIABLE: &str = "HULLFORM_NODE_KUBECONFIG";
pub const IMAGE_VARIABLE: &str = "HULLFORM_NODE_IMAGE";
/// The label of the namespaces that the tests make.
pub const LABEL: &str = "hullform.dev/node-test";

/// The flags of `cargo xtask node`.
#[derive(clap::Args, Default)]
pub struct Node {
    /// Run only the tests whose names start so, such as `jobs::`
    pub tests: Option<String>,
    /// Start no node, and use this context of your kubeconfig
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The busybox image that the cluster of --context can pull
    #[arg(long, requires = "context", default_value = "busybox:1.37")]
    pub image: String,
    /// Run no tests, and keep the node until Ctrl-C
    #[arg(long, conflicts_with_all = ["tests", "context"])]
    pub keep: bool,
    /// Run no tests, and record what the node reports of the workloads in testdata/pods
    #[arg(long, conflicts_with_all = ["tests", "context", "keep"])]
    pub record: bool,
    /// This program has started itself again, in the network of this process.
    #[arg(long, hide = true)]
    pub inside: Option<u32>,
}

impl Node {
    pub fn run(&self) -> Result<()> {
        match (&self.context, self.inside) {
            (Some(context), _) => self.on_named_cluster(context),
            (None, None) => self.in_namespaces(&[]),
            (None, Some(leader)) => self.on_own_node(leader),
        }
    }

    /// Starts a node and runs the tests there, with these further variables.
    pub(crate) fn in_namespaces(&self, variables: &[(&str, &str)]) -> Result<()> {
        let namespaces = Namespaces::create()?;
        // Nothing can be fetched from inside.
        tools::container_runtime()?;
        for program in ["kubectl", "helm", "kubelet", "postgres"] {
            tools::program(program)?;
        }
        if !self.keep && !self.record {
            let listed = stdout_of(self.cargo_test().arg("--list").stderr(Stdio::inherit()))?;
            ensure!(listed.contains(": test"), "there is no such test");
        }
        let mut inside = Command::new("nsenter");
        inside.arg(namespaces::network_of(namespaces.leader())).arg(env::current_exe()?);
        inside.args(["node", &format!("--inside={}", namespaces.leader())]);
        inside.args(&self.tests).args(self.keep.then_some("--keep"));
        inside.args(self.record.then_some("--record"));
        let status = inside.envs(variables.iter().copied()).status()?;
        ensure!(status.success(), "the run in the node's network has failed");
        Ok(())
    }

    fn on_own_node(&self, leader: u32) -> Result<()> {
        let mut cluster = Cluster::start(leader)?;
        if self.record {
            return record::all(&cluster.kubeconfig());
        }
        if !self.keep {
            let tested = self.test(&cluster.kubeconfig(), image::BUSYBOX);
            return cluster.ensure_running().and(tested);
        }
        eprintln!("The node is up, with the image {}. Enter its network with:", image::BUSYBOX);
        let (network, kubeconfig) = (namespaces::network_of(leader), cluster.kubeconfig());
        println!("nsenter {network} env KUBECONFIG={} bash", kubeconfig.display());
        loop {
            cluster.ensure_running()?;
            thread::sleep(Duration::from_secs(1));
        }
    }

    fn on_named_cluster(&self, context: &str) -> Result<()> {
        let (kubectl, folder) = (tools::program("kubectl")?, tempfile::tempdir()?);
        let kubeconfig = folder.path().join("kubeconfig");
        let view = ["config", "view", "--raw", "--minify", "--flatten", "--context", context];
        fs::write(&kubeconfig, stdout_of(Command::new(&kubectl).args(view))?)?;
        let mut clean = Command::new(&kubectl);
        clean.arg("--kubeconfig").arg(&kubeconfig).args(["delete", "namespaces", "-l", LABEL]);
        // An earlier run may have been interrupted.
        stdout_of(&mut clean)?;
        let tested = self.test(&kubeconfig, &self.image);
        tested.and(stdout_of(&mut clean).map(drop))
    }

    fn cargo_test(&self) -> Command {
        let name = self.tests.as_deref().unwrap_or_default().trim_start_matches("node::");
        let mut test = crate::cargo();
        test.args(["test", "--test", "e2e", "--", "--ignored", &format!("node::{name}")]);
        test
    }

    fn test(&self, kubeconfig: &Path, image: &str) -> Result<()> {
        let mut test = self.cargo_test();
        test.env(KUBECONFIG_VARIABLE, kubeconfig).env(IMAGE_VARIABLE, image);
        ensure!(test.status()?.success(), "the tests did not pass");
        Ok(())
    }
}
