//! A provider registry and a network mirror on loopback, with the packages of `testdata/plugin-registry`.
//!
//! The packages are of a provider `demo` that only has to be installed, and never runs.

mod record;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::sandbox::{Page, Website};
pub use record::record;

pub const VERSIONS: [&str; 3] = ["1.0.0", "1.1.0", "2.0.0"];

pub fn fixture(name: &str) -> PathBuf {
    crate::workspace_root().join("testdata/plugin-registry").join(name)
}

pub fn zip_name(version: &str) -> String {
    format!("terraform-provider-demo_{version}.zip")
}

/// As in `linux_amd64`.
pub fn platform() -> String {
    let platform = format!("{}_{}", std::env::consts::OS, std::env::consts::ARCH);
    platform.replace("x86_64", "amd64").replace("aarch64", "arm64")
}

fn sha256_of(name: &str) -> Result<String> {
    Ok(Sha256::digest(fs::read(fixture(name))?).iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Makes `website` a registry with `NAMESPACE/demo`. `edit` may change what it says of each package.
pub fn publish(website: &Website, namespace: &str, edit: impl Fn(&mut Value)) -> Result<()> {
    let platform = platform();
    let (system, architecture) = platform.split_once('_').unwrap_or_default();
    let platforms = json!([{"os": system, "arch": architecture}]);
    let listed =
        VERSIONS.map(|it| json!({"version": it, "protocols": ["5.0"], "platforms": platforms}));
    website.serve("/.well-known/terraform.json", Page::json(&json!({"providers.v1": "/v1/"})));
    website
        .serve(&format!("/v1/{namespace}/demo/versions"), Page::json(&json!({"versions": listed})));
    for entry in fs::read_dir(fixture(""))? {
        let entry = entry?;
        let path = format!("/files/{}", entry.file_name().display());
        website.serve(&path, Page::of(fs::read(entry.path())?));
    }
    for version in VERSIONS {
        let filename = zip_name(version);
        let mut package = json!({
            "protocols": ["5.0"],
            "os": system,
            "arch": architecture,
            "filename": filename,
            "download_url": format!("/files/{filename}"),
            "shasum": sha256_of(&filename)?,
            "shasums_url": "/files/SHA256SUMS",
            "shasums_signature_url": "/files/rsa.sig",
            "signing_keys": {"gpg_public_keys": [{"ascii_armor": fs::read_to_string(fixture("rsa.asc"))?}]},
        });
        edit(&mut package);
        let path = format!("/v1/{namespace}/demo/{version}/download/{system}/{architecture}");
        website.serve(&path, Page::json(&package));
    }
    Ok(())
}

/// Makes `website` a network mirror below `/mirror/`, with the provider at the whole `address`.
pub fn mirror(website: &Website, address: &str) -> Result<()> {
    let serve = |name: &str, page| website.serve(&format!("/mirror/{address}/{name}"), page);
    let versions: Value = VERSIONS.into_iter().map(|version| (version, json!({}))).collect();
    serve("index.json", Page::json(&json!({"versions": versions})));
    for version in VERSIONS {
        let name = zip_name(version);
        let archive = json!({"url": name, "hashes": [format!("zh:{}", sha256_of(&name)?)]});
        serve(&format!("{version}.json"), Page::json(&json!({"archives": {platform(): archive}})));
        serve(&name, Page::of(fs::read(fixture(&name))?));
    }
    Ok(())
}
