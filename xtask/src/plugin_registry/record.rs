//! Makes the packages, signs them with the real gpg, and records how Terraform reads constraints.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{VERSIONS, fixture, platform, sha256_of, zip_name};
use crate::tools::{Terraform, stdout_of};

/// The name of each key, its algorithm, and the flags with which it signs.
const KEYS: [(&str, &str, &[&str]); 9] = [
    ("rsa", "rsa2048", &[]),
    ("rsa-sha1", "rsa2048", &["--digest-algo=SHA1"]),
    ("rsa-text", "rsa3072", &["--textmode", "--armor"]),
    ("dsa", "dsa2048", &["--digest-algo=SHA512"]),
    ("ed25519", "ed25519", &[]),
    ("p256", "nistp256", &[]),
    ("p384", "nistp384", &[]),
    ("subkey", "ed25519", &[]),
    ("revoked", "ed25519", &[]),
];

/// Writes all of `testdata/plugin-registry`. The private keys are thrown away.
pub fn record() -> Result<()> {
    let mut sums = String::new();
    for version in VERSIONS {
        write_package(version)?;
        sums += &format!("{}  {}\n", sha256_of(&zip_name(version))?, zip_name(version));
    }
    fs::write(fixture("SHA256SUMS"), sums)?;
    let home = tempfile::tempdir()?;
    let ids: Result<Value> = KEYS
        .into_iter()
        .map(|(name, kind, flags)| Ok((name, sign(home.path(), name, kind, flags)?)))
        .collect();
    stdout_of(Command::new("gpgconf").arg("--homedir").arg(home.path()).args(["--kill", "all"]))?;
    fs::write(fixture("key-ids.json"), format!("{:#}\n", ids?))?;
    record_constraints()
}

fn write_package(version: &str) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(fixture(&zip_name(version)))?);
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    let program = format!("terraform-provider-demo_v{version}");
    // By name `docs-old` comes before `docs/index.md`, and after it in a walk of the folders.
    for name in [&*program, "docs/index.md", "docs-old"] {
        zip.start_file(name, options)?;
        writeln!(zip, "{name} of {version}")?;
    }
    zip.finish()?;
    Ok(())
}

/// Writes `NAME.asc` and `NAME.sig`, and returns the id of the key.
fn sign(home: &Path, name: &str, algorithm: &str, flags: &[&str]) -> Result<String> {
    let gpg = |arguments: &[&str]| {
        let mut command = Command::new("gpg");
        command.current_dir(fixture("")).arg("--homedir").arg(home);
        stdout_of(command.args(["--batch", "--yes", "--passphrase="]).args(arguments))
    };
    let user = format!("<{name}@example.test>");
    let usage = if name == "subkey" { "cert" } else { "sign" };
    gpg(&["--quick-generate-key", &user, algorithm, usage, "never"])?;
    let listing = gpg(&["--list-keys", "--with-colons", &user])?;
    let fingerprint = listing.lines().find_map(|line| line.strip_prefix("fpr:"));
    let fingerprint = fingerprint.context("gpg lists no fingerprint")?.trim_matches(':');
    if name == "subkey" {
        gpg(&["--quick-add-key", fingerprint, "rsa2048", "sign", "never"])?;
    }
    let output = format!("--output={name}.sig");
    gpg(&[flags, &["--local-user", &user, &output, "--detach-sign", "SHA256SUMS"]].concat())?;
    if name == "revoked" {
        // gpg has made this certificate, with a colon that keeps it from being used by accident.
        let path = home.join(format!("openpgp-revocs.d/{fingerprint}.rev"));
        fs::write(&path, fs::read_to_string(&path)?.replace(":-----BEGIN", "-----BEGIN"))?;
        gpg(&["--import", &path.to_string_lossy()])?;
    }
    fs::write(fixture(&format!("{name}.asc")), gpg(&["--armor", "--export", &user])?)?;
    Ok(fingerprint[fingerprint.len() - 16..].to_owned())
}

/// Fills in the value of each constraint in `constraints.json`.
fn record_constraints() -> Result<()> {
    let mut table: Value = serde_json::from_slice(&fs::read(fixture("constraints.json"))?)?;
    let (terraform, mirror) = (Terraform::find()?, tempfile::tempdir()?);
    for version in serde_json::from_value::<Vec<String>>(table["offered"].clone())? {
        let folder = mirror.path().join("example.test/acme/demo").join(version).join(platform());
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("terraform-provider-demo"), "")?;
    }
    for (constraint, locked) in table["locked"].as_object_mut().context("no `locked`")? {
        *locked = lock(&terraform, mirror.path(), constraint)?.into();
    }
    Ok(fs::write(fixture("constraints.json"), format!("{table:#}\n"))?)
}

/// The version and the constraints in the lock file, or `no match`, or `invalid`.
fn lock(terraform: &Terraform, mirror: &Path, constraint: &str) -> Result<String> {
    let directory = tempfile::tempdir()?;
    let demo = json!({"source": "example.test/acme/demo", "version": constraint});
    let file = json!({"terraform": {"required_providers": {"demo": demo}}});
    fs::write(directory.path().join("main.tf.json"), file.to_string())?;
    let mut init = terraform.command(directory.path());
    let output = init.args(["init", "-no-color", "-plugin-dir"]).arg(mirror).output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    Ok(match fs::read_to_string(directory.path().join(".terraform.lock.hcl")) {
        Ok(lock) => {
            let arguments = lock.lines().filter_map(|line| line.split_once("= \""));
            let values = arguments.map(|(_, value)| value.trim_end_matches('"'));
            values.collect::<Vec<_>>().join(" for ")
        }
        _ if errors.contains("no available releases") => "no match".into(),
        _ if errors.contains("Invalid version constraint") => "invalid".into(),
        _ => bail!("terraform failed on {constraint:?}: {errors}"),
    })
}
