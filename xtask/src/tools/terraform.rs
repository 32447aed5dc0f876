//! Runs the real Terraform with its Kubernetes and Helm providers, offline.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::NamedTempFile;

/// Terraform, set up to take its providers from the local mirror. It must outlive its commands.
pub struct Terraform {
    program: PathBuf,
    settings: NamedTempFile,
}

impl Terraform {
    /// Finds Terraform and the providers, installing them if need be.
    pub fn find() -> Result<Self> {
        Self::with_mirrors(&[])
    }

    /// The same with more providers, which come with these programs.
    pub fn with_mirrors(programs: &[&str]) -> Result<Self> {
        let (program, mut settings) =
            (super::program("terraform")?, NamedTempFile::with_suffix(".tfrc")?);
        settings
            .write_all(super::mirrors_beside(&[&["terraform"], programs].concat())?.as_bytes())?;
        Ok(Self { program, settings })
    }

    /// The path of its CLI configuration.
    pub fn settings(&self) -> &Path {
        self.settings.path()
    }

    /// A `terraform` command to run in `directory`. It inherits no variable but PATH, so it
    /// reaches a cluster only through a `KUBE_CONFIG_PATH` that the caller adds.
    pub fn command(&self, directory: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(directory)
            .stdin(Stdio::null())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", directory)
            .env("TF_CLI_CONFIG_FILE", self.settings.path())
            .env("TF_IN_AUTOMATION", "1")
            .env("TF_INPUT", "0")
            .env("CHECKPOINT_DISABLE", "1");
        command
    }
}
