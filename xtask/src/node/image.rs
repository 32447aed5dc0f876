//! The node's images, made from a static busybox, so that no registry is needed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::tools::stdout_of;

/// Nothing listens at this address, so any other image of it gives a real failure to pull. The
/// runtime holds each pod's namespaces open with this one too.
pub const BUSYBOX: &str = "127.0.0.1:5000/busybox:1";
const IDLE: &str = "trap exit TERM INT; sleep 2147483647 & wait";

/// Writes an OCI archive for `ctr images import`.
pub fn write(busybox: &Path, archive: &Path) -> Result<()> {
    let layout = tempfile::tempdir()?;
    let blobs = layout.path().join("blobs/sha256");
    fs::create_dir_all(&blobs)?;
    let store = |kind: &str, bytes: &[u8]| -> Result<Value> {
        let digest: String = Sha256::digest(bytes).iter().map(|it| format!("{it:02x}")).collect();
        fs::write(blobs.join(&digest), bytes)?;
        Ok(json!({
            "mediaType": format!("application/vnd.oci.image.{kind}"),
            "digest": format!("sha256:{digest}"),
            "size": bytes.len(),
        }))
    };
    let layer = store("layer.v1.tar", &layer(busybox)?)?;
    let config = json!({
        "os": "linux",
        "architecture": if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" },
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", IDLE]},
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]},
    });
    let config = store("config.v1+json", config.to_string().as_bytes())?;
    let manifest = json!({"schemaVersion": 2, "config": config, "layers": [layer]});
    let mut manifest = store("manifest.v1+json", manifest.to_string().as_bytes())?;
    manifest["annotations"] = json!({"io.containerd.image.name": BUSYBOX});
    let index = json!({"schemaVersion": 2, "manifests": [manifest]});
    fs::write(layout.path().join("index.json"), index.to_string())?;
    fs::write(layout.path().join("oci-layout"), r#"{"imageLayoutVersion": "1.0.0"}"#)?;
    Ok(fs::write(archive, pack(layout.path(), &["oci-layout", "index.json", "blobs"])?)?)
}

fn layer(busybox: &Path) -> Result<Vec<u8>> {
    let root = tempfile::tempdir()?;
    let (bin, folders) = (root.path().join("bin"), ["bin", "etc", "tmp"]);
    folders.iter().try_for_each(|name| fs::create_dir(root.path().join(name)))?;
    fs::copy(busybox, bin.join("busybox"))?;
    let programs = stdout_of(Command::new(busybox).arg("--list"))?;
    for name in programs.lines().filter(|name| *name != "busybox") {
        symlink("busybox", bin.join(name))?;
    }
    pack(root.path(), &folders)
}

fn pack(folder: &Path, members: &[&str]) -> Result<Vec<u8>> {
    let archive = tempfile::NamedTempFile::new()?;
    stdout_of(
        Command::new("tar").arg("-cf").arg(archive.path()).arg("-C").arg(folder).args(members),
    )?;
    Ok(fs::read(archive)?)
}
