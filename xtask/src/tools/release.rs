//! Downloads programs from their makers' releases, verified against the published checksums.

use std::env::consts::{ARCH, OS};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::stdout_of;

/// One program in a release folder on the web.
pub(super) struct Download {
    pub program: &'static str,
    pub folder_url: String,
    /// The program itself, or a `.tar.gz` that holds it at `member`.
    pub file: String,
    pub member: Option<String>,
    /// A file beside it, holding its SHA-256 digest alone or in the format of `sha256sum`.
    pub checksums: String,
}

fn architecture() -> Result<&'static str> {
    match (OS, ARCH) {
        ("linux", "x86_64") => Ok("amd64"),
        ("linux", "aarch64") => Ok("arm64"),
        _ => bail!("there is no release for {OS} on {ARCH}: install micromamba, or use PATH"),
    }
}

pub(super) fn helm(version: &str) -> Result<Vec<Download>> {
    let platform = format!("linux-{}", architecture()?);
    let file = format!("helm-{version}-{platform}.tar.gz");
    Ok(vec![Download {
        program: "helm",
        folder_url: "https://get.helm.sh".into(),
        member: Some(format!("{platform}/helm")),
        checksums: format!("{file}.sha256sum"),
        file,
    }])
}

pub(super) fn control_plane(version: &str, etcd: &str) -> Result<Vec<Download>> {
    let architecture = architecture()?;
    let archive = format!("etcd-{etcd}-linux-{architecture}");
    let etcd = Download {
        program: "etcd",
        folder_url: format!("https://github.com/etcd-io/etcd/releases/download/{etcd}"),
        file: format!("{archive}.tar.gz"),
        member: Some(format!("{archive}/etcd")),
        checksums: "SHA256SUMS".into(),
    };
    let programs = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];
    Ok(kubernetes(version, &programs)?.into_iter().chain([etcd]).collect())
}

pub(super) fn kubernetes(version: &str, programs: &[&'static str]) -> Result<Vec<Download>> {
    let folder_url = format!("https://dl.k8s.io/release/{version}/bin/linux/{}", architecture()?);
    let download = |&program: &&'static str| Download {
        program,
        folder_url: folder_url.clone(),
        file: program.into(),
        member: None,
        checksums: format!("{program}.sha256"),
    };
    Ok(programs.iter().map(download).collect())
}

impl Download {
    /// Puts the program into the folder `bin`, if its checksum is right.
    pub fn install(&self, bin: &Path) -> Result<()> {
        fs::create_dir_all(bin)?;
        let scratch = tempfile::tempdir_in(bin)?;
        let mut file = scratch.path().join(&self.file);
        stdout_of(self.curl(&self.file).arg("--output").arg(&file))?;
        self.verify(&file)?;
        if let Some(member) = &self.member {
            let mut tar = Command::new("tar");
            stdout_of(tar.arg("-xzf").arg(&file).arg("-C").arg(scratch.path()).arg(member))?;
            file = scratch.path().join(member);
        }
        fs::set_permissions(&file, Permissions::from_mode(0o755))?;
        Ok(fs::rename(file, bin.join(self.program))?)
    }

    fn verify(&self, file: &Path) -> Result<()> {
        let checksums = stdout_of(&mut self.curl(&self.checksums))?;
        let published = digest_for(&self.file, &checksums)
            .with_context(|| format!("{} does not list {}", self.checksums, self.file))?;
        let actual = sha256(&fs::read(file)?);
        ensure!(
            actual == published,
            "{}/{} has the checksum {actual}, but {published} was published",
            self.folder_url,
            self.file
        );
        Ok(())
    }

    fn curl(&self, file: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--location", "--noproxy", "127.0.0.1"]);
        curl.args(["--connect-timeout", "30", "--speed-limit", "1", "--speed-time", "60"]);
        curl.arg(format!("{}/{file}", self.folder_url));
        curl
    }
}

fn digest_for<'a>(file: &str, checksums: &'a str) -> Option<&'a str> {
    checksums.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let digest = words.next()?;
        words.next().is_none_or(|name| name.trim_start_matches('*') == file).then_some(digest)
    })
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
