//! Finds the external programs that development needs, installing them once if they are missing.

mod debian;
mod install;
mod release;
mod terraform;
#[cfg(test)]
mod tests;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use release::Download;
pub use terraform::Terraform;

/// Programs that must match one another, so they come all from PATH or all from the cache.
struct Tool {
    /// The tool's folder in the cache. It holds the versions, so that an upgrade installs anew.
    folder: &'static str,
    programs: &'static [&'static str],
    /// What else the installation must hold, relative to the parent of its `bin` folder.
    data: &'static [&'static str],
    conda_packages: &'static [&'static str],
    /// The makers' own releases, for machines without conda.
    downloads: Option<fn() -> Result<Vec<Download>>>,
}

const TOOLS: &[Tool] = &[
    Tool {
        folder: "kubernetes-1.34.3-etcd-3.4.16",
        programs: &[
            "etcd",
            "kube-apiserver",
            "kube-controller-manager",
            "kube-scheduler",
            "kubectl",
        ],
        data: &[],
        conda_packages: &["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16"],
        downloads: Some(|| release::control_plane("v1.34.3", "v3.4.16")),
    },
    Tool {
        folder: "kubernetes-node-1.34.3",
        programs: &["kubelet", "kube-proxy"],
        data: &[],
        conda_packages: &["kubernetes-node=1.34.3"],
        downloads: Some(|| release::kubernetes("v1.34.3", &["kubelet", "kube-proxy"])),
    },
    Tool {
        folder: "helm-4.2.0",
        programs: &["helm"],
        data: &[],
        conda_packages: &["kubernetes-helm=4.2.0"],
        downloads: Some(|| release::helm("v4.2.0")),
    },
    Tool {
        folder: "helm-3.19.0",
        programs: &["helm3"],
        data: &[],
        conda_packages: &["kubernetes-helm=3.19.0"],
        downloads: Some(|| release::helm("v3.19.0")),
    },
    Tool {
        folder: "terraform-1.15.5-kubernetes-3.1.0-helm-3.1.2",
        programs: &["terraform"],
        data: &[
            "plugins/registry.terraform.io/hashicorp/kubernetes/3.1.0",
            "plugins/registry.terraform.io/hashicorp/helm/3.1.2",
        ],
        conda_packages: &[
            "terraform=1.15.5",
            "terraform-provider-kubernetes=3.1.0",
            "terraform-provider-helm=3.1.2",
        ],
        downloads: None,
    },
    Tool {
        folder: "plugins-postgresql-18.6",
        programs: &["postgres", "initdb", "psql"],
        data: &["plugins/registry.terraform.io/hashicorp/postgresql/1.26.0"],
        conda_packages: &[
            "postgresql=18.6",
            "terraform-provider-http=3.6.0",
            "terraform-provider-postgresql=1.26.0",
            "terraform-provider-random=3.9.0",
            "terraform-provider-restapi=3.0.0",
            "terraform-provider-time=0.14.0",
        ],
        downloads: None,
    },
    Tool {
        folder: "conftest-0.68.0-small-providers",
        programs: &["conftest"],
        data: &["plugins/registry.terraform.io/hashicorp/tls/4.3.0"],
        conda_packages: &[
            "conftest=0.68.0",
            "terraform-provider-kubectl=2.1.3",
            "terraform-provider-local=2.9.0",
            "terraform-provider-null=3.3.0",
            "terraform-provider-tls=4.3.0",
        ],
        downloads: None,
    },
    Tool {
        folder: "aws-6.46.0-moto-5.1.22",
        programs: &["moto_server"],
        data: &["plugins/registry.terraform.io/hashicorp/aws/6.46.0"],
        conda_packages: &["terraform-provider-aws=6.46.0", "moto=5.1.22", "flask", "flask-cors"],
        downloads: None,
    },
];

/// The path of a program from the table of tools: on PATH, else in the cache, installed if need be.
pub fn program(name: &str) -> Result<PathBuf> {
    let tool = TOOLS.iter().find(|tool| tool.programs.contains(&name)).with_context(|| {
        let known: Vec<_> = TOOLS.iter().flat_map(|tool| tool.programs).copied().collect();
        format!("unknown program `{name}`; the known ones are {}", known.join(", "))
    })?;
    let path = SearchPath(env::var_os("PATH").unwrap_or_default());
    // `helm3` is its name beside Helm 4, and not in its own package.
    let installed = if name == "helm3" { "helm" } else { name };
    match tool.find_on(&path, name) {
        Some(program) => Ok(program),
        None => Ok(install::once(tool, &cache_folder()?, &path)?.join("bin").join(installed)),
    }
}

/// The text of a CLI configuration that takes providers only from the mirrors beside these programs.
pub fn mirrors_beside(programs: &[&str]) -> Result<String> {
    let mut text = "provider_installation {\n".to_owned();
    for name in programs {
        let program = program(name)?;
        let prefix =
            prefix_of(&program).with_context(|| format!("{name} is not in a bin folder"))?;
        let path = serde_json::to_string(&prefix.join("plugins"))?;
        text += &format!("  filesystem_mirror {{ path = {path} }}\n");
    }
    Ok(text + "}\n")
}

/// The prefix that holds containerd, and all else that a kubelet needs to run pods.
pub fn container_runtime() -> Result<PathBuf> {
    let packages =
        ["containerd", "runc", "containernetworking-plugins", "nftables", "busybox-static"];
    install::into("container-runtime", &cache_folder()?, |it| debian::unpack(&packages, it))
}

impl Tool {
    /// The program `name` on the search path, provided that the rest of the tool is there too.
    fn find_on(&self, path: &SearchPath, name: &str) -> Option<PathBuf> {
        let program = path.find(name)?;
        let prefix = prefix_of(&program)?;
        let complete = self.programs.iter().all(|program| path.find(program).is_some())
            && self.data.iter().all(|data| prefix.join(data).exists());
        complete.then_some(program)
    }
}

/// The parent of the `bin` folder that holds `program`.
fn prefix_of(program: &Path) -> Option<&Path> {
    program.parent()?.parent()
}

/// A list of folders in the form of the PATH variable.
struct SearchPath(OsString);

impl SearchPath {
    fn find(&self, program: &str) -> Option<PathBuf> {
        let mut candidates = env::split_paths(&self.0).map(|folder| folder.join(program));
        std::path::absolute(candidates.find(|candidate| candidate.is_file())?).ok()
    }
}

fn cache_folder() -> Result<PathBuf> {
    let folder = |variable| env::var_os(variable).filter(|v| !v.is_empty()).map(PathBuf::from);
    let cache = folder("HULLFORM_CACHE")
        .or_else(|| Some(folder("XDG_CACHE_HOME")?.join("hullform")))
        .or_else(|| Some(env::home_dir()?.join(".cache/hullform")))
        .context("there is no home directory to cache tools in; set HULLFORM_CACHE")?;
    Ok(std::path::absolute(cache)?.join("tools"))
}

/// Runs a command to its end and returns its stdout. A failure carries all that it printed.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({})\n{stdout}{stderr}", output.status);
    Ok(stdout.into_owned())
}
